"""The points of a run's curves, under whatever it is measured by."""

from typing import NamedTuple

import numpy as np

from ...engine.loop import State
from ...engine.matrices import Matrix
from ...experiment.measures import Accuracies, accuracies, trail
from ...experiment.series import Series, thinned
from ...experiment.settings import LOSS
from ...experiment.snapshot import Snapshot
from ...experiment.timeline import Timeline
from ...experiment.yardstick import BY_ACCURACY, Yardstick, reading
from .measured import Measured

MOST_ACCURACIES = 200  # points along a run


class Curve(NamedTuple):
    epochs: Matrix
    values: Matrix


class RunCurves(NamedTuple):
    present: Curve  # it ends at the weights on show
    held_out: Curve | None
    future: Curve | None  # after a look back
    others: list[Curve]
    goal: float | None = None  # if it can be put in the same terms
    note: str = ""
    unfinished: bool = False


def is_per_pattern(yardstick: Yardstick, now: Snapshot) -> bool:
    """With a held-out set, sums are divided by the patterns, since the two sets differ in size."""
    is_a_mean = yardstick.measure == LOSS and now.plan.method.conventions.takes_mean
    return now.data.test is not None and yardstick != BY_ACCURACY and not is_a_mean


def error_curves(now: Snapshot, others: list[Timeline], yardstick: Yardstick) -> RunCurves:
    run = now.timeline

    def scale(run: Timeline) -> float:
        return 1 / len(run.plan.data) if is_per_pattern(yardstick, now) else 1.0

    def curve(run: Timeline, epochs: int) -> Curve:
        series, multiple = recorded(run, yardstick)
        ends, values = up_to(series, epochs)
        # Each batch is measured before its update, so an epoch's figure belongs before its end.
        lag = 1.0 if run.per_epoch == 1 else 0.5
        return Curve(ends - lag, values * multiple * scale(run))

    value = now.reading
    if yardstick != now.yardstick:
        value = reading(yardstick, now.plan, now.state.weights)
    past, at = curve(run, now.epoch), now.state.updates / run.per_epoch
    series, multiple = recorded(run, yardstick)
    goal = now.settings.goal
    return RunCurves(
        present=Curve(np.append(past.epochs, at), np.append(past.values, value * scale(run))),
        held_out=held_out_curve(now, yardstick),
        future=curve(run, run.epochs) if now.epoch < run.epochs else None,
        others=[curve(other, other.epochs) for other in others],
        goal=goal * multiple * scale(run) if goal is not None and series is run.sse else None,
    )


def recorded(run: Timeline, yardstick: Yardstick) -> tuple[Series, float]:
    """A series, and what to multiply it by."""
    if yardstick.measure != LOSS:
        return run.sse, 1.0
    if run.loss_per_sse is None:
        return run.loss, 1.0
    return run.sse, run.loss_per_sse


def up_to(series: Series, epochs: int) -> tuple[Matrix, Matrix]:
    return series.thinned() if epochs == len(series) else thinned(series.values[:epochs])


def held_out_curve(now: Snapshot, yardstick: Yardstick) -> Curve | None:
    run, held_out = now.timeline, now.data.test
    if held_out is None:
        return None
    series, multiple = run.test_sse, 1.0
    if yardstick.measure == LOSS and run.loss_per_sse is None:
        series = run.test_loss
    elif yardstick.measure == LOSS:
        multiple = run.plan.method.loss.times_sse or 1.0
    epochs, values = up_to(series, now.epoch)
    return Curve(epochs, values * multiple / len(held_out))


class AccuracyCurves:
    """Training does not stop to count what is right, so that is done here, at the checkpoints."""

    def __init__(self) -> None:
        self._measured = Measured(accuracies)

    def __call__(self, now: Snapshot, others: list[Timeline]) -> RunCurves:
        run = now.timeline
        trails = [(run, trail(run, now.state, MOST_ACCURACIES))]
        whole_runs = [*others, run] if now.is_looking_back else others
        trails += [(each, trail(each, each.end, MOST_ACCURACIES)) for each in whole_runs]
        self._measured.work_on(trails)
        known = [self._measured.so_far(states) for _, states in trails]
        pairs = [in_percent(points, each) for points, (each, _) in zip(known, trails)]
        training = [curve for curve, _ in pairs]
        return RunCurves(
            present=training[0],
            held_out=pairs[0][1] if now.data.test else None,
            future=training[-1] if now.is_looking_back else None,
            others=training[1 : 1 + len(others)],
            note=f"measured at {len(known[0])} points" if len(known[0]) < now.epoch else "",
            unfinished=any(len(points) < len(states) for points, (_, states) in zip(known, trails)),
        )


def in_percent(points: list[tuple[State, Accuracies]], run: Timeline) -> tuple[Curve, Curve]:
    """For the training set, and for the held-out one."""
    epochs = np.array([state.updates / run.per_epoch for state, _ in points])
    training = np.array([100 * found.training for _, found in points])
    held_out = np.array([100 * found.held_out for _, found in points])
    return Curve(epochs, training), Curve(epochs, held_out)
