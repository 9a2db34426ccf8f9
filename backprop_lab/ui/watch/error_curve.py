"""The error curve shows the loss, SSE or accuracy over the epochs, beside earlier runs.

`ErrorChart` describes the chart, and `timeline` describes the slider under it. SSE is the sum of
squared errors, and a Timeline is the record of one run. An earlier run is drawn in grey, unless the
user has pinned it to keep it.
"""

import math
from dataclasses import replace
from typing import NamedTuple, TypedDict

import numpy as np
from numpy.typing import ArrayLike

from ...engine.curves import Series, thinned
from ...engine.formatting import number
from ...engine.matrices import Matrix
from ...engine.training_loop import State
from ...experiment.evaluation import count_test_duplicates
from ...experiment.measurements import Accuracies, accuracies, states_along
from ...experiment.metrics import (
    ACCURACY_METRIC,
    SSE_METRIC,
    Metric,
    available_metrics,
    measure_metric,
)
from ...experiment.plan import same_source
from ...experiment.run_comparison import changes_by_epoch, legend, unique_labels
from ...experiment.settings.declarations import AUTO, LOSS
from ...experiment.snapshot import Snapshot
from ...experiment.timeline import Timeline
from ..shared.caption import Caption, Control, Key, data_label, key
from ..shared.chart import (
    LARGEST,
    Axis,
    Chart,
    Dots,
    Labels,
    Lines,
    Margins,
    Mark,
    MeasurementCache,
    axis,
    log_ticks,
    round_ticks,
    round_up,
    vertical_lines,
)
from ..shared.colours import ACCENT, CLASSES, GOOD, GREY, INK, QUIET, WARN
from ..shared.commands import Commands, request_for, request_with_choice
from ..shared.settings_menu import type_setting
from ..shared.view_state import View, Viewer

MOST_ACCURACIES = 200  # the accuracy is measured at no more than this many points along a run
PIN_COLOURS = [CLASSES[k] for k in (3, 4, 7, 2, 8)]
PERCENT = axis(0, 102, ticks={float(n): f"{n}%" for n in range(0, 101, 25)}, grid=True)
COMMANDS = Commands[Viewer]()


class Curve(NamedTuple):
    epochs: Matrix
    values: Matrix


class RunCurves(NamedTuple):
    present: Curve  # it ends at the weights that are shown
    held_out: Curve | None  # the curve of the test set
    future: Curve | None  # the rest of the run, while the user is looking back
    others: list[Curve]  # the pinned and earlier runs
    goal: float | None = None  # None if the goal cannot be put in terms of this metric
    note: str = ""
    unfinished: bool = False  # whether some points are still being measured


def is_per_pattern(metric: Metric, snapshot: Snapshot) -> bool:
    """With a test set, a sum is divided by the number of examples, as the sets differ in size."""
    is_a_mean = metric.measure == LOSS and snapshot.plan.method.conventions.takes_mean
    return snapshot.data.test is not None and metric != ACCURACY_METRIC and not is_a_mean


def error_curves(snapshot: Snapshot, others: list[Timeline], metric: Metric) -> RunCurves:
    run = snapshot.timeline

    def scale(run: Timeline) -> float:
        return 1 / len(run.plan.data) if is_per_pattern(metric, snapshot) else 1.0

    def curve(run: Timeline, epochs: int) -> Curve:
        series, multiple = recorded(run, metric)
        ends, values = up_to(series, epochs)
        # Each batch is measured before its update, so an epoch's value belongs before its end.
        lag = 1.0 if run.per_epoch == 1 else 0.5
        return Curve(ends - lag, values * multiple * scale(run))

    value = snapshot.metric_value
    if metric != snapshot.metric:
        value = measure_metric(metric, snapshot.plan, snapshot.state.weights)
    past, at = curve(run, snapshot.epoch), snapshot.state.updates / run.per_epoch
    series, multiple = recorded(run, metric)
    goal = snapshot.settings.goal
    return RunCurves(
        present=Curve(np.append(past.epochs, at), np.append(past.values, value * scale(run))),
        held_out=held_out_curve(snapshot, metric),
        future=curve(run, run.epochs) if snapshot.epoch < run.epochs else None,
        others=[curve(other, other.epochs) for other in others],
        goal=goal * multiple * scale(run) if goal is not None and series is run.sse else None,
    )


def recorded(run: Timeline, metric: Metric) -> tuple[Series, float]:
    """Return the recorded series that gives this metric, and the factor to multiply it by."""
    if metric.measure != LOSS:
        return run.sse, 1.0
    if run.loss_per_sse is None:  # the loss is not a multiple of the SSE
        return run.loss, 1.0
    return run.sse, run.loss_per_sse


def up_to(series: Series, epochs: int) -> tuple[Matrix, Matrix]:
    return series.thinned() if epochs == len(series) else thinned(series.values[:epochs])


def held_out_curve(snapshot: Snapshot, metric: Metric) -> Curve | None:
    run, held_out = snapshot.timeline, snapshot.data.test
    if held_out is None:
        return None
    series, multiple = run.test_sse, 1.0
    if metric.measure == LOSS and run.loss_per_sse is None:
        series = run.test_loss
    elif metric.measure == LOSS:
        multiple = run.plan.method.loss.times_sse or 1.0
    epochs, values = up_to(series, snapshot.epoch)
    return Curve(epochs, values * multiple / len(held_out))


class AccuracyCurves:
    """Training does not measure accuracy, so this class measures it at the checkpoints."""

    def __init__(self) -> None:
        self._measured = MeasurementCache(accuracies)

    def __call__(self, snapshot: Snapshot, others: list[Timeline]) -> RunCurves:
        run = snapshot.timeline
        trails = [(run, states_along(run, snapshot.state, MOST_ACCURACIES))]
        whole_runs = [*others, run] if snapshot.is_looking_back else others
        trails += [(other, states_along(other, other.end, MOST_ACCURACIES)) for other in whole_runs]
        self._measured.work_on(trails)
        known = [self._measured.so_far(states) for _, states in trails]
        pairs = [in_percent(points, its_run) for points, (its_run, _) in zip(known, trails)]
        training, test = zip(*pairs)  # this run comes first, then the others, then its future
        return RunCurves(
            present=training[0],
            held_out=test[0] if snapshot.data.test else None,
            future=training[-1] if snapshot.is_looking_back else None,
            others=list(training[1 : 1 + len(others)]),
            note=f"measured at {len(known[0])} points" if len(known[0]) < snapshot.epoch else "",
            unfinished=any(len(points) < len(states) for points, (_, states) in zip(known, trails)),
        )


def in_percent(points: list[tuple[State, Accuracies]], run: Timeline) -> tuple[Curve, Curve]:
    """Return the accuracy curves of the training set and the test set."""
    epochs = np.array([state.updates / run.per_epoch for state, _ in points])
    training = np.array([100 * accuracy.training for _, accuracy in points])
    held_out = np.array([100 * accuracy.held_out for _, accuracy in points])
    return Curve(epochs, training), Curve(epochs, held_out)


class TimelineState(TypedDict):
    epoch: int
    last: int  # the last epoch of the run
    axis: int  # the last epoch on the chart's axis


def timeline(snapshot: Snapshot, view: View) -> TimelineState:
    length = int(epochs_shown(snapshot))
    return TimelineState(epoch=snapshot.epoch, last=snapshot.timeline.epochs, axis=length)


class ErrorChart:
    def __init__(self) -> None:
        self._accuracy_curves = AccuracyCurves()

    def __call__(self, snapshot: Snapshot, view: View) -> Chart:
        metric = common_metric(snapshot)
        runs = [run for run in other_runs(snapshot) if has_metric(run, metric)]
        if metric == ACCURACY_METRIC:
            curves = self._accuracy_curves(snapshot, runs)
        else:
            curves = error_curves(snapshot, runs, metric)
        marks, y = curve_marks(snapshot, curves, runs, metric, view.pictures.log_scale)
        return Chart(
            caption(snapshot, view, curves, runs, metric),
            marks,
            axis(0, epochs_shown(snapshot)),
            y,
            Margins(bottom=22, left=52),
            unfinished=curves.unfinished,
        )


def common_metric(snapshot: Snapshot) -> Metric:
    """Fall back on the SSE, which every run has, if a pinned run lacks the usual metric."""
    pins = [run for run in other_runs(snapshot) if run in snapshot.comparisons.pins]
    suits_the_pins = all(has_metric(pin, snapshot.metric) for pin in pins)
    if snapshot.settings.measure == AUTO and not suits_the_pins:
        return SSE_METRIC
    return snapshot.metric


def has_metric(run: Timeline, metric: Metric) -> bool:
    return metric in available_metrics(run.plan)


def curve_marks(
    snapshot: Snapshot, curves: RunCurves, runs: list[Timeline], metric: Metric, log_scale: bool
) -> tuple[dict[str, Mark], Axis]:
    """Return the chart's marks and its y axis."""
    log_scale = log_scale and metric != ACCURACY_METRIC

    def heights(values: ArrayLike) -> Matrix:
        # The limits keep a diverged run, and the logarithm of 0, finite.
        finite: Matrix = np.nan_to_num(np.asarray(values, dtype=float), nan=1e300, posinf=1e300)
        return np.log10(np.maximum(finite, 1e-30)) if log_scale else np.minimum(finite, LARGEST)

    lines: dict[str, Lines] = {}
    for k, (run, colour, opacity) in enumerate(coloured_runs(runs, snapshot)):
        (epochs, values), click = curves.others[k], request_for(return_to, run.number)
        lines[f"other {k}"] = Lines(
            epochs, heights(values), [colour], 2.5, opacity=opacity, click=click
        )
    if curves.future:
        epochs, values = curves.future
        lines["future"] = Lines(epochs, heights(values), [ACCENT], 1.5, opacity=0.3)
    if curves.held_out:
        epochs, values = curves.held_out
        lines["held out"] = Lines(epochs, heights(values), [WARN], 1.5)
    epochs, values = curves.present
    lines["curve"] = Lines(epochs, heights(values), [ACCENT])

    every_height = np.concatenate([np.asarray(line.y) for line in lines.values()])
    if log_scale and curves.goal:
        every_height = np.append(every_height, heights([curves.goal]))
    y = PERCENT if metric == ACCURACY_METRIC else height_axis(every_height, log_scale)

    marks: dict[str, Mark] = {}
    length = epochs_shown(snapshot)
    if curves.goal is not None:
        marks["goal"] = Lines([0, length], heights([curves.goal] * 2), [GOOD], 1, "dashed")
    marks |= change_marks(snapshot.timeline, length, y)
    marks |= lines
    if snapshot.state.updates > 0 and not snapshot.running:
        marks["here"] = Dots(epochs[-1:], heights(values[-1:]), [ACCENT], size=40)
    return marks, y


def other_runs(snapshot: Snapshot) -> list[Timeline]:
    """Return the pinned and earlier runs of this problem. Other problems cannot be compared."""
    source = snapshot.plan.source
    return [run for run in snapshot.comparisons.runs if same_source(run.plan.source, source)]


def coloured_runs(runs: list[Timeline], snapshot: Snapshot) -> list[tuple[Timeline, str, float]]:
    """Give each run a colour and an opacity. The older an unpinned run is, the fainter it is."""
    pins = [run for run in runs if run in snapshot.comparisons.pins]
    unpinned = [run for run in runs if run not in pins]
    coloured = [(pin, colour, 0.9) for pin, colour in zip(pins, PIN_COLOURS)]
    grey = [(run, GREY, 0.7 * 0.6**age) for age, run in enumerate(unpinned)]
    return coloured + grey


def epochs_shown(snapshot: Snapshot) -> float:
    shortest_axis = 100 if snapshot.timeline.per_epoch == 1 else 10  # a rule of thumb
    lengths = [snapshot.timeline.epochs, shortest_axis]
    for run in other_runs(snapshot):
        if run in snapshot.comparisons.pins:
            lengths.append(run.epochs)
        else:  # a long earlier run must not squash the present one
            lengths.append(min(run.epochs, max(1000, 4 * snapshot.timeline.epochs)))
    return round_up(max(lengths))


def height_axis(heights: Matrix, log_scale: bool) -> Axis:
    if log_scale:
        low, high = math.floor(heights.min() - 0.01), math.ceil(heights.max())
        return axis(low, high, ticks=log_ticks(low, high), grid=True)
    top = 1.1 * round_up(max(heights.max(), 1e-12) / 1.1)  # the SSE of XOR begins just above 1
    return axis(0, top, ticks=round_ticks(0, top, 4.5), grid=True)


def change_marks(run: Timeline, length: float, y: Axis) -> dict[str, Mark]:
    """Mark the changes made during the run. Of several close together, only the last is marked."""
    made = changes_by_epoch(run)  # the epoch and the description of each
    if not made:
        return {}
    least_gap = length / 40
    marked = [change for change, later in zip(made, made[1:]) if later[0] - change[0] > least_gap]
    epochs, words = zip(*marked, made[-1])
    # The labels take turns at three heights, so that neighbours do not overlap.
    staggered = y.high - (y.high - y.low) * 0.11 * (np.arange(len(epochs)) % 3)
    return {
        "changes": Lines(*vertical_lines(epochs, y.low, y.high), [QUIET], 1, "dotted"),
        "words": Labels(epochs, staggered, words, INK, offset=(3, 8), align="start"),
    }


def caption(
    snapshot: Snapshot, view: View, curves: RunCurves, runs: list[Timeline], metric: Metric
) -> Caption:
    controls = [Control(label="Pin this run", request=request_for(pin))]
    if snapshot.comparisons.runs:
        controls.insert(0, Control(label="Clear", request=request_for(clear)))
    if metric != ACCURACY_METRIC:
        request = request_for(set_log_scale, not view.pictures.log_scale)
        controls.append(Control(label="Log", request=request, pressed=view.pictures.log_scale))
    options = [
        (option.measure, long_title(option, snapshot))
        for option in available_metrics(snapshot.plan)
    ]
    request = request_with_choice(type_setting, "measure")
    switch = Control(label="Measure by", request=request, options=options, value=metric.measure)

    values = curves.present.values
    if snapshot.running:
        summary = "Training is under way."
    elif curves.unfinished:
        summary = "It is still being measured."
    elif snapshot.epoch == 0:
        summary = "No epochs yet."
    else:
        summary = f"From {number(values[0])} to {number(values[-1])} in {snapshot.epoch} epochs."
    note = curves.note
    if is_per_pattern(metric, snapshot) and metric == snapshot.metric:
        note = f"the status adds up all {len(snapshot.data):,}"
    has_penalty = snapshot.plan.method.conventions.has_penalty
    if snapshot.data.test and metric.measure == LOSS and has_penalty:
        note = "no penalty in the held-out curve"
    return Caption(
        title=long_title(metric, snapshot),
        switch=switch,
        summary=summary,
        note=note,
        controls=controls,
        legend=[*run_keys(snapshot, runs), *goal_keys(snapshot, curves)],
    )


def long_title(metric: Metric, snapshot: Snapshot) -> str:
    if is_per_pattern(metric, snapshot):
        return f"{metric.title} per pattern"
    return "Error (SSE)" if metric == SSE_METRIC else metric.title


def run_keys(snapshot: Snapshot, runs: list[Timeline]) -> list[Key]:
    """List the runs in the legend. A run that cannot be drawn here can still be returned to."""
    keys, of_this_problem = [], other_runs(snapshot)
    own, *labels = legend([snapshot.timeline, *of_this_problem]) if of_this_problem else [""]
    if of_this_problem:
        keys.append(key(f"now: {own}" if own else "now", ACCENT, "line"))
    elif snapshot.data.test:
        keys.append(key("training", ACCENT, "line"))
    if snapshot.data.test:
        label = "held out, with copies" if count_test_duplicates(snapshot.data) else "held out"
        keys.append(key(label, WARN, "line"))

    for k, run in enumerate(of_this_problem):
        if not labels[k]:
            labels[k] = "pinned" if run in snapshot.comparisons.pins else "ghost"
    colours = {run: colour for run, colour, _ in coloured_runs(runs, snapshot)}
    for run, label in zip(of_this_problem, unique_labels(labels, of_this_problem, own)):
        if run in colours:
            keys.append(key(label, colours[run], "line", run.number))
        else:
            keys.append(key(label, "inherit", "back", run.number))
    elsewhere = [run for run in snapshot.comparisons.runs if run not in of_this_problem]
    names = unique_labels([data_label(run.plan.data) for run in elsewhere], elsewhere)
    keys += [key(name, "inherit", "back", run.number) for run, name in zip(elsewhere, names)]
    return keys


def goal_keys(snapshot: Snapshot, curves: RunCurves) -> list[Key]:
    goal = snapshot.settings.goal
    if goal is None or curves.goal is None:
        return []
    label = f"goal {goal:g}"
    if curves.goal != goal:
        label = f"goal: {'total ' if snapshot.data.test else ''}SSE {goal:g}"
    return [key(label, GOOD, "dash")]


@COMMANDS.add
def seek(viewer: Viewer, epoch: int) -> None:
    """Go to an epoch. The far end of the timeline is the very last update, even in mid-epoch."""
    timeline = viewer.snapshot.timeline
    if epoch >= timeline.epochs:
        viewer.experiment.go_to(timeline.end.updates)
    else:
        viewer.experiment.seek(epoch)


@COMMANDS.add
def pin(viewer: Viewer) -> None:
    viewer.experiment.pin()


@COMMANDS.add
def clear(viewer: Viewer) -> None:
    viewer.experiment.clear()


@COMMANDS.add
def return_to(viewer: Viewer, number: int) -> None:
    """Return to a pinned or earlier run. The second click of a double click finds none."""
    for run in viewer.snapshot.comparisons.runs:
        if run.number == number:
            viewer.experiment.return_to(run)


@COMMANDS.add
def set_log_scale(viewer: Viewer, on: bool) -> None:
    viewer.set_pictures(replace(viewer.view.pictures, log_scale=on))
