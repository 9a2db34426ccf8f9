"""Studies, which repeat the present experiment many times with one or two things varied.

SeedStudy varies the initial weights at random, RateMap varies η and α, and StartMap varies two
initial weights. A study runs as a Job, which is any long work that is done a little in each frame.
The runs train together in stacks: `stack[layer][k]` is one layer's weights in the stack's run k.
The Plan holds the experiment's data, network and settings. The size limits are rules of thumb.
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
from ..engine.network_stack import (
    UNFINISHED,
    Results,
    Stack,
    new_stack,
    stack_size,
    stacked_initial_weights,
)
from ..engine.parallel import SharedTraining
from ..engine.stopping import Outcome, Stops
from .default_settings import usual_eta, usual_goal
from .plan import Plan
from .settings.declarations import MOST_SEED, Settings, settings_with_effect
from .settings.setting import Effect

Job = Iterator[float]  # A job yields very often, and gives the share of its work that is done.
Range = tuple[float, float]
Point = tuple[float, float]  # A point of a map has its horizontal position first.

OPENING = "opening"  # This job opens a file or a scene.
COMPARING = "comparing"  # This job repeats a SeedStudy with other sizes of hidden layer.
SEEDS = 100
COMPARED_SIZES = (1, 2, 3, 4, 6, 8)
MOST_STUDY_EPOCHS = 100_000
LONGEST_FRAME_SECONDS = 0.5  # A longer gap between two frames means that the page was hidden.


class JobState(NamedTuple):
    """How far a job has got."""

    done: float = 0.0
    seconds: float = 0.0  # the time so far, including the drawing between the job's turns
    last_turn_ended: float | None = None

    def after_a_turn(self, done: float, began: float, ended: float) -> JobState:
        waited = 0.0
        if self.last_turn_ended is not None:
            waited = min(began - self.last_turn_ended, LONGEST_FRAME_SECONDS)
        return JobState(done, self.seconds + waited + ended - began, ended)

    @property
    def seconds_left(self) -> float | None:
        """An estimate of the remaining time, or None if it is too early to tell."""
        if self.seconds < 0.5 or not 0 < self.done < 1:
            return None
        return self.seconds * (1 - self.done) / self.done


@dataclass(frozen=True)
class StudyOptions:
    max_epochs: int | None = None  # If this is None, the study chooses its own limit.
    compare: bool = True  # A SeedStudy then tries other sizes of hidden layer too.
    tries: int = 1  # A RateMap tries this many seeds in each cell.
    # A StartMap moves each of the two `chosen` weights by up to `reach` in either direction.
    chosen: tuple[WeightPosition, WeightPosition] = WeightPosition(0, 0, 0), WeightPosition(0, 1, 0)
    reach: float = 10.0


def short_epoch_limit(plan: Plan) -> int:
    """Some studies have so many runs that the experiment's own epoch limit would take too long."""
    limit = 2000 if plan.schedule.per_epoch == 1 else 500  # Mini-batches make an epoch slower.
    return min(plan.settings.max_epochs, limit)


def centres(ends: Range, n: int) -> Matrix:
    """Divide a range into n equal parts, and return their centres."""
    low, high = ends
    return low + (np.arange(n) + 0.5) * (high - low) / n


class Study:
    """Many runs, of which run k has `eta[k]`, `alpha[k]` and `seed[k]`.

    Iterating over `work()` trains the runs, and fills in `results` as each of them ends.
    """

    varies: tuple[str, ...] = ()  # the names of the settings that differ between the runs

    def __init__(self, plan: Plan, n: int, max_epochs: int, curve_points: int = 0) -> None:
        settings = plan.settings
        if settings.rule:
            raise ValueError("Many runs at once need the built-in rule, not one of your own.")
        self.plan = plan
        self.goal = settings.goal
        if self.goal is None:  # Without a goal, no run could count as solved.
            self.goal = usual_goal(plan.source, settings) or 0.0
        max_epochs = validation.whole_number(max_epochs, "max_epochs", 1, MOST_STUDY_EPOCHS)
        # The curves' points are close together in the early epochs, where most runs end.
        curve_epochs = sorted({round(x) for x in np.geomspace(1, max_epochs, curve_points)})
        self.results = Results(n, Stops(self.goal, max_epochs), curve_epochs)
        self.eta, self.alpha = np.full(n, settings.eta), np.full(n, settings.alpha)
        self.seed: Integers = np.full(n, settings.seed, dtype=np.int64)

    def initial_weights(self, runs: Indices) -> Layers:
        """Stack the runs' weights. A run with the experiment's seed gets its initial weights."""
        settings, own = self.plan.settings, self.plan.start
        stack = stacked_initial_weights(own.sizes, self.seed[runs], settings.weight_range)
        for stacked, w in zip(stack, own.weights):
            stacked[self.seed[runs] == settings.seed] = w
        return stack

    def passes(self) -> list[Indices]:
        """Divide the runs into groups, in the order in which they are to be trained."""
        return [np.arange(len(self.seed))]

    def stacks(self) -> Iterator[Stack]:
        schedule, method = self.plan.schedule, self.plan.method
        size = stack_size(self.plan.start.sizes, schedule)
        for runs in self.passes():
            for part in np.array_split(runs, math.ceil(len(runs) / size)):
                weights, eta, alpha = self.initial_weights(part), self.eta[part], self.alpha[part]
                yield new_stack(part, weights, eta, alpha, self.seed[part], schedule, method)

    def work(self) -> Iterator[float]:
        """Train the runs. The share done is an underestimate, since some runs end early."""
        plan = self.plan
        return SharedTraining(self.stacks(), plan.schedule, plan.method, self.results).work()

    def plan_of(self, run: int) -> Plan:
        """Return the plan that repeats one run of the study in the workbench."""
        settings = self.plan.settings.changed(
            eta=self.eta[run], alpha=self.alpha[run], seed=self.seed[run]
        )
        return Plan.of(self.plan.source, settings)

    def is_stale(self, settings: Settings) -> bool:
        """Whether these settings differ from the study's in anything that it holds fixed."""
        harmless = {*self.varies, "speed", *settings_with_effect(Effect.DISPLAY)}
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
        """Return the share of the runs that were solved, and its 95% confidence interval."""
        if not self.finished:  # The runs that end first are not a fair sample of all the runs.
            raise ValueError(f"The study is not finished: {self}.")
        share = float(self.solved.mean())
        return share, *wilson_interval(share, len(self.seed))

    @property
    def test(self) -> str:
        """A description of what counts as solved in this study."""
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


def wilson_interval(share: float, n: int) -> Range:
    """Return the 95% Wilson score interval for a share of n independent runs."""
    z = 1.96  # 95% of a normal distribution is within this many standard deviations of its mean.
    middle = share + z**2 / (2 * n)
    half = z * math.sqrt(share * (1 - share) / n + z**2 / (4 * n**2))
    scale = 1 + z**2 / n
    return max(0.0, (middle - half) / scale), min(1.0, (middle + half) / scale)


class SeedStudy(Study):
    """One run from each of the seeds 0 to 99, with the experiment's own epoch limit.

    `by_hidden` holds a study of the same seeds for each size of the first hidden layer.
    """

    varies = ("seed", "weights")

    def __init__(self, plan: Plan, options: StudyOptions) -> None:
        settings = plan.settings.changed(weights=None)
        max_epochs = options.max_epochs or min(settings.max_epochs, MOST_STUDY_EPOCHS)
        super().__init__(Plan.of(plan.source, settings), SEEDS, max_epochs, curve_points=250)
        self.seed = np.arange(SEEDS, dtype=np.int64)
        self.own_size = settings.layers[0] if settings.layers else 0
        self.sizes = [self.own_size]
        self._compares = options.compare
        self.by_hidden: dict[int, SeedStudy] = {self.own_size: self}

    @property
    def comparison_limit(self) -> int:
        """The epoch limit for the other sizes. It is short, as a small layer may never succeed."""
        slowest = int(self.results.epochs[self.solved].max(initial=0))
        rounded_up = math.ceil(slowest / 500) * 500
        return min(self.results.max_epochs, max(short_epoch_limit(self.plan), rounded_up))

    def curves(self) -> tuple[Matrix, Matrix]:
        """Return the epochs and SSEs, with a row for each run. A run's last point is repeated."""
        results = self.results
        known = np.isfinite(results.curves)
        # For each point of a curve, this is the index of the last point that was measured.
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
        """Repeat the study for each of the other sizes that has not been finished yet."""
        settings = self.plan.settings
        self.sizes = sorted({*COMPARED_SIZES, self.own_size})
        done_sizes = {size for size, study in self.by_hidden.items() if study.finished}
        waiting = [size for size in self.sizes if size not in done_sizes and size != self.own_size]
        for k, size in enumerate(waiting):
            plan = Plan.of(self.plan.source, settings.changed(hidden=(size, *settings.layers[1:])))
            options = StudyOptions(self.comparison_limit, compare=False)
            self.by_hidden[size] = SeedStudy(plan, options)
            for done in self.by_hidden[size].work():
                yield (k + done) / len(waiting)


class MapStudy(Study, ABC):
    """A square grid of cells, each with `tries` runs.

    The grid is filled in several passes, from coarse to fine. A pass trains every stride-th cell.
    """

    ends: tuple[Range, Range]  # the ranges of the horizontal and the vertical axis

    def __init__(self, plan: Plan, max_epochs: int | None, tries: int = 1) -> None:
        # The more a cell costs to train, the fewer cells the grid has.
        cost = count_weights(plan.start.sizes) * len(plan.data) * tries
        if cost <= 300:
            self.side, self.strides = 64, [8, 2, 1]
        elif cost <= 5000:
            self.side, self.strides = 32, [4, 1]
        else:
            self.side, self.strides = 16, [2, 1]
        self.tries = tries
        super().__init__(plan, self.side**2 * tries, max_epochs or short_epoch_limit(plan))
        # Run k belongs to the cell at `row[k]` and `column[k]`. Each try has a different seed.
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
        """Return the run that each cell shows, or −1 where there is none yet.

        A cell shows the median of its tries. An unfinished cell borrows from a coarser pass.
        """
        results, by_cell = self.results, (-1, self.tries)
        # Solved runs are ranked by their epochs. Unsolved runs follow, and diverged runs come last.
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
        """Return the position on the axes of a run with this plan."""

    def cell_at(self, point: Point) -> tuple[int, int]:
        """Return the column and the row that are nearest to the point."""
        column, row = (
            int(np.clip((value - low) / (high - low) * self.side, 0, self.side - 1))
            for value, (low, high) in zip(point, self.ends)
        )
        return column, row

    def run_at(self, across: float, up: float) -> int | None:
        """Return the run that is shown at a point of the axes."""
        return self._run_in(*self.cell_at((across, up)))

    def run_beside(self, plan: Plan, across: int, up: int) -> int | None:
        """Return the run that is shown this many cells away from the plan's own cell."""
        column, row = self.cell_at(self.point_of(plan))
        return self._run_in(*np.clip([column + across, row + up], 0, self.side - 1))

    def _run_in(self, column: int, row: int) -> int | None:
        run = int(self.shown()[row, column])
        return run if run >= 0 else None


class RateMap(MapStudy):
    """A map whose horizontal axis is log₁₀ of the learning rate, and vertical axis the momentum."""

    varies = ("eta", "alpha")

    def __init__(self, plan: Plan, options: StudyOptions) -> None:
        tries = validation.whole_number(options.tries, "number of tries", 1, 9)
        super().__init__(plan, options.max_epochs, tries)
        middle = math.log10(usual_eta(plan))  # The axis spans a factor of 1,000 around this η.
        self.ends = (middle - 1.5, middle + 1.5), (0.0, 1.0)
        # The values are rounded, so that the sliders can show exactly what was run.
        etas = np.array([float(f"{10**power:.3g}") for power in centres(self.ends[0], self.side)])
        alphas = centres(self.ends[1], self.side).round(3)
        self.eta, self.alpha = etas[self.column], alphas[self.row]

    def is_stale(self, settings: Settings) -> bool:
        """The map stays valid for every seed that it tried, and not only for the first."""
        own = self.plan.settings
        is_another_tried_seed = settings.seed != own.seed and settings.seed in self.seed
        if is_another_tried_seed and not settings.weights:
            settings = Settings({**settings.values, **own.only(("seed", "weights"))})
        return super().is_stale(settings)

    def point_of(self, plan: Plan) -> Point:
        return math.log10(max(plan.settings.eta, 1e-30)), plan.settings.alpha  # η may be 0.


class StartMap(MapStudy):
    """A map whose axes are the initial values of two weights (Kolen and Pollack, 1990)."""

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

    def initial_weights(self, runs: Indices) -> Layers:
        stack = super().initial_weights(runs)
        for (layer, i, j), ends, cells in zip(self.chosen, self.ends, (self.column, self.row)):
            stack[layer][:, i, j] = centres(ends, self.side)[cells[runs]]
        return stack

    def is_stale(self, settings: Settings) -> bool:
        """The map stays valid if only the two weights on its axes have changed."""
        if super().is_stale(settings):
            return True
        if "weights" not in settings.differences(self.plan.settings):
            return False
        start = settings.weights or Plan.of(self.plan.source, settings).start.weights
        moved = [new != old for new, old in zip(start, self.plan.start.weights)]
        for k, i, j in self.chosen:
            moved[k][i, j] = False
        return any(layer.any() for layer in moved)

    def plan_of(self, run: int) -> Plan:
        start = [stacked[0] for stacked in self.initial_weights(np.array([run]))]
        return Plan.of(self.plan.source, self.plan.settings.changed(weights=start))


STUDIES: dict[str, Callable[[Plan, StudyOptions], Study]] = {
    "starts": SeedStudy,
    "map": RateMap,
    "start-map": StartMap,
}
