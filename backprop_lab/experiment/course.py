"""What a teacher makes from experiments: scenes, in order, and worksheets."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from ..engine.network import Place
from ..working.cell import Cell
from .fitting import settings_for
from .pages import WATCH
from .plan import Plan, Source
from .timeline import Change
from .traces import Trace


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
    pairs: Mapping[str, tuple[Place, Place]] = field(default_factory=dict)  # as a View has them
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
