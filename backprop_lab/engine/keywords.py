"""The types of the public functions' keywords, so that an editor or mypy can catch a wrong one.

docs/api.md says what each keyword means. `total=False` makes every keyword optional.
"""

from collections.abc import Iterable, Sequence
from typing import Literal, TypedDict

from numpy.typing import ArrayLike

from .step import Rule

Goal = (
    float | Literal["auto"] | None
)  # the sum of squared errors at which to stop; None for no goal
Order = Iterable[ArrayLike]  # for each epoch, the row numbers of its examples
WeightRange = float | tuple[float, float] | str  # r for −r to r, (low, high), "xavier" or "he"


class MethodKeywords(TypedDict, total=False):
    """The keywords that mean the same in `steps`, `train`, `sweep` and `Lab`."""

    batch_size: int | None
    shuffle: bool
    loss: str
    half: bool
    reduction: str
    biases: str
    optimizer: str
    weight_decay: float
    l1: float


class RunKeywords(MethodKeywords, total=False):
    """The keywords of a single run. `sweep` differs: it takes lists of the first three."""

    eta: float
    alpha: float
    seed: int
    rule: Rule | None


class StepsKeywords(RunKeywords, total=False):
    order: Order | None


class LabKeywords(RunKeywords, total=False):
    hidden: int | Sequence[int]
    activation: str
    output: str
    weight_range: WeightRange
    weights: Sequence[ArrayLike] | None
    goal: float | None
    max_epochs: int | None
    patience: int
    speed: float | Literal["max"]
    held_out: float
    scale: bool
    scale_targets: bool
    extras: str | Sequence[str] | None
    inputs_off: str | Sequence[str] | None
    noise: float
    data_seed: int
    notation: str
    decimals: int | None
    measure: str
