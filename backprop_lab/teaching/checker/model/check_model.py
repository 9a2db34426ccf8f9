"""`check_model`, which says whether a learner's own network is trained by gradient descent.

The check says "right" or "wrong" only with proof. Otherwise it says what would settle the question.
ModelCheck finds the weights and chooses the examples. UpdateJudge compares the measured updates
with the gradient of each likely loss, and gives the verdict.

The model is measured in several trials. Each trial has its own random weights, and is updated with
two different sets of targets. An "array" is one named group of weights, such as w1. A "fit" says
how well an array's changes match a multiple of the negative gradient of some loss.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import permutations

import numpy as np
from numpy.linalg import norm

from ....engine.formatting import number
from ....engine.matrices import Matrix
from ...mistakes.descriptions import DESCRIPTIONS
from ..learner_code import Function, can_take, copy_of, is_blank
from ..mistake_search import certain_mistakes
from ..model_state import Path, as_array, in_float64, name_of, values_of, with_values
from ..verdict import NOT_ATTEMPTED, CheckStopped, Comparison, Verdict, cannot_tell, listed_hints
from . import gradient_fit
from .gradient_fit import CLEAR_MISMATCH, CandidateLoss, DescentFit, common_rate
from .jacobian import (
    SAME_FORWARD_PASS,
    MeasuredArray,
    Measurements,
    are_close,
    between_targets,
    random_trials,
)
from .layer_mistakes import could_be_meant, find_layer_mistakes
from .layer_recognition import recognise_layers
from .learner_model import (
    LearnerExamples,
    LearnerModel,
    PairedTargets,
    WeightSearch,
    WeightVector,
    input_scale,
    paired_targets,
    possible_examples,
)

type Fits = dict[MeasuredArray, DescentFit]  # under one loss, with the output layer first

SIGNATURES = [  # the form of each function, its number of arguments, and an example
    ("predict(model, x)", 2, "lambda net, x: net.forward(x)"),
    ("update(model, x, y)", 3, "lambda net, x, y: net.train(x, y)"),
    ("loss(outputs, y)", 2, "lambda outputs, y: np.abs(outputs - y).mean()"),
]
MAX_NAMES_LISTED = 6
MAX_EXAMPLES_IN_EVERY_ORDER = 4
ONLINE_TEST_SIZE, ONLINE_JUDGED_SIZE = 3, 6  # examples used to detect, and judge, online learning
CONSISTENT = "The backward pass is consistent with the forward pass."
UNEXPLAINED = (
    "The changes are not one step of gradient descent on a loss that the check knows. update must "
    f"make a single update, with no loop over epochs or mini-batches. {SAME_FORWARD_PASS} Switch "
    "off Adam and any clipping. If all that is so, pass your own loss as loss=, or give fewer "
    "examples, or look for a mistake in the output delta."
)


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
    for function, (form, argument_count, example) in zip((predict, update, loss), SIGNATURES):
        if function is not None and not can_take(function, argument_count):
            return Verdict("unsure", f"Give a function {form}, such as {example}.")
    try:
        if any(values is None or not values.size for values in map(as_array, (x, y))):
            raise cannot_tell("x and y must be numbers: arrays, or lists that are not ragged.")
        with np.errstate(all="ignore"):
            learner, x, y = _prepare(model, predict, update, x, y)
            return ModelCheck(learner, x, y, loss).verdict()
    except CheckStopped as stop:
        return stop.verdict


def _prepare(
    model: object, predict: Function, update: Function, x: object, y: object
) -> tuple[LearnerModel, object, object]:
    """Switch to float64 and to varied inputs if the code accepts them, since they show more."""
    given = LearnerModel(model, predict, update, x)
    given.update(copy_of(given.model), x, y)  # the code must at least run as it was given
    better_x, better_y, values = in_float64(x), in_float64(y), values_of(x)
    are_all_equal = values.size > 1 and np.ptp(values) == 0  # ptp is the maximum − the minimum
    if are_all_equal or not values.any():
        varied = np.random.default_rng(1).choice([1.0, 2.0, 3.0], values.size)
        better_x = with_values(better_x, varied.reshape(values.shape))
    try:
        better = LearnerModel(in_float64(model), predict, update, better_x)
        better.update(copy_of(better.model), better_x, better_y)
    except CheckStopped:
        return given, x, y
    return better, better_x, better_y


class ModelCheck:
    def __init__(self, learner: LearnerModel, x: object, y: object, loss: Function | None) -> None:
        self.loss, self.data = loss, paired_targets(x, y)
        self.possible_examples = list(possible_examples(x, y))  # they may be rows or columns
        self.search = WeightSearch(learner, x, y)
        self.weights = WeightVector(learner, self.search.learning)
        self.initial_weights = self.weights.random(np.random.default_rng(0), 1 / input_scale(x))

        # Some models are given their data when they are made, and ignore the arguments of update.
        _, other_y = self.data[0].targets
        ignores_y = np.array_equal(self._total_change([(x, y)]), self._total_change([(x, other_y)]))
        if ignores_y:
            for path, values in self.search.numbers.items():
                if np.array_equal(values, values_of(y)):
                    learner.stored_targets.append(path)
                    self.possible_examples = []  # such a model cannot be given fewer examples

    def verdict(self) -> Verdict:
        for examples in self.possible_examples:
            if self._is_online(examples.sample(ONLINE_TEST_SIZE)):
                return self._online_verdict(examples)
        verdict = self._judge(self.data)
        if verdict.doubt == "unexplained":
            # With more outputs than weights, any change at all is the gradient of some loss.
            # Two examples have few enough outputs to show whether the backward pass is consistent.
            for examples in self.possible_examples:
                two = examples.sample(2)
                second_verdict = self._judge(paired_targets(two.x, two.y))
                if second_verdict.doubt == "unknown loss":
                    return second_verdict
        return verdict

    def _total_change(self, batches: Sequence[tuple[object, object]]) -> Matrix:
        model = self.weights.model_with(self.initial_weights)
        for x, y in batches:
            model = self.weights.update(model, x, y)
        return self.weights.read(model) - self.initial_weights

    def _is_online(self, examples: LearnerExamples) -> bool:
        """Say whether an update on these examples equals an update on each of them in turn."""
        singles = [(single.x, single.y) for single in examples.one_by_one()]
        is_few = len(singles) <= MAX_EXAMPLES_IN_EVERY_ORDER
        orders = permutations(singles) if is_few else [tuple(singles)]  # update may shuffle them
        try:
            change = self._total_change([(examples.x, examples.y)])
            return any(are_close(change, self._total_change(order)) for order in orders)
        except CheckStopped:
            return False

    def _online_verdict(self, examples: LearnerExamples) -> Verdict:
        """Judge updates on single examples, each paired with another example's target."""
        singles, data = examples.sample(ONLINE_JUDGED_SIZE).one_by_one(), []
        for x, y, _, _ in singles:
            other_ys = [other.y for other in singles if (values_of(other.y) != values_of(y)).any()]
            if other_ys:
                data.append(PairedTargets(x, (y, other_ys[0])))
            else:
                data.append(paired_targets(x, y)[0])
        verdict = self._judge(data)
        if verdict.outcome == "wrong" and not self._is_online(examples):
            return Verdict("unsure", f"To be sure, switch off any shuffling. {verdict.message}")
        if verdict.right:
            return replace(verdict, message=f"{verdict.message} It updates after each example.")
        return verdict

    def _judge(self, data: Sequence[PairedTargets]) -> Verdict:
        try:
            verdict = UpdateJudge(Measurements(self.weights, data), self.loss).verdict()
            if verdict.right:
                self._stop_if_weights_are_frozen(data)
        except CheckStopped as stop:
            return stop.verdict
        return verdict

    def _stop_if_weights_are_frozen(self, data: Sequence[PairedTargets]) -> None:
        """A number that never changes may be a constant, or a weight that fails to learn."""
        numbers, frozen = self.search.numbers, self.search.frozen
        if any(numbers[path].ndim == 0 for path in self.search.learning):
            suspects = frozen  # some weights are single numbers, so any number may be a weight
        else:  # all the weights are in arrays, so a single number other than 0 is a constant
            suspects = [path for path in frozen if numbers[path].ndim > 0 or numbers[path] == 0]
        for paths in (suspects, frozen):
            if paths and self._are_biases(paths, data):
                names, hint = _join(list(map(name_of, paths))), DESCRIPTIONS["bias-not-learning"]
                raise CheckStopped(f"An update never changes {names}. {hint}", "bias-not-learning")
        if suspects:
            names = _join(list(map(name_of, suspects)))
            raise cannot_tell(
                f"The other changes are right, but an update never changes {names}, "
                "which predict uses. If that is meant, keep such constants outside the model."
            )

    def _are_biases(self, paths: list[Path], data: Sequence[PairedTargets]) -> bool:
        """Count these numbers as weights too, and see whether they all fall in rows of biases."""
        weights = WeightVector(self.weights.learner, [*self.weights.paths, *paths])
        try:
            trials = random_trials(weights, data, np.random.default_rng(0))
        except CheckStopped:
            return False
        layout = recognise_layers(weights, trials)
        if layout is None:
            return False
        bias_indices = np.concatenate([layer[-1] for layer in layout.indices])
        added_indices = np.arange(self.weights.size, weights.size)
        return bool(np.isin(added_indices, bias_indices).all())


class UpdateJudge:
    def __init__(self, measurements: Measurements, given_loss: Function | None) -> None:
        self.measurements, self.is_loss_given = measurements, given_loss is not None
        gradient_fit.stop_if_softmax_mixes_examples(measurements)
        if measurements.is_update_random():
            raise cannot_tell("update gives another result each time. Switch off what is random.")
        self.arrays = measurements.arrays
        if given_loss is None:
            losses = list(gradient_fit.standard_losses(measurements))
        else:
            losses = [gradient_fit.learners_loss(given_loss, measurements)]
        self.fits: dict[CandidateLoss, Fits] = {}
        for loss in losses:
            if np.isfinite(loss.gradient).all():
                self.fits[loss] = {
                    array: gradient_fit.fit_descent(measurements, array, *loss.descent(array))
                    for array in self.arrays
                }

    def verdict(self) -> Verdict:
        """Try each kind of evidence in turn, starting with the strongest."""
        for judge in (
            self._by_common_rate,
            self._by_known_mistakes,
            self._by_any_loss,
            self._by_one_right_array,
        ):
            if (verdict := judge()) is not None:
                return verdict
        return replace(cannot_tell(UNEXPLAINED).verdict, doubt="unexplained")

    def _by_common_rate(self) -> Verdict | None:
        """Give a verdict if every array follows the gradient of one loss, at one learning rate."""
        for loss, fits in self.fits.items():
            rate = common_rate(list(fits.values()))
            if rate is None:
                continue
            if rate < 0:
                array = self.arrays[0]
                message = f"The change to {array.name}, like every other, raises the loss."
                return _wrong(array, loss, -rate, f"{message} {DESCRIPTIONS['sign']}", "sign")
            self._stop_if_imprecise(loss)
            self._stop_if_weights_grow(fits)
            return Verdict("right", self._describe_training(loss, fits, rate))
        return None

    def _stop_if_imprecise(self, loss: CandidateLoss) -> None:
        descents = map(loss.descent, self.arrays)
        sizes, errors = np.array([(norm(direction), error) for direction, error in descents]).T
        rounding_error = norm([array.rounding_error for array in self.arrays])
        noise = norm(errors) / norm(sizes) + rounding_error / norm(self.measurements.changes)
        # A backward pass through updated weights is wrong by only about `relative_step`.
        could_hide_updated_weights = noise > 0.1 * self.measurements.relative_step
        if could_hide_updated_weights or (errors >= CLEAR_MISMATCH * sizes).any():
            raise cannot_tell(
                "The changes are close to the true ones, but too small to be measured exactly. "
                "Use a larger learning rate, float64, and inputs that are not 0."
            )

    def _stop_if_weights_grow(self, fits: Fits) -> None:
        growing = [array.name for array, fit in fits.items() if fit.decay < 0]
        if growing:
            raise CheckStopped(
                f"The gradient is right, but each update also scales up {_join(growing)}. "
                "Weight decay must shrink the weights, so check its sign.",
                # Momentum that is worked out from the previous weights would look the same.
                outcome="unsure" if self.measurements.has_memory else "wrong",
            )

    def _describe_training(self, loss: CandidateLoss, fits: Fits, rate: float) -> str:
        later = gradient_fit.check_later_updates(self.measurements)
        sentences = [
            f"Right: each update is a step of gradient descent on {loss.name}.",
            f"The learning rate is {self._describe_rate(rate)}.",
        ]
        if later.does_rate_change:
            sentences.append("That rate changes from one update to the next.")
        arrays_with = {
            "weight decay": [array.name for array, fit in fits.items() if fit.decay],
            "an L1 penalty": [array.name for array, fit in fits.items() if fit.has_l1_penalty],
        }
        for name, momentum in later.momentum.items():
            feature = "momentum" if later.does_rate_change else f"momentum of {momentum:.3g}"
            arrays_with.setdefault(feature, []).append(name)
        for feature, names in arrays_with.items():
            if names:
                where = "" if len(names) == len(self.arrays) else f" on {_join(names)}"
                sentences.append(f"There is {feature}{where}.")
        return " ".join(sentences)

    def _describe_rate(self, rate: float) -> str:
        layout = self.measurements.layout
        if self.is_loss_given or (layout and layout.example_count == 1):
            return f"{rate:.3g}"
        if layout is None:
            return f"{rate:.3g} if that is summed over the examples"
        return (
            f"{rate:.3g} if that is summed over the {layout.example_count:,} examples, "
            f"or {rate * layout.example_count:.3g} if it is averaged"
        )

    def _by_known_mistakes(self) -> Verdict | None:
        """Give a verdict if one or two known mistakes give exactly the learner's changes."""
        layout, output_weights = self.measurements.layout, self.arrays[0]
        if layout is None:
            return None
        # If the output layer is right under some loss, then that is the loss.
        likely = [loss for loss, fits in self.fits.items() if fits[output_weights].descends]
        explanations = find_layer_mistakes(self.measurements, layout, likely or list(self.fits))
        if not explanations:
            return None
        loss, rate = explanations[0].loss, explanations[0].rate
        fits, right_arrays = self.fits[loss], []
        if fits[output_weights].descends:
            rate = fits[output_weights].factor
            right_arrays = _arrays_with_rate_of(output_weights, fits)
        array = next((array for array in fits if array not in right_arrays), output_weights)

        mistakes = certain_mistakes([explanation.variants for explanation in explanations])
        hints = listed_hints([DESCRIPTIONS[mistake] for mistake in mistakes]) if mistakes else ""
        for variants, _, _ in explanations:
            if all(could_be_meant(v, is_loss_given=self.is_loss_given) for v in variants):
                message = (
                    f"The change to {array.name} is right only if you chose a separate learning "
                    "rate for it, or an unusual loss. To be sure, use one learning rate, and pass "
                    f"your loss as loss=. Otherwise it is a mistake. {hints}"
                )
                return Verdict("unsure", message.strip(), tuple(mistakes))
        opening = "Look first at the output layer and its output delta."
        if right_arrays:
            opening = _say_right(right_arrays)
        message = f"{opening} The change to {array.name} is wrong. {hints}".strip()
        return _wrong(array, loss, rate, message, *mistakes)

    def _by_any_loss(self) -> Verdict | None:
        """Give a verdict if the changes are the gradient of some loss other than the candidates."""
        if not gradient_fit.follows_some_loss(self.measurements, self.arrays):
            return None
        if not self.is_loss_given:
            message = (
                f"{CONSISTENT} But the loss is not one that the check knows, or the gradient is "
                "clipped, or the output delta is wrong. To settle it, pass your loss as "
                "loss=lambda outputs, y: …"
            )
            return Verdict("unsure", message, doubt="unknown loss")
        (loss,) = self.fits
        gradients = np.dstack([loss.descent(array).direction for array in self.arrays])
        changes = np.hstack([between_targets(array.changes) for array in self.arrays])
        # Clipping, or a rate that varies, would still give a combination of the true gradients
        # for the two sets of targets.
        shares = map(gradient_fit.unexplained_share, gradients.mT, changes)  # one for each trial
        if sum(share > CLEAR_MISMATCH for share in shares) >= 2:  # a kink can spoil one trial
            return Verdict("wrong", f"{CONSISTENT} But the output delta is not that of your loss.")
        message = (
            f"{CONSISTENT} But it does not descend your loss at one learning rate. Switch off any "
            "gradient clipping, and put any penalty on the weights into update as weight decay. "
            "If you have neither, the output delta is wrong."
        )
        return Verdict("unsure", message, doubt="unknown loss")

    def _by_one_right_array(self) -> Verdict | None:
        """Give a verdict if one array follows a gradient, which fixes the loss for the others."""
        self._stop_if_adaptive()
        for loss, fits in self.fits.items():
            for array, fit in fits.items():
                if fit.descends:
                    return _compare_with_right_array(array, loss, fits)
        has_targets = next(gradient_fit.possible_targets(self.measurements), None) is not None
        if not self.is_loss_given and not has_targets:
            return None  # predict may return only some of the values that the loss depends on
        for reference in self.arrays:
            if gradient_fit.follows_some_loss(self.measurements, [reference]):
                gradient = gradient_fit.implied_output_gradient(self.measurements, reference)
                for array in self.arrays:
                    if gradient_fit.is_clearly_wrong(array, gradient):
                        message = (
                            f"No loss has both the change to {reference.name} and the change to "
                            f"{array.name} as its gradient, so the backward pass is wrong."
                        )
                        return Verdict("wrong", message)
        return None

    def _stop_if_adaptive(self) -> None:
        for array in self.arrays:
            sizes = np.abs(self.measurements.changes[..., array.indices.ravel()])
            share_at_maximum = np.mean(sizes > 0.999 * sizes.max())
            # Under an absolute or a hinge loss, the few output biases do move by equal amounts.
            # The limits 3 and 0.3 are rules of thumb.
            if array.indices.size > 3 and share_at_maximum > 0.3:
                raise cannot_tell(
                    f"Many weights in {array.name} move by the same amount, as they do under Adam, "
                    "RMSprop or gradient clipping. Check it with plain gradient descent."
                )


def _compare_with_right_array(reference: MeasuredArray, loss: CandidateLoss, fits: Fits) -> Verdict:
    rate, right_arrays = fits[reference].factor, _arrays_with_rate_of(reference, fits)
    other_arrays = [array for array in fits if array not in right_arrays]
    opening = _say_right(right_arrays)
    for array in other_arrays:
        if gradient_fit.is_clearly_wrong(array, rate * between_targets(loss.gradient)):
            is_reversed = fits[array].has_clear_factor  # a positive multiple was ruled out above
            finding = "has the wrong sign" if is_reversed else "does not follow the gradient"
            return _wrong(array, loss, rate, f"{opening} The change to {array.name} {finding}.")
    array = (other_arrays or right_arrays)[0]
    if fits[array].is_exact:
        finding = f"is {number(round(fits[array].factor / rate, 6), 3)} times the true one."
        advice = "That is a mistake, unless you chose a separate learning rate for it."
    else:
        finding = "differs from the true one."
        advice = "Switch off any clipping or unusual penalty. If you have none, it is a mistake."
    return Verdict("unsure", f"{opening} The change to {array.name} {finding} {advice}")


def _arrays_with_rate_of(reference: MeasuredArray, fits: Fits) -> list[MeasuredArray]:
    return [array for array, fit in fits.items() if common_rate([fits[reference], fit])]


def _wrong(
    array: MeasuredArray, loss: CandidateLoss, rate: float, message: str, *mistakes: str
) -> Verdict:
    """Make a verdict that shows the array's change beside the true one, in the worst trial."""
    # The axes of the changes are the trial, the set of targets (the first is shown) and the weight.
    true_changes = rate * loss.descent(array).direction
    worst_trial = int(norm(array.changes[:, 0] - true_changes[:, 0], axis=1).argmax())

    def as_table(changes: Matrix) -> Matrix:
        values = changes[worst_trial, 0, : len(array.sample)]
        is_whole_matrix = values.size == array.indices.size and array.indices.ndim == 2
        return values.reshape(array.indices.shape if is_whole_matrix else (1, -1))

    name = f"change to {array.name}"
    compared = Comparison(name, as_table(array.changes), as_table(true_changes))
    return Verdict("wrong", message, mistakes, compared)


def _say_right(arrays: Sequence[MeasuredArray]) -> str:
    return f"The changes to {_join([array.name for array in arrays])} are right."


def _join(names: Sequence[str]) -> str:
    """Write names as in "a, b and c". They are code, so they take no quotation marks."""
    if len(names) > MAX_NAMES_LISTED:
        shown = names[: MAX_NAMES_LISTED - 1]
        names = [*shown, f"{len(names) - len(shown)} more"]
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} and {names[-1]}"
