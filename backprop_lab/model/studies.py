"""Studies: the present experiment run many times over, with one or two things varied."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from ..engine import checks
from ..engine.matrices import Layers, Matrix
from ..engine.network import count_weights
from ..engine.stack import SOLVED, WAITING, Results, stack_size, train_stack
from ..engine.sweep import shuffle_states, stacked_starts
from .pictures import Weight, centres
from .settings import MOST_SEED, Settings
from .setup import Setup, usual_settings

STARTS = 100


class Study:
    """Run k has `eta[k]`, `alpha[k]` and `seed[k]`; `results` says how it ended."""

    varies: tuple[str, ...] = ()

    def __init__(self, setup: Setup, n: int, max_epochs: int | None, every: int = 0) -> None:
        s = setup.settings
        if s.rule:
            raise ValueError("Many runs at once need the built-in rule, not one of your own.")
        goal = usual_settings(setup.source).goal if s.goal is None else s.goal
        usual = min(s.max_epochs, 2000 if setup.schedule.per_epoch == 1 else 500)
        epochs = checks.whole(max_epochs or usual, "max_epochs", 1, 100_000)
        self.setup = setup.with_live(s.changed(goal=goal, max_epochs=epochs))
        self.results = Results(n, goal or 0.0, epochs, every=every and -(-epochs // every))
        self.eta, self.alpha, self.seed = np.full(n, s.eta), np.full(n, s.alpha), np.full(n, s.seed)

    def starts(self, runs: np.ndarray) -> Layers:
        """The experiment's own start for its own seed; for other seeds, theirs."""
        s, own = self.setup.settings, self.setup.start
        stack = stacked_starts(own.sizes, self.seed[runs], s.weight_range)
        for w, mine in zip(stack, own.weights):
            w[self.seed[runs] == s.seed] = mine
        return stack

    def passes(self) -> list[np.ndarray]:
        return [np.arange(len(self.seed))]

    def work(self) -> Iterator[float]:
        """Yields the share done, very often."""
        setup, outcome = self.setup, self.results.outcome
        size = stack_size(setup.start.sizes, setup.schedule)
        for runs in self.passes():
            for part in np.array_split(runs, -(-len(runs) // size)):
                schedule = replace(setup.schedule, state=shuffle_states(self.seed[part]))
                options = setup.options._replace(eta=self.eta[part], alpha=self.alpha[part])
                for _ in train_stack(self.results, part, self.starts(part), schedule, options):
                    yield np.count_nonzero(outcome) / len(outcome)

    def setup_of(self, run: int) -> Setup:
        """That run, ready for the workbench."""
        s = self.setup.settings.changed(
            eta=self.eta[run], alpha=self.alpha[run], seed=self.seed[run]
        )
        return Setup.of(self.setup.source, s)

    def is_stale(self, settings: Settings) -> bool:
        """Has the experiment moved on, in something that this study holds fixed?"""
        different = settings.differences(self.setup.settings).keys()
        return bool(different - {*self.varies, "speed", "max_epochs", "goal"})

    @property
    def solved(self) -> np.ndarray:
        return self.results.outcome == SOLVED

    @property
    def finished(self) -> bool:
        return bool(self.results.outcome.all())

    def share_solved(self) -> tuple[float, float, float]:
        """The share, and the ends of its 95% interval (Wilson's)."""
        n, z = len(self.solved), 1.96
        p = float(self.solved.mean())
        middle, half = p + z**2 / (2 * n), z * np.sqrt(p * (1 - p) / n + z**2 / (4 * n**2))
        return p, max(0, (middle - half) / (1 + z**2 / n)), min(1, (middle + half) / (1 + z**2 / n))

    def __repr__(self) -> str:
        epochs = self.results.epochs[self.solved]
        median = f", in a median of {np.median(epochs):g} epochs" if len(epochs) else ""
        return f"{len(epochs):,} of {len(self.solved):,} runs solved{median}"


class Starts(Study):
    """Seeds 0 to 99; `by_hidden` has the same seeds with other sizes of first hidden layer."""

    varies = ("seed", "weights")

    def __init__(self, setup: Setup, max_epochs: int | None = None, compare: bool = True) -> None:
        s = setup.settings.changed(weights=None)
        super().__init__(Setup.of(setup.source, s), STARTS, max_epochs, every=150)
        self.seed = np.arange(STARTS)
        own = sum(s.hidden[:1])
        self.by_hidden: dict[int, Starts] = {}
        for n in sorted({1, 2, 3, 4, 6, 8, own}) if compare else ():
            other = Setup.of(setup.source, s.changed(hidden=(n, *s.hidden[1:]) if n else 0))
            self.by_hidden[n] = self if n == own else Starts(other, max_epochs, compare=False)

    def curves(self) -> tuple[Matrix, Matrix]:
        """Epochs and SSE, a row for each start. A curve that has ended stays at its last point."""
        results = self.results
        known = np.isfinite(results.curves)
        last = np.maximum.accumulate(known * np.arange(known.shape[1]), axis=1)
        sse = np.take_along_axis(np.where(known, results.curves, 0), last, axis=1)
        at_goal = self.solved[:, None] & ~known
        epochs = np.where(at_goal, results.epochs[:, None], 1.0 + results.every * last)
        return epochs, np.where(at_goal, results.sse[:, None], sse)

    def work(self) -> Iterator[float]:
        studies = [self, *(study for study in self.by_hidden.values() if study is not self)]
        for k, study in enumerate(studies):
            yield from ((k + done) / len(studies) for done in Study.work(study))


class Map(Study):
    """A square of cells, each with `tries` runs. It is filled coarsely first, then finely."""

    across: Matrix
    up: Matrix
    ends: Any  # of the two axes

    def __init__(self, setup: Setup, max_epochs: int | None, tries: int = 1) -> None:
        cost = count_weights(setup.start.sizes) * len(setup.data) * tries
        self.side, self.tries = 64 if cost <= 300 else 32 if cost <= 5000 else 16, tries
        super().__init__(setup, self.side**2 * tries, max_epochs)
        self.row, self.column, tried = np.indices((self.side, self.side, tries)).reshape(3, -1)
        self.seed = (self.seed + tried) % (MOST_SEED + 1)
        self.strides = [
            stride for stride in (8, 4, 2, 1) if stride == 1 or self.side // stride in (8, 32)
        ]

    def passes(self) -> list[np.ndarray]:
        fresh, passes = np.ones(len(self.row), bool), []
        for stride in self.strides:
            on_grid = (self.row % stride == stride // 2) & (self.column % stride == stride // 2)
            passes.append(np.flatnonzero(on_grid & fresh))
            fresh &= ~on_grid
        return passes

    def shown(self) -> np.ndarray:
        """For each cell, the run that it stands for, or −1 while there is none.

        Of several tries that is the middle one. An unfinished cell borrows from a coarser pass.
        """
        outcome, epochs = (
            v.reshape(-1, self.tries) for v in (self.results.outcome, self.results.epochs)
        )
        middle = np.lexsort((epochs, outcome))[:, self.tries // 2]
        runs = np.arange(len(outcome)) * self.tries + middle
        runs = np.where((outcome != WAITING).all(axis=1), runs, -1).reshape(self.side, self.side)
        shown = np.full_like(runs, -1)
        for stride in self.strides:
            nearest = np.arange(self.side) // stride * stride + stride // 2
            finer = runs[np.ix_(nearest, nearest)]
            shown = np.where(finer >= 0, finer, shown)
        return shown


class RateMap(Map):
    """Learning rate across, on a log scale, and momentum up."""

    varies = ("eta", "alpha")

    def __init__(self, setup: Setup, max_epochs: int | None = None, tries: int = 1) -> None:
        super().__init__(setup, max_epochs, checks.whole(tries, "number of tries", 1, 9))
        middle = np.log10(usual_settings(setup.source).eta)
        self.ends = (middle - 1.5, middle + 1.5), (0.0, 1.0)
        # Rounded, so that what the sliders then show is exactly what was run.
        self.across = np.array([float(f"{10**e:.3g}") for e in centres(self.ends[0], self.side)])
        self.up = centres((0, 1), self.side).round(3)
        self.eta, self.alpha = self.across[self.column], self.up[self.row]


class StartMap(Map):
    """Two starting weights, each moved up to `reach` either way (Kolen and Pollack, 1990)."""

    varies = ("weights",)

    def __init__(
        self,
        setup: Setup,
        max_epochs: int | None = None,
        chosen: Any = ((0, 0, 0), (0, 1, 0)),
        reach: float = 10.0,
    ) -> None:
        super().__init__(setup, max_epochs)
        self.chosen: list[Weight] = list(chosen)
        self.reach = checks.number(reach, "reach of the map", 1e-9, 1e4)
        middles = [setup.start.weights[k][i, j] for k, i, j in self.chosen]
        self.ends = tuple((m - reach, m + reach) for m in middles)
        self.across, self.up = (centres(ends, self.side) for ends in self.ends)

    def starts(self, runs: np.ndarray) -> Layers:
        stack = super().starts(runs)
        values = self.across[self.column[runs]], self.up[self.row[runs]]
        for (k, i, j), value in zip(self.chosen, values):
            stack[k][:, i, j] = value
        return stack

    def setup_of(self, run: int) -> Setup:
        start = [w[0] for w in self.starts(np.array([run]))]
        return Setup.of(self.setup.source, self.setup.settings.changed(weights=start))


STUDIES: dict[str, Any] = {"starts": Starts, "map": RateMap, "start-map": StartMap}
