"""A personal worksheet: one update of a 2-2-1 network, its questions, and their marking.

The numbers come from a hash of the student's name, so marking needs only the name and the answers.
Files already handed in rely on that recipe: a change to it needs a new format version.
"""

import hashlib
import json
import math
import unicodedata
from collections.abc import Callable, Mapping
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from ..engine import checks
from ..engine.backprop import sigmoid
from ..engine.dataset import Dataset
from ..engine.display import number
from ..engine.network import Network
from ..engine.training import steps
from ..model.explain import explain
from ..model.explanation import written
from ..model.sheet import Cell, Sheet
from ..model.text import read_number

MODES = ("practice", "hand-in")
PARTS = [  # title, formula, kinds of question
    ("1. Forward", "net_j = Σ_i o_i w_ij\no_j = 1 / (1 + exp(−net_j))", ("net", "activation")),
    (
        "2. Backward",
        "error: e = t − o\noutput delta: δ = e o (1 − o)\nhidden delta: δ_j = δ w_j o_j (1 − o_j)",
        ("error", "delta"),
    ),
    ("3. Weight changes", "Δw_ij = η o_i δ_j", ("change",)),
]
SLIPS = {
    "sign": "The size is right but the sign is not.",
    "forgot-bias": "One of the units that feed this one has been left out.",
    "no-sigmoid": "That is the net input. What does the unit do with it?",
    "sigmoid-sign": "Check the sign inside the exponential.",
    "squared-error": "This asks for the error itself, not its square.",
    "missing-slope": "How much does this unit's activity move when its net input does?",
    "slope-of-wrong-argument": "The slope o (1 − o) takes the unit's activity, just as it is.",
    "error-not-delta": "What comes down from the output unit is its delta.",
    "updated-weights": "Use the weights as they were before this update.",
    "missing-weight": "The blame has to travel down a link to get here.",
    "missing-rate": (
        "One of the three factors is missing: the one that sets the length of the step."
    ),
    "missing-activity": (
        "One of the three factors is missing: the one that the sending unit supplies."
    ),
    "returns-weights": "That is the new weight. This asks for the change.",
    "rounding": "Very close. Keep four decimal places as you go.",
}
Values = Callable[..., float]  # the student's value so far for (kind, layer, column)


class Question(NamedTuple):
    cell: Cell
    key: str
    label: str

    @property
    def kind(self) -> str:
        return self.cell.kind


class Mark(NamedTuple):
    key: str
    verdict: str  # right, follows (from an earlier wrong answer), wrong, blank or unreadable
    slip: str | None = None

    @property
    def earned(self) -> int:
        return int(self.verdict in ("right", "follows"))


def tidy_name(text: Any, what: str) -> str:
    name = " ".join(unicodedata.normalize("NFKC", str(text)).split())
    if not 0 < len(name) <= 80 or not name.isprintable():
        raise ValueError(f"The {what} needs a name or number of 1 to 80 ordinary characters.")
    return name


def close(answer: float, right: float) -> bool:
    """Right to three significant figures or to four decimal places, whichever is more lenient."""
    third_figure = 10.0 ** (math.floor(math.log10(abs(right))) - 2) if 0 < abs(right) < 1e9 else 0
    return abs(answer - right) <= max(0.6 * third_figure, 0.00011)


class Paper:
    def __init__(self, student: str, sheet: str = "1", mode: str = "hand-in") -> None:
        self.student, self.sheet = tidy_name(student, "student"), tidy_name(sheet, "sheet")
        # Practice has other numbers than the paper to hand in, or it would give that one away.
        identity = [
            self.student.casefold(),
            self.sheet.casefold(),
            checks.choice(mode, "mode", MODES),
        ]
        for attempt in count():
            self._draw(hashlib.sha256(json.dumps([*identity, attempt]).encode()).digest())
            # With tiny values, a slip could not be told from rounding.
            step = self.working.step
            if (
                np.abs(step.deltas[0]).min() > 0.008
                and np.abs(np.hstack(step.net_inputs)).min() > 0.15
            ):
                break
        cells = [
            Cell(kind, k, 0, j)
            for k in (0, 1)
            for kind in ("net", "activation")
            for j in range(2 - k)
        ]
        cells += [
            Cell("error", 1, 0, 0),
            Cell("delta", 1, 0, 0),
            *(Cell("delta", 0, 0, j) for j in (0, 1)),
        ]
        cells += [Cell("change", k, i, j) for k in (1, 0) for j in range(2 - k) for i in range(3)]
        self.questions = [self._question(cell) for cell in cells]

    def _draw(self, dice: bytes) -> None:
        tenths = [(byte // 2 % 8 + 2) / 10 * (-1) ** byte for byte in dice[:9]]
        self.w1, self.w2 = np.reshape(tenths[:6], (3, 2)), np.reshape(tenths[6:], (3, 1))
        self.pattern = [[0.5, 1.5, 2.0][dice[9] % 3], [-1.5, -0.5, 0.8][dice[10] % 3]]
        self.target, self.eta = float(dice[11] % 2), [0.4, 0.6, 3.0][dice[12] % 3]
        data = Dataset([self.pattern], [self.target])
        self.working = Sheet(
            next(steps(Network([self.w1, self.w2]), data, eta=self.eta, alpha=0)), data
        )

    def _question(self, cell: Cell) -> Question:
        unit = self.working.units[cell.layer + 1][cell.column]
        if cell.kind == "change":
            sender = self.working.senders(cell.layer)[cell.row]
            return Question(cell, f"change_{sender}_{unit}", f"change to {sender} → {unit}")
        words = {"net": "net input", "activation": "activity"}.get(cell.kind, cell.kind)
        return Question(cell, f"{cell.kind}_{unit}", f"{words} of {unit}")

    def solution(self) -> dict[str, str]:
        lines = {}
        for question in self.questions:
            found = explain(self.working, question.cell)
            terms = ("".join(map(written, t.parts)) for t in found.terms if t.label != "momentum")
            lines[question.key] = f"{' + '.join(terms)} = {number(found.value)}"
        return lines

    @np.errstate(all="ignore")  # an absurd answer may overflow on its way through the later ones
    def mark(self, answers: Mapping[str, Any]) -> list[Mark]:
        """An answer earns its mark if it is right, or if it follows from the student's own."""
        values: dict[tuple[str, int, int], float] = {}
        marks: list[Mark] = []
        for cell, key, _ in self.questions:
            follows, slips = self._ways(cell, lambda *address: np.float64(values[address]))
            text, answer = str(answers.get(key, "")).strip(), follows
            try:
                answer = read_number(text)
            except ValueError:
                marks.append(Mark(key, "unreadable" if text else "blank"))
            else:
                marks.append(
                    self._judge(key, answer, self.working.value(cell), follows, slips, marks)
                )
            values[cell.kind, cell.layer, cell.column] = answer
        return marks

    @staticmethod
    def _judge(
        key: str,
        answer: float,
        right: float,
        follows: float,
        slips: list[tuple[str, float]],
        earlier: list[Mark],
    ) -> Mark:
        if close(answer, right):
            return Mark(key, "right")
        if abs(answer) > 0.00011 and close(answer, follows):  # a row of zeros follows from nothing
            return Mark(key, "follows" if any(m.verdict == "wrong" for m in earlier) else "right")
        slips = [("sign", -follows), *slips]
        named = {name for name, value in slips if answer and close(answer, value)}
        if not named and abs(answer - follows) < 0.05 * abs(follows):
            named = {"rounding"}
        return Mark(key, "wrong", named.pop() if len(named) == 1 else None)

    def _ways(self, cell: Cell, own: Values) -> tuple[float, list[tuple[str, float]]]:
        """What follows from the student's earlier answers, and what each likely slip would give."""
        kind, k, i, j = cell
        w = (self.w1, self.w2)[k]

        def sending() -> list[float]:
            return [*([own("activation", 0, m) for m in (0, 1)] if k else self.pattern), 1.0]

        if kind == "net":
            terms = w[:, j] * np.array(sending())
            return terms.sum(), [("forgot-bias", terms[:2].sum())]
        if kind == "activation":
            net: Any = own("net", k, j)
            return float(sigmoid(net)), [
                ("no-sigmoid", net),
                ("sigmoid-sign", float(sigmoid(-net))),
            ]
        if kind == "error":
            e = self.target - own("activation", 1, 0)
            return e, [("squared-error", e * e), ("squared-error", e * e / 2)]
        if kind == "change":
            pull = sending()[i] * own("delta", k, j)
            change = self.eta * pull
            alone = self.eta * own("delta", k, j)
            return change, [
                ("missing-rate", pull),
                ("missing-activity", alone),
                ("returns-weights", w[i, j] + change),
            ]

        o: Any = own("activation", k, j)
        blame = own("error", 1, 0) if k else own("delta", 1, 0) * self.w2[j, 0]
        slope = o * (1 - o)
        slips = [("missing-slope", blame)]
        slips += [
            ("slope-of-wrong-argument", blame * x * (1 - x)) for x in (sigmoid(o), own("net", k, j))
        ]
        if not k:
            above = own("delta", 1, 0)
            slips.append(("error-not-delta", own("error", 1, 0) * self.w2[j, 0] * slope))
            slips.append(
                ("updated-weights", above * (self.w2[j, 0] + self.eta * o * above) * slope)
            )
            slips.append(("missing-weight", above * slope))
        return blame * slope, slips
