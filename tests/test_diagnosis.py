import numpy as np
import pytest
from viewing import inside, run_frames, said

import backprop_lab as bl
from backprop_lab.data.catalogue import PROBLEMS
from backprop_lab.formats.known_scenes import our_scenes

FAILING = [name for name, scene in our_scenes().items() if scene.group == "Ways to fail"]
AREAS = np.arange(300, 2401, 300.0)


def watched(lab, most=5000):
    """The first diagnosis that someone watching would meet."""
    while lab.epoch < most:
        lab.advance(max(10, lab.epoch // 4))
        if lab.diagnosis or lab.outcome:
            break
    return lab.diagnosis


def is_cured(lab):
    lab.remedy()
    lab.advance(lab.max_epochs)
    return lab.outcome == "solved" and lab.diagnosis is None


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", [name for name in FAILING if name != "overfitting"])
def test_each_scene_fails_its_own_way_and_the_remedy_reaches_the_goal(name, seed):
    lab = bl.Lab(**{"seed": seed, **bl.scene(name)})
    diagnosis = watched(lab)
    assert diagnosis.name == name and "solved it" in diagnosis.message
    assert is_cured(lab)


def test_overfitting_is_named_first_and_its_remedy_says_why_it_went_back():
    lab = bl.Lab(**bl.scene("overfitting"))
    assert watched(lab).name == "overfitting"
    view, best = lab.show(), lab.test_sse.argmin() + 1
    lab.remedy()
    run_frames(view)
    assert lab.epoch == best and lab.diagnosis is None
    assert said(view)["title"] == "This was the best network" and "noise" in said(view)["text"]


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
def test_the_cause_named_is_the_one_whose_cure_works(data, settings, name, changed):
    lab = bl.Lab(data, **settings)
    diagnosis, alpha = watched(lab), lab.alpha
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
def test_noisy_data_at_their_best_are_not_called_a_failure(data, settings):
    diagnosis = watched(bl.Lab(data, **settings))
    assert diagnosis.name == "as-good-as-it-gets" and not diagnosis.remedy


def test_a_large_problem_gets_a_remedy_that_is_called_untried():
    lab = bl.Lab("digits", hidden=128, batch_size=1, weight_range=(0.5, 0.5), eta=1e-6)
    lab.advance(30)
    assert lab.diagnosis.name == "symmetry" and "untried" in lab.diagnosis.message


def test_a_diagnosis_stays_until_it_is_dismissed_and_its_button_does_what_it_says():
    lab = bl.Lab(**bl.scene("symmetry"))
    view = lab.show()
    watched(lab)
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


def test_it_does_not_cry_wolf_on_xor_and_misses_no_stuck_run():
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
def test_huge_inputs_are_named_even_while_the_error_crawls_down(seed):
    xor = bl.dataset("xor")
    lab = bl.Lab(bl.Dataset(xor.patterns * 1000, xor.targets), seed=seed)
    lab.advance(1500)
    assert lab.diagnosis.name == "unscaled-inputs" and is_cured(lab)
