"""A Course is what a teacher makes from experiments: scenes, in order, and worksheets.

A Scene saves an experiment at one moment, with the page that shows it. A Sheet says what a
worksheet asks, and `sheet_for_update` makes one from an update of an experiment.
"""

import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property

import numpy as np

from ..engine import validation
from ..engine.dataset import Dataset
from ..engine.formatting import dashed, printable
from ..engine.keywords import LabKeywords
from ..engine.matrices import Matrix
from ..engine.network import WeightPosition
from ..engine.stopping import must_stay_finite
from ..explain.explanation import Cell
from .default_settings import settings_for
from .measurements import Trace
from .plan import Plan, Source
from .settings.declarations import Settings
from .snapshot import Snapshot
from .timeline import Change

# Files and links identify drawn points and a typed worked example by these names of their data.
DRAWN_DATA, EXAMPLE_DATA = "Your points", "Your example"

Pair = tuple[WeightPosition, WeightPosition]  # the weights on the x and y axes of a picture

# A worksheet can ask for these quantities. In a notation that goes straight from the gradient to
# the new weights, "change" means the gradient.
ASKABLE_QUANTITIES = ("net", "activation", "error", "delta", "change", "new")
USUALLY_ASKED = ASKABLE_QUANTITIES[:-1]  # all but the new weights

PRACTICE, HAND_IN = "practice", "hand-in"
WORKSHEET_MODES = (PRACTICE, HAND_IN)  # the ways to do a worksheet on the screen
HOMEWORK = "homework"
# A teacher sets a worksheet for one of these purposes, which decides the modes offered to students.
PURPOSES: Mapping[str, tuple[str, ...]] = {
    PRACTICE: (PRACTICE,),
    HOMEWORK: WORKSHEET_MODES,
    "exam": (),
}

# A larger worksheet would have sums with more terms than an explanation writes out.
MOST_UNITS, MOST_LAYERS, MOST_PATTERNS = 5, 5, 4
LARGEST = 1e6  # no number on a worksheet may be this large
# Soft hyphens, zero-width spaces and direction marks often come along with a pasted name.
INVISIBLE = re.compile("[\u00ad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
# Only these settings affect a single update.
UPDATE_SETTINGS = (
    "eta",
    "activation",
    "output",
    "biases",
    "loss",
    "half",
    "reduction",
    "optimizer",
    "weight_decay",
    "l1",
    "notation",
)


class Page(StrEnum):
    """The pages of the screen. Links and files hold these values, so they must never change.

    The labels that users see are in ui/shared/layout.py.
    """

    WATCH = "Watch"
    WORK_IT_OUT = "Work it out"
    HIDDEN_UNITS = "Hidden units"
    ERROR_SURFACE = "Error surface"
    OVER_TIME = "Over time"
    MANY_STARTS = "Many starts"
    MAPS = "Maps"
    NEW_INPUT = "A new input"
    SCORES = "Scores"


@dataclass(frozen=True)
class PictureOptions:
    """The choices made with the pictures' own controls, which a Scene saves."""

    log_scale: bool = False  # of the error curve
    traces: tuple[Trace, ...] = ()  # the numbers that are plotted over time
    hidden_axes: tuple[int, int] | None = None  # two units of the last hidden layer, if chosen
    pairs: Mapping[str, Pair] = field(default_factory=dict)  # by the name of the panel
    reach: float = 10.0  # half the width of the map of initial weights
    tries: int = 1  # the number of runs in each cell of the η–α map


@dataclass(frozen=True, eq=False)
class Scene:
    """An experiment at one moment, and how it is shown."""

    source: Source = "xor"  # the name of a built-in problem, or the user's own data
    settings: LabKeywords = field(default_factory=LabKeywords)  # the rest are the problem's own
    name: str = ""  # an address can ask for the scene by this identifier
    group: str = ""  # its heading in the menu
    title: str = ""
    prompt: str = ""  # what to do, and what to look for

    # These give the moment, which is reached by replaying the run.
    updates: int = 0  # the number of weight updates made so far
    changes: Mapping[int, Change] = field(default_factory=dict)  # by the update they were made at
    phase: int | None = None  # the equation reached within the next update, or None for all

    view: Page = Page.WATCH
    by: str | None = None  # how far the Step button goes, if that matters
    show_all: bool = False  # whether every equation is shown
    pattern: int = 0  # the row of the batch that is shown
    selected: Cell | None = None  # the number that is being explained
    equation: int = 0  # the phase whose equation is shown
    pictures: PictureOptions = field(default_factory=PictureOptions)
    tried: tuple[str, ...] = ()  # the texts in the form for a new input
    studies: tuple[str, ...] = ()  # the kinds of study (sets of many runs) that begin on opening
    pins: tuple[Scene, ...] = ()  # other runs that are kept on the chart for comparison

    @cached_property
    def plan(self) -> Plan:
        return Plan.of(self.source, settings_for(self.source, self.settings))


@dataclass(frozen=True)
class Sheet:
    """A Sheet says what a worksheet asks. Each student's Paper is made from it."""

    name: str
    # The sheet is about the first update of this network and data. None is the standard 2-2-1.
    plan: Plan | None = None
    ask: tuple[str, ...] = USUALLY_ASKED
    formulas: bool = True  # whether the formulas are shown
    personal: bool = True  # whether each student gets different weights
    purpose: str | None = None  # one of PURPOSES, once the teacher has chosen

    @property
    def modes(self) -> tuple[str, ...]:
        """The modes offered to students. A sheet with no purpose has none: it may be an exam."""
        return PURPOSES[self.purpose] if self.purpose else ()

    @property
    def key(self) -> str:
        return self.name.casefold()


@dataclass(frozen=True, eq=False)
class Course:
    scenes: tuple[Scene, ...] = ()
    sheets: tuple[Sheet, ...] = ()

    def published(self) -> Course:
        """Return the part of the course that students may see."""
        return replace(self, sheets=tuple(sheet for sheet in self.sheets if sheet.modes))

    def sheet_named(self, name: str) -> Sheet | None:
        return next((sheet for sheet in self.sheets if sheet.key == name.casefold()), None)


def tidy_name(text: object, what: str) -> str:
    name = " ".join(unicodedata.normalize("NFKC", INVISIBLE.sub("", str(text))).split())
    if not 0 < len(name) <= 80 or printable(name) != name:
        raise ValueError(f"The {what} needs a name or number of 1 to 80 ordinary characters.")
    return name


def standard_sheet(name: object) -> Sheet:
    return Sheet(tidy_name(name, "sheet"))


def sheet_for_update(
    snapshot: Snapshot,
    name: object,
    ask: Collection[str],
    *,
    formulas: bool,
    personal: bool,
    whole_batch: bool,
) -> Sheet:
    """Make a sheet from the next update.

    It is treated as a first update, so that it depends on nothing that is not on the paper.
    """
    sizes, batch = snapshot.network.sizes, snapshot.step.batch
    if max(sizes) > MOST_UNITS or len(sizes) > MOST_LAYERS:
        raise ValueError(
            f"A {dashed(sizes)} network is too large to work by hand. A worksheet "
            f"takes up to {MOST_LAYERS} layers of {MOST_UNITS} units."
        )
    rows: Sequence[int] = [snapshot.pattern]
    if whole_batch and len(batch.patterns) <= MOST_PATTERNS:
        rows = range(len(batch.patterns))
    numbers = [batch.patterns[rows], batch.targets[rows], *snapshot.state.weights]
    computed = must_stay_finite(snapshot.step)
    if not all((np.abs(matrix) < LARGEST).all() for matrix in [*numbers, *computed]):
        raise ValueError("These numbers are too large to work by hand. Press Reset, or scale them.")
    patterns, targets, *weights = map(as_printed, numbers)
    # Momentum adds nothing to a first update, but some optimisers use α in their averages.
    alpha = snapshot.settings.alpha if snapshot.plan.method.optimizer.averages_use_alpha else 0
    settings = Settings().updated(snapshot.settings.only(UPDATE_SETTINGS))
    settings = settings.changed(alpha=alpha, weights=weights, shuffle=False)
    plan = Plan.of(Dataset(patterns, targets), settings)
    return Sheet(tidy_name(name, "sheet"), plan, checked_ask(ask), formulas, personal)


def as_printed(numbers: Matrix) -> Matrix:
    """Keep a textbook's short numbers as they are, and round longer ones to four decimals."""
    # Adding 0.0 turns −0.0 into 0.0.
    return np.where(numbers == numbers.round(6), numbers, numbers.round(4)) + 0.0


def checked_ask(kinds: Collection[str]) -> tuple[str, ...]:
    chosen = {validation.choice(kind, "quantity to ask for", ASKABLE_QUANTITIES) for kind in kinds}
    if not chosen:
        raise ValueError("Choose at least one quantity to ask for.")
    return tuple(kind for kind in ASKABLE_QUANTITIES if kind in chosen)
