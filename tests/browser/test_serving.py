import asyncio
import time
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import Request, urlopen

import pytest
from driving import COMMAND, app_server, running
from student import Student

from backprop_lab.cli import room


def fetch(url, **headers):
    try:
        with urlopen(Request(url, headers=headers), timeout=60) as response:
            return response.status, response.read().decode()
    except HTTPError as error:
        return error.code, error.read().decode()


def in_a_loop(coroutine):
    """In a thread of its own, since Playwright may hold this one's event loop."""
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(1) as pool:
        pool.submit(asyncio.run, coroutine).result()


def test_the_app_serves_no_files_and_answers_to_no_other_name(tmp_path):
    (tmp_path / "private.png").write_text("PRIVATE")
    with running([*COMMAND, "--port", "0", "--no-browser"], cwd=tmp_path) as server:
        for path in (
            "private.png",
            "voila/files/private.png",
            "voila/files/app.ipynb",
            "api/contents",
            "voila/files/solutions/01-watch-xor-learn.txt",
            "voila/render/00-start-here.ipynb",
        ):
            assert fetch(server.url + path)[0] in (403, 404), path
        assert fetch(server.url, Host="rebound.example")[0] == 403
        assert not server.kernels()


def test_a_class_needs_the_token_runs_no_code_and_fills_the_room(tmp_path):
    command = [*COMMAND, "serve", "--host", "127.0.0.1", "--port", "0", "--students", "2"]
    with running(command) as server:
        assert "token=" in server.url
        assert "kernelId" not in fetch(urlsplit(server.url)._replace(query="").geturl())[1]
        assert not server.kernels()

        async def lesson():
            heavy, light = await asyncio.gather(*(Student().enter(server.url) for _ in range(2)))
            status, page = await asyncio.to_thread(fetch, server.url)
            assert status == 503 and "The room is full" in page

            light.send(
                "execute_request", {"code": f"open(r'{tmp_path}/ran', 'w')", "silent": False}
            )
            await heavy.ask("picker", "open", "digits")
            await heavy.ask("transport", "speed", "max")
            await heavy.ask("transport", "play")
            busy = asyncio.create_task(heavy.watch(1))
            await light.ask("transport", "forward")
            await busy
            assert light.state("transport")["status"].startswith("Epoch 1 ·")
            assert light.state("picker")["title"] == "XOR" and not (tmp_path / "ran").exists()

        in_a_loop(lesson())


def test_a_port_in_use_is_one_line():
    with app_server() as server:
        again = [*COMMAND, "--no-browser", "--port", str(urlsplit(server.url).port)]
        with running(again, r"Cannot listen|$") as second:
            second.process.wait(60)
            assert second.log.read_text().startswith("backprop-lab: Cannot listen")


class Kernels:
    def __init__(self, **connections):
        self.connections = connections

    def list_kernel_ids(self):
        return list(self.connections)

    def kernel_model(self, name):
        return {"connections": self.connections[name]}

    async def shutdown_kernel(self, name, now):
        del self.connections[name]


@pytest.mark.parametrize(
    ("wait", "left"), [(5, {"reader", "cut_off", "stayed"}), (100, {"reader", "stayed"})]
)
def test_who_keeps_a_kernel(wait, left, monkeypatch):
    kernels, seats = Kernels(reader=1, cut_off=0, closed=0, stayed=1), room.Room(9)
    seats.leaving = {"closed", "stayed"}
    in_a_loop(seats.tidy(kernels))
    later = time.monotonic() + wait
    monkeypatch.setattr(room, "time", type("Clock", (), {"monotonic": lambda: later}))
    in_a_loop(seats.tidy(kernels))
    assert set(kernels.connections) == left
