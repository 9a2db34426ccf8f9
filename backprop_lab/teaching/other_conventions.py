"""A rule can be right for another network or loss than the one that `check` asks for."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from ..engine.losses import LOSSES, SSE
from ..engine.matrices import Matrix
from ..engine.parts import Loss, Unit
from ..engine.units import HIDDEN_UNITS, SIGMOID, UNITS
from .known_mistakes import FACTOR_TWO, MEAN_NOT_SUM, WRONG_BIAS_ROW
from .naming import Attempt
from .stages import Arguments, Kind
from .trials import all_agree
from .variants import Variant, changes_under

# Here they are no mistakes.
WAYS = [
    {
        "the mean over the patterns": Variant(MEAN_NOT_SUM, "patterns"),
        "the mean over the patterns and outputs": Variant(MEAN_NOT_SUM, "patterns and outputs"),
    },
    {"a square with no ½": Variant(FACTOR_TWO, "doubled")},
    {"the bias in the first row": Variant(WRONG_BIAS_ROW, "throughout")},
]


class Units(NamedTuple):
    hidden: Unit
    output: Unit

    def kind(self, arguments: Arguments, loss: Loss = SSE) -> Kind:
        return Kind([*(self.hidden for _ in arguments.weights[1:]), self.output], loss)

    def words(self) -> list[str]:
        """For what is not a sigmoid."""
        named = {"hidden units": self.hidden, "outputs": self.output}
        return [f"{unit.name} {where}" for where, unit in named.items() if unit is not SIGMOID]


def all_units() -> Iterator[Units]:
    return (Units(*pair) for pair in product(HIDDEN_UNITS.values(), UNITS.values()))


def convention_of(attempts: Sequence[Attempt]) -> list[str]:
    """In words, how it differs from ours; or nothing, if it is right under none."""
    for units, loss in product(all_units(), LOSSES.values()):
        if not loss.suits(units.output):
            continue
        for ways in product(*([None, *choices.items()] for choices in WAYS)):
            chosen = dict(filter(None, ways))

            if all(
                all_agree(changes, _changes(list(chosen.values()), units, loss, trial.arguments))
                for trial, changes in attempts
            ):
                return [*units.words(), *([] if loss is SSE else [loss.label]), *chosen]
    return []


def _changes(ways: list[Variant], units: Units, loss: Loss, arguments: Arguments) -> list[Matrix]:
    return changes_under(ways, arguments, units.kind(arguments, loss))
