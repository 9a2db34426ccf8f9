"""The points of a run's curves, under whatever it is measured by.

The curve of the loss, SSE or accuracy, with the runs to compare and the timeline under it.
"""

import math
from dataclasses import replace
from typing import NamedTuple, TypedDict

import numpy as np
from numpy.typing import ArrayLike

from ...engine.formatting import number
from ...engine.matrices import Matrix
from ...engine.training_loop import State
from ...experiment.evaluation import held_out_copies
from ...experiment.measurements import Accuracies, accuracies, trail
from ...experiment.metrics import BY_ACCURACY, BY_SSE, Metric, on_offer, reading
from ...experiment.plan import same_source
from ...experiment.run_comparison import changes_made, legend, told_apart
from ...experiment.settings.declarations import AUTO, LOSS
from ...experiment.snapshot import Snapshot
from ...experiment.timeline import Series, Timeline, thinned
from ..shared.caption import Caption, Control, Key, key
from ..shared.chart import (
    LARGEST,
    Axis,
    Chart,
    Dots,
    Labels,
    Lines,
    Margins,
    Mark,
    Measured,
    axis,
    log_ticks,
    round_ticks,
    round_up,
    upright_lines,
)
from ..shared.colours import ACCENT, CLASSES, GOOD, GREY, INK, QUIET, WARN
from ..shared.commands import command
from ..shared.view_state import View, Viewer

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


def is_per_pattern(yardstick: Metric, now: Snapshot) -> bool:
    """With a held-out set, sums are divided by the patterns, since the two sets differ in size."""
    is_a_mean = yardstick.measure == LOSS and now.plan.method.conventions.takes_mean
    return now.data.test is not None and yardstick != BY_ACCURACY and not is_a_mean


def error_curves(now: Snapshot, others: list[Timeline], yardstick: Metric) -> RunCurves:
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


def recorded(run: Timeline, yardstick: Metric) -> tuple[Series, float]:
    """A series, and what to multiply it by."""
    if yardstick.measure != LOSS:
        return run.sse, 1.0
    if run.loss_per_sse is None:
        return run.loss, 1.0
    return run.sse, run.loss_per_sse


def up_to(series: Series, epochs: int) -> tuple[Matrix, Matrix]:
    return series.thinned() if epochs == len(series) else thinned(series.values[:epochs])


def held_out_curve(now: Snapshot, yardstick: Metric) -> Curve | None:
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


PIN_COLOURS = [CLASSES[k] for k in (3, 4, 7, 2, 8)]
PERCENT = axis(0, 102, ticks={float(n): f"{n}%" for n in range(0, 101, 25)}, grid=True)


class TimelineState(TypedDict):
    epoch: int
    last: int
    axis: int


def timeline(now: Snapshot, view: View) -> TimelineState:
    return TimelineState(epoch=now.epoch, last=now.timeline.epochs, axis=int(epochs_shown(now)))


class ErrorChart:
    def __init__(self) -> None:
        self._accuracy_curves = AccuracyCurves()

    def __call__(self, now: Snapshot, view: View) -> Chart:
        yardstick = common_yardstick(now)
        runs = [run for run in others(now) if compares(run, yardstick)]
        if yardstick == BY_ACCURACY:
            curves = self._accuracy_curves(now, runs)
        else:
            curves = error_curves(now, runs, yardstick)
        marks, y = drawn(now, curves, runs, yardstick, view.log_scale)
        return Chart(
            caption(now, view, curves, runs, yardstick),
            marks,
            axis(0, epochs_shown(now)),
            y,
            Margins(bottom=22, left=52),
            unfinished=curves.unfinished,
        )


def common_yardstick(now: Snapshot) -> Metric:
    """A pin is there to be compared, and all runs have an SSE."""
    pins = [run for run in others(now) if run in now.comparisons.pins]
    if now.settings.measure == AUTO and not all(compares(pin, now.yardstick) for pin in pins):
        return BY_SSE
    return now.yardstick


def compares(run: Timeline, yardstick: Metric) -> bool:
    return yardstick in on_offer(run.plan)


def drawn(
    now: Snapshot, curves: RunCurves, runs: list[Timeline], yardstick: Metric, log_scale: bool
) -> tuple[dict[str, Mark], Axis]:
    log_scale = log_scale and yardstick != BY_ACCURACY

    def heights(values: ArrayLike) -> Matrix:
        finite: Matrix = np.nan_to_num(np.asarray(values, dtype=float), nan=1e300, posinf=1e300)
        return np.log10(np.maximum(finite, 1e-30)) if log_scale else np.minimum(finite, LARGEST)

    lines: dict[str, Lines] = {}
    for k, (run, colour, opacity) in enumerate(in_colour(runs, now)):
        (epochs, values), click = curves.others[k], ("return_to", run.number)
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
    y = PERCENT if yardstick == BY_ACCURACY else height_axis(every_height, log_scale)

    marks: dict[str, Mark] = {}
    length = epochs_shown(now)
    if curves.goal is not None:
        marks["goal"] = Lines([0, length], heights([curves.goal] * 2), [GOOD], 1, "dashed")
    marks |= change_marks(now.timeline, length, y)
    marks |= lines
    if now.state.updates > 0 and not now.running:
        marks["here"] = Dots(epochs[-1:], heights(values[-1:]), [ACCENT], size=40)
    return marks, y


def others(now: Snapshot) -> list[Timeline]:
    """The pins and ghosts of the present problem. Curves of other problems do not compare."""
    return [run for run in now.comparisons.runs if same_source(run.plan.source, now.plan.source)]


def in_colour(runs: list[Timeline], now: Snapshot) -> list[tuple[Timeline, str, float]]:
    """Each with its opacity too. The older a ghost is, the fainter."""
    pins = [run for run in runs if run in now.comparisons.pins]
    ghosts = [run for run in runs if run not in pins]
    return [
        *((pin, colour, 0.9) for pin, colour in zip(pins, PIN_COLOURS)),
        *((ghost, GREY, 0.7 * 0.6**age) for age, ghost in enumerate(ghosts)),
    ]


def epochs_shown(now: Snapshot) -> float:
    lengths = [now.timeline.epochs, 100 if now.timeline.per_epoch == 1 else 10]
    for run in others(now):
        if run in now.comparisons.pins:
            lengths.append(run.epochs)
        else:  # a long ghost must not squash the present run
            lengths.append(min(run.epochs, max(1000, 4 * now.timeline.epochs)))
    return round_up(max(lengths))


def height_axis(heights: Matrix, log_scale: bool) -> Axis:
    if log_scale:
        low, high = math.floor(heights.min() - 0.01), math.ceil(heights.max())
        return axis(low, high, ticks=log_ticks(low, high), grid=True)
    top = 1.1 * round_up(max(heights.max(), 1e-12) / 1.1)  # XOR begins just above 1
    return axis(0, top, ticks=round_ticks(0, top, 4.5), grid=True)


def change_marks(run: Timeline, length: float, y: Axis) -> dict[str, Mark]:
    """A drag makes a burst of changes; only the last of each burst is marked."""
    made = changes_made(run)
    if not made:
        return {}
    marked = [this for this, after in zip(made, made[1:]) if after[0] - this[0] > length / 40]
    epochs, words = zip(*marked, made[-1])
    staggered = y.high - (y.high - y.low) * 0.11 * (np.arange(len(epochs)) % 3)
    return {
        "changes": Lines(*upright_lines(epochs, y.low, y.high), [QUIET], 1, "dotted"),
        "words": Labels(epochs, staggered, words, INK, offset=(3, 8), align="start"),
    }


def caption(
    now: Snapshot, view: View, curves: RunCurves, runs: list[Timeline], yardstick: Metric
) -> Caption:
    controls = [Control(label="Pin this run", request=["pin"])]
    if now.comparisons.runs:
        controls.insert(0, Control(label="Clear", request=["clear"]))
    if yardstick != BY_ACCURACY:
        request = ["set_log_scale", not view.log_scale]
        controls.append(Control(label="Log", request=request, pressed=view.log_scale))
    switch = Control(
        label="Measure by",
        request=["type_setting", "measure"],
        options=[(each.measure, long_title(each, now)) for each in on_offer(now.plan)],
        value=yardstick.measure,
    )

    values = curves.present.values
    if now.running:
        summary = "Training is under way."
    elif curves.unfinished:
        summary = "It is still being measured."
    elif now.epoch == 0:
        summary = "No epochs yet."
    else:
        summary = f"From {number(values[0])} to {number(values[-1])} in {now.epoch} epochs."
    note = curves.note
    if is_per_pattern(yardstick, now) and yardstick == now.yardstick:
        note = f"the status adds up all {len(now.data):,}"
    if now.data.test and yardstick.measure == LOSS and now.plan.method.conventions.has_penalty:
        note = "no penalty in the held-out curve"
    return Caption(
        title=long_title(yardstick, now),
        switch=switch,
        summary=summary,
        note=note,
        controls=controls,
        legend=[*run_keys(now, runs), *goal_keys(now, curves)],
    )


def long_title(yardstick: Metric, now: Snapshot) -> str:
    if is_per_pattern(yardstick, now):
        return f"{yardstick.title} per pattern"
    return "Error (SSE)" if yardstick == BY_SSE else yardstick.title


def run_keys(now: Snapshot, runs: list[Timeline]) -> list[Key]:
    """Runs that cannot be drawn beside this one can still be gone back to."""
    found, of_this_problem = [], others(now)
    own, *labels = legend([now.timeline, *of_this_problem]) if of_this_problem else [""]
    if of_this_problem:
        found.append(key(f"now: {own}" if own else "now", ACCENT, "line"))
    elif now.data.test:
        found.append(key("training", ACCENT, "line"))
    if now.data.test:
        label = "held out, with copies" if held_out_copies(now.data) else "held out"
        found.append(key(label, WARN, "line"))

    for k, run in enumerate(of_this_problem):
        if not labels[k]:
            labels[k] = "pinned" if run in now.comparisons.pins else "ghost"
    colours = {run: colour for run, colour, _ in in_colour(runs, now)}
    for run, label in zip(of_this_problem, told_apart(labels, of_this_problem, own)):
        if run in colours:
            found.append(key(label, colours[run], "line", run.number))
        else:
            found.append(key(label, "inherit", "back", run.number))
    elsewhere = [run for run in now.comparisons.runs if run not in of_this_problem]
    names = told_apart([run.plan.data.name for run in elsewhere], elsewhere)
    found += [key(name, "inherit", "back", run.number) for run, name in zip(elsewhere, names)]
    return found


def goal_keys(now: Snapshot, curves: RunCurves) -> list[Key]:
    goal = now.settings.goal
    if goal is None or curves.goal is None:
        return []
    label = f"goal {goal:g}"
    if curves.goal != goal:
        label = f"goal: {'total ' if now.data.test else ''}SSE {goal:g}"
    return [key(label, GOOD, "dash")]


@command
def seek(viewer: Viewer, epoch: int) -> None:
    """The far end of the timeline is the very last update, even in mid-epoch."""
    timeline = viewer.snapshot.timeline
    if epoch >= timeline.epochs:
        viewer.experiment.go_to(timeline.end.updates)
    else:
        viewer.experiment.seek(epoch)


@command
def pin(viewer: Viewer) -> None:
    viewer.experiment.pin()


@command
def clear(viewer: Viewer) -> None:
    viewer.experiment.clear()


@command
def return_to(viewer: Viewer, number: int) -> None:
    """After a double click, the run is no longer among those kept, and nothing happens."""
    for run in viewer.snapshot.comparisons.runs:
        if run.number == number:
            viewer.experiment.return_to(run)


@command
def set_log_scale(viewer: Viewer, on: bool) -> None:
    viewer.view = replace(viewer.view, log_scale=on)
