"""A WebWidget is drawn by a small script, from plain data that Python sends.

This module joins each script's modules into one text for the anywidget library, carries requests
and replies through a Channel, and closes widgets that are no longer needed.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from pathlib import Path
from typing import TypedDict
from uuid import uuid4

import anywidget
from IPython.display import display
from ipywidgets import VBox, Widget
from traitlets import Dict, Unicode

from .commands import Reply

UI = Path(__file__).parent.parent
# No two scripts or style sheets have the same name, so a name is enough to find each.
WEB_FILES = {path.name: path for path in [*UI.glob("*/*.js"), *UI.glob("*/*.css")]}
STYLES = (
    "base.css",
    "controls.css",
    "layout.css",
    "pictures.css",
    "try_it.css",
    "matrices.css",
    "explanation.css",
    "dialogs.css",
    "course.css",
    "worksheet.css",
)

IMPORT = re.compile(r'^import \{([\w\s,]+)\} from "[\w./]*/(\w+\.js)";', re.MULTILINE)
EXPORT = re.compile(r"^export (?:const|class|function|async function) (\w+)", re.MULTILINE)
COMMENT = re.compile(r"/\*\*[\s\S]*?\*/|^ *//.*\n", re.MULTILINE)
Answer = Callable[[str, Sequence[object]], Reply]  # runs a command, given its name and its values
WidgetState = Mapping[str, object]  # any of the TypedDicts that the scripts mirror in JSDoc
# A reopened notebook has no widget, and says "model not found" or, for ever, "Loading widget...".
# This note replaces those messages. It waits first, since a live widget also takes time to appear.
RUN_AGAIN_NOTE = """\
<style>
.bl-run-again { display: none; }
.jp-Notebook .jp-OutputArea-child:not(:has(> * > .bl)) + * .bl-run-again {
  display: block;
  animation: bl-wait 3s;
}
.jp-Notebook .jp-OutputArea-child:not(:has(> * > .bl)):has(+ * .bl-run-again) { display: none; }
@keyframes bl-wait { from, to { visibility: hidden; } }
</style>
<p class="bl-run-again"><i>To bring this back, run the cells above and then this one.</i></p>"""


@cache
def web_file(name: str) -> str:
    return WEB_FILES[name].read_text(encoding="utf-8")


@cache
def modules_of(name: str) -> tuple[str, ...]:
    """Return the file and all that it needs, each after the files that it imports."""
    needed: list[str] = []
    for _, imported in IMPORT.findall(web_file(name)):
        needed += modules_of(imported)
    return tuple(dict.fromkeys([*needed, name]))


@cache
def wrapped_module(name: str) -> str:
    """Wrap a module in a function that returns its exports and keeps its other names private."""
    code = COMMENT.sub("", web_file(name))
    exports = ", ".join(EXPORT.findall(code))
    code = IMPORT.sub(r'const {\1} = modules["\2"];', code)
    code = code.replace("\nexport default ", "\nreturn ").replace("\nexport ", "\n")
    if exports:
        code += f"return {{ {exports} }};"
    return f'modules["{name}"] = (() => {{\n{code}\n}})();'


def code_of(script: str) -> str:
    """Join a script's modules, because anywidget takes one text and it cannot import a file."""
    name = f"{script}.js"
    modules = map(wrapped_module, modules_of(name))
    return "\n".join(["const modules = {};", *modules, f'export default modules["{name}"];'])


def style_sheet() -> str:
    return "\n".join(web_file(name) for name in STYLES)


class ClockState(TypedDict):
    awake: bool  # whether the browser should keep asking for frames


class Message(TypedDict):
    id: object  # the reply repeats this, so that the browser can match it to its request
    action: str  # the name of a command
    values: list[object]


class Update(TypedDict):
    """The changes to one widget's state."""

    widget: str  # its model id
    values: dict[str, object]
    buffers: dict[str, int]  # for each value that is bytes, its index among the message's buffers
    gone: list[str]  # the keys that have been removed


class Channel:
    """The widgets of one screen share a Channel.

    A message costs more than most drawing does, so every change that a request makes goes back in
    one message, with the reply.
    """

    def __init__(self, answer: Answer, lock: AbstractContextManager[object]) -> None:
        self.answer, self._lock = answer, lock
        # While a request is answered, this collects the keys that change in each widget.
        self.changed: dict[WebWidget, set[str]] | None = None

    @contextmanager
    def gathering(self) -> Iterator[dict[WebWidget, set[str]]]:
        with self._lock:
            self.changed = {}
            try:
                yield self.changed
            finally:
                self.changed = None


class WebWidget(anywidget.AnyWidget):
    """A widget that one script draws. Its `state` goes to the browser, and requests come back."""

    _esm = Unicode().tag(sync=True)  # anywidget's name for the JavaScript
    _css = Unicode().tag(sync=True)
    state = Dict().tag(sync=True)
    identity = Unicode().tag(sync=True)  # after a reload, the browser knows the widget by this

    def __init__(self, script: str, channel: Channel) -> None:
        # Every screen has one "clock" widget, which asks for frames, so it brings the style sheet.
        style = style_sheet() if script == "clock" else ""
        super().__init__(
            _esm=code_of(script), _css=style, _dom_classes=[f"bl-{script}"], identity=uuid4().hex
        )
        self._channel = channel
        self.on_msg(self._reply)

    def show(self, state: WidgetState) -> None:
        """Send the entries that differ from the last state."""
        old = self.state
        keys = {key for key, value in state.items() if key not in old or old[key] != value}
        keys |= old.keys() - state.keys()
        if keys:
            old.clear()  # the dict is changed in place, as ipywidgets would send a new one at once
            old.update(state)
            self._send_keys(keys)

    def show_again(self) -> None:
        """Send the whole state, for a browser that may have missed a message."""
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
            updates = [target._update(keys, buffers) for target, keys in changed.items()]
            self.send({"id": message["id"], "result": result, "updates": updates}, buffers)


def widgets_in(value: object) -> set[Widget]:
    """Find every widget that a value holds: children, layouts, scales, axes and marks."""
    found: set[Widget] = set()
    waiting = [value]
    while waiting:
        item = waiting.pop()
        if isinstance(item, Widget) and item not in found:
            found.add(item)
            waiting += [getattr(item, name) for name in item.keys]
        elif isinstance(item, Mapping):
            waiting += item.values()
        elif isinstance(item, list | tuple):
            waiting += item
    return found


def close_all(widgets: Iterable[Widget]) -> None:
    """ipywidgets keeps every widget until it is closed, and closing a box closes only the box."""
    for widget in widgets_in(list(widgets)):
        widget.close()


class LiveBox(VBox):
    """A box whose saved output in a notebook says how to bring the widget back."""

    def _ipython_display_(self) -> None:
        display(self._repr_mimebundle_(), raw=True)
        display({"text/html": RUN_AGAIN_NOTE}, raw=True)
