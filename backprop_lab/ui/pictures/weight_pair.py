"""Two menus that choose a weight each, for pictures drawn over a plane of two weights."""

from functools import partial
from typing import Any

from ...model.pictures import Weight
from ...model.sheet import Sheet

MOST_OFFERED = 40  # from each layer


class WeightPair:
    def __init__(self) -> None:
        self._picked = [0, 1]
        self.actions = {"across": partial(self._pick, 0), "up": partial(self._pick, 1)}

    def _pick(self, axis: int, number: str) -> None:
        if int(number) == self._picked[1 - axis]:  # the two must differ, so they swap
            self._picked[1 - axis] = self._picked[axis]
        self._picked[axis] = int(number)

    def _offered(self, sheet: Sheet) -> list[Weight]:
        offered = [
            (k, n % len(w), n // len(w))
            for k, w in enumerate(sheet.step.weights)
            for n in range(0, w.size, 1 + w.size // (MOST_OFFERED + 1))
        ]
        if not 0 <= min(self._picked) <= max(self._picked) < len(offered):
            self._picked = [0, 1]
        return offered

    def chosen(self, sheet: Sheet) -> list[Weight]:
        offered = self._offered(sheet)
        return [offered[k] for k in self._picked]

    def controls(self, sheet: Sheet) -> list[dict[str, Any]]:
        options = [(k, sheet.weight_label(*w)) for k, w in enumerate(self._offered(sheet))]
        return [
            {"action": axis, "label": axis, "options": options, "value": k}
            for axis, k in zip(self.actions, self._picked)
        ]
