"""These charts show studies, each of which trains many runs of one problem.

`curves`, `histogram` and `by_hidden_units` show 100 starts, which are random initialisations.
`rate_map` and `start_map` show the epochs needed over a plane: of the learning rate η and the
momentum α, or of two initial weights. A study's `kind` is "starts", "map" or "start-map". It runs
in the background as a job of that name. To visit one of its runs is to load it into the workbench.
"""

import math
from dataclasses import replace

import numpy as np

from ...engine import validation
from ...engine.formatting import VERMILION, count
from ...engine.network import weight_label
from ...engine.network_stack import UNFINISHED
from ...engine.stopping import Outcome
from ...experiment.plan import same_source
from ...experiment.snapshot import Snapshot
from ...experiment.studies import (
    COMPARING,
    JobState,
    MapStudy,
    RateMap,
    SeedStudy,
    StartMap,
    Study,
    StudyOptions,
)
from ..shared.caption import Caption, Control, key
from ..shared.chart import (
    Bitmap,
    Chart,
    Dots,
    Labels,
    Lines,
    Margins,
    Mark,
    axis,
    blank,
    log_ticks,
    round_ticks,
    round_up,
    vertical_lines,
)
from ..shared.colours import ACCENT, GREY, INK, WARN, blend, tinted
from ..shared.commands import Commands, request_for, request_with_choice, request_with_point
from ..shared.view_state import View, Viewer
from ..shared.weight_pair import chosen_pair, pair_controls

STARTS = "starts"
OUTCOME_COLOURS = {Outcome.SOLVED: ACCENT, UNFINISHED: GREY}  # any other outcome is a failure
# The ramp runs from quick to slow. Its colours and the grey stay distinct in both themes, and for
# colour-blind readers.
RAMP = ["#F0E442", "#009E73", "#0072B2", "#14286E"]
UNSOLVED = "#a9a9a9"
# The reach is half the width of the map of initial weights. It begins at 10.
LEAST_REACH, MOST_REACH = 10 / 4**7, 40  # the map can zoom in seven times, and out once
COMMANDS = Commands[Viewer]()


def last_study(kind: str, snapshot: Snapshot) -> Study | None:
    """Return the last study of this kind, if it was of the present problem."""
    study = snapshot.studies.get(kind)
    if study and same_source(study.plan.source, snapshot.plan.source):
        return study
    return None


def study_button(kind: str, label: str, snapshot: Snapshot) -> Control:
    if kind in snapshot.jobs:
        return Control(label="Cancel", request=request_for(cancel, kind))
    return Control(label=label, request=request_for(begin_study, kind))


def time_left(job: JobState) -> str:
    """Give the time in round numbers, so that the text does not flicker."""
    seconds = job.seconds_left
    if seconds is None:
        return ""
    if seconds < 55:
        return f": up to {5 * math.ceil(seconds / 5)} s more"
    return f": up to {math.ceil(seconds / 60):,} min more"


def with_warning(chart: Chart, kind: str, snapshot: Snapshot, *, stale: bool, whole: bool) -> Chart:
    """Add a warning to a chart whose study is out of date or incomplete."""
    if stale:
        warning = "Out of date: made under other settings."
    elif whole:
        warning = ""
    elif kind in snapshot.jobs:
        warning = f"Still running{time_left(snapshot.jobs[kind])}."
    else:
        warning = "Cancelled, so not whole."
    return replace(chart, caption={**chart.caption, "warning": warning}, stale=stale)


def with_study_warning(chart: Chart, kind: str, study: Study, snapshot: Snapshot) -> Chart:
    stale = study.is_stale(snapshot.settings)
    return with_warning(chart, kind, snapshot, stale=stale, whole=study.finished)


def curves(snapshot: Snapshot, view: View) -> Chart:
    title, study = "From 100 starts", last_study(STARTS, snapshot)
    controls = [study_button(STARTS, "Try 100 starts", snapshot)]
    if not isinstance(study, SeedStudy):
        return blank(title, "One run is an anecdote. How many of 100 will be solved?", controls)
    epochs, sse = study.curves()
    top = round_up(max(1e-9, sse[:, 0].max()))  # the axis ends just above the highest first value
    colours = [OUTCOME_COLOURS.get(outcome, WARN) for outcome in study.results.outcome.tolist()]
    click = [visit_start.__name__]  # the figure adds the index of the line
    lines = Lines(epochs, np.minimum(sse, 2 * top), colours, 1.5, opacity=0.35, click=click)

    solved = f"{colours.count(ACCENT)} solved"
    if study.finished:
        share, low, high = study.share_solved()
        solved = f"{share:.0%} solved (95% interval {low:.0%} to {high:.0%})"
    legend = [key(solved, ACCENT, "line"), key(f"{colours.count(WARN)} not solved", WARN, "line")]
    if not study.finished:
        legend.append(key(f"{study.unfinished} unfinished", GREY, "line"))
    controls.insert(0, start_menu(study, snapshot))
    note = f"Solved means {study.test}. Click a curve to load it."
    caption = Caption(title=title, summary=f"{study}.", legend=legend, note=note, controls=controls)
    x, y = axis(0, epochs_worth_showing(study), "epoch"), axis(0, top, "SSE")
    chart = Chart(caption, {"curves": lines}, x, y)
    return with_study_warning(chart, STARTS, study, snapshot)


def start_menu(study: SeedStudy, snapshot: Snapshot) -> Control:
    """List the runs in a menu, for users who cannot click on a thin curve."""
    options: list[tuple[str | int, str]] = []
    for seed, outcome, epochs in zip(study.seed, study.results.outcome, study.results.epochs):
        end = f"solved at {epochs:,}" if outcome == Outcome.SOLVED else outcome or "unfinished"
        options.append((int(seed), f"{seed}: {end}"))
    request = request_with_choice(visit_start)
    return Control(label="Seed", request=request, options=options, value=snapshot.settings.seed)


def epochs_worth_showing(study: SeedStudy) -> float:
    """Return enough epochs for most runs to end. A few slow runs must not squash the rest."""
    results = study.results
    if not study.solved.any():
        return results.max_epochs
    ninetieth_percentile = np.percentile(results.epochs[study.solved], 90)
    return min(results.max_epochs, round_up(2 * float(ninetieth_percentile)))


def histogram(snapshot: Snapshot, view: View) -> Chart:
    title, study = "Epochs needed", last_study(STARTS, snapshot)
    if study is None:
        return blank(title, "")
    epochs = study.results.epochs[study.solved]
    if len(epochs) == 0:
        return blank(title, f"{study}.")
    length = round_up(max(20, int(epochs.max())))
    counts, edges = np.histogram(epochs, 20, (0, length))
    # One outline goes up, across and down each bar in turn. `edges[1]` is the width of a bin.
    across = edges[:-1, None] + np.array([0.06, 0.06, 0.94, 0.94]) * edges[1]
    up = np.outer(counts, [0, 1, 1, 0])
    bars = Lines(across.ravel(), up.ravel(), [ACCENT], 0.5, filled=True)
    note = f"Median {np.median(epochs):,.0f}, from {epochs.min():,} to {epochs.max():,}."
    x = axis(0, length, "epochs to reach the goal")
    y = axis(0, round_up(max(5, int(counts.max()))), "starts")
    chart = Chart(Caption(title=title, summary=note, note=note), {"bars": bars}, x, y)
    return with_study_warning(chart, STARTS, study, snapshot)


def by_hidden_units(snapshot: Snapshot, view: View) -> Chart:
    title, study = "Against hidden units", last_study(STARTS, snapshot)
    if not isinstance(study, SeedStudy):
        return blank(title, "")
    done = {size: starts for size, starts in sorted(study.by_hidden.items()) if starts.finished}
    places = [study.sizes.index(size) for size in done]
    intervals = [starts.share_solved() for starts in done.values()]
    share, low, high = 100 * np.reshape(intervals, (-1, 3)).T
    medians = []
    for starts in done.values():
        epochs = starts.results.epochs[starts.solved]
        medians.append(f"{np.median(epochs):,.0f}" if len(epochs) else "–")
    marks: dict[str, Mark] = {
        "intervals": Lines(*vertical_lines(places, low, high), [ACCENT], 1.5),
        "shares": Dots(places, share, [ACCENT], size=50),
        "medians": Labels(places, np.full(len(places), 108), medians, INK),  # above 100%
    }
    note = "Bars are 95% intervals. On top: the median epochs."
    if len(study.sizes) > 1:
        note = f"Solved within {count(study.comparison_limit, 'epoch')}. {note}"
    summary = "; ".join(f"{size} units: {starts}" for size, starts in done.items())
    ticks = {float(place): str(size) for place, size in enumerate(study.sizes)}
    x = axis(-0.5, len(study.sizes) - 0.5, "units in the first hidden layer", ticks)
    y = axis(-4, 114, "% solved", round_ticks(0, 100))
    controls = []
    whole = len(done) == len(study.sizes)
    if COMPARING in snapshot.jobs:
        controls.append(Control(label="Cancel", request=request_for(cancel, COMPARING)))
    elif study.finished and (len(study.sizes) == 1 or not whole):
        controls.append(Control(label="Try other sizes", request=request_for(compare_sizes)))
    chart = Chart(Caption(title=title, summary=summary, note=note, controls=controls), marks, x, y)
    job = COMPARING if study.finished else STARTS
    return with_warning(chart, job, snapshot, stale=study.is_stale(snapshot.settings), whole=whole)


def rate_map(snapshot: Snapshot, view: View) -> Chart:
    kind, title = "map", "The η–α map"
    options = [(1, "this start"), (5, "median of 5 starts")]
    controls = [
        Control(
            label="from",
            request=request_with_choice(set_tries),
            options=options,
            value=view.pictures.tries,
        ),
        study_button(kind, "Draw the map", snapshot),
    ]
    study = last_study(kind, snapshot)
    if not isinstance(study, RateMap):
        question = "Train at every learning rate and momentum. Where will it be quickest?"
        return blank(title, question, controls)
    here = study.point_of(snapshot.plan)
    chart = replace(
        map_chart(kind, study, here, Caption(title=title, controls=controls)),
        x=axis(*study.ends[0], "learning rate η", log_ticks(*study.ends[0])),
        y=axis(*study.ends[1], "momentum α"),
    )
    return with_study_warning(chart, kind, study, snapshot)


def start_map(snapshot: Snapshot, view: View) -> Chart:
    kind, title = "start-map", "The map of starts"
    menus = pair_controls(kind, snapshot, view)
    button = study_button(kind, "Draw the map", snapshot)
    study = last_study(kind, snapshot)
    if not isinstance(study, StartMap):
        question = "Vary two starting weights. Click a border, then zoom in: is it ever smooth?"
        return blank(title, question, [*menus, button])
    zooms = [
        Control(label="Zoom in", request=request_for(zoom, 1 / 4)),
        Control(label="out", request=request_for(zoom, 4)),
    ]
    here, sizes = study.point_of(snapshot.plan), study.plan.start.sizes
    x, y = (
        axis(*ends, f"starting weight {weight_label(sizes, *place)}")
        for ends, place in zip(study.ends, study.chosen)
    )
    caption = Caption(title=title, controls=[*menus, *zooms, button])
    chart = replace(map_chart(kind, study, here, caption), x=x, y=y, margins=Margins(left=66))
    stale = study.is_stale(snapshot.settings) or study.chosen != chosen_pair(kind, snapshot, view)
    return with_warning(chart, kind, snapshot, stale=stale, whole=study.finished)


def map_chart(kind: str, study: MapStudy, here: tuple[float, float], caption: Caption) -> Chart:
    """Draw a map's cells, its legend and the marker of the present run."""
    runs, results = study.shown(), study.results
    known = runs >= 0  # `runs` has the index of the run in each cell, or −1 if there is none yet
    solved = study.solved[runs] & known
    diverged = results.ended(Outcome.DIVERGED)[runs]
    pixels = tinted([UNSOLVED, VERMILION], diverged.astype(np.intp), known.astype(float))
    epochs, slowest = results.epochs[runs][solved], results.max_epochs
    quickest = int(epochs.min(initial=max(1, slowest // 2)))
    slowness = np.log(epochs / quickest) / np.log(max(2, slowest / quickest))  # from 0 to 1
    pixels[solved, :3] = blend(RAMP, slowness)

    labels = [f"{stop:,.0f}" for stop in np.geomspace(quickest, slowest, len(RAMP))]
    labels[-1] += " epochs"
    caption = caption.copy()
    caption["summary"] = f"{study}."
    caption["note"] = f"Epochs to reach SSE {study.goal:g}. Click to load a run."
    caption["arrows"] = Control(
        label=f"{caption['title']}: the arrow keys load a neighbouring run",
        request=request_with_point(move_on_map, kind),
    )
    caption["legend"] = [
        *(key(label, colour) for label, colour in zip(labels, RAMP)),
        key(f"not solved by epoch {slowest:,}", UNSOLVED),
        key("diverged", VERMILION),
        key("you are here", INK, "cross"),
    ]
    marks: dict[str, Mark] = {
        "cells": Bitmap(
            pixels, *study.ends, blocky=True, click=request_with_point(visit_map, kind)
        ),
        "here": Dots(
            [here[0]], [here[1]], ["white"], 90, outline="black", outline_width=1.5, shape="cross"
        ),
    }
    return Chart(caption, marks)


@COMMANDS.add
def begin_study(viewer: Viewer, kind: str) -> None:
    view, pictures = viewer.view, viewer.view.pictures
    chosen = chosen_pair("start-map", viewer.snapshot, view)
    options = StudyOptions(compare=False, tries=pictures.tries, chosen=chosen, reach=pictures.reach)
    viewer.experiment.study(kind, options)


@COMMANDS.add
def compare_sizes(viewer: Viewer) -> None:
    study = viewer.snapshot.studies[STARTS]
    if isinstance(study, SeedStudy) and study.finished:
        viewer.experiment.begin(COMPARING, study.comparing())


@COMMANDS.add
def set_tries(viewer: Viewer, tries: str) -> None:
    """Set the number of runs in each cell of the η–α map, and draw the map again."""
    checked = validation.whole_number(int(tries), "number of tries", 1, 9)
    viewer.set_pictures(replace(viewer.view.pictures, tries=checked))
    begin_study(viewer, "map")


@COMMANDS.add
def zoom(viewer: Viewer, factor: float) -> None:
    reach = min(max(viewer.view.pictures.reach * factor, LEAST_REACH), MOST_REACH)
    viewer.set_pictures(replace(viewer.view.pictures, reach=reach))
    begin_study(viewer, "start-map")


@COMMANDS.add
def cancel(viewer: Viewer, job: str) -> None:
    viewer.experiment.cancel(job)


@COMMANDS.add
def visit_start(viewer: Viewer, run: int | str) -> None:
    viewer.experiment.visit(viewer.snapshot.studies[STARTS], int(run))


@COMMANDS.add
def visit_map(viewer: Viewer, kind: str, across: float, up: float) -> None:
    study = viewer.snapshot.studies[kind]
    run = study.run_at(across, up) if isinstance(study, MapStudy) else None
    if run is not None:
        viewer.experiment.visit(study, run)


@COMMANDS.add
def move_on_map(viewer: Viewer, kind: str, across: int, up: int) -> None:
    """Load the run that is `across` cells to the right of the present one, and `up` cells above."""
    study = viewer.snapshot.studies[kind]
    plan = viewer.snapshot.plan
    run = study.run_beside(plan, across, up) if isinstance(study, MapStudy) else None
    if run is not None:
        viewer.experiment.visit(study, run)
