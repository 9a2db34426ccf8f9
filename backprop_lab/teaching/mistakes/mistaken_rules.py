"""The usual mistakes as rules to train with: `train(net, data, rule=mistakes.updated_weights)`.

A rule is a function that returns each layer's weight changes for one batch of examples.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from ...engine import validation
from ...engine.matrices import Indices, Matrix
from .backprop_stages import RuleArguments
from .descriptions import CHANGES_ITS_ARGUMENTS, SHAPE
from .known_mistakes import COMMON_MISTAKES, Variant, changes_under

type ChangeFunction = Callable[[RuleArguments], list[Matrix]]


class NamedRule:
    """An update rule with a name to show on the screen.

    `shuffle` turns one random number from 0 to 1 for each example into the order of the examples.
    Training uses it unless the setting `order` is given. None means the usual order.
    """

    def __init__(
        self, name: str, changes: ChangeFunction, shuffle: Callable[[Matrix], Indices] | None = None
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
        return self.changes(RuleArguments(weights, patterns, targets, eta, alpha, last_changes))

    def __repr__(self) -> str:
        return f"<rule {self.__name__}>"


def _correct_changes(arguments: RuleArguments) -> list[Matrix]:
    return changes_under([], arguments)


def _transposed_changes(arguments: RuleArguments) -> list[Matrix]:
    return [change.T for change in _correct_changes(arguments)]


def _update_in_place(arguments: RuleArguments) -> list[Matrix]:
    changes = _correct_changes(arguments)
    for w, change in zip(arguments.weights, changes):
        w += change
    return changes


def _rule_with(mistake: str) -> NamedRule:
    most_common_form = next(iter(COMMON_MISTAKES[mistake]))
    changes = partial(changes_under, [Variant(mistake, most_common_form)])
    return NamedRule(mistake.replace("-", "_"), changes)


correct = NamedRule("correct", _correct_changes)
shape = NamedRule("shape", _transposed_changes)
changes_its_arguments = NamedRule("changes_its_arguments", _update_in_place)

ALL = {mistake: _rule_with(mistake) for mistake in COMMON_MISTAKES}
ALL[SHAPE] = shape
ALL[CHANGES_ITS_ARGUMENTS] = changes_its_arguments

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

# Teachers hand out the rules of `mystery` by number, so this order must not change.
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
    """Return a rule for a bug hunt. Its name hides the mistake, which `check` reveals."""
    position = validation.whole_number(number, "mystery's number") % len(_MYSTERIES)
    return NamedRule(f"mystery {number}", _MYSTERIES[position].changes)


# The rest of this file reproduces a MATLAB teaching program by Todd Moon. It differs in three ways
# from the algorithm that he describes: in how it picks the examples, in its first momentum term,
# and in making the mistake `updated_weights`. The rule `moon_as_printed` has all three.


def moon_draws(uniform: Matrix) -> Indices:
    """Draw positions in the list of unused examples, and mistake them for the examples' numbers.

    `uniform` holds a random number from 0 to 1 for each draw. The list shrinks, so the early
    examples are picked again and again, and the late ones seldom.
    """
    still_unused = np.arange(len(uniform), 0, -1)
    return (uniform * still_unused).astype(np.intp)


def _with_moons_first_momentum(arguments: RuleArguments) -> RuleArguments:
    """Moon's first update uses the weights themselves as the last changes."""
    if any(np.any(change) for change in arguments.last_changes):
        return arguments
    return arguments._replace(last_changes=arguments.weights)


def _moon_momentum(arguments: RuleArguments) -> list[Matrix]:
    return _correct_changes(_with_moons_first_momentum(arguments))


def _moon_as_printed(arguments: RuleArguments) -> list[Matrix]:
    return updated_weights.changes(_with_moons_first_momentum(arguments))


moon_momentum = NamedRule("moon_momentum", _moon_momentum)
moon_selection = NamedRule("moon_selection", _correct_changes, shuffle=moon_draws)
moon_as_printed = NamedRule("moon_as_printed", _moon_as_printed, shuffle=moon_draws)
