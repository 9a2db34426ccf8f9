"""Measurements of states along a run, remembered, and made over as many frames as they need."""

from collections.abc import Callable, Generator, Iterator, Sequence

from ...engine.loop import State
from ...experiment.timeline import Timeline
from .chart import work_for_a_frame

Trail = tuple[Timeline, Sequence[State]]


class Measured[Value]:
    def __init__(self, measure: Callable[[Timeline, State], Generator[None, None, Value]]) -> None:
        self._measure = measure
        self._runs: list[int] = []  # the numbers of the timelines being worked on
        # Keyed by identity; holding the state keeps its id from being used again.
        self._known: dict[int, tuple[State, Value]] = {}
        self._work: Iterator[None] = iter(())

    def work_on(self, trails: Sequence[Trail]) -> None:
        runs = [run.number for run, _ in trails]
        if runs != self._runs or work_for_a_frame(self._work):
            self._runs, self._work = runs, self._measure_all(trails)
            work_for_a_frame(self._work)

    def so_far(self, states: Sequence[State]) -> list[tuple[State, Value]]:
        return [self._known[id(state)] for state in states if id(state) in self._known]

    def _measure_all(self, trails: Sequence[Trail]) -> Iterator[None]:
        wanted = {id(state) for _, states in trails for state in states}
        self._known = {key: known for key, known in self._known.items() if key in wanted}
        for run, states in trails:
            for state in reversed(states):
                if id(state) not in self._known:
                    value = yield from self._measure(run, state)
                    self._known[id(state)] = state, value
