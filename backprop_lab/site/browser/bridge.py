"""Connects the widgets' Python to the page, whose end of the connection is page/bridge.js.

The app has no Jupyter kernel. Each message from the page gets one batch of messages back. A "comm"
is Jupyter's name for the channel between one widget's Python and its JavaScript.
"""

import json
from collections.abc import Sequence

import comm

from . import lazy_imports

Batch = list[tuple[str, list[bytes]]]  # A message is JSON text and its binary buffers.
outbox: Batch = []


class PageComm(comm.base_comm.BaseComm):
    """A widget's channel to the page, which collects its messages in the outbox."""

    def publish_msg(
        self,
        msg_type: str,
        data: dict[str, object] | None = None,
        metadata: dict[str, object] | None = None,
        buffers: Sequence[bytes] | None = None,
        **keys: object,
    ) -> None:
        content = {"comm_id": self.comm_id, "data": data}
        message = json.dumps({"type": msg_type, "content": content, "metadata": metadata})
        outbox.append((message, [bytes(buffer) for buffer in buffers or ()]))


def take_batch() -> Batch:
    batch = outbox.copy()
    outbox.clear()
    return batch


def start(query: str) -> Batch:
    """Create the app for the address's query, and return the messages that display it."""
    comm.create_comm = PageComm
    # IPython is slow to load, and ipywidgets only asks it whether there is a notebook.
    lazy_imports.add_stub_module("IPython", get_ipython=lambda: None)
    lazy_imports.add_stub_module("IPython.display", display=None, clear_output=None)
    lazy_imports.add_stub_module("IPython.core.interactiveshell", InteractiveShell=None)
    lazy_imports.prepare()
    from ...page import app

    app(query).comm.publish_msg("display")
    return take_batch()


def receive(content: str) -> Batch:
    message = {"content": json.loads(content), "buffers": []}
    comm.get_comm_manager().comms[message["content"]["comm_id"]].handle_msg(message)
    return take_batch()
