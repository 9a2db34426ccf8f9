"""Is a learner's own network trained by gradient descent?

The check says "right" or "wrong" only with proof. Otherwise it says what would settle the question.

1. survey.py finds the weights.
2. measuring.py tries several sets of random weights, with the learner's own x and y.
3. judging.py compares each update with the true gradient.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import permutations

import numpy as np

from ...engine.matrices import Matrix
from ..calling import Function, can_take, copy_of, is_blank
from ..known_mistakes import BIAS_NOT_LEARNING
from ..verdict import NOT_ATTEMPTED, Rejected, Verdict, cannot_tell
from .examples import Case, Examples, cases_for, possible_layouts, values_of, with_values
from .holdings import Path, as_array, in_float64, name_of
from .judging import CONSISTENT, UNEXPLAINED, Judge, in_a_list
from .measuring import Measurements, are_close
from .subject import Subject, Weights
from .survey import Survey

FORMS = {
    "predict(model, x)": "lambda net, x: net.forward(x)",
    "update(model, x, y)": "lambda net, x, y: net.train(x, y)",
    "loss(outputs, y)": "lambda outputs, y: np.abs(outputs - y).mean()",
}


def check_model(
    model: object,
    predict: Function,
    update: Function,
    x: object,
    y: object,
    loss: Function | None = None,
) -> Verdict:
    """Check a network of your own, in any style. The check works on a copy.

    `model` is any object, dict or list that holds the weights. `predict(model, x)` gives the
    outputs. `update(model, x, y)` makes one update, in place or by returning a new model.
    `x` and `y` are a few examples and their targets. `loss(outputs, y)` gives one number; you need
    it only if your loss is neither the squared error nor a cross-entropy.
    """
    if is_blank(predict) or is_blank(update) or model is None or model is Ellipsis:
        return Verdict("unsure", NOT_ATTEMPTED)
    for function, (form, example) in zip((predict, update, loss), FORMS.items()):
        if function is not None and not can_take(function, form.count(",") + 1):
            return Verdict("unsure", f"Give a function {form}, such as {example}.")
    try:
        if any((values := as_array(each)) is None or not values.size for each in (x, y)):
            raise cannot_tell("x and y must be numbers: arrays, or lists that are not ragged.")
        with np.errstate(all="ignore"):
            return Check(*prepared(model, predict, update, x, y), loss).verdict()
    except Rejected as rejection:
        return rejection.verdict


def prepared(
    model: object, predict: Function, update: Function, x: object, y: object
) -> tuple[Subject, object, object]:
    """Use float64 and varied inputs if the code accepts them, since they show more."""
    given = Subject(model, predict, update, x)
    given.updated(copy_of(given.model), x, y, [])  # it must run as it was given
    better_x, better_y, values = in_float64(x), in_float64(y), values_of(x)
    if np.ptp(values) == 0 and (values.size > 1 or not values.any()):
        varied = np.random.default_rng(1).choice([1.0, 2.0, 3.0], values.size)
        better_x = with_values(better_x, varied.reshape(values.shape))
    try:
        better = Subject(in_float64(model), predict, update, better_x)
        better.updated(copy_of(better.model), better_x, better_y, [])
    except Rejected:
        return given, x, y
    return better, better_x, better_y


class Check:
    def __init__(self, subject: Subject, x: object, y: object, loss: Function | None) -> None:
        self.loss, self.cases = loss, cases_for(x, y)
        self.layouts = list(possible_layouts(x, y))
        self.survey = Survey(subject, self.cases[0])
        self.weights = Weights(subject, self.survey.learning)
        largest_input = max(1, np.abs(values_of(x)).max())
        self.start = self.weights.random(np.random.default_rng(0), 1 / largest_input)
        self._find_the_targets(y)

    def _change(self, *batches: tuple[object, object]) -> Matrix:
        model = self.weights.model_with(self.start)
        for x, y in batches:
            model = self.weights.updated(model, x, y)
        return self.weights.of(model) - self.start

    def _find_the_targets(self, y: object) -> None:
        """Some classes are given their data when they are made, and ignore any other."""
        x, (_, other_y) = self.cases[0]
        if np.array_equal(self._change((x, y)), self._change((x, other_y))):
            held = self.survey.held
            kept = [path for path in held if np.array_equal(held[path], values_of(y))]
            self.weights.subject.kept_targets = kept
            self.layouts = [] if kept else self.layouts

    def verdict(self) -> Verdict:
        for examples in self.layouts:
            if self._is_online(examples.spread(3)):
                return self._online_verdict(examples)
        verdict = self._judged(self.cases)
        if UNEXPLAINED in verdict.message:
            # With more outputs than weights, any change at all is the gradient of some loss.
            for examples in self.layouts:
                few = examples.spread(2)
                fewer = self._judged(cases_for(few.x, few.y))
                if fewer.outcome == "unsure" and fewer.message.startswith(CONSISTENT):
                    return fewer
        return verdict

    def _is_online(self, examples: Examples) -> bool:
        """Is an update on these the same as updates on each of them, one after another?"""
        singles = [(one.x, one.y) for one in examples.singles()]
        try:
            whole = self._change((examples.x, examples.y))
            orders = permutations(singles) if len(singles) <= 4 else [tuple(singles)]
            return any(are_close(whole, self._change(*each)) for each in orders)
        except Rejected:
            return False

    def _online_verdict(self, examples: Examples) -> Verdict:
        singles, cases = examples.spread(6).singles(), []
        for one in singles:
            others = [it.y for it in singles if (values_of(it.y) != values_of(one.y)).any()]
            cases.append(Case(one.x, (one.y, others[0])) if others else cases_for(one.x, one.y)[0])
        verdict = self._judged(cases)
        if verdict.outcome == "wrong" and not self._is_online(examples):
            return Verdict("unsure", f"To be sure, switch off any shuffling. {verdict.message}")
        if verdict:
            return replace(verdict, message=f"{verdict.message} It updates after each example.")
        return verdict

    def _judged(self, cases: Sequence[Case]) -> Verdict:
        try:
            verdict = Judge(Measurements(self.weights, cases), self.loss).verdict()
            if verdict:
                self._check_frozen(cases)
        except Rejected as rejection:
            return rejection.verdict
        return verdict

    def _check_frozen(self, cases: Sequence[Case]) -> None:
        """A number that never changes may be a constant, or a weight that fails to learn."""
        survey = self.survey
        suspects = [
            path for path in survey.frozen if survey.held[path].ndim or not survey.held[path]
        ]
        if any(not survey.held[path].ndim for path in survey.learning):
            suspects = survey.frozen
        for frozen in filter(None, (suspects, survey.frozen)):
            if self._are_biases(frozen, cases):
                message = f"An update never changes {names_of(frozen)}. {BIAS_NOT_LEARNING.hint}"
                raise Rejected(message, BIAS_NOT_LEARNING.name)
        if suspects:
            raise cannot_tell(
                f"The other changes are right, but an update never changes {names_of(suspects)}, "
                "which predict uses. If that is meant, keep such constants outside the model."
            )

    def _are_biases(self, frozen: list[Path], cases: Sequence[Case]) -> bool:
        weights = Weights(self.weights.subject, [*self.weights.paths, *frozen])
        try:
            layering = Measurements(weights, cases).layering
        except Rejected:
            return False
        if layering is None:
            return False
        biases = np.concatenate([layer[-1] for layer in layering.places])
        return bool(np.isin(np.arange(self.weights.size, weights.size), biases).all())


def names_of(paths: Sequence[Path]) -> str:
    return in_a_list([name_of(path) for path in paths])
