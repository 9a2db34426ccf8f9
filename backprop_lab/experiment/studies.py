"""Long work, done a little in each frame, and how far it has got.

Studies: the present experiment run many times over, with one or two things varied.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..engine import validation
from ..engine.formatting import count
from ..engine.matrices import Flags, Indices, Integers, Layers, Matrix
from ..engine.network import WeightPosition, count_weights
from ..engine.network_stack import UNFINISHED, Results, Stack, new_stack, stack_size, stacked_starts
from ..engine.parallel import SharedTraining
from ..engine.stopping import Outcome, Stops
from .default_settings import usual_eta, usual_goal
from .plan import Plan
from .settings.declarations import MOST_SEED, Settings, with_effect
from .settings.setting import Effect

Job = Iterator[float]  # it yields, very often, the share that is done
OPENING = "opening"  # the name of the job that opens a file or a scene
LONGEST_FRAME_SECONDS = 0.5  # A longer gap between two frames means that the page was hidden.


class JobState(NamedTuple):
    done: float = 0.0
    seconds: float = 0.0  # so far, with the drawing between its turns
    last_turn_ended: float | None = None

    def after_a_turn(self, done: float, began: float, ended: float) -> JobState:
        waited = 0.0
        if self.last_turn_ended is not None:
            waited = min(began - self.last_turn_ended, LONGEST_FRAME_SECONDS)
        return JobState(done, self.seconds + waited + ended - began, ended)

    @property
    def seconds_left(self) -> float | None:
        """None until there is enough to go by."""
        if self.seconds < 0.5 or not 0 < self.done < 1:
            return None
        return self.seconds * (1 - self.done) / self.done


STARTS = 100
COMPARING = "comparing"  # the job that tries the starts with other sizes of layer
LONGEST_STUDY = 100_000  # epochs
Range = tuple[float, float]
Point = tuple[float, float]  # across, and up


@dataclass(frozen=True)
class StudyOptions:
    max_epochs: int | None = None
    compare: bool = True  # for the starts: try other sizes of hidden layer too
    tries: int = 1  # for the η–α map: starts in each cell
    chosen: tuple[WeightPosition, WeightPosition] = (
        WeightPosition(0, 0, 0),
        WeightPosition(0, 1, 0),
    )  # for the map of starts
    reach: float = 10.0  # how far either of those moves


def short_limit(plan: Plan) -> int:
    """For studies of so many runs that the experiment's own epoch limit would take too long."""
    return min(plan.settings.max_epochs, 2000 if plan.schedule.per_epoch == 1 else 500)


def centres(ends: Range, n: int) -> Matrix:
    """Of n equal parts of a range."""
    low, high = ends
    return low + (np.arange(n) + 0.5) * (high - low) / n


class Study:
    """Run k has `eta[k]`, `alpha[k]` and `seed[k]`; `results` says how it ended."""

    varies: tuple[str, ...] = ()

    def __init__(self, plan: Plan, n: int, max_epochs: int, curve_points: int = 0) -> None:
        settings = plan.settings
        if settings.rule:
            raise ValueError("Many runs at once need the built-in rule, not one of your own.")
        self.plan = plan
        self.goal = settings.goal
        if self.goal is None:  # a study needs one
            self.goal = usual_goal(plan.source, settings) or 0.0
        max_epochs = validation.whole(max_epochs, "max_epochs", 1, LONGEST_STUDY)
        # Close together at first, where most runs end.
        watched = sorted({round(epoch) for epoch in np.geomspace(1, max_epochs, curve_points)})
        self.results = Results(n, Stops(self.goal, max_epochs), watched)
        self.eta, self.alpha = np.full(n, settings.eta), np.full(n, settings.alpha)
        self.seed: Integers = np.full(n, settings.seed, dtype=np.int64)

    def starts(self, runs: Indices) -> Layers:
        """The experiment's own start for its own seed; for other seeds, theirs."""
        settings, own = self.plan.settings, self.plan.start
        stack = stacked_starts(own.sizes, self.seed[runs], settings.weight_range)
        for stacked, w in zip(stack, own.weights):
            stacked[self.seed[runs] == settings.seed] = w
        return stack

    def passes(self) -> list[Indices]:
        return [np.arange(len(self.seed))]

    def stacks(self) -> Iterator[Stack]:
        schedule, method = self.plan.schedule, self.plan.method
        size = stack_size(self.plan.start.sizes, schedule)
        for runs in self.passes():
            for part in np.array_split(runs, math.ceil(len(runs) / size)):
                rates = self.eta[part], self.alpha[part]
                yield new_stack(part, self.starts(part), *rates, self.seed[part], schedule, method)

    def work(self) -> Iterator[float]:
        """Yields the share done, very often. Runs that end early make it an underestimate."""
        plan = self.plan
        return SharedTraining(self.stacks(), plan.schedule, plan.method, self.results).work()

    def plan_of(self, run: int) -> Plan:
        """That run, ready for the workbench."""
        settings = self.plan.settings.changed(
            eta=self.eta[run], alpha=self.alpha[run], seed=self.seed[run]
        )
        return Plan.of(self.plan.source, settings)

    def is_stale(self, settings: Settings) -> bool:
        """Has the experiment moved on, in something that this study holds fixed?"""
        harmless = {*self.varies, "speed", *with_effect(Effect.DISPLAY)}
        return bool(settings.differences(self.plan.settings) - harmless)

    @property
    def solved(self) -> Flags:
        return self.results.ended(Outcome.SOLVED)

    @property
    def unfinished(self) -> int:
        return len(self.seed) - self.results.finished

    @property
    def finished(self) -> bool:
        return self.unfinished == 0

    def share_solved(self) -> tuple[float, float, float]:
        """The share, and the ends of its 95% interval."""
        if not self.finished:  # the runs that end first are no fair sample of the rest
            raise ValueError(f"The study is not finished: {self}.")
        share = float(self.solved.mean())
        return share, *wilsons_interval(share, len(self.seed))

    @property
    def test(self) -> str:
        """What counts as solved here."""
        return f"SSE {self.goal:g} within {count(self.results.max_epochs, 'epoch')}"

    def __repr__(self) -> str:
        epochs = self.results.epochs[self.solved]
        if not self.finished:
            return (
                f"{len(epochs):,} runs solved ({self.test}), "
                f"{self.results.finished - len(epochs):,} not, and {self.unfinished:,} unfinished"
            )
        median = f", in a median of {np.median(epochs):g} epochs" if len(epochs) else ""
        return f"{len(epochs):,} of {len(self.seed):,} runs solved ({self.test}){median}"


def wilsons_interval(share: float, n: int) -> Range:
    z = 1.96
    middle = share + z**2 / (2 * n)
    half = z * math.sqrt(share * (1 - share) / n + z**2 / (4 * n**2))
    scale = 1 + z**2 / n
    return max(0.0, (middle - half) / scale), min(1.0, (middle + half) / scale)


class Starts(Study):
    """Seeds 0 to 99, each for as long as the experiment itself may run.

    `by_hidden` then has the same seeds with other sizes of first hidden layer.
    """

    varies = ("seed", "weights")

    def __init__(self, plan: Plan, options: StudyOptions) -> None:
        settings = plan.settings.changed(weights=None)
        max_epochs = options.max_epochs or min(settings.max_epochs, LONGEST_STUDY)
        super().__init__(Plan.of(plan.source, settings), STARTS, max_epochs, curve_points=250)
        self.seed = np.arange(STARTS, dtype=np.int64)
        self.own_size = settings.layers[0] if settings.layers else 0
        self.sizes = [self.own_size]
        self._compares = options.compare
        self.by_hidden: dict[int, Starts] = {self.own_size: self}

    @property
    def comparison_limit(self) -> int:
        """Too small a layer never solves, so the other sizes get only the epochs that ours took."""
        slowest = int(self.results.epochs[self.solved].max(initial=0))
        rounded_up = math.ceil(slowest / 500) * 500
        return min(self.results.max_epochs, max(short_limit(self.plan), rounded_up))

    def curves(self) -> tuple[Matrix, Matrix]:
        """Epochs and SSE, a row for each start. A curve that has ended stays at its last point."""
        results = self.results
        known = np.isfinite(results.curves)
        last_known = np.maximum.accumulate(np.where(known, np.arange(known.shape[1]), 0), axis=1)
        sse = np.take_along_axis(np.where(known, results.curves, 0), last_known, axis=1)
        epochs = np.array(list(results.watched), dtype=float)[last_known]
        at_goal = self.solved[:, None] & ~known
        return (
            np.where(at_goal, results.epochs[:, None], epochs),
            np.where(at_goal, results.sse[:, None], sse),
        )

    def work(self) -> Iterator[float]:
        yield from super().work()
        if self._compares:
            yield from self.comparing()

    def comparing(self) -> Iterator[float]:
        """Tries those of the other sizes that have not been finished yet."""
        settings = self.plan.settings
        self.sizes = sorted({1, 2, 3, 4, 6, 8, self.own_size})
        finished = [size for size, study in self.by_hidden.items() if study.finished]
        waiting = [size for size in self.sizes if size not in (*finished, self.own_size)]
        for k, size in enumerate(waiting):
            plan = Plan.of(self.plan.source, settings.changed(hidden=(size, *settings.layers[1:])))
            self.by_hidden[size] = Starts(plan, StudyOptions(self.comparison_limit, compare=False))
            for done in self.by_hidden[size].work():
                yield (k + done) / len(waiting)


class Map(Study, ABC):
    """A square of cells, each with `tries` runs. It is filled coarsely first, then finely."""

    ends: tuple[Range, Range]  # across, and up

    def __init__(self, plan: Plan, max_epochs: int | None, tries: int = 1) -> None:
        cost = count_weights(plan.start.sizes) * len(plan.data) * tries
        if cost <= 300:
            self.side, self.strides = 64, [8, 2, 1]
        elif cost <= 5000:
            self.side, self.strides = 32, [4, 1]
        else:
            self.side, self.strides = 16, [2, 1]
        self.tries = tries
        super().__init__(plan, self.side**2 * tries, max_epochs or short_limit(plan))
        self.row, self.column, tried = np.indices((self.side, self.side, tries)).reshape(3, -1)
        self.seed = (self.seed + tried) % (MOST_SEED + 1)

    def passes(self) -> list[Indices]:
        waiting, passes = np.ones(len(self.row), bool), []
        for stride in self.strides:
            on_grid = (self.row % stride == stride // 2) & (self.column % stride == stride // 2)
            passes.append(np.flatnonzero(on_grid & waiting))
            waiting &= ~on_grid
        return passes

    def shown(self) -> Indices:
        """For each cell, the run that it stands for, or −1 while there is none.

        Of several tries that is the middle one. An unfinished cell borrows from a coarser pass.
        """
        results, by_cell = self.results, (-1, self.tries)
        # Solved runs by their epochs, then the unsolved, then those that diverged.
        rank = np.where(self.solved, results.epochs, results.max_epochs + 1)
        rank[results.ended(Outcome.DIVERGED)] += 1
        middle = np.argsort(rank.reshape(by_cell), kind="stable")[:, self.tries // 2]
        medians = np.arange(self.side**2) * self.tries + middle
        medians[results.ended(UNFINISHED).reshape(by_cell).any(axis=1)] = -1
        runs = medians.reshape(self.side, self.side)
        shown = np.full_like(runs, -1)
        for stride in self.strides:
            nearest = np.arange(self.side) // stride * stride + stride // 2
            finer = runs[np.ix_(nearest, nearest)]
            shown = np.where(finer >= 0, finer, shown)
        return shown

    @abstractmethod
    def point_of(self, plan: Plan) -> Point:
        """Where a run with this plan lies on the axes."""

    def cell_at(self, point: Point) -> tuple[int, int]:
        """The nearest column and row."""
        column, row = (
            int(np.clip((value - low) / (high - low) * self.side, 0, self.side - 1))
            for value, (low, high) in zip(point, self.ends)
        )
        return column, row

    def run_at(self, across: float, up: float) -> int | None:
        """The run that is shown at a point of the axes."""
        return self._run_in(*self.cell_at((across, up)))

    def run_beside(self, plan: Plan, across: int, up: int) -> int | None:
        """The run that is shown so many cells from this one."""
        column, row = self.cell_at(self.point_of(plan))
        return self._run_in(*np.clip([column + across, row + up], 0, self.side - 1))

    def _run_in(self, column: int, row: int) -> int | None:
        run = int(self.shown()[row, column])
        return run if run >= 0 else None


class RateMap(Map):
    """The logarithm of the learning rate across, and momentum up."""

    varies = ("eta", "alpha")

    def __init__(self, plan: Plan, options: StudyOptions) -> None:
        tries = validation.whole(options.tries, "number of tries", 1, 9)
        super().__init__(plan, options.max_epochs, tries)
        middle = math.log10(usual_eta(plan))
        self.ends = (middle - 1.5, middle + 1.5), (0.0, 1.0)
        # Rounded, so that what the sliders then show is exactly what was run.
        etas = np.array([float(f"{10**power:.3g}") for power in centres(self.ends[0], self.side)])
        alphas = centres(self.ends[1], self.side).round(3)
        self.eta, self.alpha = etas[self.column], alphas[self.row]

    def is_stale(self, settings: Settings) -> bool:
        """Each of the starts that were tried belongs to the map, and not only the first."""
        own = self.plan.settings
        if settings.seed != own.seed and settings.seed in self.seed and not settings.weights:
            settings = Settings({**settings.values, **own.only(("seed", "weights"))})
        return super().is_stale(settings)

    def point_of(self, plan: Plan) -> Point:
        return math.log10(max(plan.settings.eta, 1e-30)), plan.settings.alpha


class StartMap(Map):
    """Two starting weights, each moved either way from where it is (Kolen and Pollack, 1990)."""

    varies = ("weights",)

    def __init__(self, plan: Plan, options: StudyOptions) -> None:
        super().__init__(plan, options.max_epochs)
        self.chosen = options.chosen
        reach = validation.number(options.reach, "reach of the map", 1e-9, 1e4)
        across, up = (place.within(plan.start.weights) for place in self.chosen)
        self.ends = (across - reach, across + reach), (up - reach, up + reach)

    def point_of(self, plan: Plan) -> Point:
        start = plan.start if plan.start.sizes == self.plan.start.sizes else self.plan.start
        across, up = (place.within(start.weights) for place in self.chosen)
        return across, up

    def starts(self, runs: Indices) -> Layers:
        stack = super().starts(runs)
        for (k, i, j), ends, cells in zip(self.chosen, self.ends, (self.column, self.row)):
            stack[k][:, i, j] = centres(ends, self.side)[cells[runs]]
        return stack

    def is_stale(self, settings: Settings) -> bool:
        """Of the starting weights, only the two on the axes may have moved."""
        if super().is_stale(settings):
            return True
        if "weights" not in settings.differences(self.plan.settings):
            return False
        start = settings.weights or Plan.of(self.plan.source, settings).start.weights
        moved = [theirs != ours for theirs, ours in zip(start, self.plan.start.weights)]
        for k, i, j in self.chosen:
            moved[k][i, j] = False
        return any(layer.any() for layer in moved)

    def plan_of(self, run: int) -> Plan:
        start = [stacked[0] for stacked in self.starts(np.array([run]))]
        return Plan.of(self.plan.source, self.plan.settings.changed(weights=start))


STUDIES: dict[str, Callable[[Plan, StudyOptions], Study]] = {
    "starts": Starts,
    "map": RateMap,
    "start-map": StartMap,
}
