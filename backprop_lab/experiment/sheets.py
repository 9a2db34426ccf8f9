"""Making a worksheet from one update of an experiment."""

import re
import unicodedata
from collections.abc import Collection, Sequence

import numpy as np

from ..engine import checks
from ..engine.dataset import Dataset
from ..engine.display import dashed, printable
from ..engine.matrices import Matrix
from ..engine.optimizers import ADAM
from ..engine.stopping import must_stay_finite
from .course import ASKABLE, Sheet
from .plan import Plan
from .settings import Settings
from .snapshot import Snapshot

# With the bias, that is as many terms as an explanation writes out.
MOST_UNITS, MOST_LAYERS, MOST_PATTERNS = 5, 5, 4
LARGEST = 1e6
# Soft hyphens, spaces of no width and marks of direction, which come along with a pasted name.
INVISIBLE = re.compile("[\u00ad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
OF_ONE_UPDATE = (
    *("eta", "activation", "output", "biases", "loss", "half", "reduction"),
    *("optimizer", "weight_decay", "l1", "notation"),
)


def tidy_name(text: object, what: str) -> str:
    name = " ".join(unicodedata.normalize("NFKC", INVISIBLE.sub("", str(text))).split())
    if not 0 < len(name) <= 80 or printable(name) != name:
        raise ValueError(f"The {what} needs a name or number of 1 to 80 ordinary characters.")
    return name


def standard_sheet(name: object) -> Sheet:
    return Sheet(tidy_name(name, "sheet"))


def sheet_of(
    now: Snapshot,
    name: object,
    ask: Collection[str],
    *,
    formulas: bool,
    personal: bool,
    whole_batch: bool,
) -> Sheet:
    """For the next update, taken as a first one, so that nothing off the paper comes into it."""
    sizes, batch = now.network.sizes, now.step.batch
    if max(sizes) > MOST_UNITS or len(sizes) > MOST_LAYERS:
        raise ValueError(
            f"A {dashed(sizes)} network is too large to work by hand. A worksheet "
            f"takes up to {MOST_LAYERS} layers of {MOST_UNITS} units."
        )
    rows: Sequence[int] = [now.pattern]
    if whole_batch and len(batch.patterns) <= MOST_PATTERNS:
        rows = range(len(batch.patterns))
    numbers = [batch.patterns[rows], batch.targets[rows], *now.state.weights]
    if not all((np.abs(each) < LARGEST).all() for each in [*numbers, *must_stay_finite(now.step)]):
        raise ValueError("These numbers are too large to work by hand. Press Reset, or scale them.")
    patterns, targets, *weights = map(as_printed, numbers)
    alpha = now.settings.alpha if now.settings.optimizer == ADAM.name else 0
    settings = Settings().updated(now.settings.only(OF_ONE_UPDATE))
    settings = settings.changed(alpha=alpha, weights=weights, shuffle=False)
    plan = Plan.of(Dataset(patterns, targets), settings)
    return Sheet(tidy_name(name, "sheet"), plan, checked_ask(ask), formulas, personal)


def as_printed(numbers: Matrix) -> Matrix:
    """A book's numbers stay as they are, and longer ones get four decimals."""
    return np.where(numbers == numbers.round(6), numbers, numbers.round(4)) + 0.0  # not −0


def checked_ask(kinds: Collection[str]) -> tuple[str, ...]:
    chosen = {checks.choice(kind, "quantity to ask for", ASKABLE) for kind in kinds}
    if not chosen:
        raise ValueError("Choose at least one quantity to ask for.")
    return tuple(kind for kind in ASKABLE if kind in chosen)
