"""What the pictures of a study share: a button to start or cancel it, and a word on its state.

A hundred starts: their curves, how long they took, and how that varies with hidden units.

Epochs to solve over a plane: of η and α, or of two starting weights.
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
    Map,
    RateMap,
    StartMap,
    Starts,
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
    upright_lines,
)
from ..shared.colours import ACCENT, GREY, INK, WARN, blend, tinted
from ..shared.commands import command
from ..shared.view_state import View, Viewer
from ..shared.weight_pair import chosen_pair, pair_controls


def last_study(kind: str, now: Snapshot) -> Study | None:
    """The last of this kind, if it was of the present problem."""
    study = now.studies.get(kind)
    if study and same_source(study.plan.source, now.plan.source):
        return study
    return None


def study_button(kind: str, label: str, now: Snapshot) -> Control:
    if kind in now.jobs:
        return Control(label="Cancel", request=["cancel", kind])
    return Control(label=label, request=["begin_study", kind])


def time_left(job: JobState) -> str:
    """In round figures, so that the words hold still."""
    seconds = job.seconds_left
    if seconds is None:
        return ""
    if seconds < 55:
        return f": up to {5 * math.ceil(seconds / 5)} s more"
    return f": up to {math.ceil(seconds / 60):,} min more"


def with_warning(chart: Chart, kind: str, now: Snapshot, *, stale: bool, whole: bool) -> Chart:
    """A result that is out of date, or not whole, says so before anything else."""
    if stale:
        warning = "Out of date: made under other settings."
    elif whole:
        warning = ""
    elif kind in now.jobs:
        warning = f"Still running{time_left(now.jobs[kind])}."
    else:
        warning = "Cancelled, so not whole."
    return replace(chart, caption={**chart.caption, "warning": warning}, stale=stale)


KIND = "starts"
COLOURS = {Outcome.SOLVED: ACCENT, UNFINISHED: GREY}  # any other end is a failure


def curves(now: Snapshot, view: View) -> Chart:
    title, study = "From 100 starts", last_study(KIND, now)
    controls = [study_button(KIND, "Try 100 starts", now)]
    if not isinstance(study, Starts):
        return blank(title, "One run is an anecdote. How many of 100 will be solved?", controls)
    epochs, sse = study.curves()
    top = round_up(max(1e-9, sse[:, 0].max()))
    colours = [COLOURS.get(outcome, WARN) for outcome in study.results.outcome.tolist()]
    lines = Lines(
        epochs, np.minimum(sse, 2 * top), colours, 1.5, opacity=0.35, click=("visit_start",)
    )

    solved = f"{colours.count(ACCENT)} solved"
    if study.finished:
        share, low, high = study.share_solved()
        solved = f"{share:.0%} solved (95% interval {low:.0%} to {high:.0%})"
    legend = [key(solved, ACCENT, "line"), key(f"{colours.count(WARN)} not solved", WARN, "line")]
    if not study.finished:
        legend.append(key(f"{study.unfinished} unfinished", GREY, "line"))
    controls.insert(0, start_menu(study, now))
    note = f"Solved means {study.test}. Click a curve to load it."
    caption = Caption(title=title, summary=f"{study}.", legend=legend, note=note, controls=controls)
    x, y = axis(0, epochs_worth_showing(study), "epoch"), axis(0, top, "SSE")
    chart = Chart(caption, {"curves": lines}, x, y)
    return with_warning(chart, KIND, now, stale=study.is_stale(now.settings), whole=study.finished)


def start_menu(study: Starts, now: Snapshot) -> Control:
    """The curves again, for the keyboard or a finger."""
    options: list[tuple[str | int, str]] = []
    for seed, outcome, epochs in zip(study.seed, study.results.outcome, study.results.epochs):
        end = f"solved at {epochs:,}" if outcome == Outcome.SOLVED else outcome or "unfinished"
        options.append((int(seed), f"{seed}: {end}"))
    return Control(label="Seed", request=["visit_start"], options=options, value=now.settings.seed)


def epochs_worth_showing(study: Starts) -> float:
    """Those in which most runs end. A few stragglers must not squash the rest."""
    results = study.results
    if not study.solved.any():
        return results.max_epochs
    most_solved = np.percentile(results.epochs[study.solved], 90)
    return min(results.max_epochs, round_up(2 * float(most_solved)))


def histogram(now: Snapshot, view: View) -> Chart:
    title, study = "Epochs needed", last_study(KIND, now)
    if study is None:
        return blank(title, "")
    epochs = study.results.epochs[study.solved]
    if len(epochs) == 0:
        return blank(title, f"{study}.")
    length = round_up(max(20, int(epochs.max())))
    counts, edges = np.histogram(epochs, 20, (0, length))
    # One outline goes up, across and down each bar in turn.
    across = edges[:-1, None] + np.array([0.06, 0.06, 0.94, 0.94]) * edges[1]
    up = np.outer(counts, [0, 1, 1, 0])
    bars = Lines(across.ravel(), up.ravel(), [ACCENT], 0.5, filled=True)
    note = f"Median {np.median(epochs):,.0f}, from {epochs.min():,} to {epochs.max():,}."
    x = axis(0, length, "epochs to reach the goal")
    y = axis(0, round_up(max(5, int(counts.max()))), "starts")
    chart = Chart(Caption(title=title, summary=note, note=note), {"bars": bars}, x, y)
    return with_warning(chart, KIND, now, stale=study.is_stale(now.settings), whole=study.finished)


def by_hidden_units(now: Snapshot, view: View) -> Chart:
    title, study = "Against hidden units", last_study(KIND, now)
    if not isinstance(study, Starts):
        return blank(title, "")
    done = {size: each for size, each in sorted(study.by_hidden.items()) if each.finished}
    places = [study.sizes.index(size) for size in done]
    share, low, high = 100 * np.reshape([each.share_solved() for each in done.values()], (-1, 3)).T
    medians = []
    for each in done.values():
        epochs = each.results.epochs[each.solved]
        medians.append(f"{np.median(epochs):,.0f}" if len(epochs) else "–")
    marks: dict[str, Mark] = {
        "intervals": Lines(*upright_lines(places, low, high), [ACCENT], 1.5),
        "shares": Dots(places, share, [ACCENT], size=50),
        "medians": Labels(places, np.full(len(places), 108), medians, INK),
    }
    note = "Bars are 95% intervals. On top: the median epochs."
    if len(study.sizes) > 1:
        note = f"Solved within {count(study.comparison_limit, 'epoch')}. {note}"
    summary = "; ".join(f"{size} units: {each}" for size, each in done.items())
    ticks = {float(place): str(size) for place, size in enumerate(study.sizes)}
    x = axis(-0.5, len(study.sizes) - 0.5, "units in the first hidden layer", ticks)
    y = axis(-4, 114, "% solved", round_ticks(0, 100))
    controls = []
    whole = len(done) == len(study.sizes)
    if COMPARING in now.jobs:
        controls.append(Control(label="Cancel", request=["cancel", COMPARING]))
    elif study.finished and (len(study.sizes) == 1 or not whole):
        controls.append(Control(label="Try other sizes", request=["compare_sizes"]))
    chart = Chart(Caption(title=title, summary=summary, note=note, controls=controls), marks, x, y)
    job = COMPARING if study.finished else KIND
    return with_warning(chart, job, now, stale=study.is_stale(now.settings), whole=whole)


# From quick to slow. These and the grey stay apart in both themes, and for colour-blind readers.
RAMP = ["#F0E442", "#009E73", "#0072B2", "#14286E"]
UNSOLVED = "#a9a9a9"


def rate_map(now: Snapshot, view: View) -> Chart:
    kind, title = "map", "The η–α map"
    options = [(1, "this start"), (5, "median of 5 starts")]
    controls = [
        Control(label="from", request=["set_tries"], options=options, value=view.tries),
        study_button(kind, "Draw the map", now),
    ]
    study = last_study(kind, now)
    if not isinstance(study, RateMap):
        question = "Train at every learning rate and momentum. Where will it be quickest?"
        return blank(title, question, controls)
    here = study.point_of(now.plan)
    chart = replace(
        coloured(kind, study, here, Caption(title=title, controls=controls)),
        x=axis(*study.ends[0], "learning rate η", log_ticks(*study.ends[0])),
        y=axis(*study.ends[1], "momentum α"),
    )
    return with_warning(chart, kind, now, stale=study.is_stale(now.settings), whole=study.finished)


def start_map(now: Snapshot, view: View) -> Chart:
    kind, title = "start-map", "The map of starts"
    menus, button = pair_controls(kind, now, view), study_button(kind, "Draw the map", now)
    study = last_study(kind, now)
    if not isinstance(study, StartMap):
        question = "Vary two starting weights. Click a border, then zoom in: is it ever smooth?"
        return blank(title, question, [*menus, button])
    zooms = [
        Control(label="Zoom in", request=["zoom", 1 / 4]),
        Control(label="out", request=["zoom", 4]),
    ]
    here, sizes = study.point_of(now.plan), study.plan.start.sizes
    x, y = (
        axis(*ends, f"starting weight {weight_label(sizes, *place)}")
        for ends, place in zip(study.ends, study.chosen)
    )
    caption = Caption(title=title, controls=[*menus, *zooms, button])
    chart = replace(coloured(kind, study, here, caption), x=x, y=y, margins=Margins(left=66))
    stale = study.is_stale(now.settings) or study.chosen != chosen_pair(kind, now, view)
    return with_warning(chart, kind, now, stale=stale, whole=study.finished)


def coloured(kind: str, study: Map, here: tuple[float, float], caption: Caption) -> Chart:
    """The cells, the marker and the legend."""
    runs, results = study.shown(), study.results
    known = runs >= 0
    solved = study.solved[runs] & known
    diverged = results.ended(Outcome.DIVERGED)[runs]
    pixels = tinted([UNSOLVED, VERMILION], diverged.astype(np.intp), known.astype(float))
    epochs, slowest = results.epochs[runs][solved], results.max_epochs
    quickest = int(epochs.min(initial=max(1, slowest // 2)))
    pixels[solved, :3] = blend(RAMP, np.log(epochs / quickest) / np.log(max(2, slowest / quickest)))

    labels = [f"{stop:,.0f}" for stop in np.geomspace(quickest, slowest, len(RAMP))]
    labels[-1] += " epochs"
    caption = caption.copy()
    caption["summary"] = f"{study}."
    caption["note"] = f"Epochs to reach SSE {study.goal:g}. Click to load a run."
    caption["arrows"] = Control(
        label=f"{caption['title']}: the arrow keys load a neighbouring run",
        request=["move_on_map", kind],
    )
    caption["legend"] = [
        *(key(label, colour) for label, colour in zip(labels, RAMP)),
        key(f"not solved by epoch {slowest:,}", UNSOLVED),
        key("diverged", VERMILION),
        key("you are here", INK, "cross"),
    ]
    marks: dict[str, Mark] = {
        "cells": Bitmap(pixels, *study.ends, blocky=True, click=("visit_map", kind)),
        "here": Dots(
            [here[0]], [here[1]], ["white"], 90, outline="black", outline_width=1.5, shape="cross"
        ),
    }
    return Chart(caption, marks)


@command
def begin_study(viewer: Viewer, kind: str) -> None:
    view = viewer.view
    chosen = chosen_pair("start-map", viewer.snapshot, view)
    options = StudyOptions(compare=False, tries=view.tries, chosen=chosen, reach=view.reach)
    viewer.experiment.study(kind, options)


@command
def compare_sizes(viewer: Viewer) -> None:
    study = viewer.snapshot.studies["starts"]
    if isinstance(study, Starts) and study.finished:
        viewer.experiment.begin(COMPARING, study.comparing())


@command
def set_tries(viewer: Viewer, tries: str) -> None:
    viewer.view = replace(viewer.view, tries=validation.whole(int(tries), "number of tries", 1, 9))
    begin_study(viewer, "map")


@command
def zoom(viewer: Viewer, factor: float) -> None:
    reach = min(max(viewer.view.reach * factor, 10 / 4**7), 40)
    viewer.view = replace(viewer.view, reach=reach)
    begin_study(viewer, "start-map")


@command
def cancel(viewer: Viewer, job: str) -> None:
    viewer.experiment.cancel(job)


@command
def visit_start(viewer: Viewer, run: int | str) -> None:
    viewer.experiment.visit(viewer.snapshot.studies["starts"], int(run))


@command
def visit_map(viewer: Viewer, kind: str, across: float, up: float) -> None:
    study = viewer.snapshot.studies[kind]
    run = study.run_at(across, up) if isinstance(study, Map) else None
    if run is not None:
        viewer.experiment.visit(study, run)


@command
def move_on_map(viewer: Viewer, kind: str, across: int, up: int) -> None:
    """By so many cells from the present run."""
    study = viewer.snapshot.studies[kind]
    run = study.run_beside(viewer.snapshot.plan, across, up) if isinstance(study, Map) else None
    if run is not None:
        viewer.experiment.visit(study, run)
