"""`check`, which compares a learner's update rule with backpropagation on sample networks.

A rule is a function that returns each layer's weight changes. Its `patterns` are the inputs.
If the rule is wrong, the verdict names the known mistakes that give exactly its numbers, or says
that it suits another network or loss. Failing both, it points to the first matrix that differs.
"""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from itertools import product

import numpy as np

from ...engine import validation
from ...engine.activations import ACTIVATIONS, HIDDEN_ACTIVATIONS, SIGMOID, Activation
from ...engine.backprop import forward
from ...engine.losses import LOSSES, SSE, Loss
from ...engine.matrices import Matrix
from ...engine.step import Rule
from ..mistakes.backprop_stages import RuleArguments
from ..mistakes.descriptions import CHANGES_ITS_ARGUMENTS, DESCRIPTIONS, SHAPE
from ..mistakes.known_mistakes import Variant, changes_under
from .learner_code import as_matrix, call_learner, can_take, is_blank, is_unchanged
from .mistake_search import ALL_ROWS, ChangeBlock, RuleResult, find_mistakes
from .sample_networks import MAX_HIDDEN_LAYERS, SampleNetwork, agree, all_agree, sample_networks
from .verdict import CheckStopped, Comparison, Verdict, listed_hints

TRY_CHECK_MODEL = "bl.check_model(model, predict, update, x, y) checks code of any other kind."
ASKED_FOR = "sigmoid units, and half the squared error summed over the patterns"
NO_CHANGE = 1e-5  # a smaller change to a weight counts as 0

# Books differ on these three conventions. Each choice maps its description to the Variant (one form
# of a known mistake) that gives the same numbers. The empty choice is what `check` asks for.
type Convention = dict[str, Variant]
MEAN_CONVENTIONS: list[Convention] = [
    {},
    {"the mean over the patterns": Variant("mean-not-sum", "examples")},
    {"the mean over the patterns and outputs": Variant("mean-not-sum", "examples and outputs")},
]
HALF_CONVENTIONS: list[Convention] = [{}, {"a square with no ½": Variant("factor-two", "doubled")}]
BIAS_CONVENTIONS: list[Convention] = [
    {},
    {"the bias in the first row": Variant("wrong-bias-row", "throughout")},
]


def check(rule: Rule, *, hidden_layers: int | None = None) -> Verdict:
    """Try `rule(weights, patterns, targets, eta, alpha, last_changes)`, for sigmoid units and SSE.

    The rule is tried with one, two and three hidden layers, or with only `hidden_layers` of them.
    """
    if not is_blank(rule) and not can_take(rule, len(RuleArguments._fields)):
        wanted = f"rule({', '.join(RuleArguments._fields)}), which returns a change for each layer"
        message = f"Give check a function, without brackets: {wanted}. {TRY_CHECK_MODEL}"
        return Verdict("unsure", message)
    depths = [1, 2, 3]
    if hidden_layers is not None:
        depths = [validation.whole_number(hidden_layers, "hidden_layers", 0, MAX_HIDDEN_LAYERS)]
    networks = [network for depth in depths for network in sample_networks(depth)]

    results: list[RuleResult] = []
    altered: set[str] = set()  # the names of the arguments that the rule has changed in place
    failure = None
    for network in networks:
        given = deepcopy(network.arguments)
        try:
            answer = call_learner(rule, *given, right=network.correct_changes)
            results.append(RuleResult(network, _as_changes(answer, network)))
        except CheckStopped as stop:
            failure = stop.verdict
            break
        finally:
            altered.update(_altered_arguments(given, network.arguments))

    if failure is None:
        return _judge(rule, results, altered)
    fails_at_two_layers = hidden_layers is None and len(results) == len(sample_networks(1))
    if not fails_at_two_layers:
        return failure
    # The rule is written for one hidden layer, and can still be judged on that.
    verdict = _judge(rule, results, altered)
    if not verdict.right:
        return verdict
    advice = "Right for one hidden layer; check(rule, hidden_layers=1) asks for no more."
    return Verdict("wrong", f"{advice} With two: {failure.message}", failure.mistakes)


def _altered_arguments(given: RuleArguments, original: RuleArguments) -> Iterator[str]:
    for name, after, before in zip(RuleArguments._fields, given, original):
        if not is_unchanged(after, before):
            yield name


def _as_changes(answer: object, network: SampleNetwork) -> list[Matrix]:
    shapes = [change.shape for change in network.correct_changes]
    wanted = f"Return a list with one matrix for each of the {len(shapes)} layers"
    if isinstance(answer, np.ndarray) and answer.dtype == object:
        answer = answer.tolist()
    if not isinstance(answer, list | tuple):
        raise CheckStopped(f"{wanted}, not one {type(answer).__name__}.", SHAPE)
    if len(answer) != len(shapes):
        raise CheckStopped(f"{wanted}, not a list of {len(answer)}.", SHAPE)
    answer_shapes = [getattr(change, "shape", None) for change in answer]
    if answer_shapes != shapes and answer_shapes == shapes[::-1]:
        raise CheckStopped(
            "The shapes are right but in reverse order. Which layer comes first?", SHAPE
        )
    return [
        as_matrix(change, f"The change to w{k + 1}", shapes[k]) for k, change in enumerate(answer)
    ]


@np.errstate(all="ignore")  # the learner's changes may hold NaN or infinity
def _judge(rule: Rule, results: list[RuleResult], altered: set[str]) -> Verdict:
    wrong = [r for r in results if not all_agree(r.changes, r.network.correct_changes)]
    mistakes = find_mistakes(results) if wrong else []
    hints = [DESCRIPTIONS[mistake] for mistake in mistakes]
    if wrong and (convention := _find_convention(results)):
        hints = [
            f"Your rule is right in another convention: {', '.join(convention)}. "
            f"This check asks for {ASKED_FOR}, with the bias in the last row. {TRY_CHECK_MODEL}"
        ]
    if altered:
        names = " and ".join(sorted(altered))
        hints.insert(0, f"{DESCRIPTIONS[CHANGES_ITS_ARGUMENTS]} (It changed {names}.)")
        mistakes.insert(0, CHANGES_ITS_ARGUMENTS)

    if hints:
        return Verdict("wrong", listed_hints(hints), tuple(mistakes))
    if wrong:
        return _first_difference(rule, wrong[0])
    sizes = ", ".join(result.network.name for result in results)
    return Verdict("right", f"Right: your changes match backpropagation's on networks of {sizes}.")


def _first_difference(rule: Rule, result: RuleResult) -> Verdict:
    """Search from the output layer back, since a mistake there spoils every earlier layer."""
    changes, correct = result.changes, result.network.correct_changes
    layer = max(k for k in range(len(changes)) if not agree(changes[k], correct[k]))
    name = f"dw{layer + 1}"
    message = (
        f"On a {result.network.name} network the first matrix that differs, from the output down, "
        f"is {name}. {_where_to_look(rule, result, layer)}"
    )
    return Verdict("wrong", message, compared=Comparison(name, changes[layer], correct[layer]))


def _where_to_look(rule: Rule, result: RuleResult, layer: int) -> str:
    block = ChangeBlock(result, layer, ALL_ROWS)  # the layer's changes, beside the correct ones
    if not np.isfinite(block.changes).all():
        return "It holds NaN or infinity: look for a division by zero, or a logarithm."
    if not block.has_gradient():
        return "It does not depend on the patterns at all. Where do the deltas come in?"
    if block.is_multiple(block.changes, block.correct):
        return "The deltas are right, so look at just what η multiplies, and what α does."
    if layer < len(result.changes) - 1:
        next_w = f"w{layer + 2}"  # the learner counts the layers from 1
        return (
            f"The layers above it are right, so look at how the deltas get down through {next_w}."
        )
    functions = _find_activation_functions(rule, result.network)
    if functions is None:
        return "Check the forward pass first: every layer depends on it."
    if uses := " and ".join(_differences(*functions)):
        return (
            f"Your forward pass has {uses}, but this check asks for {ASKED_FOR}. {TRY_CHECK_MODEL}"
        )
    return "Your forward pass is right, so look at the output deltas, and what multiplies them."


def _find_activation_functions(
    rule: Rule, network: SampleNetwork
) -> tuple[Activation, Activation] | None:
    """Find the hidden and the output function of the rule's forward pass.

    A rule does not return its outputs. But it changes nothing if the targets equal those outputs.
    """
    no_momentum = [np.zeros_like(change) for change in network.arguments.last_changes]
    arguments = network.arguments._replace(last_changes=no_momentum)
    for hidden, output in product(HIDDEN_ACTIVATIONS.values(), ACTIVATIONS.values()):
        functions = arguments.method(hidden, output).activation_functions
        outputs = forward(arguments.weights, arguments.patterns, functions).outputs
        given = deepcopy(arguments._replace(targets=outputs))
        try:
            changes = _as_changes(call_learner(rule, *given), network)
        except CheckStopped:
            return None
        if np.abs(changes[-1]).max() < NO_CHANGE:
            return hidden, output
    return None


def _find_convention(results: Sequence[RuleResult]) -> list[str]:
    """Describe the convention in which the rule is right, or return [] if there is none."""
    block = ChangeBlock(results[0], layer=-1, rows=ALL_ROWS)
    for hidden, output, loss, bias in product(
        HIDDEN_ACTIVATIONS.values(), ACTIVATIONS.values(), LOSSES.values(), BIAS_CONVENTIONS
    ):
        if not loss.suits(output):
            continue
        # A mean or a missing ½ only rescales the gradient, so the direction must already match.
        method = results[0].network.arguments.method(hidden, output, loss)
        if not block.is_multiple(block.changes, block.under(bias.values(), method)):
            continue
        for mean, half in product(MEAN_CONVENTIONS, HALF_CONVENTIONS):
            convention = mean | half | bias
            if all(_follows(result, convention, hidden, output, loss) for result in results):
                return [*_differences(hidden, output, loss), *convention]
    return []


def _follows(
    result: RuleResult, convention: Convention, hidden: Activation, output: Activation, loss: Loss
) -> bool:
    arguments = result.network.arguments
    method = arguments.method(hidden, output, loss)
    return all_agree(result.changes, changes_under(convention.values(), arguments, method))


def _differences(hidden: Activation, output: Activation, loss: Loss = SSE) -> Iterator[str]:
    """Name whatever differs from the sigmoid units and the loss that `check` asks for."""
    if hidden is not SIGMOID:
        yield f"{hidden.name} hidden units"
    if output is not SIGMOID:
        yield f"{output.name} outputs"
    if loss is not SSE:
        yield loss.label
