import os

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from setups import MIXES, problems
from viewing import inside

import backprop_lab as bl
from backprop_lab.engine import parallel
from backprop_lab.experiment.studies import StudyOptions, wilson_interval

XOR = bl.dataset("xor")


def assert_like_single_runs(sizes, data, eta, alpha, seed, units=None, every=1, **options):
    units = units or {}
    result = bl.sweep(sizes, data, eta=eta, alpha=alpha, seed=seed, **units, **options)
    for i, j, k in list(np.ndindex(result.epochs.shape))[::every]:
        net = bl.Network.random(sizes, seed=seed[k], **units)
        run = bl.train(net, data, eta=eta[i], alpha=alpha[j], seed=seed[k], **options)
        assert result.outcome[i, j, k] == run.outcome
        assert result.epochs[i, j, k] == (
            run.epochs if run.outcome == "solved" else options["max_epochs"]
        )
        if run.epochs:
            assert result.sse[i, j, k] == run.sse[-1]
    return result


@pytest.mark.parametrize(("activation", "output", "loss"), MIXES)
@settings(max_examples=3)
@given(
    draw=st.data(),
    batch=st.sampled_from([None, 1, 5]),
    decay=st.sampled_from([0, 0.01]),
    stall=st.sampled_from([None, 0.01]),
)
def test_every_option_gives_the_single_run_bit_for_bit(
    activation, output, loss, draw, batch, decay, stall
):
    sizes, data = draw.draw(problems(output))
    options = {
        "loss": loss,
        "batch_size": batch,
        "weight_decay": decay,
        "stall": stall,
        "goal": 0.3,
        "max_epochs": 12,
    }
    units = {"activation": activation, "output": output, "weight_range": 0.8}
    assert_like_single_runs(sizes, data, [0.05, 0.4], [0.5], [1, 7], units, **options)


def test_chaotic_runs_match_too_across_chunks_and_processes():
    eta, alpha = np.linspace(5, 25, 72), np.linspace(0.7, 0.98, 72)
    result = assert_like_single_runs([2, 2, 1], XOR, eta, alpha, [0], every=97, max_epochs=400)
    assert 0.1 < result.solved.mean() < 0.9


def test_a_given_order():
    order = [[0, 3, 3], [2, 1], [0, 1, 2, 3]] * 4
    assert_like_single_runs(
        [2, 2, 1], XOR, [0.5, 9], [0.5], [0, 1], order=order, batch_size=2, goal=0.55, max_epochs=12
    )


def test_a_diverging_run_leaves_the_others_untouched():
    result = assert_like_single_runs(
        [2, 4, 1], XOR, [0.1, 500], [0.8], [0], {"output": "linear"}, max_epochs=900
    )
    assert result.outcome.ravel().tolist() == ["solved", "diverged"]


def test_about_94_in_100_xor_starts_solve_with_a_median_near_357():
    result = bl.sweep([2, 2, 1], XOR, seed=range(1000))
    assert result.solved.mean() == pytest.approx(0.936, abs=0.02)
    assert np.median(result.epochs[result.solved]) == pytest.approx(357, abs=15)


def test_the_frame_has_a_row_for_each_run():
    result = bl.sweep([2, 2, 1], XOR, eta=[1, 2], alpha=0.8, seed=range(3), max_epochs=600)
    row = result.to_frame().iloc[4]
    assert (row.eta, row.seed, row.epochs) == (2, 1, result.epochs[1, 0, 1])
    assert "% solved" in result._repr_html_()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"seed": range(10**12)}, "1,000,000"),
        ({"eta": []}, "empty"),
        ({"eta": [1, -1]}, "learning rate"),
        ({"rule": bl.mistakes.sign}, "rule"),
        ({"alpha": "high"}, "momentum"),
    ],
)
def test_refusals(options, cause):
    with pytest.raises(ValueError, match=cause):
        bl.sweep([2, 2, 1], XOR, **options)


@pytest.mark.parametrize(
    ("settings", "kind", "options"),
    [
        ({"eta": 7, "alpha": 0.9}, "start-map", {}),
        ({}, "map", {"tries": 3}),
        ({"dataset": "handbook-xor"}, "map", {}),
        ({"batch_size": 1, "goal": None}, "starts", {}),
    ],
)
def test_a_visited_run_ends_as_the_study_said(settings, kind, options):
    lab = bl.Lab(**settings)
    study, own = lab.study(kind, max_epochs=300, **options), (lab.max_epochs, lab.goal)
    for run in range(0, len(study.seed), len(study.seed) // 19):
        lab.visit(study, run)
        said = (
            study.results.outcome[run],
            study.results.epochs[run],
            study.results.sse[run],
        )
        assert (lab.epoch, lab.sse[-1]) == said[1:]
        assert (lab.outcome == "solved") == (said[0] == "solved" and lab.goal is not None)
        assert (lab.max_epochs, lab.goal) == own


def test_a_map_is_whole_but_coarse_early_on_and_can_be_cancelled():
    lab = bl.Lab()
    study = inside(lab).study("map", StudyOptions(max_epochs=100))
    while (study.shown() < 0).any():
        inside(lab).tick(0.001)
    inside(lab).cancel("map")
    assert len(np.unique(study.shown())) < 1100 and not lab.snapshot.busy


def test_wilsons_interval():
    assert wilson_interval(0.81, 100) == pytest.approx((0.7222, 0.8749), abs=1e-4)


@pytest.mark.parametrize("kill", [False, True])
def test_a_study_gives_the_same_runs_when_a_second_process_shares_it_or_dies(monkeypatch, kill):
    def study():
        return bl.Lab("circle", max_epochs=150).study("starts", compare=False).results

    monkeypatch.setattr(parallel, "processors", lambda: 1)
    alone, given, give = study(), [], parallel.WorkerProcess.give

    def watched_give(helper, job, stack, *others):
        given.append(len(stack.runs))
        give(helper, *([os._exit, 1] if kill else [job, stack, *others]))

    def start_and_wait(helper, start=parallel.WorkerProcess._start):
        start(helper)
        helper.wait(60)

    monkeypatch.setattr(parallel, "processors", lambda: 2)
    monkeypatch.setattr(parallel, "SECONDS_BEFORE_WORKER", 0)
    monkeypatch.setattr(parallel.WorkerProcess, "give", watched_give)
    monkeypatch.setattr(parallel.WorkerProcess, "_start", start_and_wait)
    shared = study()
    assert given[0] == 50 and shared.finished == 100
    for name in ("outcome", "epochs", "sse", "curves"):
        np.testing.assert_array_equal(getattr(shared, name), getattr(alone, name))
