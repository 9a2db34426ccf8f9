"""What a setting is. The settings themselves are declared in settings.py."""

from collections.abc import Callable, Mapping, Sequence
from enum import Enum, auto
from typing import cast

from traitlets import TraitType

from .parsing import read_value, write_value


class Effect(Enum):
    """What becomes of a run in progress when a setting is changed."""

    RESTART = auto()
    NEXT_UPDATE = auto()
    LIMIT = auto()  # it changes no number of the run, only how far or how fast it goes
    DISPLAY = auto()  # nor even that; once chosen, it follows the user from problem to problem


class HasSettings:
    """Where a Setting gets and puts its value."""

    def _value_of(self, name: str) -> object:
        raise NotImplementedError

    def _assign(self, name: str, value: object) -> None:
        raise NotImplementedError


class Setting[Value, Given](TraitType[Value, Given]):
    """All that is known of one setting. `Given` is what may be assigned; `Value` is what is kept.

    It is a trait, so that on a Lab it can be observed, or linked to a widget.
    """

    name: str

    def __init__(
        self,
        default: Value,
        check: Callable[[object], Value],
        *,
        read: Callable[[str], object] = read_value,
        write: Callable[[Value], str] = write_value,
        words: Callable[[Value], str] | None = None,
        group: str = "",
        label: str = "",
        hint: str = "",
        choices: Mapping[str, str] | None = None,
        slider: Sequence[float] = (),
        effect: Effect = Effect.RESTART,
        draws_weights: bool = False,
        prepares_data: bool = False,
        in_terminal: bool = True,
    ) -> None:
        super().__init__()
        self.initial, self.check = default, check
        self.read, self.write = read, write  # from and to the text of a box, a link or a command
        self._words = words
        self.group = group  # its heading in the menu of settings, if it is there
        self.label, self.hint = label, hint
        self.choices = choices  # for a drop-down: each value's text, and what is shown for it
        self.slider = slider  # its stops
        self.effect = effect
        self.draws_weights = draws_weights  # a new value asks for other starting weights
        self.prepares_data = prepares_data  # it splits or scales the patterns, or adds to them
        self.in_terminal = in_terminal

    def __set_name__(self, owner: type, name: str) -> None:
        self.class_init(owner, name)

    def get(self, obj: object, cls: object = None) -> Value:
        return cast(Value, cast(HasSettings, obj)._value_of(self.name))

    def set(self, obj: object, value: Given) -> None:
        cast(HasSettings, obj)._assign(self.name, value)

    def in_words(self, value: Value) -> str:
        """For a legend."""
        if self._words:
            return self._words(value)
        name = self.name.replace("_", " ")
        if isinstance(value, bool):
            return f"{name} {'on' if value else 'off'}"
        if isinstance(value, float):
            return f"{name} {value:g}"
        return f"{name} {value}"
