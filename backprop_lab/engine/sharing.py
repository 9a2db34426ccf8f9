"""Training stacks here, a little at a time, while a second processor takes a share of them."""

import time
from collections import deque
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace

import numpy as np

from .batches import Schedule
from .stack import Results, Stack, train_stack
from .step import Method
from .workers import Helper

# In seconds
ALONE = 0.4  # a job that ends sooner would not repay starting a process
LOAN = 0.3  # for which the helper keeps a stack, before its results are shown
FEWEST_TO_SPLIT = 8


def train_for_a_while(
    stack: Stack, schedule: Schedule, method: Method, results: Results
) -> tuple[Stack, Results]:
    """What the helper does. It returns the runs that have not ended."""
    deadline = time.monotonic() + LOAN
    for rest in train_stack(stack, schedule, method, results, lambda: time.monotonic() > deadline):
        stack = rest
    return stack, results


class SharedTraining:
    """A run's numbers do not depend on which stack it is in, or on where that is trained."""

    def __init__(
        self, stacks: Iterator[Stack], schedule: Schedule, method: Method, results: Results
    ) -> None:
        self.schedule, self.method, self.results = schedule, method, results
        self._fresh = stacks
        self._begun: deque[Stack] = deque()
        self._lent: Stack | None = None
        self._helper: Helper[tuple[Stack, Results]] = Helper(after=ALONE)

    def work(self) -> Iterator[float]:
        """Yields the share done, very often. It allows for every run going on to the limit."""
        with closing(self._helper):
            while True:
                if self._helper.is_free():
                    self._take_back()
                if self._helper.is_free() and not self._lent:
                    self._lend()
                stack = self._next_stack()
                if stack:
                    yield from self._train(stack)
                elif self._lent:
                    self._helper.wait(0.005)
                    yield self._share_done(0)
                else:
                    return

    def _next_stack(self) -> Stack | None:
        return self._begun.popleft() if self._begun else next(self._fresh, None)

    def _put_back(self, stack: Stack) -> None:
        if len(stack.runs):
            self._begun.appendleft(stack)

    def _train(self, stack: Stack) -> Iterator[float]:
        runs, finished, updates = len(stack.runs), self.results.finished, stack.state.updates
        # With too few runs left to share, there is no cause to break off for the helper.
        stop = self._helper.is_free if self._lent or runs >= FEWEST_TO_SPLIT else None
        for rest in train_stack(stack, self.schedule, self.method, self.results, stop):
            stack, updates = rest, updates + 1
            yield self._share_done((runs - self.results.finished + finished) * updates)
        self._put_back(stack)

    def _share_done(self, updates_in_hand: int) -> float:
        others = [*self._begun, self._lent] if self._lent else self._begun
        updates = updates_in_hand + sum(len(each.runs) * each.state.updates for each in others)
        most = self.results.max_epochs * self.schedule.per_epoch
        return (self.results.finished + updates / most) / len(self.results.outcome)

    def _lend(self) -> None:
        ours, theirs = self._next_stack(), self._next_stack()
        if ours and not theirs and len(ours.runs) >= FEWEST_TO_SPLIT:
            even = np.arange(len(ours.runs)) % 2 == 0
            ours, theirs = ours.only(even, ours.state), ours.only(~even, ours.state)
        if ours:
            self._put_back(ours)
        if theirs:
            self._lent = theirs
            alone = replace(theirs, runs=np.arange(len(theirs.runs)))
            results = self.results.only(theirs.runs)
            self._helper.give(train_for_a_while, alone, self.schedule, self.method, results)

    def _take_back(self) -> None:
        lent, self._lent = self._lent, None
        if lent is None:
            return
        answer = self._helper.take()
        if answer is None:  # it has died, so the work is done here after all
            self._put_back(lent)
            return
        rest, results = answer
        self.results.fill_in(lent.runs, results)
        self._put_back(replace(rest, runs=lent.runs[rest.runs]))
