"""Making JupyterLite's kernel behave as the lessons expect."""

import importlib
import json
import os
from collections.abc import Sequence
from urllib.parse import urljoin

import comm
import numpy as np
import pyodide_js
from IPython.core.interactiveshell import InteractiveShell
from js import JSON
from pyodide_kernel.comm import Comm
from tqdm import tqdm

from . import imports


class JsonComm(Comm):
    """JupyterLite's own loses a None on its way to the page, and brings a null back as jsnull."""

    def publish_msg(
        self,
        msg_type: str,
        data: object = None,
        metadata: object = None,
        buffers: Sequence[bytes] | None = None,
        **keys: object,
    ) -> None:
        super().publish_msg(msg_type, JSON.parse(json.dumps(data or {})), metadata, buffers, **keys)

    def handle_msg(self, message: dict[str, object]) -> None:
        super().handle_msg({**message, "content": json.loads(json.dumps(message["content"]))})


def prepare() -> None:
    comm.create_comm = JsonComm
    shell = InteractiveShell.instance()
    shell.Completer.use_jedi = False  # it is not on the site
    keep_print_options(shell)
    tqdm.monitor_interval = 0  # or it would warn that there are no threads
    os.environ["BACKPROP_LAB_PAGE"] = urljoin(pyodide_js.lockfileBaseUrl, "../../")
    imports.prepare()
    importlib.import_module("backprop_lab.page")  # while the student is still reading


def keep_print_options(shell: InteractiveShell) -> None:
    """numpy keeps them for each asyncio task, and here each cell is a task of its own."""
    options = np.get_printoptions()

    def restore(cell: object) -> None:
        np.set_printoptions(**options)

    def remember(result: object) -> None:
        options.update(np.get_printoptions())

    shell.events.register("pre_run_cell", restore)
    shell.events.register("post_run_cell", remember)
