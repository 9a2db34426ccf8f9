"""The commands that the page can send. Each takes the Viewer, and then the page's own values.

A request names what it acts on, since Python may be a round trip ahead of the page or behind it.
"""

from collections.abc import Callable

COMMANDS: dict[str, Callable[..., object]] = {}


def command[Function: Callable[..., object]](function: Function) -> Function:
    COMMANDS[function.__name__] = function
    return function


Address = tuple[str, int, int, int]  # a Cell, as the page sends it
