"""A growing list of numbers."""

import numpy as np

from ..engine.matrices import Matrix, read_only

NO_NUMBERS = np.empty(0)


class Series:
    """It takes 8 bytes a number, and numpy can read it without a copy."""

    def __init__(self, values: Matrix = NO_NUMBERS) -> None:
        self._room = values.copy()
        self._length = len(values)
        self._thinned = 0, thinned(NO_NUMBERS)

    def __len__(self) -> int:
        return self._length

    @property
    def values(self) -> Matrix:
        return read_only(self._room[: self._length])

    def append(self, value: float) -> None:
        if self._length == len(self._room):
            self._make_room(1)
        self._room[self._length] = value
        self._length += 1

    def extend(self, values: Matrix) -> None:
        if self._length + len(values) > len(self._room):
            self._make_room(len(values))
        self._room[self._length : self._length + len(values)] = values
        self._length += len(values)

    def _make_room(self, needed: int) -> None:
        self._room = np.concatenate([self._room, np.empty(self._length // 2 + needed + 64)])

    def thinned(self) -> tuple[Matrix, Matrix]:
        """Remembered, since the curve of a run that has been left is drawn on every frame."""
        if self._thinned[0] != self._length:
            self._thinned = self._length, thinned(self.values)
        return self._thinned[1]


def thinned(curve: Matrix, stretches: int = 300) -> tuple[Matrix, Matrix]:
    """Epochs and values of the lowest and highest point in each stretch, so spikes survive."""
    n = len(curve)
    if n <= 2 * stretches:
        return np.arange(1.0, n + 1), curve
    size = -(-n // stretches)
    whole = n // size * size
    blocks, starts = curve[:whole].reshape(-1, size), np.arange(0, whole, size)
    keep = [np.array([0, n - 1]), starts + blocks.argmin(axis=1), starts + blocks.argmax(axis=1)]
    if whole < n:
        keep.append(whole + np.array([curve[whole:].argmin(), curve[whole:].argmax()]))
    index = np.unique(np.concatenate(keep))
    return index + 1.0, curve[index]
