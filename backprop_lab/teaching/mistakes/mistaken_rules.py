"""The usual mistakes as rules to train with: `train(net, data, rule=mistakes.updated_weights)`."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ...engine import validation
from ...engine.matrices import Indices, Matrix
from . import known_mistakes
from .backprop_stages import Arguments
from .known_mistakes import Mistake, Variant, changes_under

Changes = Callable[[Arguments], list[Matrix]]


class NamedRule:
    """A rule that a Lab can show by name.

    Training takes a rule's `shuffle` in place of its own, when there are batches and no `order`.
    """

    def __init__(
        self, name: str, changes: Changes, shuffle: Callable[[Matrix], Indices] | None = None
    ) -> None:
        self.__name__ = name
        self.changes = changes
        self.shuffle = shuffle

    def __call__(
        self,
        weights: list[Matrix],
        patterns: Matrix,
        targets: Matrix,
        eta: float,
        alpha: float,
        last_changes: list[Matrix],
    ) -> list[Matrix]:
        return self.changes(Arguments(weights, patterns, targets, eta, alpha, last_changes))

    def __repr__(self) -> str:
        return f"<rule {self.__name__}>"


def _right(arguments: Arguments) -> list[Matrix]:
    return changes_under([], arguments)


def _transposed(arguments: Arguments) -> list[Matrix]:
    return [change.T for change in _right(arguments)]


def _updating_in_place(arguments: Arguments) -> list[Matrix]:
    changes = _right(arguments)
    for w, change in zip(arguments.weights, changes):
        w += change
    return changes


def _making(mistake: Mistake) -> NamedRule:
    commonest = Variant(mistake, next(iter(mistake.forms)))
    return NamedRule(mistake.name.replace("-", "_"), partial(changes_under, [commonest]))


correct = NamedRule("correct", _right)
shape = NamedRule("shape", _transposed)
changes_its_arguments = NamedRule("changes_its_arguments", _updating_in_place)

ALL = {mistake.name: _making(mistake) for mistake in known_mistakes.MISTAKES}
ALL[known_mistakes.SHAPE] = shape
ALL[known_mistakes.CHANGES_ITS_ARGUMENTS.name] = changes_its_arguments

sign = ALL["sign"]
missing_slope = ALL["missing-slope"]
slope_of_wrong_argument = ALL["slope-of-wrong-argument"]
updated_weights = ALL["updated-weights"]
bias_not_learning = ALL["bias-not-learning"]
wrong_bias_row = ALL["wrong-bias-row"]
error_not_delta = ALL["error-not-delta"]
mean_not_sum = ALL["mean-not-sum"]
factor_two = ALL["factor-two"]
no_momentum = ALL["no-momentum"]
returns_weights = ALL["returns-weights"]
bias_summed_without_axis = ALL["bias-summed-without-axis"]
output_delta_reused = ALL["output-delta-reused"]
error_not_through_weights = ALL["error-not-through-weights"]

# Teachers hand these out by number, so a new mistake must not move them.
_MYSTERIES = (
    error_not_delta,
    updated_weights,
    sign,
    mean_not_sum,
    bias_not_learning,
    missing_slope,
    factor_two,
    wrong_bias_row,
    slope_of_wrong_argument,
    no_momentum,
)


def mystery(number: int) -> NamedRule:
    """A rule for a bug hunt. Its name gives nothing away; `check` tells what it was."""
    rule = _MYSTERIES[validation.whole(number, "mystery's number") % len(_MYSTERIES)]
    return NamedRule(f"mystery {number}", rule.changes)


# The three ways in which Moon's listing differs from the algorithm that he describes. The third
# is `updated_weights`.


def moon_draws(uniform: Matrix) -> Indices:
    """He picks a place in the list of patterns still unused, then takes the place for the pattern.

    The list shrinks, so early patterns are seen again and again, and late ones seldom.
    """
    still_unused = np.arange(len(uniform), 0, -1)
    return (uniform * still_unused).astype(np.intp)


def _moons_start(arguments: Arguments) -> Arguments:
    """His first update takes the weights themselves for the last changes."""
    if any(np.any(change) for change in arguments.last_changes):
        return arguments
    return arguments._replace(last_changes=arguments.weights)


def _moon_momentum(arguments: Arguments) -> list[Matrix]:
    return _right(_moons_start(arguments))


def _moon_as_printed(arguments: Arguments) -> list[Matrix]:
    return updated_weights.changes(_moons_start(arguments))


moon_momentum = NamedRule("moon_momentum", _moon_momentum)
moon_selection = NamedRule("moon_selection", _right, shuffle=moon_draws)
moon_as_printed = NamedRule("moon_as_printed", _moon_as_printed, shuffle=moon_draws)
