"""A failing run gets its true cause and a working remedy, and a healthy run is left alone."""

import numpy as np
import pytest
from viewing import inside, run_frames, said, sent

import backprop_lab as bl
from backprop_lab.cli.main import main
from backprop_lab.data.problems.catalogue import PROBLEMS
from backprop_lab.experiment.diagnosis import trial_runs
from backprop_lab.experiment.run_comparison import legend
from backprop_lab.formats.course_file import built_in_scenes
from backprop_lab.ui.shell.message_bar import narrate

FAILING = [name for name, scene in built_in_scenes().items() if scene.group == "Ways to fail"]
AREAS = np.arange(300, 2401, 300.0)


@pytest.fixture
def short_trials(monkeypatch):
    """Shorten the trials, for tests that run many of them on a problem that settles quickly."""

    def shorten(updates):
        monkeypatch.setattr(trial_runs, "FEWEST_UPDATES", updates)
        monkeypatch.setattr(trial_runs, "MOST_UPDATES", updates)
        monkeypatch.setattr(trial_runs, "_trial_lengths", {})

    return shorten


def first_diagnosis(lab, max_epochs=5000):
    """Return the first diagnosis that someone watching the run would see."""
    while lab.epoch < max_epochs:
        lab.advance(max(10, lab.epoch // 4))
        if lab.diagnosis or lab.outcome:
            break
    return lab.diagnosis


def is_cured(lab):
    """Apply the remedy, and train."""
    lab.remedy()
    lab.advance(lab.max_epochs)
    return lab.outcome == "solved" and lab.diagnosis is None


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", [name for name in FAILING if name != "overfitting"])
def test_each_scene_fails_its_own_way_and_the_remedy_reaches_the_goal(name, seed, short_trials):
    # The first seed checks the trials at their full length, which a diverged run always needs.
    if seed > 0 and name != "diverged":
        short_trials(1000)
    lab = bl.Lab(**{"seed": seed, **bl.scene(name)})
    diagnosis = first_diagnosis(lab)
    assert diagnosis.name == name and "solved it" in diagnosis.message
    assert is_cured(lab)


def test_overfitting_is_named_first_and_its_remedy_says_why_it_went_back():
    lab = bl.Lab(**bl.scene("overfitting"))
    assert first_diagnosis(lab).name == "overfitting"
    view, best = lab.show(), lab.test_sse.argmin() + 1
    lab.remedy()
    run_frames(view)
    assert lab.epoch == best and lab.diagnosis is None
    assert said(view)["title"] == "This was the best network" and "SSE rose" in said(view)["text"]


@pytest.mark.parametrize(
    ("data", "settings", "name", "changed"),
    [
        ("xor", {"weight_decay": 0.01}, "too-much-decay", {"weight_decay"}),
        (
            "xor",
            {"hidden": 5, "loss": "cross_entropy", "weight_range": 0.017},
            "small-start",
            {"weight_range"},
        ),
        (
            "xor",
            {"activation": "tanh", "output": "linear", "eta": 0.1, "alpha": 0}
            | {"weight_range": 0.03},
            "small-start",
            {"weight_range"},
        ),
        (
            bl.Dataset(AREAS[:, None], 500 + 0.8 * AREAS),
            {"output": "linear"},
            "unscaled-inputs",
            {"scale", "scale_targets"},
        ),
        (
            bl.Dataset([[0], [1], [2], [3], [40]], [0, 2, 4, 6, 80]),
            {"hidden": 0, "output": "linear", "eta": 0.02, "alpha": 0},
            "diverged",
            set(),
        ),
        (
            "xor",
            {"hidden": 3, "activation": "relu", "output": "relu", "eta": 0.3, "alpha": 0.1}
            | {"batch_size": 1, "weight_range": 0.2, "seed": 1},
            "dead-units",
            set(),
        ),
    ],
)
def test_the_cause_named_is_the_one_whose_cure_works(data, settings, name, changed, short_trials):
    if name == "dead-units":  # Many remedies fail before one cures this run.
        short_trials(1000)
    lab = bl.Lab(data, **settings)
    diagnosis, alpha = first_diagnosis(lab), lab.alpha
    assert diagnosis.name == name and changed <= diagnosis.changes.keys()
    assert is_cured(lab)
    assert name != "diverged" or lab.alpha <= alpha


def noisy_classes():
    rng = np.random.default_rng(0)
    patterns = rng.normal(size=(120, 2))
    return bl.Dataset(patterns, patterns[:, 0] + rng.normal(0, 0.7, 120) > 0)


@pytest.mark.parametrize(
    ("data", "settings"),
    [
        (
            bl.Dataset([[1], [2], [3], [4], [5]], [1, 4, 3, 4, 5.5]),
            {"hidden": 0, "output": "linear", "eta": 0.01},
        ),
        (noisy_classes(), {"hidden": 2, "eta": 0.02}),
    ],
)
def test_noisy_data_at_their_best_are_not_called_a_failure(data, settings, short_trials):
    short_trials(500)
    diagnosis = first_diagnosis(bl.Lab(data, **settings))
    assert diagnosis.name == "as-good-as-it-gets" and not diagnosis.remedy


def test_a_large_problem_gets_a_remedy_that_is_called_untried():
    lab = bl.Lab("digits", hidden=128, batch_size=1, weight_range=(0.5, 0.5), eta=1e-6)
    lab.max_epochs = 10
    lab.advance(10)
    assert lab.diagnosis.name == "symmetry" and "untried" in lab.diagnosis.message


def test_a_diagnosis_stays_until_it_is_dismissed_and_its_button_does_what_it_says(short_trials):
    short_trials(1000)
    lab = bl.Lab(**bl.scene("symmetry"))
    view = lab.show()
    first_diagnosis(lab)
    run_frames(view)
    first = said(view)
    assert first["title"] == "Hidden units are identical"
    for _ in range(20):
        lab.advance(100)
        run_frames(view)
        assert said(view)["title"] == first["title"]
    view.answer(first["dismiss"]["request"][0], first["dismiss"]["request"][1:])
    assert said(view)["title"] != first["title"]
    view.answer(first["button"]["request"][0], first["button"]["request"][1:])
    inside(lab).advance(lab.max_epochs)
    assert lab.outcome == "solved"


def test_xor_raises_no_false_alarm_and_no_stuck_run_is_missed(short_trials):
    short_trials(1000)  # The scene "stuck" is tested above with trials of the full length.
    stuck = 0
    for seed in range(100):
        lab, alarms = bl.Lab(seed=seed), []
        while lab.epoch < 1000 and lab.outcome != "solved":
            lab.advance(20)
            alarms.append(lab.diagnosis)
        if lab.outcome == "solved":
            assert not any(alarms), seed
            continue
        lab.advance(2000)
        if lab.sse[-1] > 0.4:
            stuck += 1
            assert lab.diagnosis.name == "stuck", seed
    assert stuck > 3


@pytest.mark.parametrize("name", PROBLEMS)
def test_every_problem_is_solved_from_the_default_seed_with_no_alarm(name):
    lab = bl.Lab(name)
    while lab.outcome is None:
        lab.advance(10)
        assert lab.diagnosis is None
    assert lab.outcome == "solved"


@pytest.mark.parametrize("seed", range(2))
def test_huge_inputs_are_named_even_while_the_error_crawls_down(seed, short_trials):
    short_trials(1000)
    xor = bl.dataset("xor")
    lab = bl.Lab(bl.Dataset(xor.patterns * 1000, xor.targets), seed=seed)
    lab.advance(1500)
    assert lab.diagnosis.name == "unscaled-inputs" and is_cured(lab)


def raise_eta_briefly(lab):
    lab.eta = 5
    lab.advance(5)
    lab.eta = 0.05


@pytest.mark.parametrize(
    ("problem", "epoch", "change", "name"),
    [
        ("circle", 3, lambda lab: lab.set_weight("w2", 4, 0, 50), "edit"),
        ("circle", 3, raise_eta_briefly, "rate-change"),
        ("xor", 504, lambda lab: lab.set_weight("w2", 0, 0, 7), "edit"),
    ],
)
def test_a_change_in_mid_run_is_named_and_can_be_taken_back(problem, epoch, change, name):
    untouched, lab = bl.Lab(problem), bl.Lab(problem)
    untouched.advance(epoch)
    lab.advance(epoch)
    change(lab)
    diagnosis = first_diagnosis(lab)
    assert (diagnosis.name, diagnosis.back_to) == (name, epoch)
    assert name == "edit" or "η 5" in diagnosis.message
    lab.remedy()
    assert lab.epoch == epoch and lab.eta == untouched.eta and len(lab.ghosts) == 1
    assert all(map(np.array_equal, lab.network.weights, untouched.network.weights))


def test_a_harmless_change_is_not_blamed_for_a_bad_start(short_trials):
    short_trials(1000)
    lab = bl.Lab(**bl.scene("symmetry"))
    lab.advance(5)
    lab.eta = 1.2
    assert first_diagnosis(lab).name == "symmetry"


def test_the_legend_shows_a_spell_at_another_rate():
    lab = bl.Lab("circle")
    lab.advance(3)
    lab.pin()
    raise_eta_briefly(lab)
    assert legend([*lab.pins, lab.snapshot.timeline])[1] == "η 0.05 → 5 at 3 → 0.05 at 8"


def lab_as_suggested(patterns, targets, **changes):
    data = bl.Dataset(patterns, targets)
    return bl.Lab(data, **bl.suggest(data) | changes)


@pytest.mark.parametrize(
    ("wrong", "name"),
    [
        ({"weight_range": 0}, "symmetry"),
        ({"weight_decay": 5}, "too-much-decay"),
        ({"eta": 1e-8}, "steps-too-small"),
        ({}, "as-good-as-it-gets"),
    ],
)
def test_on_noisy_data_the_wrong_setting_is_named_and_no_other(wrong, name, short_trials):
    short_trials(500)
    rng = np.random.default_rng(0)
    x = rng.normal(size=(200, 2))
    diagnosis = first_diagnosis(
        lab_as_suggested(x, x[:, 0] - x[:, 1] + rng.logistic(size=200) > 0, **wrong)
    )
    assert diagnosis.name == name and diagnosis.changes.keys() == wrong.keys()
    assert "noise" not in diagnosis.message


def test_a_network_no_better_than_guessing_is_not_as_good_as_it_gets(short_trials):
    short_trials(500)
    rng = np.random.default_rng(0)
    diagnosis = first_diagnosis(lab_as_suggested(rng.normal(size=(400, 2)), rng.random(400) > 0.5))
    assert diagnosis.name == "stuck" and "None of the" in diagnosis.message and not diagnosis.remedy


def test_sorted_rows_need_only_shuffling(short_trials):
    short_trials(1500)
    labels = np.arange(400) >= 200
    x = np.random.default_rng(0).normal(size=(400, 2)) + labels[:, None]
    diagnosis = first_diagnosis(lab_as_suggested(x, labels, batch_size=1, shuffle=False))
    assert (diagnosis.name, diagnosis.changes) == ("example-order", {"shuffle": True})


def test_linear_hidden_units_are_told_to_be_non_linear(short_trials):
    short_trials(2000)
    diagnosis = first_diagnosis(bl.Lab("wave", hidden=10, activation="linear"))
    assert "non-linear" in diagnosis.headline
    assert diagnosis.changes.keys() - {"seed"} == {"activation"}


def test_three_rows_of_xor_cannot_tell_it_the_fourth():
    lab = bl.Lab(held_out=0.25)
    diagnosis = first_diagnosis(lab)
    assert diagnosis.name == "too-few-examples" and "3 rows" in diagnosis.message
    assert is_cured(lab)


def test_a_rare_class_never_predicted_is_named_in_the_terminal(tmp_path, capsys, short_trials):
    short_trials(500)
    rng = np.random.default_rng(0)
    rows = np.column_stack([rng.normal(size=(1200, 3)), np.arange(1200) % 100 == 0])
    np.savetxt(tmp_path / "t.csv", rows, "%.3g", ",", header="a,b,c,ill", comments="")
    main(["train", str(tmp_path / "t.csv"), "--target", "ill"])
    out = capsys.readouterr().out
    assert "never predicts “1”" in out and "recall of the rare class “1”: 0.0% (0 of 3)" in out


def test_a_run_that_only_needs_more_epochs_is_told_so():
    lab = bl.Lab(max_epochs=100)
    lab.advance(100)
    assert lab.diagnosis.name == "stopped-too-soon" and is_cured(lab)


@pytest.mark.parametrize(("max_epochs", "raised_to"), [(50, 10_000), (50_000, None)])
def test_a_remedy_may_raise_the_epoch_limit_but_never_lowers_it(
    max_epochs, raised_to, short_trials
):
    short_trials(1000)
    lab = bl.Lab(**bl.scene("symmetry") | {"max_epochs": max_epochs})
    assert first_diagnosis(lab).changes.get("max_epochs") == raised_to


def test_a_run_that_a_trial_saw_reach_its_goal_is_not_examined_again_on_the_way():
    lab = bl.Lab(eta=0.2)
    lab.advance(1010)
    assert lab.diagnosis is None and lab.snapshot.is_examined
    lab.advance(1020)
    assert lab.outcome is None and lab.snapshot.is_examined
    lab.advance(lab.max_epochs)
    assert lab.outcome == "solved" and lab.epoch == lab.snapshot.finding.healthy_until


def test_the_narration_starts_afresh_after_an_edit():
    lab = bl.Lab()
    lab.advance(1000)
    lab.set_weight("w2", 0, 0, 0)
    for _ in range(3):
        lab.advance(1)
        assert "fallen" not in narrate(lab.snapshot).text
    lab.advance(60)
    assert ("fallen" in narrate(lab.snapshot).text) == (lab.sse[-1] < 0.98 * lab.sse[-11])


def test_a_scenes_prompt_goes_once_its_settings_have(short_trials):
    short_trials(1000)
    lab = bl.Lab()
    view = lab.show()
    view.answer("open_scene", ["symmetry"])
    lab.advance(50)
    run_frames(view)
    assert "Every weight starts at 0.5" in str(sent(view, "strip"))
    lab.weight_range = 1
    run_frames(view)
    assert "Every weight starts at 0.5" not in str(sent(view, "strip"))


@pytest.mark.parametrize("rows", [30, 50])
def test_a_small_noisy_table_has_a_test_set_and_stops_before_it_has_overfitted_far(rows):
    rng = np.random.default_rng(1)
    x = rng.normal(size=(rows + 1000, 4))
    y = 2 * x[:, 0] + rng.normal(size=len(x))
    lab, fresh = lab_as_suggested(x[:rows], y[:rows]), bl.Dataset(x[rows:], y[rows:])
    lab.advance(lab.max_epochs)
    assert len(lab.data.test) == rows // 4 and lab.outcome == "stalled" and lab.epoch < 500
    at_the_stop = lab.network.sse(fresh)
    lab.advance(3000)
    assert lab.diagnosis.name == "overfitting" and lab.network.sse(fresh) > 1.3 * at_the_stop


def test_a_run_goes_on_past_its_goal_while_the_test_error_falls():
    x = np.random.default_rng(0).integers(1000, size=(400, 2))
    lab = lab_as_suggested(x, x.sum(axis=1))
    lab.advance(lab.max_epochs)
    assert lab.outcome == "solved" and lab.scores.parts[0].network[0] < 10


def test_a_harmless_change_is_not_blamed_for_overfitting():
    lab = bl.Lab(**bl.scene("overfitting"))
    lab.advance(15)
    lab.eta = 0.018
    lab.advance(600)
    assert lab.diagnosis.name == "overfitting"


def test_noisy_data_with_no_test_set_are_not_told_to_memorise(short_trials):
    short_trials(500)
    rng = np.random.default_rng(3)
    x = rng.normal(size=(40, 3))
    diagnosis = first_diagnosis(bl.Lab(bl.Dataset(x, x[:, 0] + rng.normal(0, 0.6, 40)), hidden=0))
    assert diagnosis.name == "as-good-as-it-gets" and not diagnosis.remedy
