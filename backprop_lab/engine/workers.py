"""Sharing a long job among processes.

Threads would gain nothing: each numpy call is so short that they would queue for Python's lock.
"""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, wait
from contextlib import closing, suppress


def processors() -> int:
    if sys.platform == "emscripten":  # a browser has no processes
        return 1
    from joblib import cpu_count  # it knows of a container's limits, but is slow to load

    return int(cpu_count())


def share_out[Result](jobs: Iterable[Callable[[], Result]], workers: int) -> Iterator[Result]:
    """The jobs' results, in order."""
    if workers == 1:
        yield from (job() for job in jobs)
        return
    from joblib import Parallel, delayed

    pool = Parallel(
        workers, return_as="generator", batch_size=1, initializer=_end_with, initargs=(os.getpid(),)
    )
    with closing(pool(delayed(job)() for job in jobs)) as results:
        yield from results


class Helper[Result]:
    """One more process. It is started only after a while, and if there is a processor for it."""

    def __init__(self, after: float) -> None:
        self._start_at: float | None = time.monotonic() + after
        self._pool: Executor | None = None
        self._task: Future[Result | None] | None = None

    def is_free(self) -> bool:
        if self._start_at is not None and time.monotonic() > self._start_at:
            self._start_at = None
            self._start()
        return self._task is not None and self._task.done()

    def _start(self) -> None:
        if processors() > 1:
            from joblib.externals.loky import ProcessPoolExecutor

            one_thread = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
            self._pool = ProcessPoolExecutor(
                1, initializer=_end_with, initargs=(os.getpid(),), env=one_thread
            )
            self._task = self._pool.submit(time.sleep, 0)  # done once it is ready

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
        """None if the process has been killed. Then it is never free again."""
        assert self._task, "it has been given work"
        try:
            return self._task.result()
        except BrokenExecutor:
            self._task = None
            return None

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(wait=False)


def _end_with(parent_id: int) -> None:
    """Runs in each worker. A parent that is killed has no chance to stop them itself."""
    import psutil

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            parent = psutil.Process(parent_id)
            while parent.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
