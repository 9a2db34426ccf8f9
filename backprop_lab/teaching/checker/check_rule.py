"""Is a learner's backpropagation right? If not, which known mistake gives just these numbers?

A rule can be right for another network or loss than the one that `check` asks for.
"""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from itertools import product
from typing import NamedTuple

import numpy as np

from ...engine import validation
from ...engine.activations import ACTIVATIONS, HIDDEN_ACTIVATIONS, SIGMOID, Activation
from ...engine.backprop import forward
from ...engine.losses import LOSSES, SSE, Loss
from ...engine.matrices import Matrix
from ...engine.step import Rule
from ..mistakes.backprop_stages import Arguments, Kind
from ..mistakes.known_mistakes import (
    CHANGES_ITS_ARGUMENTS,
    FACTOR_TWO,
    MEAN_NOT_SUM,
    SHAPE,
    WRONG_BIAS_ROW,
    Variant,
    changes_under,
)
from .learner_code import as_matrix, call, can_take, is_blank, is_unchanged
from .mistake_search import Attempt, ChangeBlock, mistakes_behind
from .sample_networks import MOST_HIDDEN_LAYERS, SampleNetwork, agree, all_agree, trials
from .verdict import Comparison, Rejected, Verdict, listed_hints

ANY_CODE = "bl.check_model(model, predict, update, x, y) checks code of any other kind."
ASKED_FOR = "sigmoid units, and half the squared error summed over the patterns"


def check(rule: Rule, *, hidden_layers: int | None = None) -> Verdict:
    """Try `rule(weights, patterns, targets, eta, alpha, last_changes)`, for sigmoid units and SSE.

    It is tried with one, two and three hidden layers, or with only `hidden_layers` of them.
    """
    if not is_blank(rule) and not can_take(rule, len(Arguments._fields)):
        wanted = f"rule({', '.join(Arguments._fields)}), which returns a change for each layer"
        return Verdict("unsure", f"Give check a function, without brackets: {wanted}. {ANY_CODE}")
    if hidden_layers is None:
        chosen = [*trials(1), *trials(2), *trials(3)]
    else:
        chosen = [*trials(validation.whole(hidden_layers, "hidden_layers", 0, MOST_HIDDEN_LAYERS))]

    attempts: list[Attempt] = []
    altered: set[str] = set()
    stopped = None
    for trial in chosen:
        given = deepcopy(trial.arguments)
        try:
            attempts.append(
                Attempt(trial, _as_changes(call(rule, *given, right=trial.right), trial))
            )
        except Rejected as rejection:
            stopped = rejection.verdict
            break
        finally:
            altered.update(_altered(given, trial.arguments))

    if stopped is None:
        return _judge(rule, attempts, altered)
    if hidden_layers is not None or len(attempts) != len(trials(1)):
        return stopped
    # The rule is written for one hidden layer, and can still be judged on that.
    verdict = _judge(rule, attempts, altered)
    if not verdict.right:
        return verdict
    advice = "Right for one hidden layer; check(rule, hidden_layers=1) asks for no more."
    return Verdict("wrong", f"{advice} With two: {stopped.message}", stopped.mistakes)


def _altered(given: Arguments, original: Arguments) -> Iterator[str]:
    for name, after, before in zip(Arguments._fields, given, original):
        if not is_unchanged(after, before):
            yield name


def _as_changes(answer: object, trial: SampleNetwork) -> list[Matrix]:
    shapes = [change.shape for change in trial.right]
    wanted = f"Return a list with one matrix for each of the {len(shapes)} layers"
    if isinstance(answer, np.ndarray) and answer.dtype == object:
        answer = answer.tolist()
    if not isinstance(answer, list | tuple):
        raise Rejected(f"{wanted}, not one {type(answer).__name__}.", SHAPE)
    if len(answer) != len(shapes):
        raise Rejected(f"{wanted}, not a list of {len(answer)}.", SHAPE)
    their_shapes = [getattr(change, "shape", None) for change in answer]
    if their_shapes != shapes and their_shapes == shapes[::-1]:
        raise Rejected("The shapes are right but in reverse order. Which layer comes first?", SHAPE)
    return [
        as_matrix(change, f"The change to w{k + 1}", shapes[k]) for k, change in enumerate(answer)
    ]


def _judge(rule: Rule, attempts: list[Attempt], altered: set[str]) -> Verdict:
    wrong = [each for each in attempts if not all_agree(each.changes, each.trial.right)]
    mistakes = mistakes_behind(attempts) if wrong else []
    hints, names = [each.hint for each in mistakes], [each.name for each in mistakes]
    convention = convention_of(attempts) if wrong else []
    if convention:
        hints = [
            f"Your rule is right in another convention: {', '.join(convention)}. "
            f"This check asks for {ASKED_FOR}, with the bias in the last row. {ANY_CODE}"
        ]
    if altered:
        hints.insert(
            0, f"{CHANGES_ITS_ARGUMENTS.hint} (It changed {' and '.join(sorted(altered))}.)"
        )
        names.insert(0, CHANGES_ITS_ARGUMENTS.name)

    if names or convention:
        return Verdict("wrong", listed_hints(hints), tuple(names))
    if wrong:
        return _first_difference(rule, wrong[0])
    sizes = ", ".join(attempt.trial.name for attempt in attempts)
    return Verdict("right", f"Right: your changes match backpropagation's on networks of {sizes}.")


def _first_difference(rule: Rule, attempt: Attempt) -> Verdict:
    """In the order in which they are worked out, since a fault above spoils all that is below."""
    trial, theirs = attempt
    k = max(k for k, right in enumerate(trial.right) if not agree(theirs[k], right))
    name = f"dw{k + 1}"
    message = (
        f"On a {trial.name} network the first matrix that differs, from the output down, "
        f"is {name}. {_where_to_look(rule, attempt, k)}"
    )
    return Verdict("wrong", message, compared=Comparison(name, theirs[k], trial.right[k]))


def _where_to_look(rule: Rule, attempt: Attempt, k: int) -> str:
    part = ChangeBlock(attempt, k, slice(None))
    if not np.isfinite(part.theirs).all():
        return "It holds NaN or infinity: look for a division by zero, or a logarithm."
    if part.is_mix_of(part.theirs):
        return "It does not depend on the patterns at all. Where do the deltas come in?"
    if part.is_mix_of(part.theirs, part.under([])):
        return "The deltas are right, so look at just what η multiplies, and what α does."
    if k < len(attempt.changes) - 1:
        return (
            f"The layers above it are right, so look at how the deltas get down through w{k + 2}."
        )
    units = _units_of(rule, attempt.trial)
    if units is None:
        return "Check the forward pass first: every layer depends on it."
    if units.words():
        uses = " and ".join(units.words())
        return f"Your forward pass has {uses}, but this check asks for {ASKED_FOR}. {ANY_CODE}"
    return "Your forward pass is right, so look at the output deltas, and what multiplies them."


def _units_of(rule: Rule, trial: SampleNetwork) -> Units | None:
    """Its forward pass cannot be seen. But given its own outputs as targets, it changes nothing."""
    arguments = trial.arguments
    at_rest = arguments._replace(last_changes=[0 * last for last in arguments.last_changes])
    for units in all_units():
        outputs = forward(
            arguments.weights, arguments.patterns, units.kind(arguments).units
        ).outputs
        try:
            changes = _as_changes(call(rule, *deepcopy(at_rest._replace(targets=outputs))), trial)
        except Rejected:
            return None
        if np.abs(changes[-1]).max() < 1e-5:
            return units
    return None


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
    hidden: Activation
    output: Activation

    def kind(self, arguments: Arguments, loss: Loss = SSE) -> Kind:
        return Kind([*(self.hidden for _ in arguments.weights[1:]), self.output], loss)

    def words(self) -> list[str]:
        """For what is not a sigmoid."""
        named = {"hidden units": self.hidden, "outputs": self.output}
        return [f"{unit.name} {where}" for where, unit in named.items() if unit is not SIGMOID]


def all_units() -> Iterator[Units]:
    return (Units(*pair) for pair in product(HIDDEN_ACTIVATIONS.values(), ACTIVATIONS.values()))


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
