"""Backpropagation with chosen slips built in: the one place where each mistake is written."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..engine.backprop import sigmoid
from ..engine.matrices import Matrix, with_bias


class Slip(NamedTuple):
    name: str
    form: str  # which of the ways of making it
    where: str = "all"  # in which layers

    def hits(self, layer: int, top: int) -> bool:
        places = {"output": layer == top, "hidden": layer < top, "first": layer == 0}
        return (
            places | {"all": True, "last hidden": layer == top - 1, "all but first": layer > 0}
        )[self.where]


FORMS = {  # the first form of each is the commonest
    "sign": ["gradient", "delta", "whole change", "momentum"],
    "missing-slope": ["delta"],
    "slope-of-wrong-argument": ["sigmoid twice", "net input"],
    "updated-weights": ["with momentum", "without momentum"],
    "bias-not-learning": ["frozen", "only momentum"],
    "wrong-bias-row": [
        "backward",
        "throughout",
        "gradient",
        "ones first",
        "forward",
        "forward and backward",
    ],
    "error-not-delta": ["passed down"],
    "mean-not-sum": [
        "patterns",
        "patterns and outputs",
        "bias only",
        "all but bias",
        "each delta",
        "whole change",
    ],
    "factor-two": ["doubled", "halved", "each delta"],
    "no-momentum": ["dropped"],
    "returns-weights": ["new weights", "old weights"],
}
PLACES = "all", "output", "hidden", "first", "last hidden", "all but first"
SLIPS = [Slip(name, form, where) for name in FORMS for form in FORMS[name] for where in PLACES]


@np.errstate(all="ignore")
def slipped(
    slips: Sequence[Slip],
    weights: Sequence[Matrix],
    patterns: Matrix,
    targets: Matrix,
    eta: float,
    alpha: float,
    last_changes: Sequence[Matrix],
) -> list[Matrix]:
    """With no slips, this is right."""
    top, n = len(weights) - 1, len(patterns)
    made = [{s.name: s.form for s in slips if s.hits(k, top)} for k in range(top + 1)]

    def sending(a: Matrix, k: int, *ones_first: str) -> Matrix:
        wrong = made[k].get("wrong-bias-row") in ("throughout", "ones first", *ones_first)
        return np.roll(with_bias(a), 1, axis=1) if wrong else with_bias(a)

    activations, nets = [patterns], []
    for k, w in enumerate(weights):
        nets.append(sending(activations[k], k, "forward", "forward and backward") @ w)
        activations.append(sigmoid(nets[k]))

    blame, changes = targets - activations[-1], []
    for k in range(top, -1, -1):
        slip, w, a = made[k].get, weights[k], activations[k + 1]
        if wrong := slip("slope-of-wrong-argument"):
            a = sigmoid(a) if wrong == "sigmoid twice" else nets[k]
        delta = blame if slip("missing-slope") else blame * a * (1 - a)
        delta = delta * (-1 if slip("sign") == "delta" else 1)
        delta = delta * (2 if slip("factor-two") == "each delta" else 1)
        delta = delta / (n if slip("mean-not-sum") == "each delta" else 1)

        step = eta * sending(activations[k], k, "gradient").T @ delta
        step *= {"doubled": 2, "halved": 0.5}.get(slip("factor-two", ""), 1)
        step *= -1 if slip("sign") == "gradient" else 1
        mean = slip("mean-not-sum", "")
        step[:-1] /= {"patterns": n, "all but bias": n, "patterns and outputs": targets.size}.get(
            mean, 1
        )
        step[-1] /= {"patterns": n, "bias only": n, "patterns and outputs": targets.size}.get(
            mean, 1
        )
        step[-1] *= 0 if slip("bias-not-learning") else 1

        carried = 0 if slip("no-momentum") else -alpha if slip("sign") == "momentum" else alpha
        dw = step + carried * last_changes[k]
        dw *= (-1 if slip("sign") == "whole change" else 1) / (n if mean == "whole change" else 1)
        dw[-1] *= 0 if slip("bias-not-learning") == "frozen" else 1
        changes.append(
            {"new weights": w + dw, "old weights": w}.get(slip("returns-weights", ""), dw)
        )

        if early := slip("updated-weights"):
            w = w + (dw if early == "with momentum" else step)
        drops_first = slip("wrong-bias-row") in ("backward", "throughout", "forward and backward")
        blame = (blame if slip("error-not-delta") else delta) @ (w[1:] if drops_first else w[:-1]).T
    return changes[::-1]
