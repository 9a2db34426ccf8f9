"""Whatever says "solved" has a network that has learnt the data."""

import numpy as np
import pytest

import backprop_lab as bl

XOR = bl.dataset("xor")


def line(n, slope):
    x = np.arange(float(n))
    return bl.Dataset(x, slope * x)


def explained(network, data):
    """R², in the targets' own units."""
    misses = network.predict(data.patterns) - data.targets
    return 1 - np.sum(misses**2) / np.sum((data.targets - data.targets.mean()) ** 2)


def assert_really_solves(lab):
    lab.advance(20_000)
    assert lab.outcome == "solved" and explained(lab.network, lab.data) > 0.88


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("slope", [100, 0.005])
def test_the_goal_is_in_the_units_that_training_uses(slope, seed):
    assert_really_solves(bl.Lab(line(20, slope), scale=True, scale_targets=True, seed=seed))


@pytest.mark.parametrize("goal", [None, 66_500])
def test_the_goal_follows_the_targets_when_they_are_scaled_and_unscaled(goal):
    lab = bl.Lab(line(20, 100), scale=True)
    lab.goal = before = goal or lab.goal
    lab.scale_targets = True
    assert_really_solves(lab)
    lab.scale_targets = False
    assert lab.goal == pytest.approx(before, rel=0.01)


def test_small_targets_get_a_small_goal():
    data = line(10, 0.005)
    assert_really_solves(bl.Lab(data))
    run = bl.train(bl.Network.random([1, 1], output="linear"), data, eta=0.002)
    assert run.outcome == "solved" and explained(run.network, data) > 0.88
    swept = bl.sweep([1, 1], data, output="linear", eta=0.002)
    assert swept.epochs.item() == run.epochs


def test_holding_out_nearly_everything_does_not_make_the_goal_a_gift():
    assert_really_solves(lab := bl.Lab("circle", held_out=0.98))
    lab.held_out = 0.5
    assert lab.goal == bl.Lab("circle").goal


def test_an_order_that_leaves_patterns_out_solves_nothing():
    order = [[0]] * 2000
    assert bl.train(bl.Network.random([2, 2, 1]), XOR, order=order).outcome == "out of epochs"
    assert not bl.sweep([2, 2, 1], XOR, order=order, seed=range(3)).solved.any()


def test_an_order_that_gets_round_to_every_pattern_can_solve():
    options = {"order": [[0, 1], [2, 3]] * 3000, "eta": 0.5}
    run = bl.train(bl.Network.random([2, 3, 1]), XOR, **options)
    assert run.outcome == "solved" and run.network.sse(XOR) <= 0.01
    assert bl.sweep([2, 3, 1], XOR, **options).epochs.item() == run.epochs


def test_a_last_update_that_throws_the_solution_away_is_no_solution():
    rng, solved = np.random.default_rng(0), 0
    for seed in range(400):
        options = {"eta": 10 ** rng.uniform(0, 1.5), "alpha": rng.uniform(0, 0.99)}
        run = bl.train(bl.Network.random([2, 2, 1], seed=seed), XOR, max_epochs=300, **options)
        if run.outcome == "solved":
            solved += 1
            assert run.network.sse(XOR) <= 0.05, seed
    assert solved > 100


def test_the_hundred_starts_get_as_long_as_the_experiment_does():
    study = bl.Lab(hidden=4, eta=0.08).study("starts", compare=False)
    assert repr(study).startswith("100 of 100 runs solved (SSE 0.01 within 10,000 epochs)")
    assert np.median(study.results.epochs) > 3000
