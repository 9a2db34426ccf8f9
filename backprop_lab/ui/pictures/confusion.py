"""Which classes are taken for which."""

from typing import TYPE_CHECKING

import numpy as np

from ...model import pictures
from .chart import INK, Chart, put, signed
from .patterns import accuracy_note

if TYPE_CHECKING:
    from ..bench import Bench


class Confusion(Chart):
    def __init__(self, bench: "Bench") -> None:
        super().__init__(bench)
        self.bitmap, self.counts = self.image(), self.labels(INK, align="middle")
        self.bitmap.mark.pixelated = True
        self.figure.fig_margin = {**self.figure.fig_margin, "left": 84}
        self.axes["y"].label_offset = "72px"

    def draw(self) -> None:
        data = self.lab.data.test or self.lab.data
        if data.labels is None:
            return self.blank("Confusion matrix", "It needs targets that are classes.")
        counts = pictures.confusion(self.lab.network, data)[::-1]  # the first class at the top
        n = len(counts)
        shares = counts / np.maximum(1, counts.sum(axis=1, keepdims=True))
        self.bitmap.show(signed(np.sqrt(shares) * (2 * np.eye(n)[::-1] - 1), 0.5), [0, n], [0, n])
        rows, columns = np.nonzero(counts * (n <= 12))
        put(self.counts, x=columns + 0.5, y=rows + 0.5, text=counts[rows, columns].astype(str))
        names = [
            name if len(name) <= 11 else f"…{name[-10:]}" for name in pictures.class_names(data)
        ]
        every = 1 + n // 13
        across = names if n * max(map(len, names)) <= 48 else [name[-3:] for name in names]
        self.axis("x", 0, n, "answer", {k + 0.5: across[k] for k in range(0, n, every)})
        self.axis("y", 0, n, "true class", {n - k - 0.5: names[k] for k in range(0, n, every)})
        title = "Confusion matrix" + ", held-out patterns" * bool(self.lab.data.test)
        summary = f"{np.trace(counts[::-1])} of {len(data)} patterns are put in the right class."
        return self.describe(title, summary, note=accuracy_note(self.lab))
