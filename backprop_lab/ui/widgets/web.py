"""A widget that a small JavaScript file draws from plain data, and its channel to the page."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import TypedDict
from uuid import uuid4

import anywidget
from traitlets import Dict, Unicode

from .scripts import code_of, style_sheet

Answer = Callable[[str, Sequence[object]], object]  # from a command's name and values to its result


class Message(TypedDict):
    id: object
    action: str
    values: list[object]


class Update(TypedDict):
    """What has changed in one widget's state."""

    widget: str
    values: dict[str, object]
    buffers: dict[str, int]  # for a value that is bytes: which of the message's buffers it is
    gone: list[str]


class Channel:
    """What the widgets of one screen share.

    A message costs more than most drawing does. So all that a request changes, in any of them,
    goes back with its answer.
    """

    def __init__(self, answer: Answer, lock: AbstractContextManager[object]) -> None:
        self.answer, self._lock = answer, lock
        self.changed: dict[WebWidget, set[str]] | None = None  # keys, while a request is answered

    @contextmanager
    def gathering(self) -> Iterator[dict[WebWidget, set[str]]]:
        with self._lock:
            self.changed = {}
            try:
                yield self.changed
            finally:
                self.changed = None


class WebWidget(anywidget.AnyWidget):
    """`state` goes to the browser. Nothing but requests is taken from it."""

    _esm = Unicode().tag(sync=True)
    _css = Unicode().tag(sync=True)
    state = Dict().tag(sync=True)
    identity = Unicode().tag(sync=True)  # by which a reloaded page knows the widget again

    def __init__(self, script: str, channel: Channel) -> None:
        # Every screen has one clock, so that is the widget that brings the style sheet.
        style = style_sheet() if script == "clock" else ""
        super().__init__(
            _esm=code_of(script), _css=style, _dom_classes=[f"bl-{script}"], identity=uuid4().hex
        )
        self._channel = channel
        self.on_msg(self._reply)

    def show(self, state: Mapping[str, object]) -> None:
        """Only the entries that differ from the last are sent."""
        old = self.state
        keys = {key for key, value in state.items() if key not in old or old[key] != value}
        keys |= old.keys() - state.keys()
        if keys:
            old.clear()  # in place, since ipywidgets would send a new dict at once
            old.update(state)
            self._send_keys(keys)

    def show_again(self) -> None:
        """For a page that may have missed a message."""
        self._send_keys(set(self.state))

    def _send_keys(self, keys: set[str]) -> None:
        if self._channel.changed is None:
            self.send_state("state")
        else:
            self._channel.changed.setdefault(self, set()).update(keys)

    def _update(self, keys: set[str], buffers: list[bytes]) -> Update:
        update = Update(widget=self.model_id, values={}, buffers={}, gone=[])
        for key in keys:
            if key not in self.state:
                update["gone"].append(key)
            elif isinstance(self.state[key], bytes):
                update["buffers"][key] = len(buffers)
                buffers.append(self.state[key])
            else:
                update["values"][key] = self.state[key]
        return update

    def _reply(self, widget: object, message: Message, received: object) -> None:
        with self._channel.gathering() as changed:
            result = self._channel.answer(message["action"], message["values"])
            buffers: list[bytes] = []
            updates = [each._update(keys, buffers) for each, keys in changed.items()]
            self.send({"id": message["id"], "result": result, "updates": updates}, buffers)
