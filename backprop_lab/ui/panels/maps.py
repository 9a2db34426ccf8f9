"""Epochs to solve over a plane: of η and α, or of two starting weights."""

from dataclasses import replace

import numpy as np

from ...engine.display import VERMILION
from ...engine.network import weight_label
from ...engine.stopping import Outcome
from ...experiment.snapshot import Snapshot
from ...experiment.studies import Map, RateMap, StartMap
from ...experiment.view import View
from .axes import axis, log_ticks
from .caption import Caption, Control, key
from .chart import Bitmap, Chart, Dots, Margins, Mark, blank
from .colours import INK, blend, tinted
from .study import last_study, study_button, with_warning
from .weight_pair import chosen_pair, pair_controls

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
