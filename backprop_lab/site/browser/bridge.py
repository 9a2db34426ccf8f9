"""Python's end of the widgets' connection to the page; page/bridge.js is the other.

There is no kernel. Each message from the page gets one batch of messages in return.
"""

import json
from collections.abc import Sequence

import comm

from . import lazy_imports

Batch = list[tuple[str, list[bytes]]]  # each message as JSON, with its buffers
outbox: Batch = []


class PageComm(comm.base_comm.BaseComm):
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
    comm.create_comm = PageComm
    # ipywidgets asks IPython only whether there is a notebook, and it is slow to load.
    lazy_imports.stand_in("IPython", get_ipython=lambda: None)
    lazy_imports.stand_in("IPython.display", display=None, clear_output=None)
    lazy_imports.stand_in("IPython.core.interactiveshell", InteractiveShell=None)
    lazy_imports.prepare()
    from ...page import app

    app(query).comm.publish_msg("display")
    return take_batch()


def receive(content: str) -> Batch:
    message = {"content": json.loads(content), "buffers": []}
    comm.get_comm_manager().comms[message["content"]["comm_id"]].handle_msg(message)
    return take_batch()
