"""A snapshot gives the same answers whatever happens to its experiment afterwards."""

import dataclasses
import inspect
import tracemalloc
from contextlib import suppress
from functools import cached_property
from itertools import count

import numpy as np
import pytest
from runs import fading_rule
from viewing import inside

import backprop_lab as bl
from backprop_lab.engine.curves import Series
from backprop_lab.experiment.diagnosis.diagnose import known_diagnosis
from backprop_lab.experiment.run_comparison import legend
from backprop_lab.experiment.snapshot import Snapshot
from backprop_lab.formats.export import export_of
from backprop_lab.formats.run_file import to_text

PROPERTIES = [
    name
    for name, member in inspect.getmembers(Snapshot)
    if isinstance(member, property | cached_property)
]
MOVES = [
    lambda lab: lab.advance(6),
    lambda lab: lab.pin(),
    lambda lab: lab.advance(3),
    lambda lab: lab.forward("batch"),
    lambda lab: lab.set_weight("w1", 0, 0, 3),
    lambda lab: lab.configure(eta=0.3),
    lambda lab: lab.configure(goal=1000),
    lambda lab: lab.undo_edit() if lab.snapshot.edit_to_undo else lab.set_weight("w2", 0, 0, 2),
    lambda lab: lab.configure(goal=None, decimals=3),
    lambda lab: lab.undo_edit(),
    lambda lab: lab.seek(4),
    lambda lab: lab.configure(alpha=0.5),
    lambda lab: lab.advance(8),
    lambda lab: lab.configure(notation="moon", max_epochs=5),
    lambda lab: lab.return_to(lab.ghosts[-1]),
    lambda lab: lab.advance(2),
    lambda lab: lab.return_to(lab.pins[0]),
    lambda lab: lab.forward("epoch"),
    lambda lab: lab.reset(),
    lambda lab: lab.clear(),
]


LABS = {
    "xor": bl.Lab,
    "a test set and a loss of its own": lambda: bl.Lab("iris", weight_decay=0.01, patience=3),
    "own rule": lambda: bl.Lab(rule=fading_rule(), batch_size=2),
}


def run_answers(run):
    curves = [run.sse.values, run.test_sse.values, run.losses(), *run.sse.thinned()]
    states = [*run.checkpoints, run.state_at(run.end.updates // 2), run.end]
    return (
        [curve.tobytes() for curve in curves],
        [(state.updates, state.weights[0].tobytes()) for state in states],
        run.step_from(run.end).dw1.tobytes(),
        (
            run.number,
            run.epochs,
            run.checkpoint_gap,
            dict(run.changes),
            dict(run.plan.settings.values),
        ),
    )


def comparable(value):
    if isinstance(value, np.ndarray):
        return value.tobytes()
    if isinstance(value, bl.Network):
        return [w.tobytes() for w in value.weights]
    step = getattr(value, "step", value)
    if hasattr(step, "matrices"):
        return {name: matrix.tobytes() for name, matrix in step.matrices.items()}
    return repr(value)


def answers(snapshot):
    """Ask a copy of the snapshot, so that no answer comes from a cached property."""
    snapshot = dataclasses.replace(snapshot)
    found = {name: comparable(getattr(snapshot, name)) for name in PROPERTIES}
    runs = [snapshot.timeline, *snapshot.comparisons.runs]
    if snapshot.typed_weight:
        runs.append(snapshot.typed_weight.run_before)
    with suppress(ValueError):  # A run under a learner's rule cannot be saved.
        found["file"] = to_text(snapshot)
    found["curve"] = export_of("curve").text(snapshot)
    return found, [run_answers(run) for run in runs], legend(runs), known_diagnosis(snapshot)


@pytest.mark.parametrize("name", LABS)
def test_an_old_snapshot_gives_the_same_answers(name):
    lab, earlier = LABS[name](), []
    for move in MOVES:
        earlier.append((lab.snapshot, answers(lab.snapshot)))
        move(lab)
    for k, (snapshot, expected) in enumerate(earlier):
        assert answers(snapshot) == expected, k


@pytest.mark.parametrize("name", LABS)
def test_a_snapshot_that_is_first_asked_later_answers_as_it_would_have_at_once(name):
    def essentials(snapshot):
        curves = [run_answers(run)[:3] for run in (snapshot.timeline, *snapshot.comparisons.runs)]
        return curves, snapshot.outcome, snapshot.settings.goal, snapshot.step.dw1.tobytes()

    asked, unasked, expected, snapshots = LABS[name](), LABS[name](), [], []
    for move in MOVES:
        expected.append(essentials(asked.snapshot))
        snapshots.append(unasked.snapshot)
        move(asked)
        move(unasked)
    assert [essentials(snapshot) for snapshot in snapshots] == expected


def test_a_failed_rule_stays_failed_in_the_old_snapshot():
    calls = count()

    def fails_once(*arguments):
        if next(calls) == 2:
            raise ZeroDivisionError
        return bl.mistakes.correct(*arguments)

    lab = bl.Lab(rule=fails_once)
    with pytest.raises(ZeroDivisionError):
        lab.advance(5)
    failed = lab.snapshot
    lab.forward("epoch")
    assert (failed.timeline.epochs, lab.epoch) == (2, 3)
    with pytest.raises(ZeroDivisionError):
        _ = failed.step


def test_a_frame_does_not_copy_the_curve():
    lab = bl.Lab(goal=None)
    lab.advance(1)
    run = lab.snapshot.timeline.copy()
    run.sse.extend(np.ones(1_000_000))
    inside(lab).switch_to(run, run.end)
    tracemalloc.start()
    for _ in range(3):
        lab.advance(1)
        lab.max_epochs += 1
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < run.sse.values.nbytes / 10


@pytest.mark.parametrize("length", [2, 3])
def test_series_that_share_their_numbers_grow_apart(length):
    original = Series()
    original.extend(np.array([1.0, 2.0, 3.0]))
    original.thinned()
    part = original.first(length)
    part.append(8)
    original.append(9)
    assert original.thinned()[1].tolist() == [1, 2, 3, 9]
    assert part.thinned()[1].tolist() == [*[1, 2, 3][:length], 8]
