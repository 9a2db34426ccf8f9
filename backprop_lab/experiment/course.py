"""The pages of the workbench, and what each shows.

What a teacher makes from experiments: scenes, in order, and worksheets.

Making a worksheet from one update of an experiment.
"""

import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum, auto
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..engine import validation
from ..engine.dataset import Dataset
from ..engine.formatting import dashed, printable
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

ANSWERS = "answers"  # stands for whichever picture of the answers suits the data
FORM = "try-it"


class Numbers(StrEnum):
    """How the matrices are set out."""

    NONE = auto()
    ROW = auto()  # the main ones
    ONE = auto()  # equation
    ALL = auto()


class Page(NamedTuple):
    tab: str
    pictures: tuple[str, ...]
    numbers: Numbers = Numbers.NONE


WATCH, WORK_IT_OUT, OVER_TIME, NEW_INPUT = "Watch", "Work it out", "Over time", "A new input"
PAGES = {
    WATCH: Page(WATCH, ("network", ANSWERS, "error"), Numbers.ROW),
    WORK_IT_OUT: Page(WORK_IT_OUT, ("network", "error"), Numbers.ONE),
    "Hidden units": Page("Inside", ("units", "hidden", "error")),
    "Error surface": Page("Inside", ("landscape", "gradients", "error")),
    OVER_TIME: Page("Inside", ("traces",), Numbers.ROW),
    "Many starts": Page("Many runs", ("starts", "histogram", "by-hidden")),
    "Maps": Page("Many runs", ("map", "start-map", "error")),
    NEW_INPUT: Page("Try it", (FORM, "network", ANSWERS)),
    "Scores": Page("Try it", ("scores", "outputs", "confusion")),
}
TABS = list(dict.fromkeys(page.tab for page in PAGES.values()))


def pages_under(tab: str) -> list[str]:
    return [name for name, page in PAGES.items() if page.tab == tab]


@dataclass(frozen=True, eq=False)
class Scene:
    """An experiment at one moment, and how it is shown."""

    source: Source = "xor"
    settings: Mapping[str, object] = field(default_factory=dict)  # the rest are the problem's own
    name: str = ""  # by which an address can ask for it
    group: str = ""
    title: str = ""
    prompt: str = ""  # what to do, and what to look for

    # The moment, which is reached by making the run again
    updates: int = 0
    changes: Mapping[int, Change] = field(default_factory=dict)
    phase: int | None = None

    view: str = WATCH  # the page
    by: str | None = None  # how far Step goes, if that matters
    show_all: bool = False
    log_scale: bool = False
    pattern: int = 0
    selected: Cell | None = None
    equation: int = 0  # the phase whose equation is on show
    traces: tuple[Trace, ...] = ()
    hidden_axes: tuple[int, int] | None = None
    pairs: Mapping[str, tuple[WeightPosition, WeightPosition]] = field(
        default_factory=dict
    )  # as a View has them
    reach: float = 10.0
    tries: int = 1
    tried: tuple[str, ...] = ()  # what is in the form for a new input
    studies: tuple[str, ...] = ()  # begun as it opens
    pins: tuple[Scene, ...] = ()  # the pinned runs, each given by its settings and its moment

    @cached_property
    def plan(self) -> Plan:
        return Plan.of(self.source, settings_for(self.source, self.settings))


# "change" is the gradient, in a notation that goes straight from that to the new weights.
ASKABLE = ("net", "activation", "error", "delta", "change", "new")

PRACTICE, HAND_IN = MODES = "practice", "hand-in"  # the ways to do a worksheet on the screen
HOMEWORK = "homework"
# What a teacher can set a worksheet for, and the modes in which students are then offered it.
PURPOSES: Mapping[str, tuple[str, ...]] = {PRACTICE: (PRACTICE,), HOMEWORK: MODES, "exam": ()}


@dataclass(frozen=True)
class Sheet:
    """What a worksheet asks. Each student's Paper is made from it."""

    name: str
    plan: Plan | None = None  # whose first update it is; None for the standard 2-2-1 sheet
    ask: tuple[str, ...] = ASKABLE[:-1]
    formulas: bool = True
    personal: bool = True  # each student has weights of their own
    purpose: str | None = None  # one of PURPOSES, once the teacher has said

    @property
    def modes(self) -> tuple[str, ...]:
        """How students are offered it. A sheet of no stated purpose could be an exam."""
        return PURPOSES[self.purpose] if self.purpose else ()

    @property
    def key(self) -> str:
        return self.name.casefold()


@dataclass(frozen=True, eq=False)
class Course:
    scenes: tuple[Scene, ...] = ()
    sheets: tuple[Sheet, ...] = ()

    def published(self) -> Course:
        """The part that students may see."""
        return replace(self, sheets=tuple(sheet for sheet in self.sheets if sheet.modes))

    def sheet_named(self, name: str) -> Sheet | None:
        return next((sheet for sheet in self.sheets if sheet.key == name.casefold()), None)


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
    alpha = now.settings.alpha if now.plan.method.optimizer.averages_use_alpha else 0
    settings = Settings().updated(now.settings.only(OF_ONE_UPDATE))
    settings = settings.changed(alpha=alpha, weights=weights, shuffle=False)
    plan = Plan.of(Dataset(patterns, targets), settings)
    return Sheet(tidy_name(name, "sheet"), plan, checked_ask(ask), formulas, personal)


def as_printed(numbers: Matrix) -> Matrix:
    """A book's numbers stay as they are, and longer ones get four decimals."""
    return np.where(numbers == numbers.round(6), numbers, numbers.round(4)) + 0.0  # not −0


def checked_ask(kinds: Collection[str]) -> tuple[str, ...]:
    chosen = {validation.choice(kind, "quantity to ask for", ASKABLE) for kind in kinds}
    if not chosen:
        raise ValueError("Choose at least one quantity to ask for.")
    return tuple(kind for kind in ASKABLE if kind in chosen)
