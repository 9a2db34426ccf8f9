"""Is a learner's own network trained by true gradient descent? If not, where does it go wrong?

1. bench.py finds the weights by nudging, and moves them and the patterns off anything special.
2. The learner's code makes an update: for one pattern, for another after it, and for several.
3. fitting.py looks for a loss and a rate that give those very numbers; and if there are none, for
   known mistakes that do.
4. wording.py says what was found, in the learner's own names.
"""

import math
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from ...engine.matrices import Matrix
from ..calling import Function, can_take, is_blank
from ..naming import in_common
from ..variants import Variant
from ..verdict import NOT_ATTEMPTED, Rejected, Verdict, cannot_tell
from . import wording
from .bench import Bench, set_up, telling_numbers
from .downhill import Backpropagating, Cost, Ground, Nudging
from .examples import Examples
from .fitting import Decay, Fit, Fitter, Update, orders
from .subject import Subject
from .wording import Way


def check_model(
    model: object, predict: Function, update: Function, x: object, y: object
) -> Verdict:
    """Check a network of your own, in any style. It works on a copy.

    `model` is any object, dict or list that holds the weights. `predict(model, x)` gives the
    outputs. `update(model, x, y)` makes one update, in place or by returning a new model.
    `x` and `y` are a few patterns and targets, shaped as your code likes them.
    """
    if is_blank(predict) or is_blank(update) or model is None or model is Ellipsis:
        return Verdict("unsure", NOT_ATTEMPTED)
    for function, form in ((predict, "predict(model, x)"), (update, "update(model, x, y)")):
        if not can_take(function, form.count(",") + 1):
            example = (
                "lambda net, x, y: net.train(x, y)"
                if "y" in form
                else "lambda net, x: net.forward(x)"
            )
            return Verdict("unsure", f"Give a function {form}, such as {example}.")
    try:
        with np.errstate(all="ignore"):
            return Check(set_up(Subject(model, predict, update), x, y)).verdict()
    except Rejected as rejection:
        return rejection.verdict


class Updates(NamedTuple):
    first: Update  # for one pattern, if the code allows that
    second: Update  # which follows it
    several: Update | None
    is_random: bool  # in how it deals out several patterns


class Check:
    def __init__(self, bench: Bench) -> None:
        self.bench, self.arrays = bench, wording.arrays_of(bench)
        self.ground: Ground
        if bench.layering:
            self.ground = Backpropagating(bench.layering, bench.weights.size)
        else:
            self.ground = Nudging(bench.weights, wording.likely_biases(bench))
        places = [array.places for array in self.arrays]
        self.fitter = Fitter(self.ground, places, bench.weights.precision)
        self.updates = self._observe(telling_numbers(bench))

    def _made(self, numbers: Matrix, *batches: Examples) -> list[Update]:
        weights, made = self.bench.weights, []
        model = weights.model_with(numbers)
        for examples in batches:
            before = weights.of(model)
            model = weights.updated(model, examples)
            made.append(Update(examples, before, weights.of(model) - before))
        return made

    def _observe(self, numbers: Matrix) -> Updates:
        examples = self.bench.examples
        several, *again = (self._made(numbers, examples)[0] for _ in range(3))
        is_random = any(not np.array_equal(several.change, each.change, True) for each in again)
        if self.bench.can_be_cut:
            try:
                first, second = self._made(numbers, examples.only([0]), examples.only([1]))
                if first.change.any():
                    return Updates(first, second, several, is_random)
            except Rejected:  # a shape may go astray when there is only one pattern
                pass
        first, second = self._made(numbers, examples, examples)
        return Updates(first, second, None, is_random)

    def verdict(self) -> Verdict:
        first, noise = self.updates.first, self.bench.weights.precision
        if not np.isfinite(first.change).all():
            return wording.not_finite(self.arrays, first)
        if np.abs(first.change).max() < 300 * noise:
            raise cannot_tell("Its changes are lost in rounding. Try again with a larger rate.")
        explanations: list[tuple[Way, Sequence[Variant]]] = []
        for made in self.ground.mistakes():
            if explanations and len(made) > len(explanations[0][1]):
                break
            for cost in self.ground.costs:
                way = self._way(cost, made)
                if way and not made:
                    return wording.right(self.bench, way)
                if way:
                    explanations.append((way, made))
        if not explanations:
            self._give_up_if_unsure()
        costs = [explanations[0][0].cost] if explanations else self.ground.costs
        mistakes = in_common([tuple(made) for _, made in explanations])
        return wording.wrong(self.arrays, self.fitter, *self._first_wrong(costs), mistakes)

    def _way(self, cost: Cost, made: Sequence[Variant]) -> Way | None:
        """How it trains, if all the updates are those of this loss with just these mistakes."""
        first, _, several, _ = self.updates
        fit = self.fitter.fit(first, cost, made)
        if fit is None:
            return None
        later = self._second_fit(cost, made)
        if not made and not has_sound_momentum(later):
            return None
        fit = fit._replace(momentum=max(later.momentum, 0) if later else 0)
        if several is None:
            return Way(cost, fit, None, len(first.examples.patterns))
        n, whole = len(several.examples.patterns), self.fitter.fit(several, cost, made)
        for is_mean in (False, True):
            if whole and is_same_rate(whole.eta * (n if is_mean else 1), fit.eta):
                return Way(cost, fit, is_mean, n)
        return self._way_in_turn(several, cost, made, fit)

    def _second_fit(self, cost: Cost, made: Sequence[Variant]) -> Fit | None:
        first, second, _, _ = self.updates
        fit = self.fitter.fit(second, cost, made, last=first.change)
        if fit:
            return fit
        before, after = (
            np.linalg.norm(self.ground.step(each.before, each.examples, cost, 1.0, made))
            for each in (first, second)
        )
        if after > 0.01 * before:
            return None
        # The first update has left too little gradient to find a rate from.
        momentum = float(second.change @ first.change / (first.change @ first.change))
        return Fit(0.0, Decay(), max(momentum, 0), second.change)

    def _way_in_turn(
        self, update: Update, cost: Cost, made: Sequence[Variant], fit: Fit
    ) -> Way | None:
        if len(self.ground.checked) < self.bench.weights.size:
            raise cannot_tell(
                "Its update for one pattern is right. That for several is neither their sum nor "
                "their mean, and the model is too large to follow them one at a time."
            )
        for order in orders(len(update.examples.patterns), self.updates.is_random):
            batches, size = [update.examples.only(rows) for rows in order], max(map(len, order))
            # Its momentum may carry over from pattern to pattern, or only from call to call.
            for is_mean, momentum in product((False, True)[:size], {fit.momentum, 0.0}):
                with_it = fit._replace(momentum=momentum)
                change = self.fitter.in_turn(update, batches, cost, with_it, made, is_mean)
                if self.fitter.all_agree(update, change):
                    return Way(cost, fit, is_mean, size, in_turn=True)
        return None

    def _give_up_if_unsure(self) -> None:
        """A wrong verdict is worse than none."""
        first, _, several, _ = self.updates
        sizes = np.abs(first.change[first.change != 0])
        if len(sizes) > 3 and np.quantile(sizes, 0.4) > 0.9 * sizes.max():
            raise cannot_tell(
                "It moves every weight by the same amount, as Adam and RMSprop do at first, and "
                "that hides the gradient. Check it with plain gradient descent or momentum."
            )
        if not np.array_equal(self._made(first.before, first.examples)[0].change, first.change):
            raise cannot_tell("update gives another result each time. Switch off what is random.")
        if several is None and len(first.examples.patterns) > 1 and self._may_be_in_turn():
            raise cannot_tell(
                "It is close to gradient descent, and may be updating after each pattern. To tell, "
                "predict and update must take any number of patterns from the x and y given."
            )

    def _may_be_in_turn(self) -> bool:
        first, checked = self.updates.first, self.ground.checked
        for cost in self.ground.costs:
            downhill = self.ground.step(first.before, first.examples, cost, 1.0, ())[checked]
            theirs = first.change[checked]
            if theirs @ downhill > 0.5 * np.linalg.norm(theirs) * np.linalg.norm(downhill):
                return not any(self.fitter.fits(first, cost, ()))
        return False

    def _first_wrong(self, costs: list[Cost]) -> tuple[Update, Matrix, str]:
        """An update that is wrong, what it should have been, and words on which it is."""
        first, second, several, _ = self.updates
        for cost in costs:
            fit = self.fitter.fit(first, cost, ())
            if fit is None:
                continue
            later = self._second_fit(cost, ())
            if several is None or not has_sound_momentum(later):
                true = self.ground.step(second.before, second.examples, cost, fit.eta, ())
                return second, true, wording.on_the_second(later)
            true = self.ground.step(several.before, several.examples, cost, fit.eta, ())
            summed_or_mean = true, true / len(several.examples.patterns)
            return several, self._nearest(several, summed_or_mean), wording.ON_SEVERAL
        for cost in costs:  # the output layer may be right
            for fit in self.fitter.fits(first, cost, ()):
                if not fit.decay.size or len(self.ground.anchor) > 2:  # any decay fits two
                    return first, fit.change, ""
        return first, self._nearest(first, self._at_their_rates(first, costs)), ""

    def _at_their_rates(self, update: Update, costs: list[Cost]) -> list[Matrix]:
        """The true change, as large as theirs is in one array or another."""
        found = []
        for cost in costs:
            downhill = self.ground.step(update.before, update.examples, cost, 1.0, ())
            for places in self.fitter.arrays:
                ours, theirs = (np.linalg.norm(each[places]) for each in (downhill, update.change))
                if ours > 0 and theirs > 0:
                    found.append(theirs / ours * downhill)
        return found or [downhill]

    def _nearest(self, update: Update, changes: Sequence[Matrix]) -> Matrix:
        def likeness(change: Matrix) -> tuple[int, int]:
            agree, arrays = self.fitter.agrees, self.fitter.arrays
            same = sum(agree(update, change, places) for places in arrays)
            return same, sum(agree(update, -change, places) for places in arrays)

        return max(changes, key=likeness)


def has_sound_momentum(second: Fit | None) -> bool:
    return second is not None and -1e-3 < second.momentum < 0.9995


def is_same_rate(one: float, other: float) -> bool:
    return math.isclose(one, other, rel_tol=0.01)
