"""The built-in problems have the right data, and their settings solve them."""

import numpy as np
import pytest

import backprop_lab as bl
from backprop_lab.data.problems.catalogue import BOOKS, PROBLEMS

# A stuck seed trains until the limit. Below 100 epochs, a sweep starts no worker processes.
EPOCH_LIMITS, DEFAULT_EPOCH_LIMIT = {"symmetry": 3000, "digits": 50}, 1000


@pytest.mark.parametrize("name", [name for name in PROBLEMS if PROBLEMS[name].group != BOOKS])
def test_at_least_18_of_20_seeds_reach_the_goal(name):
    lab = bl.Lab(name)
    names = "eta", "alpha", "goal", "batch_size", "loss", "activation", "output", "weight_range"
    options = {option: getattr(lab.settings, option) for option in names}
    options["max_epochs"] = EPOCH_LIMITS.get(name, DEFAULT_EPOCH_LIMIT)
    runs = bl.sweep(lab.network.sizes, bl.dataset(name), seed=range(20), **options)
    assert runs.solved.sum() >= 18


@pytest.mark.parametrize(("name", "least"), [("iris", 0.93), ("digits", 0.95)])
def test_accuracy_on_the_test_set(name, least):
    lab = bl.Lab(name)
    lab.advance(1000)
    test = lab.data.test
    assert np.mean(lab.network.predict(test.patterns).argmax(1) == test.targets.argmax(1)) >= least


def test_the_classic_truth_tables_are_right():
    addition, mirror = bl.dataset("addition"), bl.dataset("symmetry")
    assert np.array_equal(addition.patterns @ [2, 1, 2, 1], addition.targets @ [4, 2, 1])
    assert mirror.targets.sum() == 8 and mirror.targets[0b011110] == 1 != mirror.targets[0b011111]
    assert bl.dataset("parity").targets.ravel().tolist() == [0, 1, 1, 0, 1, 0, 0, 1]


def test_points_come_from_a_seed_with_half_held_out():
    data = bl.dataset("circle", noise=0, extras=["squares", "product"])
    assert len(data) == len(data.test) == 250 and data.inputs.shape == (250, 5)
    assert np.array_equal(np.hypot(*data.patterns.T) < 1, data.labels == 1)
    assert not {tuple(p) for p in data.patterns} & {tuple(p) for p in data.test.patterns}
    assert not np.array_equal(bl.dataset("circle", seed=1).patterns, bl.dataset("circle").patterns)


def test_picking_a_problem_leaves_no_setting_behind():
    lab = bl.Lab("digits", weight_decay=0.1, seed=7)
    lab.open("xor")
    assert not lab.settings.differences(bl.Lab("xor").settings)


def test_altering_a_dataset_does_not_alter_the_catalogue():
    bl.dataset("xor").settings["eta"] = 9
    bl.dataset("xor").name = "Other"
    assert bl.dataset("xor").settings["eta"] == 1 and bl.Lab().data.name == "XOR"
