"""From the measurements to a verdict. "Right" and "wrong" each need a proof."""

from collections.abc import Sequence

import numpy as np
from numpy.linalg import norm

from ...engine.display import number
from ...engine.matrices import Matrix
from ..calling import Function
from ..known_mistakes import SIGN
from ..naming import in_common
from ..verdict import Comparison, Rejected, Verdict, cannot_tell, listed_hints
from . import fitting
from .explaining import Explainer, could_be_meant
from .fitting import CLEAR, Fit, difference, follows_some_loss, negative_gradient
from .losses import Loss, check_softmax, own_loss, possible_targets, standard_losses
from .measuring import SAME_FORWARD_PASS, Measurements, Part
from .momentum import later_updates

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

    def _fit(self, part: Part, loss: Loss) -> Fit:
        return fitting.descent_fit(self.measured, part, *negative_gradient(part, loss.gradient))

    def verdict(self) -> Verdict:
        for attempt in (self._one_rate, self._known_mistake, self._some_loss, self._right_array):
            verdict = attempt()
            if verdict is not None:
                return verdict
        return cannot_tell(UNEXPLAINED).verdict

    def _one_rate(self) -> Verdict | None:
        """Every array follows the gradient of one loss, at one rate."""
        for loss, fits in self.fits:
            rate = fitting.common_rate(fits)
            if rate and rate > 0:
                self._check_resolution(loss)
                self._check_decay(fits)
                return Verdict("right", self._description(loss, fits, rate))
            if rate:
                message = f"The change to {self.parts[0].name}, like every other, raises the loss."
                return self._wrong(self.parts[0], loss, -rate, f"{message} {SIGN.hint}", SIGN.name)
        return None

    def _check_resolution(self, loss: Loss) -> None:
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

    def _description(self, loss: Loss, fits: Sequence[Fit], rate: float) -> str:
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
        if sum(fitting.miss(g.T, change) > CLEAR for g, change in zip(gradients, changes)) >= 2:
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
                implied = fitting.implied_gradient(self.measured, anchor)
                for part in self.parts:
                    if fitting.is_clearly_wrong(part, implied):
                        message = (
                            f"No loss has both the change to {anchor.name} and the change to "
                            f"{part.name} as its gradient, so the backward pass is wrong."
                        )
                        return Verdict("wrong", message)
        return None

    def _against(self, anchor: Part, loss: Loss, fits: Sequence[Fit], rate: float) -> Verdict:
        right = self._sharing_the_rate(fits[self.parts.index(anchor)], fits)
        others = [part for part in self.parts if part not in right]
        opening = are_right(right)
        for part in others:
            if fitting.is_clearly_wrong(part, rate * difference(loss.gradient)):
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

    def _sharing_the_rate(self, reference: Fit, fits: Sequence[Fit]) -> list[Part]:
        return [p for p, fit in zip(self.parts, fits) if fitting.common_rate([reference, fit])]

    def _stop_if_adaptive(self) -> None:
        for part in self.parts:
            sizes = np.abs(self.measured.changes[..., part.places.ravel()])
            # Under an absolute or a hinge loss, the few output biases do move by equal amounts.
            if part.places.size > 3 and np.mean(sizes > 0.999 * sizes.max()) > 0.3:
                raise cannot_tell(
                    f"Many weights in {part.name} move by the same amount, as they do under Adam, "
                    "RMSprop or gradient clipping. Check it with plain gradient descent."
                )

    def _wrong(self, part: Part, loss: Loss, rate: float, message: str, *names: str) -> Verdict:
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


def are_right(parts: Sequence[Part]) -> str:
    return f"The changes to {in_a_list([part.name for part in parts])} are right."


def in_a_list(names: Sequence[str]) -> str:
    if len(names) > MOST_NAMED:
        names = [*names[: MOST_NAMED - 1], f"{len(names) - MOST_NAMED + 1} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
