"""Is a learner's own network trained by gradient descent?

The check says "right" or "wrong" only with proof. Otherwise it says what would settle the question.

1. survey.py finds the weights.
2. measuring.py tries several sets of random weights, with the learner's own x and y.
3. judging.py compares each update with the true gradient.

From the measurements to a verdict. "Right" and "wrong" each need a proof.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import permutations

import numpy as np
from numpy.linalg import norm

from ....engine.formatting import number
from ....engine.matrices import Matrix
from ...mistakes.known_mistakes import BIAS_NOT_LEARNING, SIGN
from ..learner_code import Function, can_take, copy_of, is_blank
from ..mistake_search import in_common
from ..model_state import Path, as_array, in_float64, name_of
from ..verdict import NOT_ATTEMPTED, Comparison, Rejected, Verdict, cannot_tell, listed_hints
from . import gradient_fit
from .find_weights import (
    Examples,
    ExampleSet,
    Subject,
    Survey,
    Weights,
    cases_for,
    possible_layouts,
    values_of,
    with_values,
)
from .gradient_fit import (
    CLEAR,
    CandidateLoss,
    Fit,
    check_softmax,
    difference,
    follows_some_loss,
    later_updates,
    negative_gradient,
    own_loss,
    possible_targets,
    standard_losses,
)
from .jacobian import SAME_FORWARD_PASS, Measurements, WeightArray, are_close
from .layer_mistakes import Explainer, could_be_meant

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
            cases.append(
                ExampleSet(one.x, (one.y, others[0])) if others else cases_for(one.x, one.y)[0]
            )
        verdict = self._judged(cases)
        if verdict.outcome == "wrong" and not self._is_online(examples):
            return Verdict("unsure", f"To be sure, switch off any shuffling. {verdict.message}")
        if verdict:
            return replace(verdict, message=f"{verdict.message} It updates after each example.")
        return verdict

    def _judged(self, cases: Sequence[ExampleSet]) -> Verdict:
        try:
            verdict = Judge(Measurements(self.weights, cases), self.loss).verdict()
            if verdict:
                self._check_frozen(cases)
        except Rejected as rejection:
            return rejection.verdict
        return verdict

    def _check_frozen(self, cases: Sequence[ExampleSet]) -> None:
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

    def _are_biases(self, frozen: list[Path], cases: Sequence[ExampleSet]) -> bool:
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


MOST_NAMED = 6
CONSISTENT = "The backward pass is consistent with the forward pass."
UNEXPLAINED = (
    "The changes are not one step of gradient descent on a loss that the check knows. update must "
    f"make a single update, with no loop over epochs or mini-batches. {SAME_FORWARD_PASS} Switch "
    "off Adam and any clipping. If all that is so, pass your own loss as loss=, or give fewer "
    "examples, or look for a mistake in the output delta."
)


class Judge:
    def __init__(self, measured: Measurements, loss: Function | None) -> None:
        self.measured, self.is_loss_given = measured, loss is not None
        check_softmax(measured)
        if measured.is_random():
            raise cannot_tell("update gives another result each time. Switch off what is random.")
        self.parts = measured.parts
        losses = [own_loss(loss, measured)] if loss else standard_losses(measured)
        self.fits = [
            (each, [self._fit(part, each) for part in self.parts])
            for each in losses
            if np.isfinite(each.gradient).all()
        ]

    def _fit(self, part: WeightArray, loss: CandidateLoss) -> Fit:
        return gradient_fit.descent_fit(
            self.measured, part, *negative_gradient(part, loss.gradient)
        )

    def verdict(self) -> Verdict:
        for attempt in (self._one_rate, self._known_mistake, self._some_loss, self._right_array):
            verdict = attempt()
            if verdict is not None:
                return verdict
        return cannot_tell(UNEXPLAINED).verdict

    def _one_rate(self) -> Verdict | None:
        """Every array follows the gradient of one loss, at one rate."""
        for loss, fits in self.fits:
            rate = gradient_fit.common_rate(fits)
            if rate and rate > 0:
                self._check_resolution(loss)
                self._check_decay(fits)
                return Verdict("right", self._description(loss, fits, rate))
            if rate:
                message = f"The change to {self.parts[0].name}, like every other, raises the loss."
                return self._wrong(self.parts[0], loss, -rate, f"{message} {SIGN.hint}", SIGN.name)
        return None

    def _check_resolution(self, loss: CandidateLoss) -> None:
        measured = [negative_gradient(part, loss.gradient) for part in self.parts]
        sizes, errors = np.array([(norm(direction), error) for direction, error in measured]).T
        rounding = norm([part.rounding for part in self.parts]) / norm(self.measured.changes)
        blur = norm(errors) / norm(sizes) + rounding
        if blur > 0.1 * self.measured.relative_step or (errors >= CLEAR * sizes).any():
            raise cannot_tell(
                "The changes are close to the true ones, but too small to be measured exactly. "
                "Use a larger learning rate, float64, and inputs that are not 0."
            )

    def _check_decay(self, fits: Sequence[Fit]) -> None:
        growing = [part.name for part, fit in zip(self.parts, fits) if fit.decay < 0]
        if growing:
            raise Rejected(
                f"The gradient is right, but each update also scales up {in_a_list(growing)}. "
                "Weight decay must shrink the weights, so check its sign.",
                # Momentum that is worked out from the previous weights would look the same.
                outcome="unsure" if self.measured.has_memory else "wrong",
            )

    def _description(self, loss: CandidateLoss, fits: Sequence[Fit], rate: float) -> str:
        later, layering = later_updates(self.measured), self.measured.layering
        sentences = [f"Right: each update is a step of gradient descent on {loss.name}."]
        examples = layering.examples if layering else None
        if self.is_loss_given or examples == 1:
            sentences.append(f"The learning rate is {rate:.3g}.")
        elif examples:
            sentences.append(
                f"The learning rate is {rate:.3g} if that is summed over the {examples:,} "
                f"examples, or {rate * examples:.3g} if it is averaged."
            )
        else:
            sentences.append(
                f"The learning rate is {rate:.3g} if that is summed over the examples."
            )
        if later.rate_changes:
            sentences.append("That rate changes from one update to the next.")
        extras = {
            "weight decay": [part.name for part, fit in zip(self.parts, fits) if fit.decay],
            "an L1 penalty": [
                part.name for part, fit in zip(self.parts, fits) if fit.has_l1_penalty
            ],
        }
        for name, momentum in later.momentum.items():
            words = "momentum" if later.rate_changes else f"momentum of {momentum:.3g}"
            extras.setdefault(words, []).append(name)
        for words, names in extras.items():
            if names:
                where = "" if len(names) == len(self.parts) else f" on {in_a_list(names)}"
                sentences.append(f"There is {words}{where}.")
        return " ".join(sentences)

    def _known_mistake(self) -> Verdict | None:
        if self.measured.layering is None:
            return None
        # If the output layer is right under some loss, then that is the loss.
        likely = [(loss, fits) for loss, fits in self.fits if is_descending(fits[0])] or self.fits
        found = Explainer(self.measured, self.measured.layering).shortest(
            [each[0] for each in likely]
        )
        if not found:
            return None
        _, loss, rate = found[0]
        fits = next(fits for each, fits in likely if each is loss)
        right = self._sharing_the_rate(fits[0], fits) if is_descending(fits[0]) else []
        rate = fits[0].factor if right else rate
        part = next((each for each in self.parts if each not in right), self.parts[0])
        mistakes = in_common([each.variants for each in found])
        hints = listed_hints([mistake.hint for mistake in mistakes]) if mistakes else ""
        names = tuple(mistake.name for mistake in mistakes)
        for each in found:
            if all(could_be_meant(v, is_loss_given=self.is_loss_given) for v in each.variants):
                message = (
                    f"The change to {part.name} is right only if you chose a separate learning "
                    "rate for it, or an unusual loss. To be sure, use one learning rate, and pass "
                    f"your loss as loss=. Otherwise it is a mistake. {hints}"
                )
                return Verdict("unsure", message.strip(), names)
        message = f"The change to {part.name} is wrong. {hints}".strip()
        if right:
            message = f"{are_right(right)} {message}"
        else:
            message = f"Look first at the output layer and its output delta. {message}"
        return self._wrong(part, loss, rate, message, *names)

    def _some_loss(self) -> Verdict | None:
        """The changes are the gradient of some loss of the outputs, but not of a known one."""
        if not follows_some_loss(self.measured, self.parts):
            return None
        if not self.is_loss_given:
            return Verdict(
                "unsure",
                f"{CONSISTENT} But the loss is not one that the check knows, or the gradient is "
                "clipped, or the output delta is wrong. To settle it, pass your loss as "
                "loss=lambda outputs, y: …",
            )
        ((loss, _),) = self.fits
        gradients = np.dstack([negative_gradient(part, loss.gradient)[0] for part in self.parts])
        changes = np.hstack([difference(part.changes) for part in self.parts])
        # Clipping, or a rate that varies, would still give a sum of the two true gradients.
        if (
            sum(gradient_fit.miss(g.T, change) > CLEAR for g, change in zip(gradients, changes))
            >= 2
        ):
            return Verdict("wrong", f"{CONSISTENT} But the output delta is not that of your loss.")
        return Verdict(
            "unsure",
            f"{CONSISTENT} But it does not descend your loss at one learning rate. Switch off any "
            "gradient clipping, and put any penalty on the weights into update as weight decay. "
            "If you have neither, the output delta is wrong.",
        )

    def _right_array(self) -> Verdict | None:
        """One array's changes are right, and so they fix the loss and the rate for the others."""
        self._stop_if_adaptive()
        for loss, fits in self.fits:
            right = [p for p, fit in zip(self.parts, fits) if is_descending(fit)]
            if right:
                rate = fits[self.parts.index(right[0])].factor
                return self._against(right[0], loss, fits, rate)
        if not self.is_loss_given and next(possible_targets(self.measured), None) is None:
            return None  # predict may return only some of what the loss depends on
        for anchor in self.parts:
            if follows_some_loss(self.measured, [anchor]):
                implied = gradient_fit.implied_gradient(self.measured, anchor)
                for part in self.parts:
                    if gradient_fit.is_clearly_wrong(part, implied):
                        message = (
                            f"No loss has both the change to {anchor.name} and the change to "
                            f"{part.name} as its gradient, so the backward pass is wrong."
                        )
                        return Verdict("wrong", message)
        return None

    def _against(
        self, anchor: WeightArray, loss: CandidateLoss, fits: Sequence[Fit], rate: float
    ) -> Verdict:
        right = self._sharing_the_rate(fits[self.parts.index(anchor)], fits)
        others = [part for part in self.parts if part not in right]
        opening = are_right(right)
        for part in others:
            if gradient_fit.is_clearly_wrong(part, rate * difference(loss.gradient)):
                is_reversed = fits[self.parts.index(part)].is_clear
                how = "has the wrong sign" if is_reversed else "does not follow the gradient"
                return self._wrong(part, loss, rate, f"{opening} The change to {part.name} {how}.")
        part = (others or right)[0]
        fit = fits[self.parts.index(part)]
        if fit.is_exact:
            finding = f"is {number(round(fit.factor / rate, 6), 3)} times the true one."
            advice = "That is a mistake, unless you chose a separate learning rate for it."
        else:
            finding = "differs from the true one."
            advice = (
                "Switch off any clipping or unusual penalty. If you have none, it is a mistake."
            )
        return Verdict("unsure", f"{opening} The change to {part.name} {finding} {advice}")

    def _sharing_the_rate(self, reference: Fit, fits: Sequence[Fit]) -> list[WeightArray]:
        return [p for p, fit in zip(self.parts, fits) if gradient_fit.common_rate([reference, fit])]

    def _stop_if_adaptive(self) -> None:
        for part in self.parts:
            sizes = np.abs(self.measured.changes[..., part.places.ravel()])
            # Under an absolute or a hinge loss, the few output biases do move by equal amounts.
            if part.places.size > 3 and np.mean(sizes > 0.999 * sizes.max()) > 0.3:
                raise cannot_tell(
                    f"Many weights in {part.name} move by the same amount, as they do under Adam, "
                    "RMSprop or gradient clipping. Check it with plain gradient descent."
                )

    def _wrong(
        self, part: WeightArray, loss: CandidateLoss, rate: float, message: str, *names: str
    ) -> Verdict:
        true = rate * negative_gradient(part, loss.gradient)[0]
        t = int(norm(part.changes[:, 0] - true[:, 0], axis=1).argmax())

        def shown(changes: Matrix) -> Matrix:
            values = changes[t, 0, : len(part.sample)]
            is_whole = values.size == part.places.size and part.places.ndim == 2
            return values.reshape(part.places.shape if is_whole else (1, -1))

        compared = Comparison(f"change to {part.name}", shown(part.changes), shown(true))
        return Verdict("wrong", message, names, compared)


def is_descending(fit: Fit) -> bool:
    return fit.is_clear and fit.factor > 0


def are_right(parts: Sequence[WeightArray]) -> str:
    return f"The changes to {in_a_list([part.name for part in parts])} are right."


def in_a_list(names: Sequence[str]) -> str:
    if len(names) > MOST_NAMED:
        names = [*names[: MOST_NAMED - 1], f"{len(names) - MOST_NAMED + 1} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
