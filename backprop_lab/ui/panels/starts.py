"""A hundred starts: their curves, how long they took, and how that varies with hidden units."""

import numpy as np

from ...engine.display import count
from ...engine.stack import UNFINISHED
from ...engine.stopping import Outcome
from ...experiment.snapshot import Snapshot
from ...experiment.studies import COMPARING, Starts
from ...experiment.view import View
from .axes import axis, round_ticks, round_up
from .caption import Caption, Control, key
from .chart import Chart, Dots, Labels, Lines, Mark, blank, upright_lines
from .colours import ACCENT, GREY, INK, WARN
from .study import last_study, study_button, with_warning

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
