"""Links: what they restore, how they fail, and where they lead."""

from urllib.parse import parse_qs, urlsplit

import numpy as np
import pytest
from runs import run_with_changes, sample
from viewing import said, sent

import backprop_lab as bl
from backprop_lab.data.problems.catalogue import PROBLEMS
from backprop_lab.experiment.course import Course
from backprop_lab.formats import links


def after(epochs, query):
    page = bl.app(query)
    page.answer("set_step_size", ["epoch"])
    for _ in range(epochs):
        page.answer("forward", [])
    assert said(page)["tone"] != "error"
    return page.viewer.snapshot


@pytest.mark.parametrize(("query", "expected"), sample("expected-v1")["links"].items())
def test_a_released_link_gives_the_run_that_it_did(query, expected):
    snapshot = after(5, query)
    assert (snapshot.sse[-1], snapshot.settings.goal) == pytest.approx(
        (expected["sse"], expected["goal"])
    )


def test_a_link_made_in_mid_run_opens_the_run_that_happened():
    lab = run_with_changes()
    assert np.array_equal(after(4, urlsplit(lab.link()).query).sse, lab.sse[:4])


def followed(address):
    scene, complaints = links.scene_from_query(links.read_query(urlsplit(address).query), Course())
    return scene.plan, complaints


@pytest.mark.parametrize("name", PROBLEMS)
def test_a_link_restores_every_setting(name):
    for changes in (
        {},
        {
            "seed": 3,
            "eta": 1 / 3,
            "hidden": (3, 2),
            "goal": None,
            "batch_size": None,
            "weight_range": (0, 2),
        },
    ):
        lab = bl.Lab(name, **changes)
        plan, complaints = followed(lab.link())
        assert (
            not complaints and plan.source == name and not plan.settings.differences(lab.settings)
        )


def test_the_documented_address():
    query = "?dataset=circle&hidden=4,2&activation=tanh"
    query += "&batch_size=10&eta=0.03&alpha=0&goal=none&speed=max"
    s = followed(query)[0].settings
    assert (s.hidden, s.batch_size, s.eta, s.alpha, s.goal, s.speed) == (
        (4, 2),
        10,
        0.03,
        0,
        None,
        "max",
    )


@pytest.mark.parametrize(
    "bad",
    [
        "eta=fast",
        "hidden=9999",
        "dataset=/etc/passwd",
        "colour=red",
        "rule=os.system",
        "weights=[[[",
        "output=softmax",
        "panels=x",
        "controls=x",
        "scene=x",
        "worksheet=x",
        "weights=7",
        "seed=1e999",
        "self=1",
        pytest.param("eta=" + "1" * 1500 + "x", id="long number"),
        pytest.param("hidden=3&eta=0." + "1" * 40_000, id="long query"),
    ],
)
def test_a_bad_parameter_gives_a_message_and_a_live_page(bad):
    page = bl.app(f"token=SECRET&{bad}")
    assert "ignored" in said(page)["text"] and "SECRET" not in said(page)["text"]
    assert sent(page, "status")["text"].startswith("Epoch 0")


def test_a_link_made_on_binder_launches_afresh_with_no_token(monkeypatch):
    monkeypatch.setenv("BINDER_LAUNCH_HOST", "https://mybinder.org/")
    monkeypatch.setenv("BINDER_REQUEST", "v2/gh/someone/lab/HEAD")
    monkeypatch.setenv("QUERY_STRING", "token=SECRET&dataset=moons")
    address = bl.app().answer(
        "make_link", ["https://hub.example.org/user/private/voila/render/notebooks/app.ipynb"]
    )["text"]
    assert address.startswith(
        "https://mybinder.org/v2/gh/someone/lab/HEAD?urlpath=voila%2Frender%2F"
    )
    assert "SECRET" not in address and "private" not in address
    assert followed(parse_qs(urlsplit(address).query)["urlpath"][0])[0].source == "moons"


def test_small_own_data_fit_in_a_link_and_large_ones_say_that_they_do_not(same):
    lab = bl.Lab(bl.Dataset([[0.5, 2]], [[1, 0]], name="Fig. 4", classes=["yes", "no"]), eta=0.3)
    plan, complaints = followed(lab.link())
    assert not complaints and not plan.settings.differences(lab.settings)
    assert (plan.data.name, plan.data.classes) == ("Fig. 4", ["yes", "no"])
    assert same([plan.data.patterns, plan.data.targets], [lab.data.patterns, lab.data.targets])
    numbers = np.random.default_rng(0).random((200, 3))
    with pytest.raises(ValueError, match=r"own data do not fit.*Save the file"):
        bl.Lab(bl.Dataset(numbers, numbers)).link()


def test_a_link_made_in_a_hubs_notebook_leads_to_the_readers_own_server(monkeypatch, tmp_path):
    monkeypatch.setenv("JUPYTERHUB_SERVICE_PREFIX", "/user/ada/")
    monkeypatch.setenv("JUPYTERHUB_ROOT_DIR", str(tmp_path))
    monkeypatch.setenv("JUPYTERHUB_PUBLIC_HUB_URL", "https://example.edu/hub/")
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ValueError, match="comes with the lessons"):
        bl.Lab().link()
    (tmp_path / "week 1").mkdir()
    (tmp_path / "week 1/app.ipynb").touch()
    page = "https://example.edu/hub/user-redirect/voila/render/week%201/app.ipynb?"
    assert bl.Lab().link().startswith(page)
