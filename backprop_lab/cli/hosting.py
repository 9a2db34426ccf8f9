"""Serving the app with Voilà: to oneself, or to a class."""

import ipaddress
import logging
import os
import secrets
import shutil
import socket
import tempfile
import threading
import webbrowser
from typing import Any
from urllib.parse import quote

import psutil
from jupyter_client.kernelspec import KernelSpecManager
from tornado.httpserver import HTTPServer
from tornado.ioloop import IOLoop, PeriodicCallback
from tornado.netutil import bind_sockets
from traitlets.config import Config
from voila.app import Voila

from ..engine import checks
from .lessons import NOTEBOOKS
from .room import Room

USUAL_PORT = 8866
EXTENSIONS = [
    "anywidget",
    "bqplot",
    "bqscales",
    "@jupyter-widgets/jupyterlab-manager",
    "@voila-dashboards/widgets-manager8",
]


class OwnKernel(KernelSpecManager):
    """Always this Python, whatever other kernels the user has installed."""

    def _kernel_dirs_default(self) -> list[str]:
        return []

    def get_kernel_spec(self, kernel_name: str) -> Any:
        spec = super().get_kernel_spec(kernel_name)
        spec.argv = [*spec.argv, "--log-level=ERROR", "--HistoryManager.enabled=False"]
        return spec


class Server(Voila):
    room: Room
    sockets: list[socket.socket]

    def init_handlers(self) -> list[Any]:
        return self.room.guard(super().init_handlers())

    def load_config_file(self, *_: Any, **__: Any) -> None:
        """A voila.json or voila.py that happens to be lying about is not ours to obey."""

    def listen(self) -> None:
        HTTPServer(self.app).add_sockets(self.sockets)
        self.ioloop = IOLoop.current()
        PeriodicCallback(lambda: self.room.tidy(self.kernel_manager), 2000).start()
        try:
            self.ioloop.start()
        except KeyboardInterrupt:
            pass
        finally:
            self.stop()


def listening(host: str, port: int | None) -> list[socket.socket]:
    """The port asked for; or, with none asked for, the first free one from 8866."""
    for candidate in range(USUAL_PORT, USUAL_PORT + 50) if port is None else [port]:
        try:
            return bind_sockets(candidate, host)
        except OSError as error:
            reason = error.strerror
    raise ValueError(f"Cannot listen on {host}, port {candidate}: {reason}. Try another --port.")


def run(sockets: list[socket.socket], room: Room, token: str, local: bool) -> None:
    app = {
        "notebook_path": str(NOTEBOOKS / "app.ipynb"),
        "root_dir": str(NOTEBOOKS),
        "token": token,
        "log_level": logging.ERROR,
        "tornado_settings": {
            # Without a token, a web page could reach the app by pointing its name at 127.0.0.1.
            "allow_remote_access": not local,
            "log_function": lambda _: None,  # addresses hold the token
            "ws_ping_interval": 10_000,
            "ws_ping_timeout": 30_000,  # so that a sleeping laptop is noticed
        },
    }
    page = {
        "template": "backprop-lab",
        "allow_template_override": "NO",
        "file_allowlist": [],
        "extension_allowlist": EXTENSIONS,
        "kernel_spec_manager_class": OwnKernel,
    }
    logging.getLogger("tornado.general").setLevel(logging.ERROR)  # it misreads those two as seconds
    scratch = tempfile.mkdtemp(prefix="backprop-lab-")
    # Small matrices gain nothing from threads; and kernels should neither read nor write
    # the user's IPython profile.
    os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", IPYTHONDIR=scratch)
    server = Server(config=Config({"Voila": app, "VoilaConfiguration": page}))
    server.room, server.sockets = room, sockets
    try:
        server.initialize([])
        server.start()
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def open_app(port: int | None = None, no_browser: bool = False) -> None:
    sockets = listening("127.0.0.1", port)
    address = f"http://127.0.0.1:{sockets[0].getsockname()[1]}/"
    print(f"backprop_lab is at {address}\nPress Ctrl+C to stop.", flush=True)
    if not no_browser:
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    run(sockets, Room(50), token="", local=True)


def serve_class(
    host: str, students: int, token: str | None, no_token: bool, port: int | None = None, **_: Any
) -> None:
    room = Room(checks.whole(students, "number of students", 1))
    token = "" if no_token else token or secrets.token_hex(8)
    sockets = listening(host, port)
    bound, port = sockets[0].getsockname()[:2]
    names = [bound]
    if ipaddress.ip_address(bound).is_unspecified:
        cards = (card for cards in psutil.net_if_addrs().values() for card in cards)
        found = [card.address for card in cards if card.family == socket.AF_INET]
        names = [name for name in found if not name.startswith("127.")] or found
    print("Hand out this link" + " (the one on your students' network)" * (len(names) > 1) + ":")
    for name in names:
        query = f"?token={quote(token)}" if token else ""
        print(f"  http://{f'[{name}]' if ':' in name else name}:{port}/{query}")
    print(f"The room holds {room.seats} students. Press Ctrl+C to stop.", flush=True)
    run(sockets, room, token, local=not token and ipaddress.ip_address(bound).is_loopback)
