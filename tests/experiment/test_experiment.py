"""What each of the user's actions does to a Lab, and that no action loses the user's work."""

import time
import tracemalloc
from functools import partial
from itertools import islice
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from runs import fading_rule
from viewing import inside

import backprop_lab as bl
from backprop_lab.experiment import timeline
from backprop_lab.experiment.run_comparison import changes_by_epoch, legend
from backprop_lab.explain.forward_pass import ACTIVATION, NET


@pytest.fixture
def clock(monkeypatch):
    """A clock that stands still until the test sets its `seconds`."""
    clock = SimpleNamespace(seconds=0.0)
    monkeypatch.setattr(time, "monotonic", lambda: clock.seconds)
    return clock


@pytest.mark.parametrize("name", ["xor", "circle", "iris", "sine-boundary"])
def test_the_lab_makes_the_run_that_train_makes_however_it_is_paused(name, same):
    lab, data = bl.Lab(name, seed=4, goal=None), bl.dataset(name)
    lab.advance(3)
    lab.forward("batch")
    lab.advance(12 - lab.epoch)
    network_options = lab.settings.only({"seed", "weight_range", "activation", "output"})
    training_options = lab.settings.only({"seed", "eta", "alpha", "batch_size", "loss"})
    network = bl.Network.random(lab.network.sizes, **network_options)
    run = bl.train(network, data, max_epochs=12, goal=None, **training_options)
    assert same(lab.network.weights, run.network.weights) and np.array_equal(lab.sse, run.sse)
    assert np.array_equal(lab.test_sse, run.test_sse)


def test_eta_and_alpha_act_from_the_next_update_and_keep_the_momentum(same):
    lab = bl.Lab()
    lab.advance(10)
    before = list(islice(bl.steps(bl.Network.random([2, 2, 1]), bl.dataset("xor")), 10))[-1]
    lab.eta, lab.alpha = 0.25, 0.5
    step = lab.step
    assert same(step.weights, before.new_weights)
    assert step.dw1 == pytest.approx(0.25 * step.patterns.T @ step.deltas_hid + 0.5 * before.dw1)
    assert changes_by_epoch(lab.snapshot.timeline) == [(10, "η 0.25, α 0.5")]


def test_hidden_units_restart_from_the_same_seed_and_leave_a_ghost(same):
    lab = bl.Lab(seed=5)
    lab.advance(20)
    lab.play()
    lab.hidden = 3
    assert lab.running and lab.epoch == 0 and lab.ghosts[-1].epochs == 20
    assert same(lab.network.weights, bl.Network.random([2, 3, 1], seed=5).weights)
    assert legend([lab.snapshot.timeline, *lab.ghosts]) == ["hidden 3", "hidden 2"]


def test_reset_returns_to_the_start_and_new_weights_do_not(same):
    lab = bl.Lab()
    start = lab.network.weights
    lab.advance(9)
    lab.reset()
    assert lab.epoch == 0 and same(lab.network.weights, start)
    lab.new_weights()
    assert not same(lab.network.weights, start)


def run_until_it_stops(lab):
    lab.speed = "max"
    lab.play()
    while lab.running:
        inside(lab).tick(0.01)
    return lab.epoch, lab.outcome


def test_it_stops_at_the_goal_and_the_limit_and_can_go_on():
    lab = bl.Lab(max_epochs=300)
    assert run_until_it_stops(lab) == (300, "out of epochs")
    assert run_until_it_stops(lab) == (504, "solved")
    assert run_until_it_stops(lab) == (600, "solved")


def test_speed_is_in_epochs_a_second(clock):
    lab = bl.Lab("circle", speed=10)
    lab.play()
    for frame in range(1, 41):
        clock.seconds = frame / 20
        inside(lab).tick(1)
    assert lab.epoch == 20


MOVES = st.one_of(
    st.tuples(st.just("advance"), st.integers(1, 9)),
    st.tuples(st.just("batch"), st.none()),
    st.tuples(st.sampled_from(["eta", "alpha", "edit"]), st.floats(0.01, 0.95)),
)


@settings(max_examples=25)
@given(st.lists(MOVES, max_size=14), st.sampled_from([None, 1, 3]))
def test_any_moment_comes_back_exactly_through_changes_and_edits(moves, batch_size):
    def on_show(lab):
        return lab.step.dw1.tobytes(), lab.step.w2.tobytes(), lab.eta, lab.sse.tobytes()

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(timeline, "MOST_CHECKPOINTS", 4)
        lab, seen = bl.Lab(batch_size=batch_size, goal=None), {}
        for move, value in [("advance", 1), *moves]:
            if move == "advance":
                lab.advance(value)
            elif move == "batch":
                lab.forward("batch")
            elif move == "edit":
                lab.set_weight("w1", 1, 0, value)
            else:
                setattr(lab, move, value)
            seen[lab.snapshot.state.updates] = on_show(lab)
    for updates in sorted(seen, key=lambda updates: updates % 3):  # Jump back and forth.
        inside(lab).go_to(updates)
        assert on_show(lab) == seen[updates]
    assert not lab.ghosts


def test_training_on_from_the_past_keeps_the_future_as_a_ghost():
    lab = bl.Lab()
    lab.advance(100)
    old = lab.sse.copy()
    lab.seek(40)
    lab.eta = 3
    lab.advance(10)
    assert lab.epoch == 50 and np.array_equal(lab.sse[:41], old[:41]) and lab.sse[-1] != old[49]
    lab.return_to(lab.ghosts[0])
    assert np.array_equal(lab.sse, old) and lab.eta == 1 and lab.ghosts[0].epochs == 50


def test_returning_twice_to_one_ghost_gives_two_separate_runs():
    lab = bl.Lab()
    lab.advance(30)
    lab.reset()
    ghost = lab.ghosts[0]
    lab.return_to(ghost)
    lab.advance(5)
    lab.return_to(ghost)
    assert (lab.epoch, lab.ghosts[-1].epochs) == (30, 35)
    assert lab.snapshot.timeline.number != lab.ghosts[-1].number


def test_a_pin_does_not_move_on_with_the_run():
    lab = bl.Lab()
    lab.advance(30)
    lab.pin()
    lab.advance(30)
    lab.return_to(lab.pins[0])
    lab.advance(1)
    assert (lab.epoch, lab.pins[0].epochs) == (31, 30)


def test_memory_grows_by_little_more_than_the_curve(monkeypatch):
    monkeypatch.setattr(timeline, "MOST_CHECKPOINTS", 128)
    lab = bl.Lab(goal=None)
    lab.advance(512)  # The checkpoints have now been thinned out twice.
    tracemalloc.start()
    lab.advance(512)
    used = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert used < 128_000 and len(lab.snapshot.timeline.checkpoints) <= timeline.MOST_CHECKPOINTS


def test_weights_typed_at_the_start_become_the_start():
    lab = bl.Lab()
    lab.set_weight("w2", "bias", "y1", 0.6)
    lab.advance(5)
    lab.reset()
    assert lab.step.w2[2, 0] == 0.6


def test_phases_go_forwards_and_back_across_updates():
    lab, path = bl.Lab(hidden=(2, 2)), []
    for _ in range(14):
        lab.forward("phase")
        path.append((lab.epoch, lab.snapshot.focus.phase))
    assert path == [*((0, k) for k in range(12)), (1, 0), (1, 1)]
    assert not lab.snapshot.is_hidden(ACTIVATION, 0) and lab.snapshot.is_hidden(NET, 1)
    for place in reversed(path[:-1]):
        lab.back("phase")
        assert (lab.epoch, lab.snapshot.focus.phase) == place


def test_guessing_hides_a_result_for_one_move():
    lab = bl.Lab()
    lab.forward("guess")
    assert lab.snapshot.is_hidden(NET, 0)
    lab.forward("guess")
    assert not lab.snapshot.is_hidden(NET, 0) and lab.snapshot.is_hidden(ACTIVATION, 0)


@pytest.mark.parametrize(
    "changes",
    [
        {"eta": -1},
        {"alpha": 1},
        {"hidden": 10**6},
        {"hidden": (128,) * 3},
        {"output": "softmax"},
        {"etta": 1},
        {"weights": [[[1], [1]]]},
        {"seed": 0.5},
        {"speed": "fast"},
        {"noise": 0.1},
        {"rule": 3},
    ],
)
def test_a_refused_setting_loses_nothing(changes):
    lab = bl.Lab()
    lab.advance(7)
    before = lab.snapshot
    with pytest.raises(ValueError):
        lab.configure(**changes)
    assert lab.snapshot is before


def test_settings_can_be_observed():
    lab, heard = bl.Lab(), []
    lab.observe(lambda change: heard.append(change.new), "eta")
    lab.eta = 0.5
    assert heard == [0.5]


def test_raw_iris_learns_under_the_plain_defaults():
    iris = bl.dataset("iris", held_out=0)
    lab = bl.Lab(bl.Dataset(iris.patterns, iris.targets))
    lab.advance(1000)
    assert lab.network.accuracy(lab.data) > 0.95 and lab.diagnosis is None


def test_typed_weights_and_own_data_are_not_lost_to_a_stray_click():
    lab = bl.Lab(bl.Dataset([[0, 1]], [1], name="Mine"))
    lab.set_weight("w1", 0, 0, 7)
    lab.set_weight("w1", 1, 0, 8)
    lab.hidden = 3
    lab.open("iris")
    assert [ghost.plan.data.name for ghost in lab.ghosts] == ["Mine", "Mine"]
    lab.return_to(lab.ghosts[0])
    assert lab.step.w1[:2, 0].tolist() == [7, 8]


def test_spoiling_a_solved_network_unsolves_it():
    lab = bl.Lab()
    lab.advance(600)
    lab.set_weight("w1", 0, 0, -3)
    assert lab.outcome is None and lab.snapshot.latest_sse == lab.step.sse > 0.5
    epoch, outcome = run_until_it_stops(lab)
    assert lab.snapshot.latest_sse == lab.sse[-1] and (outcome == "solved") == (epoch < 10_000)


@pytest.mark.parametrize("epochs_between", [1, 80])
def test_runs_that_flash_by_do_not_push_out_the_real_one(epochs_between, clock):
    lab = bl.Lab()
    lab.advance(30)
    lab.play()
    for hidden in range(3, 12):
        lab.hidden = hidden
        while lab.epoch < epochs_between:
            clock.seconds += 0.1
            inside(lab).tick(1)
    lab.return_to(lab.ghosts[0])
    assert (lab.hidden, lab.epoch) == (2, 30)


def test_a_run_that_was_started_while_training_and_then_watched_is_kept(clock):
    lab = bl.Lab(goal=None)
    lab.advance(4)
    lab.play()
    lab.hidden = 3
    while lab.epoch < 151:
        clock.seconds += 0.1
        inside(lab).tick(1)
    lab.pause()
    for hidden in (4, 5, 6):
        lab.hidden = hidden
        lab.advance(10)
    assert [ghost.plan.settings.hidden for ghost in lab.ghosts] == [3, 4, 5]


@pytest.mark.parametrize(("epochs", "looking_at"), [(0, 0), (600, 504), (50, 20), (50, 0)])
def test_edits_are_undone_one_by_one_and_the_run_goes_on_as_it_would_have(epochs, looking_at, same):
    lab, untouched = bl.Lab(), bl.Lab()
    for each in (lab, untouched):
        each.advance(epochs)
        each.seek(looking_at)
    lab.set_weight("w1", 0, 0, 7)
    lab.set_weight("w2", 1, 0, 8)
    lab.undo_edit()
    assert (lab.step.w1[0, 0], lab.step.w2[1, 0]) == (7, untouched.step.w2[1, 0])
    lab.undo_edit()
    assert lab.outcome == untouched.outcome and not lab.ghosts
    with pytest.raises(ValueError, match="no edit to undo"):
        lab.undo_edit()
    for each in (lab, untouched):
        each.advance(5)
    assert same(lab.network.weights, untouched.network.weights)
    assert lab.export("numpy") == untouched.export("numpy")


def test_a_study_ends_when_the_problem_changes():
    lab = bl.Lab()
    view = lab.show()
    view.answer("begin_study", ["map"])
    view.answer("open_problem", ["circle"])
    assert not lab.snapshot.busy


@pytest.mark.parametrize("problem", ["xor", "handbook-xor"])
def test_a_click_on_the_median_map_leaves_it_up_to_date(problem):
    lab = bl.Lab(problem)
    study = lab.study("map", max_epochs=3, tries=5)
    for run in (3, 0):
        lab.visit(study, run)
        assert not study.is_stale(lab.settings)
    lab.seed = 99
    assert study.is_stale(lab.settings)


@pytest.mark.parametrize(
    ("wrong", "right"),
    [("learning_rate", "eta"), ("lr", "eta"), ("momentum", "alpha"), ("epochs", "max_epochs")],
)
def test_another_librarys_name_is_refused_with_ours(wrong, right):
    net, xor, hint = bl.Network.random([2, 2, 1]), bl.dataset("xor"), f"Did you mean {right}\\?"
    with pytest.raises(AttributeError, match=hint):
        setattr(bl.Lab(), wrong, 0.1)
    for call in (bl.Lab, bl.Lab().configure, partial(bl.train, net, xor)):
        with pytest.raises(ValueError, match=hint):
            call(**{wrong: 0.1})
    with pytest.raises(ValueError, match=hint):
        bl.sweep([2, 2, 1], xor, **{wrong: 0.1})


@pytest.mark.parametrize("max_epochs", range(38, 46))
def test_train_sweep_and_the_lab_agree_on_how_a_run_ends(max_epochs):
    units = {"output": "linear"}
    options = {"eta": 500, "max_epochs": max_epochs}
    run = bl.train(bl.Network.random([2, 4, 1], **units), bl.dataset("xor"), **options)
    lab = bl.Lab(hidden=4, **units, **options)
    assert run_until_it_stops(lab) == (run.epochs, run.outcome)
    assert bl.sweep([2, 4, 1], lab.data, **units, **options).outcome.item() == run.outcome
    assert run.outcome == ("out of epochs" if max_epochs <= 41 else "diverged")


@pytest.mark.parametrize("batch_size", [None, 1])
def test_looking_at_a_lab_never_changes_its_run(batch_size, same):
    def look(lab):
        epoch, seen = lab.epoch, lab.step.dw1
        view = lab.show("matrices", "gradients", "landscape")
        assert lab.explain("dw1").value == seen[0, 0] and lab.diagnosis is None
        view.close()
        lab.seek(epoch // 2)
        assert lab.outcome is None
        lab.seek(epoch)

    def run(between):
        lab = bl.Lab(rule=fading_rule(), batch_size=batch_size)
        for change in ({}, {}, {"eta": 2}, {}):
            between(lab)
            lab.configure(**change)
            lab.advance(3)
        return lab

    watched, unwatched = run(look), run(lambda lab: None)
    assert same(watched.network.weights, unwatched.network.weights)
    start, options = bl.Network.random([2, 2, 1]), {"batch_size": batch_size, "max_epochs": 6}
    plain = bl.train(start, watched.data, rule=fading_rule(), **options)
    watched.seek(2)
    watched.advance(4)
    assert same(watched.network.weights, plain.network.weights)


@pytest.mark.parametrize(
    "source", ["iris", bl.dataset("iris"), bl.scene("unscaled-inputs")["dataset"]]
)
def test_one_labs_data_cannot_be_changed_through_anothers(source):
    first, second = bl.Lab(source), bl.Lab(source)
    eta = second.eta
    for data in (first.data, first.data.test or first.data):
        data.classes[0], data.name = "spoilt", "spoilt"
        data.settings["eta"] = 9
        for matrix in (data.patterns, data.targets, data.scaling.mean):
            with pytest.raises((ValueError, TypeError)):
                matrix[0] = 9
    for lab in (second, bl.Lab(source)):
        lab.reset()
        assert lab.data.classes[0] == "setosa" and lab.data.name != "spoilt" and lab.eta == eta


def test_no_assignment_is_silently_ignored():
    lab = bl.Lab()
    for thing, name in [
        (lab, "dataset"),
        (lab, "epoch"),
        (lab.settings, "eta"),
        (lab.network, "activation"),
        (lab.network, "learning_rate"),
        (lab.show("error"), "eta"),
    ]:
        with pytest.raises(AttributeError):
            setattr(thing, name, 1)
