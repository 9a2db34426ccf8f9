"""Multiprocessing, for training many networks at once.

`run_in_parallel` serves `bl.sweep`, which simply waits for its results. `SharedTraining` serves the
workbench, which must go on drawing while it trains, for example, 100 runs from different seeds.
Both work on stacks: a stack is a group of networks whose matrices numpy multiplies in one call.

Threads would gain nothing: each numpy call is so short that they would queue for Python's lock.
"""

import os
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, wait
from contextlib import closing, suppress
from dataclasses import replace

import numpy as np

from .batches import Schedule
from .network_stack import Results, Stack, train_stack
from .step import Method

SECONDS_BEFORE_WORKER = 0.4  # a job that ends sooner would not repay starting a process
SECONDS_PER_LOAN = 0.3  # how long the worker trains a stack that it is lent, before handing it back
SECONDS_PER_WAIT = 0.005  # short, so that the workbench can draw between two waits
FEWEST_TO_SPLIT = 8  # a stack with fewer runs is not worth dividing


def processors() -> int:
    if sys.platform == "emscripten":  # a browser has no processes
        return 1
    from joblib import cpu_count  # it knows of a container's limits, but is slow to load

    return int(cpu_count())


def run_in_parallel[Result](jobs: Iterable[Callable[[], Result]], workers: int) -> Iterator[Result]:
    """Run the jobs on so many processes, and yield their results in order."""
    if workers == 1:
        yield from (job() for job in jobs)
        return
    from joblib import Parallel, delayed

    pool = Parallel(
        workers,
        return_as="generator",
        batch_size=1,
        initializer=_exit_with_parent,
        initargs=(os.getpid(),),
    )
    with closing(pool(delayed(job)() for job in jobs)) as results:
        yield from results


class WorkerProcess[Result]:
    """One extra process. It starts only after a delay, and only if there is a processor for it."""

    def __init__(self, after: float) -> None:
        self._start_at: float | None = time.monotonic() + after
        self._pool: Executor | None = None
        self._task: Future[Result | None] | None = None

    def poll(self) -> bool:
        """Start the process once the delay is over, and return whether it is ready for a job."""
        if self._start_at is not None and time.monotonic() > self._start_at:
            self._start_at = None
            self._start()
        return self._task is not None and self._task.done()

    def _start(self) -> None:
        if processors() > 1:
            from joblib.externals.loky import ProcessPoolExecutor

            one_thread = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
            self._pool = ProcessPoolExecutor(
                1, initializer=_exit_with_parent, initargs=(os.getpid(),), env=one_thread
            )
            self._task = self._pool.submit(time.sleep, 0)  # this ends when the process is ready

    def give(self, job: Callable[..., Result], *arguments: object) -> None:
        assert self._pool, "it is given work only when it is free"
        try:
            self._task = self._pool.submit(job, *arguments)
        except BrokenExecutor as error:
            self._task = Future()
            self._task.set_exception(error)

    def wait(self, seconds: float) -> None:
        if self._task:
            wait([self._task], seconds)

    def take(self) -> Result | None:
        """Return the job's result. If the process was killed, return None and stop using it."""
        assert self._task, "it has been given work"
        try:
            return self._task.result()
        except BrokenExecutor:
            self._task = None
            return None

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(wait=False)


def _exit_with_parent(parent_id: int) -> None:
    """Make a worker exit when its parent does, since a killed parent cannot stop its workers."""
    import psutil

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            parent = psutil.Process(parent_id)
            while parent.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def train_for_a_while(
    stack: Stack, schedule: Schedule, method: Method, results: Results
) -> tuple[Stack, Results]:
    """The worker's job. It returns a stack of the unfinished runs, and `results` filled in."""
    deadline = time.monotonic() + SECONDS_PER_LOAN
    # `train_stack` yields the unfinished runs after each update, and only the last yield is kept.
    for rest in train_stack(stack, schedule, method, results, lambda: time.monotonic() > deadline):
        stack = rest
    return stack, results


class SharedTraining:
    """Trains stacks in this process a little at a time, and lends some of them to a worker.

    A run's numbers do not depend on which stack it is in, or on which process trains it.
    """

    def __init__(
        self, stacks: Iterator[Stack], schedule: Schedule, method: Method, results: Results
    ) -> None:
        self.schedule, self.method, self.results = schedule, method, results
        self._not_begun = stacks
        self._begun: deque[Stack] = deque()
        self._lent: Stack | None = None
        self._worker: WorkerProcess[tuple[Stack, Results]] = WorkerProcess(
            after=SECONDS_BEFORE_WORKER
        )

    def work(self) -> Iterator[float]:
        """Train, and after every update yield an estimate of the share that is done."""
        with closing(self._worker):
            while True:
                if self._worker.poll():
                    self._take_back()
                # Taking a stack back may have shown that the worker is dead, so ask again.
                if self._worker.poll() and not self._lent:
                    self._lend()
                stack = self._next_stack()
                if stack:
                    yield from self._train(stack)
                elif self._lent:
                    self._worker.wait(SECONDS_PER_WAIT)
                    yield self._share_done(0)
                else:
                    return

    def _next_stack(self) -> Stack | None:
        return self._begun.popleft() if self._begun else next(self._not_begun, None)

    def _put_back(self, stack: Stack) -> None:
        if len(stack.runs):
            self._begun.appendleft(stack)

    def _train(self, stack: Stack) -> Iterator[float]:
        runs, updates = len(stack.runs), stack.state.updates
        finished_before = self.results.finished
        # Break off when the worker is ready, if there is a stack to take back or enough to lend.
        should_stop = None
        if self._lent or runs >= FEWEST_TO_SPLIT:
            should_stop = self._worker.poll
        for rest in train_stack(stack, self.schedule, self.method, self.results, should_stop):
            stack, updates = rest, updates + 1
            unfinished = runs - (self.results.finished - finished_before)
            yield self._share_done(unfinished * updates)
        self._put_back(stack)

    def _share_done(self, updates_here: int) -> float:
        """Estimate the progress, as if each unfinished run will go on to the epoch limit.

        `updates_here` is the total made by the unfinished runs of the stack being trained.
        """
        others = [*self._begun, self._lent] if self._lent else self._begun
        updates = updates_here + sum(len(each.runs) * each.state.updates for each in others)
        updates_per_run = self.results.max_epochs * self.schedule.per_epoch
        all_runs = len(self.results.outcome)
        return (self.results.finished + updates / updates_per_run) / all_runs

    def _lend(self) -> None:
        """Give the worker the second stack in line, or half of the only stack."""
        ours, theirs = self._next_stack(), self._next_stack()
        if ours and not theirs and len(ours.runs) >= FEWEST_TO_SPLIT:
            even = np.arange(len(ours.runs)) % 2 == 0
            ours, theirs = ours.only(even, ours.state), ours.only(~even, ours.state)
        if ours:
            self._put_back(ours)
        if theirs:
            self._lent = theirs
            # `runs` holds positions in the results. The worker gets results for these runs
            # alone, so they are numbered from 0 here, and `_take_back` restores their numbers.
            renumbered = replace(theirs, runs=np.arange(len(theirs.runs)))
            results = self.results.only(theirs.runs)
            self._worker.give(train_for_a_while, renumbered, self.schedule, self.method, results)

    def _take_back(self) -> None:
        lent, self._lent = self._lent, None
        if lent is None:
            return
        answer = self._worker.take()
        if answer is None:  # the worker has died, so the work is done here after all
            self._put_back(lent)
            return
        rest, results = answer
        self.results.fill_in(lent.runs, results)
        self._put_back(replace(rest, runs=lent.runs[rest.runs]))
