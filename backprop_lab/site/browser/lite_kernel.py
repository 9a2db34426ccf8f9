"""Makes the kernel of JupyterLite (JupyterLab in a browser) behave as the lessons expect."""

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

from ...data.file_io import NO_FILES
from . import lazy_imports

NO_DRIVE = (
    "Python cannot reach your files here. That needs HTTPS, and a window that is not private. "
    "To keep a run, use Save & share in its workbench."
)


class JsonComm(Comm):
    """A widget's channel to the page. It uses JSON, as JupyterLite's `Comm` mishandles None."""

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
    shell.Completer.use_jedi = False  # The site does not include jedi.
    keep_print_options(shell)
    tqdm.monitor_interval = 0  # Otherwise tqdm warns that it cannot start a thread.
    # Links lead to the app, which is two folders above Python's files.
    os.environ["BACKPROP_LAB_PAGE"] = urljoin(pyodide_js.lockfileBaseUrl, "../../")
    refuse_files_without_a_drive()
    lazy_imports.prepare()
    importlib.import_module("backprop_lab.page")  # The app loads while the student reads.


def refuse_files_without_a_drive() -> None:
    """JupyterLite keeps files in /drive. Without it, a saved file would be lost silently."""
    if not os.path.isdir("/drive"):
        os.environ[NO_FILES] = NO_DRIVE
        os.mkdir("/files-need-https", mode=0o555)  # A read-only folder makes `open` fail too.
        os.chdir("/files-need-https")


def keep_print_options(shell: InteractiveShell) -> None:
    """numpy keeps its print options per asyncio task, and JupyterLite runs each cell as a task."""
    options = np.get_printoptions()

    def restore(cell: object) -> None:
        np.set_printoptions(**options)

    def remember(result: object) -> None:
        options.update(np.get_printoptions())

    shell.events.register("pre_run_cell", restore)
    shell.events.register("post_run_cell", remember)
