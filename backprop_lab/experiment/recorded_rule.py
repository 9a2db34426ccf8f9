"""A learner's rule, asked once for each update.

Their function may count its calls, keep its own momentum or use random numbers. Looking at an
update, or going back over it, must not ask again, or the looking would change the run.
"""

from collections.abc import Callable

from ..engine.matrices import Layers, flattened, shaped_like
from ..engine.step import Step
from .series import Series

MOST_NUMBERS = 32_000_000


class RecordedRule:
    def __init__(self, ask: Callable[[Step], Layers], size: int) -> None:
        self.ask, self.size = ask, size  # the number of weights
        self.answers = Series()  # the changes of each update, one after another
        self.failure: Exception | None = None  # what it raised when last asked

    def __call__(self, step: Step) -> Layers:
        start = step.batch.updates_before * self.size
        if start == len(self.answers):
            self.answers.extend(flattened(self._new_answer(step)))
        return shaped_like(step.weights, self.answers.values[start : start + self.size])

    def _new_answer(self, step: Step) -> Layers:
        if self.failure:
            raise self.failure
        try:
            if len(self.answers) > MOST_NUMBERS:
                raise ValueError(
                    f"A run under your own rule remembers at most {MOST_NUMBERS:,} weight changes. "
                    "Use bl.train for a longer one."
                )
            return self.ask(step)
        except Exception as error:
            self.failure = error
            raise

    def up_to(self, updates: int) -> RecordedRule:
        """A copy that knows only the first so many answers."""
        part = RecordedRule(self.ask, self.size)
        part.answers = Series(self.answers.values[: updates * self.size])
        return part
