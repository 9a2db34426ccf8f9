"""Which loss, rate and way with patterns give just the update that the learner's code made?"""

from collections.abc import Iterator, Sequence
from itertools import permutations, product
from typing import NamedTuple

import numpy as np

from ...engine.matrices import Indices, Matrix
from ..variants import Variant
from .downhill import Cost, Ground
from .examples import Examples

MOST_SHUFFLED = 3  # patterns
MOST_IN_TURN = 200


class Update(NamedTuple):
    """One that the learner's code has made."""

    examples: Examples
    before: Matrix
    change: Matrix


class Decay(NamedTuple):
    words: str = ""
    size: float = 0.0  # taken off in one update, for each unit of `pull`
    is_l1: bool = False
    spares_biases: bool = False

    def pull(self, numbers: Matrix, ground: Ground) -> Matrix:
        pull = -(np.sign(numbers) if self.is_l1 else numbers)
        if self.spares_biases:
            pull[ground.biases] = 0
        return pull


DECAYS = [
    Decay(),
    *(Decay("weight decay", 1, False, spares) for spares in (True, False)),
    *(Decay("an L1 penalty", 1, True, spares) for spares in (True, False)),
]


class Fit(NamedTuple):
    eta: float
    decay: Decay
    momentum: float
    change: Matrix  # that all this gives


class Fitter:
    def __init__(self, ground: Ground, arrays: Sequence[Indices], precision: float) -> None:
        self.ground, self.precision = ground, precision
        self.arrays = [places[np.isin(places, ground.checked, kind="table")] for places in arrays]
        self.tolerance = max(2e-4, 3 * precision ** (1 / 2))

    def agrees(self, update: Update, change: Matrix, places: Indices) -> bool:
        """The weights are rounded as they are stored, and so a change is known only so well."""
        rounding = 4 * self.precision * np.abs(update.before[places]).max(initial=0)
        scale = max(np.abs(change[places]).max(initial=0), 1e-3 * np.abs(change).max())
        miss = np.abs(update.change[places] - change[places]).max(initial=0)
        return bool(miss <= self.tolerance * scale + rounding)

    def all_agree(self, update: Update, change: Matrix) -> bool:
        return all(self.agrees(update, change, places) for places in self.arrays)

    def fits(
        self, update: Update, cost: Cost, made: Sequence[Variant], last: Matrix | None = None
    ) -> Iterator[Fit]:
        """As one batch. Each is the best for the anchor, and may yet be wrong elsewhere."""
        ground, anchor = self.ground, self.ground.anchor
        downhill = ground.step(update.before, update.examples, cost, 1.0, made)
        if not np.isfinite(downhill).all():
            return
        for decay in DECAYS:
            pull = decay.size * decay.pull(update.before, ground)
            columns = np.column_stack([downhill, pull, 0 * pull if last is None else last])
            # A second update has more to find out, and by then its gradient can be trusted.
            rows = anchor if last is None else ground.checked
            eta, size, momentum = np.linalg.lstsq(columns[rows], update.change[rows])[0]
            rest = size * pull + momentum * columns[:, 2]
            change = eta * downhill + rest
            if not (eta > 0 and 0 <= size < 0.5 and self.agrees(update, change, anchor)):
                continue
            if made:  # what comes of some mistakes depends on the rate
                change = ground.step(update.before, update.examples, cost, eta, made) + rest
            yield Fit(float(eta), decay._replace(size=float(size)), float(momentum), change)

    def fit(
        self, update: Update, cost: Cost, made: Sequence[Variant], last: Matrix | None = None
    ) -> Fit | None:
        fits = self.fits(update, cost, made, last)
        return next((fit for fit in fits if self.all_agree(update, fit.change)), None)

    def in_turn(
        self,
        update: Update,
        batches: Sequence[Examples],
        cost: Cost,
        fit: Fit,
        made: Sequence[Variant],
        mean: bool,
    ) -> Matrix:
        """The change that comes of several updates, one after another."""
        numbers, change = update.before, np.zeros(len(update.before))
        for batch in batches:
            eta = fit.eta / len(batch.patterns) if mean else fit.eta
            step = self.ground.step(numbers, batch, cost, eta, made)
            pull = fit.decay.size * fit.decay.pull(numbers, self.ground)
            change = step + pull + fit.momentum * change
            numbers = numbers + change
        return numbers - update.before


def orders(n: int, is_random: bool) -> Iterator[list[list[int]]]:
    """The ways in which code may deal out n patterns, other than all at once."""
    every_order = permutations(range(n)) if n <= MOST_SHUFFLED else [tuple(range(n))]
    for order in every_order:
        for size in (1, 2)[: n - 1] if n <= MOST_IN_TURN else ():
            yield [list(order[start : start + size]) for start in range(0, n, size)]
    if is_random and n <= MOST_SHUFFLED:  # it may draw them, and so repeat some and miss others
        for drawn in (each for size in (1, 2, 3) for each in product(range(n), repeat=size)):
            yield [[row] for row in drawn]
            yield [list(drawn)]
