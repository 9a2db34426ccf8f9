"""The class Setting, which describes one setting. declarations.py lists all the settings."""

from collections.abc import Callable, Mapping, Sequence
from enum import Enum, auto
from typing import cast

from traitlets import TraitType

from .parsing import read_value, write_value


class Effect(Enum):
    """What happens to a run in progress when a setting is changed."""

    RESTART = auto()  # The run starts again from its initial weights.
    NEXT_UPDATE = auto()  # The run goes on, with the new value.
    LIMIT = auto()  # The run's numbers stay the same, but it goes further or faster.
    DISPLAY = auto()  # Only the display changes. The choice is carried over to other problems.


class HasSettings:
    """An object that stores the values that its Setting attributes read and assign."""

    def _value_of(self, name: str) -> object:
        raise NotImplementedError

    def _assign(self, name: str, value: object) -> None:
        raise NotImplementedError


class Setting[Value, Given](TraitType[Value, Given]):
    """One setting: its default, its check, its text form and its place on the screen.

    `Given` is the type that may be assigned, and `check` converts that to the type `Value`.
    A setting is a trait (from the traitlets library), so a Lab's setting can be linked to a widget.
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
        self.read, self.write = read, write  # These convert from and to the text that people type.
        self._words = words  # This describes a value for a legend.
        self.group = group  # the heading in the settings menu, or empty if it is not in the menu
        self.label, self.hint = label, hint
        self.choices = choices  # A drop-down list maps each value's text to a label.
        self.slider = slider  # the values at which the setting's slider can stop
        self.effect = effect
        self.draws_weights = draws_weights  # A new value replaces any typed initial weights.
        self.prepares_data = prepares_data  # The setting splits, scales or extends the data.
        self.in_terminal = in_terminal  # The setting is an option on the command line.

    def __set_name__(self, owner: type, name: str) -> None:
        self.class_init(owner, name)

    def get(self, obj: object, cls: object = None) -> Value:
        return cast(Value, cast(HasSettings, obj)._value_of(self.name))

    def set(self, obj: object, value: Given) -> None:
        cast(HasSettings, obj)._assign(self.name, value)

    def in_words(self, value: Value) -> str:
        """Describe the value briefly, for the legend of a chart."""
        if self._words:
            return self._words(value)
        name = self.name.replace("_", " ")
        if isinstance(value, bool):
            return f"{name} {'on' if value else 'off'}"
        if isinstance(value, float):
            return f"{name} {value:g}"
        return f"{name} {value}"
