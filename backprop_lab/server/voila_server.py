"""Configures Voilà to serve the app and nothing else. The entry point is `run_server`."""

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
    LONG_LINK_PATH,
    NOTICES,
    AppPageHandler,
    GoodbyeHandler,
    KernelSocketHandler,
    LinkLengthLimit,
    LongLinkHandler,
    RollCallHandler,
)
from .seats import Room

REPLACED_HANDLERS = {
    TornadoVoilaHandler: AppPageHandler,
    VoilaKernelWebsocketHandler: KernelSocketHandler,
    VoilaShutdownKernelHandler: GoodbyeHandler,
}
# Tornado drops a longer request with no message, and browsers send addresses of up to 2 MB.
MAX_HEADER_BYTES = 3_000_000
ZMQ_SOCKETS_PER_STUDENT = 5
CLEANUP_INTERVAL_MS = 500


class AppKernelSpecs(KernelSpecManager):
    """Starts `app_kernel.py` with this Python, whatever other kernels the user has installed."""

    def _kernel_dirs_default(self) -> list[str]:
        return []

    def get_kernel_spec(self, kernel_name: str) -> KernelSpec:
        spec = super().get_kernel_spec(kernel_name)
        spec.argv = [sys.executable, "-m", "backprop_lab.server.app_kernel"]
        spec.argv += [
            "-f",
            "{connection_file}",
            "--log-level=ERROR",
            "--HistoryManager.enabled=False",
        ]
        return spec


class QuickGzip(GZipContentEncoding):
    GZIP_LEVEL = 1  # The usual level, 6, saves a little more but takes three times as long.


class AppServer(Voila):
    """Voilà with this package's handlers, listening on sockets that are already open."""

    room: Room
    sockets: list[socket.socket]

    def init_handlers(self) -> list[URLSpec]:
        routes = [URLSpec(LONG_LINK_PATH, LongLinkHandler), URLSpec("/roll-call", RollCallHandler)]
        for pattern, handler, *options in super().init_handlers():
            if not issubclass(handler, (LoginFormHandler, LogoutHandler)):
                routes.append(URLSpec(pattern, REPLACED_HANDLERS.get(handler, handler), *options))
        return routes

    def load_config_file(self, filename: str, path: list[str] | None = None) -> None:
        """Loads nothing, so that the user's own voila.json or voila.py cannot change the app."""

    def listen(self) -> None:
        # The room cannot go in `tornado_settings`, because traitlets would make a copy of it.
        self.app.settings["room"] = self.room
        self.app.settings["jinja2_env"] = NOTICES  # Jupyter's handlers find error.html here.
        self.app.add_transform(QuickGzip)
        # ZeroMQ has its own limit on sockets, which is too low for a large room.
        context = self.kernel_manager.context
        extra_sockets = ZMQ_SOCKETS_PER_STUDENT * self.room.size
        context.set(zmq.MAX_SOCKETS, context.get(zmq.MAX_SOCKETS) + extra_sockets)
        HTTPServer(
            LinkLengthLimit(self.app, self.token),
            max_header_size=MAX_HEADER_BYTES,
            idle_connection_timeout=30,  # In seconds. Each idle connection holds an open file.
        ).add_sockets(self.sockets)
        self.ioloop = IOLoop.current()
        PeriodicCallback(
            lambda: self.room.stop_unused_kernels(self.kernel_manager), CLEANUP_INTERVAL_MS
        ).start()
        try:
            self.ioloop.start()
        except KeyboardInterrupt:
            pass
        finally:
            self.stop()


def run_server(sockets: list[socket.socket], room: Room, token: str, local: bool) -> None:
    """Serves the app until Ctrl+C. A `local` server answers only to this machine's own names."""
    server_settings = {
        "notebook_path": str(NOTEBOOKS / "app.ipynb"),
        "root_dir": str(NOTEBOOKS),
        "token": token,
        "cookie_secret": cookie_secret(token),
        "log_level": logging.ERROR,
        "tornado_settings": {
            # Without a token, a web page could reach the app by pointing its name at 127.0.0.1.
            "allow_remote_access": not local,
            "log_function": lambda _: None,  # A log of the addresses would show the token.
            # Pings reveal a laptop that has gone to sleep. The times are in milliseconds.
            "ws_ping_interval": 10_000,
            "ws_ping_timeout": 30_000,
        },
    }
    page_settings = {
        "template": "backprop-lab",
        "allow_template_override": "NO",
        "file_allowlist": [],
        "kernel_spec_manager_class": AppKernelSpecs,
    }
    # Tornado misreads the two ping settings as seconds, and would log a warning about them.
    logging.getLogger("tornado.general").setLevel(logging.ERROR)
    scratch = tempfile.mkdtemp(prefix="backprop-lab-")
    # Small matrices gain nothing from threads. The scratch folder keeps the kernels out of the
    # user's IPython profile.
    os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", IPYTHONDIR=scratch)
    server = AppServer(
        config=Config({"Voila": server_settings, "VoilaConfiguration": page_settings})
    )
    server.room, server.sockets = room, sockets
    try:
        server.initialize([])
        server.start()
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
