"""Voilà, set up to serve the app to a room and nothing else."""

import logging
import os
import shutil
import socket
import sys
import tempfile

import zmq
from jupyter_client.kernelspec import KernelSpec, KernelSpecManager
from jupyter_server.auth.login import LoginFormHandler
from jupyter_server.auth.logout import LogoutHandler
from tornado.httpserver import HTTPServer
from tornado.ioloop import IOLoop, PeriodicCallback
from tornado.routing import URLSpec
from tornado.web import GZipContentEncoding
from traitlets.config import Config
from voila.app import Voila
from voila.shutdown_kernel_handler import VoilaShutdownKernelHandler
from voila.tornado.handler import TornadoVoilaHandler
from voila.tornado.kernel_websocket_handler import VoilaKernelWebsocketHandler

from ..formats.lesson_file import NOTEBOOKS
from .class_link import cookie_secret
from .handlers import (
    LONGEST_HEADERS,
    NOTICES,
    REFUSAL_PATH,
    CallRoll,
    Enter,
    Leave,
    LengthLimit,
    Refuse,
    Talk,
)
from .seats import Room

OUR_HANDLERS = {
    TornadoVoilaHandler: Enter,
    VoilaKernelWebsocketHandler: Talk,
    VoilaShutdownKernelHandler: Leave,
}


class OwnKernel(KernelSpecManager):
    """Always this Python, whatever other kernels the user has installed."""

    def _kernel_dirs_default(self) -> list[str]:
        return []

    def get_kernel_spec(self, kernel_name: str) -> KernelSpec:
        spec = super().get_kernel_spec(kernel_name)
        spec.argv = [
            sys.executable,
            "-m",
            "backprop_lab.server.app_kernel",
            "-f",
            "{connection_file}",
        ]
        spec.argv += ["--log-level=ERROR", "--HistoryManager.enabled=False"]
        return spec


class QuickGzip(GZipContentEncoding):
    GZIP_LEVEL = 1  # the usual 6 saves a little more, and takes three times as long


class Server(Voila):
    room: Room
    sockets: list[socket.socket]

    def init_handlers(self) -> list[URLSpec]:
        routes = [URLSpec(REFUSAL_PATH, Refuse), URLSpec("/roll-call", CallRoll)]
        for pattern, handler, *options in super().init_handlers():
            if not issubclass(handler, (LoginFormHandler, LogoutHandler)):
                routes.append(URLSpec(pattern, OUR_HANDLERS.get(handler, handler), *options))
        return routes

    def load_config_file(self, filename: str, path: list[str] | None = None) -> None:
        """A voila.json or voila.py that happens to be lying about is not ours to obey."""

    def listen(self) -> None:
        # Not among the tornado_settings below, of which traitlets would hand over a copy.
        self.app.settings["room"] = self.room
        self.app.settings["jinja2_env"] = NOTICES  # where Jupyter's handlers look for error.html
        self.app.add_transform(QuickGzip)
        # ZeroMQ has a limit of its own, which would stop a large room. A student needs five.
        context = self.kernel_manager.context
        context.set(zmq.MAX_SOCKETS, context.get(zmq.MAX_SOCKETS) + 5 * self.room.size)
        HTTPServer(
            LengthLimit(self.app, self.token),
            max_header_size=LONGEST_HEADERS,
            idle_connection_timeout=30,  # seconds; each one is an open file
        ).add_sockets(self.sockets)
        self.ioloop = IOLoop.current()
        PeriodicCallback(lambda: self.room.tidy(self.kernel_manager), 500).start()
        try:
            self.ioloop.start()
        except KeyboardInterrupt:
            pass
        finally:
            self.stop()


def run(sockets: list[socket.socket], room: Room, token: str, local: bool) -> None:
    app = {
        "notebook_path": str(NOTEBOOKS / "app.ipynb"),
        "root_dir": str(NOTEBOOKS),
        "token": token,
        "cookie_secret": cookie_secret(token),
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
