"""Dividing the training set into batches, and shuffling it in each epoch. Start at `Schedule`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import count, islice, repeat

import numpy as np

from . import formatting
from .dataset import guessing_sse
from .keywords import Order
from .matrices import Indices, Integers, Matrix
from .step import Batch

# Shuffles use Park, Miller and Stockmeyer's generator, x ← 48271·x mod (2³¹ − 1). It can jump
# straight to any epoch, serve many networks at once, and be repeated in MATLAB in one line.
MULTIPLIER, MODULUS = 48271, 2**31 - 1


def first_draw(seed: int) -> int:
    """Choose the generator's first x. The seed itself would give a small first draw."""
    rng = np.random.default_rng([seed, 1])  # the 1 keeps this apart from the initial weights' draws
    return int(rng.integers(1, MODULUS, dtype=np.int64))


def draws(first: int | Integers, n: int, epochs_before: int) -> Iterator[Matrix]:
    """Yield n random numbers between 0 and 1 for each epoch. Sorting them shuffles n examples."""
    # The kth number after x is x times the kth power of the multiplier, so one numpy call gives
    # a whole epoch. Each pass of the first loop doubles the list of powers.
    powers = np.array([MULTIPLIER], dtype=np.int64)
    while len(powers) < n:
        powers = np.concatenate([powers, powers * powers[-1] % MODULUS])
    jump = pow(MULTIPLIER, epochs_before * n, MODULUS)
    x = np.asarray(first, dtype=np.int64)[..., None] * jump % MODULUS
    while True:
        x = x[..., -1:] * powers[:n] % MODULUS
        yield x / MODULUS


@dataclass(frozen=True)
class Schedule:
    """The scaled training set, and the rules for dividing it into batches."""

    inputs: Matrix
    targets: Matrix
    batch_size: int | None = None  # None for all the examples
    first_draw: int | Integers = 1  # an array if many networks are trained at once
    shuffle: bool = True
    order: Order | None = None  # the user's own order, in place of the shuffles
    # A deliberately mistaken rule may replace np.argsort, which turns the draws into an order.
    own_shuffle: Callable[[Matrix], Indices] | None = None

    @cached_property
    def per_epoch(self) -> int:
        """The number of updates in an epoch."""
        size = self.batch_size or len(self.inputs)
        return len(range(0, len(self.inputs), size))  # the last batch may be smaller

    @cached_property
    def guessing_sse(self) -> float:
        """The sum of squared errors of always predicting the mean target."""
        return guessing_sse(self.targets)

    @property
    def is_whole_set(self) -> bool:
        """Whether every update uses all the examples."""
        return self.per_epoch == 1 and self.order is None

    @property
    def is_shuffled(self) -> bool:
        return self.shuffle and self.per_epoch > 1

    @property
    def may_skip_examples(self) -> bool:
        """`own_shuffle` may draw some examples twice, and so miss others."""
        return self.own_shuffle is not None and self.is_shuffled

    def batches(self, updates: int = 0) -> Iterator[Batch]:
        """Yield the batches that come after the first `updates` updates."""
        if self.is_whole_set:
            return self._whole_sets(updates)
        return self._mini_batches(updates)

    def _whole_sets(self, updates: int) -> Iterator[Batch]:
        """A sum over all the examples does not depend on their order, so none is shuffled."""
        n = len(self.inputs)
        rows = np.arange(n)
        for done in count(updates):
            yield Batch(self.inputs, self.targets, rows, done, epoch=done + 1, epoch_length=n)

    def _mini_batches(self, updates: int) -> Iterator[Batch]:
        # With the user's own order, epochs may differ in length, so a run resumes only between two.
        epochs_before, batches_before = divmod(updates, self.per_epoch)
        for epoch, order in enumerate(self._orders(epochs_before), epochs_before + 1):
            length = order.shape[-1]
            size = self.batch_size or length
            skips = self.may_skip_examples
            if self.order is not None:
                skips = len(np.unique(order)) < len(self.inputs)
            for start in range(batches_before * size, length, size):
                rows = order[..., start : start + size]
                inputs, targets = self.inputs.take(rows, 0), self.targets.take(rows, 0)
                is_last = start + size >= length
                yield Batch(inputs, targets, rows, updates, epoch, is_last, skips, length)
                updates += 1
            batches_before = 0

    def _orders(self, epochs_before: int) -> Iterator[Indices]:
        n = len(self.inputs)
        if self.order is not None:
            return (checked_order(rows, n) for rows in islice(self.order, epochs_before, None))
        if not self.shuffle:
            return repeat(np.arange(n))
        shuffle = self.own_shuffle or np.argsort
        return (shuffle(row) for row in draws(self.first_draw, n, epochs_before))


def checked_order(given: object, n: int) -> Indices:
    """Check that a user's order for one epoch is a list of row numbers below n."""
    rows = np.array(given)
    is_list_of_integers = rows.ndim == 1 and rows.size > 0 and rows.dtype.kind in "iu"
    if not is_list_of_integers or rows.min() < 0 or rows.max() >= n:
        raise ValueError(
            f"The order needs, for each epoch, a list of pattern numbers from 0 to {n - 1}; "
            f"got {formatting.excerpt(given)}."
        )
    return rows.astype(np.intp)
