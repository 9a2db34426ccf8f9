"""A saved run opens exactly as it was, and a damaged file is refused without harm."""

import base64
import json
import os
import time
from functools import partial
from itertools import count

import numpy as np
import pytest
from runs import (
    LABS,
    SAMPLES,
    from_another_machine,
    opened,
    run_with_changes,
    sample,
    saved,
    version_1_of,
    with_checksum,
)
from viewing import run_frames, said, sent

import backprop_lab as bl
from backprop_lab.experiment import timeline
from backprop_lab.formats import run_file
from backprop_lab.formats.json_file import pack_floats


@pytest.mark.parametrize("name", LABS)
def test_an_opened_file_goes_on_bit_for_bit_and_rewinds(name, tmp_path, same):
    lab = LABS[name]()
    lab.save(tmp_path / "run.json")
    again = bl.Lab.load(tmp_path / "run.json")
    assert again.data.input_names == lab.data.input_names
    for move in (
        lambda each: each.advance(5),
        lambda each: each.seek(5),
        lambda each: each.reset(),
    ):
        move(lab)
        move(again)
        assert same(lab.step.new_weights, again.step.new_weights)
        assert np.array_equal(lab.sse, again.sse)


def test_a_file_saved_while_looking_back_keeps_the_future(tmp_path):
    lab = run_with_changes()
    lab.seek(2)
    lab.save(tmp_path / "run.json")
    again = bl.Lab.load(tmp_path / "run.json")
    assert (again.epoch, again.snapshot.timeline.epochs) == (2, 10)


def test_opening_a_long_run_replays_next_to_nothing_and_it_rewinds_exactly(monkeypatch, same):
    lab = bl.Lab(goal=None, eta=7, alpha=0.9)
    lab.advance(2500)
    lab.seek(1235)
    content, updates = json.dumps(saved(lab)), []
    real = timeline.train_from

    def counting(*arguments):
        for progress in real(*arguments):
            updates.append(progress.state.updates)
            yield progress

    monkeypatch.setattr(timeline, "train_from", counting)
    again = opened(content)
    assert len(updates) <= 300 and again.epoch == 1235
    for epoch in (1235, 1, 2499, 2500):
        lab.seek(epoch)
        again.seek(epoch)
        assert same(lab.step.new_weights, again.step.new_weights)
        assert np.array_equal(lab.sse, again.sse)


def test_a_small_file_cannot_ask_for_a_long_run():
    with pytest.raises(ValueError, match="not as long as its run"):
        opened(with_checksum(saved(run_with_changes()), updates=2_000_000, position=2_000_000))


def test_a_file_from_a_machine_that_rounds_otherwise_keeps_its_own_curve_and_weights(same):
    theirs = bl.Lab(seed=1)
    theirs.advance(40)
    content = saved(theirs)
    start = np.array(content["start"][0]) * 1.001  # A replay then takes another path.
    lab = opened(with_checksum(content, start=[start.tolist(), content["start"][1]]))
    assert np.array_equal(lab.sse, theirs.sse) and same(lab.network.weights, theirs.network.weights)
    exec(lab.export("numpy"), script := {})
    assert same([script["w1"], script["w2"]], theirs.network.weights)


def test_the_sample_of_version_1_opens_whole():
    lab, content = bl.Lab.load(SAMPLES / "experiment-v1.json"), sample("experiment-v1")
    assert (lab.epoch, lab.eta, lab.alpha, lab.batch_size) == (9, 0.5, 0.25, 2)
    assert [w.tolist() for w in lab.network.weights] == content["weights"]
    lab.back("batch")
    assert lab.step.new_weights[0] == pytest.approx(np.array(content["weights"][0]))


@pytest.mark.parametrize("version", [1, 2])
def test_the_samples_with_own_data_open_whole(version):
    lab = bl.Lab.load(SAMPLES / f"experiment-v{version}-own-data.json")
    expected = sample("expected-v1")["own_data"]
    assert (lab.epoch, lab.eta, lab.hidden, lab.data.input_names) == (
        8,
        0.02,
        (3, 2),
        ("area", "age"),
    )
    first_rows = sample("experiment-v1-own-data")["data"]["patterns"][:3]
    assert lab.network.predict(first_rows).ravel() == pytest.approx(expected["shown"])
    lab.seek(13)
    assert lab.sse == pytest.approx(expected["sse"])
    assert lab.test_sse == pytest.approx(expected["test_sse"])


def test_the_app_shows_its_progress_through_a_file_of_version_1_and_can_cancel(monkeypatch):
    # Each look at the clock takes a millisecond, so that even a short run takes many frames.
    milliseconds = count()
    monkeypatch.setattr(time, "monotonic", lambda: next(milliseconds) / 1000)
    lab = bl.Lab(goal=None)
    lab.advance(500)
    encoded = base64.b64encode(with_checksum(version_1_of(lab)).encode()).decode()
    page = bl.app("dataset=and")
    for cancel in (True, False):
        page.answer("receive", [0, encoded])
        page.answer("open_file", ["id"])
        page.answer("tick", [0])
        assert said(page)["title"].startswith("Opening… ")
        if cancel:
            page.answer("cancel", ["opening"])
        run_frames(page)
        assert sent(page, "picker")["title"] == ("AND" if cancel else "XOR")
    assert np.array_equal(page.viewer.snapshot.sse, lab.sse)


def test_version_1s_weights_win_where_another_machine_rounded_otherwise():
    weights = [np.nextafter(w, 9).tolist() for w in run_with_changes().network.weights]
    lab = opened(with_checksum(version_1_of(run_with_changes()), weights=weights))
    lab.advance(3)
    lab = opened(json.dumps(saved(lab)))
    lab.seek(10)
    assert [w.tolist() for w in lab.network.weights] == weights


def test_a_file_is_solved_only_if_its_own_weights_are():
    lab = from_another_machine()
    view = lab.show()
    assert lab.outcome is None and "rounds differently" in said(view)["text"]
    assert sent(view, "status")["text"] == f"Epoch 504 · SSE {lab.network.sse(lab.data):.4f}"


def test_version_1s_weights_are_not_lost_where_its_run_blows_up_here(same):
    lab = bl.Lab(output="linear", eta=0.1, goal=None)
    lab.advance(200)
    content = version_1_of(lab)
    again = opened(with_checksum(content, settings=content["settings"] | {"eta": 500}))
    assert same(again.network.weights, lab.network.weights)
    assert "had reached at epoch 200" in said(again.show())["text"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_laid_out_anew_by_an_editor_opens(encoding):
    text = json.dumps(saved(run_with_changes()), indent=4, sort_keys=True)
    assert opened(text.replace("\n", "\r\n").encode(encoding)).epoch == 10


def damaged_file(**changes):
    return with_checksum(saved(run_with_changes()), **changes)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: damaged_file()[:200], "damaged"),
        (lambda: damaged_file().replace("-0.75", "-0.76"), "checksum"),
        (lambda: '{"cells": []}', "not a backprop-lab experiment"),
        (lambda: "[" * 100_000, "damaged"),
        (lambda: b"\x80\x04\x95pickle", "damaged"),
        (lambda: damaged_file(version=99), "newer"),
        (lambda: damaged_file(updates=10**12), "number of updates"),
        (lambda: damaged_file(weights=[[[1], [2]]]), "do not fit"),
        (lambda: damaged_file(settings={"hidden": [10**9]}), "hidden units"),
        (lambda: damaged_file(settings=7), "damaged"),
        (lambda: damaged_file(changes=[{"update": 1}]), "lacks 'edits'"),
        (lambda: damaged_file(sse=pack_floats(np.full(10, np.nan))), "not an SSE"),
        (lambda: damaged_file(sse="not base64!"), "damaged"),
        (lambda: damaged_file(checkpoint_gap=2), "checkpoints are not as long"),
        (lambda: damaged_file(checkpoints=pack_floats(np.full(11 * 20, np.inf))), "not a number"),
        (lambda: damaged_file(position=3), "damaged"),
    ],
)
def test_a_bad_file_is_refused_and_the_work_stays(content, cause):
    with pytest.raises(ValueError, match=cause):
        opened(raw := content())
    lab = run_with_changes()
    before, view = lab.snapshot, lab.show("error")
    content = raw if isinstance(raw, bytes) else raw.encode()
    view.answer("receive", [0, base64.b64encode(content).decode()])
    view.answer("open_file", ["id"])
    assert lab.snapshot is before and said(view)["tone"] == "error"
    view.close()


def test_a_file_past_the_limit_is_refused(monkeypatch):
    content = damaged_file()
    monkeypatch.setattr(run_file, "MOST_BYTES", 1000)
    with pytest.raises(ValueError, match="too large"):
        opened(content)


def test_a_failed_save_leaves_the_old_file(tmp_path, monkeypatch):
    def disk_full(_):
        raise OSError(28, "Disk full")

    (path := tmp_path / "run.json").write_text("old")
    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(ValueError, match="Disk full"):
        run_with_changes().save(path)
    assert path.read_text() == "old" and os.listdir(tmp_path) == ["run.json"]


def test_a_read_only_file_is_not_replaced(tmp_path):
    (path := tmp_path / "run.json").write_text("old")
    path.chmod(0o444)
    for write in (run_with_changes().save, partial(run_with_changes().export, "curve")):
        with pytest.raises(ValueError, match="read-only"):
            write(path)
    assert path.read_text() == "old" and os.listdir(tmp_path) == ["run.json"]


def test_an_early_stop_holds_on_a_computer_that_rounds_differently(read, monkeypatch):
    rows = "".join(f"{k},{'wide' if k > 30 else 'thin'}\n" for k in range(40))
    data = read(f"width,kind\n{rows}", target="kind")
    lab = bl.Lab(data, **bl.suggest(data))
    lab.advance(1000)
    assert lab.outcome == "solved" and lab.patience < lab.epoch < 1000
    monkeypatch.setattr("backprop_lab.formats.run_file.replays_exactly", lambda timeline: False)
    assert opened(json.dumps(saved(lab))).outcome == "solved"
