"""Everything that can be set on an experiment, each declared once.

The menu, the sliders, links, files, the legend, the terminal and `Lab`'s attributes all follow
from the class Declarations. The class Settings, at the end, holds one value for each setting.
setting.py explains the arguments of a declaration. The first two are the default and the check.
"""

import json
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from typing import Any, Literal, Unpack, cast

import numpy as np
from numpy.typing import ArrayLike

from ...engine import validation
from ...engine.activations import ACTIVATIONS, HIDDEN_ACTIVATIONS, SIGMOID
from ...engine.conventions import BIASES, DEFAULT_CONVENTIONS, REDUCTIONS
from ...engine.formatting import dashed
from ...engine.initialization import InitialRange, checked_range
from ...engine.inputs.scaling import EXTRAS
from ...engine.keywords import LabKeywords, WeightRange
from ...engine.losses import LOSSES, SSE
from ...engine.matrices import Layers, are_equal
from ...engine.optimizers import MOMENTUM, OPTIMIZERS
from ...engine.step import Rule
from ...explain.notation import NOTATIONS, RAIZADA
from .parsing import (
    read_count,
    read_layers,
    read_list,
    read_names,
    read_range,
    read_value,
    write_names,
    write_range,
)
from .setting import Effect, HasSettings, Setting

MOST_LAYERS, MOST_UNITS = 8, 128
MOST_EPOCHS = 2_000_000
MOST_SEED = 2**32 - 1
# These are the headings in the settings menu.
NETWORK, LEARNING, STOPPING, DATA, DISPLAY = "Network", "Learning", "Stopping", "Data", "Display"
# These are the values of the setting `measure`.
AUTO, LOSS, SQUARED_ERROR, ACCURACY = "auto", "loss", "sse", "accuracy"
YES_OR_NO = {"false": "no", "true": "yes"}
# The slider for η has eight stops in each power of ten, from 0.0001 to 20.
ETA_DIGITS = (1, 1.2, 1.5, 2, 3, 4, 5, 7)
ETA_STOPS = [float(f"{digits}e{power}") for power in range(-4, 1) for digits in ETA_DIGITS]
ETA_STOPS += [10.0, 12.0, 15.0, 20.0]

Hidden = int | tuple[int, ...]  # One layer is a plain number, so that it can be tied to a slider.
Speed = float | Literal["max"]


def or_none[Value](check: Callable[[object], Value]) -> Callable[[object], Value | None]:
    """Return a check that also accepts None."""
    return lambda value: None if value is None else check(value)


def checked_hidden(value: object) -> Hidden:
    sizes = list(value) if isinstance(value, tuple | list | np.ndarray | range) else [value]
    if sizes in ([], [0]):
        return 0
    if len(sizes) > MOST_LAYERS:
        raise ValueError(f"The workbench takes at most {MOST_LAYERS} hidden layers.")
    counts = [
        validation.whole_number(n, "number of hidden units in a layer", 1, MOST_UNITS)
        for n in sizes
    ]
    return counts[0] if len(counts) == 1 else tuple(counts)


def layers_of(hidden: Hidden) -> tuple[int, ...]:
    if isinstance(hidden, tuple):
        return hidden
    return (hidden,) if hidden else ()


def checked_max_epochs(value: object) -> int:
    if value is None:
        return MOST_EPOCHS
    return validation.whole_number(value, "max_epochs", 1, MOST_EPOCHS)


def checked_speed(value: object) -> Speed:
    return "max" if value == "max" else validation.number(value, "speed (or max)", 0.01, 1e6)


def checked_extras(value: object) -> tuple[str, ...]:
    if value is None:
        return ()
    given = value if isinstance(value, tuple | list) else [value]
    return tuple(dict.fromkeys(validation.choice(extra, "extra input", EXTRAS) for extra in given))


def checked_inputs_off(value: object) -> tuple[str, ...]:
    """Check only that these are names. plan.py checks later that the data have such inputs."""
    if value is None:
        return ()
    given = value if isinstance(value, tuple | list) else [value]
    if not all(isinstance(name, str) for name in given):
        raise ValueError("Name the inputs to switch off, as in inputs_off=['x1'].")
    return tuple(sorted({str(name) for name in given}))


def read_weights(text: str) -> object:
    return None if read_value(text) is None else json.loads(text)


def write_weights(weights: Layers | None) -> str:
    if weights is None:
        return "none"
    return json.dumps([w.tolist() for w in weights], separators=(",", ":"))


def labels_for(names: Collection[str]) -> dict[str, str]:
    """Label each choice of a drop-down list with its own name."""
    return {name: name.replace(",", ", ").replace("_", " ") for name in names}


def range_in_words(weight_range: InitialRange) -> str:
    if isinstance(weight_range, str):
        return weight_range.capitalize()
    return f"{weight_range[0]:g} to {weight_range[1]:g}"


class Declarations(HasSettings):
    """The settings, in menu order. The defaults are from Rajeev Raizada's XOR teaching program."""

    eta = Setting[float, float](
        1.0,
        validation.eta,
        words=lambda eta: f"η {eta:g}",
        label="Learning rate η",
        hint="How long each step is",
        slider=ETA_STOPS,
        effect=Effect.NEXT_UPDATE,
    )
    alpha = Setting[float, float](
        0.8,
        validation.alpha,
        words=lambda alpha: f"α {alpha:g}",
        label="Momentum α",
        hint="Share of the last step kept",
        slider=[hundredths / 100 for hundredths in range(100)],
        effect=Effect.NEXT_UPDATE,
    )
    hidden = Setting[Hidden, int | Sequence[int]](
        2,
        checked_hidden,
        read=read_layers,
        words=lambda hidden: f"hidden {dashed(layers_of(hidden)) or 0}",
        group=NETWORK,
        label="Units in each layer",
        hint="4,2 is two hidden layers",
        draws_weights=True,
    )
    activation = Setting[str, str](
        SIGMOID.name,
        partial(validation.choice, name="hidden activation", choices=HIDDEN_ACTIVATIONS),
        words=lambda name: name,
        group=NETWORK,
        label="Hidden activation",
        hint="The hidden units' curve",
        choices=labels_for(HIDDEN_ACTIVATIONS),
    )
    output = Setting[str, str](
        SIGMOID.name,
        partial(validation.choice, name="output activation", choices=ACTIVATIONS),
        group=NETWORK,
        label="Output activation",
        hint="It must reach the targets",
        choices=labels_for(ACTIVATIONS),
    )
    biases = Setting[str, str](
        DEFAULT_CONVENTIONS.biases,
        partial(validation.choice, name="kind of biases", choices=BIASES),
        read=lambda text: text.strip().lower(),  # Here "none" is a choice, and not Python's None.
        group=NETWORK,
        label="Biases",
        hint="Mazur leaves his fixed",
        choices=labels_for(BIASES),
    )
    weight_range = Setting[InitialRange, WeightRange](
        (-0.5, 0.5),
        checked_range,
        read=read_range,
        write=write_range,
        words=lambda weight_range: f"start {range_in_words(weight_range)}",
        group=NETWORK,
        label="Weight range",
        hint="0.5 for ±0.5; or xavier, he",
        draws_weights=True,
    )
    seed = Setting[int, int](
        0,
        partial(validation.whole_number, name="seed", high=MOST_SEED),
        read=read_count,
        group=NETWORK,
        label="Seed",
        hint="For start and shuffles",
        draws_weights=True,
    )
    loss = Setting[str, str](
        SSE.name,
        partial(validation.choice, name="loss", choices=LOSSES),
        words=lambda name: LOSSES[name].label,
        group=LEARNING,
        label="Loss",
        hint="What training lowers",
        choices={name: loss.label for name, loss in LOSSES.items()},
    )
    half = Setting[bool, bool](
        True,
        partial(validation.switch, name="half"),
        words=lambda half: "halved" if half else "not halved",
        group=LEARNING,
        label="Halve the squares",
        hint="In SSE; if not, δ gains a 2",
        choices=YES_OR_NO,
    )
    reduction = Setting[str, str](
        DEFAULT_CONVENTIONS.reduction,
        partial(validation.choice, name="reduction", choices=REDUCTIONS),
        words=lambda name: name,
        group=LEARNING,
        label="Sum or mean",
        hint="Over a batch's patterns",
        choices=labels_for(REDUCTIONS),
    )
    optimizer = Setting[str, str](
        MOMENTUM.name,
        partial(validation.choice, name="optimizer", choices=OPTIMIZERS),
        words=lambda name: OPTIMIZERS[name].label,
        group=LEARNING,
        label="Optimiser",
        hint="From gradient to change",
        choices={name: optimizer.label for name, optimizer in OPTIMIZERS.items()},
    )
    batch_size = Setting[int | None, int | None](
        None,
        or_none(partial(validation.whole_number, name="batch_size", low=1, high=10**9)),
        read=read_count,
        write=lambda size: str(size or "all"),
        words=lambda size: f"batch {size}" if size else "whole set",
        group=LEARNING,
        label="Batch size",
        hint="Patterns an update, or all",
    )
    shuffle = Setting[bool, bool](
        True,
        partial(validation.switch, name="shuffle"),
        words=lambda shuffle: "shuffled" if shuffle else "as listed",
        group=LEARNING,
        label="Order",
        hint="Of an epoch's patterns",
        choices={"true": "shuffled", "false": "as listed"},
    )
    weight_decay = Setting[float, float](
        0.0,
        partial(validation.number, name="weight_decay"),
        words=lambda decay: f"decay {decay:g}",
        group=LEARNING,
        label="Weight decay λ",
        hint="Pulls weights towards 0",
    )
    l1 = Setting[float, float](
        0.0,
        partial(validation.number, name="l1"),
        words=lambda l1: f"L1 {l1:g}",
        group=LEARNING,
        label="L1 penalty λ₁",
        hint="Pulls the small ones to 0",
    )
    goal = Setting[float | None, float | None](
        0.01,
        or_none(partial(validation.number, name="goal")),
        group=STOPPING,
        label="Goal",
        hint="Stop at this SSE, or none",
        effect=Effect.LIMIT,
    )
    max_epochs = Setting[int, int | None](
        10_000,
        checked_max_epochs,
        read=read_count,
        group=STOPPING,
        label="Epoch limit",
        hint="Stop after so many",
        effect=Effect.LIMIT,
    )
    patience = Setting[int, int](
        0,
        partial(validation.whole_number, name="patience", high=MOST_EPOCHS),
        read=read_count,
        group=STOPPING,
        label="Patience",
        hint="Epochs with no lower test error",
        effect=Effect.LIMIT,
    )
    held_out = Setting[float, float](
        0.0,
        partial(validation.number, name="held_out share", below=1),
        group=DATA,
        label="Held out",
        hint="Share kept for testing",
        prepares_data=True,
    )
    scale = Setting[bool, bool](
        False,
        partial(validation.switch, name="scale"),
        group=DATA,
        label="Scale inputs",
        hint="To mean 0 and spread 1",
        choices=YES_OR_NO,
        prepares_data=True,
    )
    scale_targets = Setting[bool, bool](
        False,
        partial(validation.switch, name="scale_targets"),
        group=DATA,
        label="Scale targets",
        hint="For a linear output",
        choices=YES_OR_NO,
        prepares_data=True,
    )
    extras = Setting[tuple[str, ...], str | Sequence[str] | None](
        (),
        checked_extras,
        read=read_list,
        words=lambda extras: "+".join(extras) or "no extra inputs",
        group=DATA,
        label="Extra inputs",
        hint="Worked out from x1 and x2",
        choices=labels_for(["none", *EXTRAS, "squares,product", ",".join(EXTRAS)]),
        draws_weights=True,
        prepares_data=True,
    )
    inputs_off = Setting[tuple[str, ...], str | Sequence[str] | None](
        (),
        checked_inputs_off,
        read=read_names,
        write=write_names,
        words=lambda names: f"without {', '.join(names)}" if names else "all inputs",
        group=DATA,
        label="Inputs switched off",
        hint="Their names, or none",
    )
    noise = Setting[float, float](
        0.0,
        partial(validation.number, name="noise", below=100),
        group=DATA,
        label="Noise",
        hint="Scatter added to the points",
    )
    data_seed = Setting[int, int](
        0,
        partial(validation.whole_number, name="data_seed", high=MOST_SEED),
        read=read_count,
        group=DATA,
        label="Data seed",
        hint="Picks points and split",
    )
    notation = Setting[str, str](
        RAIZADA.name,
        partial(validation.choice, name="notation", choices=NOTATIONS),
        group=DISPLAY,
        label="Notation",
        hint="Names, signs and shapes",
        choices={name: notation.label for name, notation in NOTATIONS.items()},
        effect=Effect.DISPLAY,
        in_terminal=False,
    )
    decimals = Setting[int | None, int | None](
        None,
        or_none(partial(validation.whole_number, name="number of decimals", high=12)),
        group=DISPLAY,
        label="Decimals",
        hint="In the matrices",
        choices={"none": "as they fit", **{str(n): str(n) for n in range(2, 13)}},
        effect=Effect.DISPLAY,
        in_terminal=False,
    )
    measure = Setting[str, str](  # the metric that the status line and the curve show
        AUTO,
        partial(validation.choice, name="measure", choices=(AUTO, LOSS, SQUARED_ERROR, ACCURACY)),
        effect=Effect.DISPLAY,
        in_terminal=False,
    )
    speed = Setting[Speed, Speed](  # the number of epochs in a second
        50, checked_speed, effect=Effect.LIMIT, in_terminal=False
    )
    weights = Setting[Layers | None, Sequence[ArrayLike] | None](  # typed initial weights
        None,
        or_none(validation.layers),
        read=read_weights,
        write=write_weights,
        words=lambda weights: "chosen start" if weights else "random start",
        in_terminal=False,
    )
    rule = Setting[Rule | None, Rule | None](  # an update rule that the user wrote
        None,
        or_none(validation.rule),
        words=lambda rule: getattr(rule, "__name__", "own rule") if rule else "true rule",
        in_terminal=False,
    )


SETTINGS: dict[str, Setting[Any, Any]] = {
    name: setting for name, setting in vars(Declarations).items() if isinstance(setting, Setting)
}
TERMINAL_SETTINGS = [name for name, setting in SETTINGS.items() if setting.in_terminal]
DATA_PREPARATION = {name for name, setting in SETTINGS.items() if setting.prepares_data}


def settings_with_effect(*effects: Effect) -> set[str]:
    """Return the names of the settings that have one of these effects."""
    return {name for name, setting in SETTINGS.items() if setting.effect in effects}


class Settings(Declarations):
    """A checked value for each setting. It never changes: `changed` gives a new one."""

    def __init__(self, values: Mapping[str, object] | None = None) -> None:
        self.values = values or {name: setting.initial for name, setting in SETTINGS.items()}

    def _value_of(self, name: str) -> object:
        return self.values[name]

    def _assign(self, name: str, value: object) -> None:
        raise AttributeError(f"Settings cannot be changed. Set {name} on the Lab itself.")

    @property
    def layers(self) -> tuple[int, ...]:
        """The size of each hidden layer."""
        return layers_of(self.hidden)

    @property
    def keywords(self) -> LabKeywords:
        return cast(LabKeywords, dict(self.values))

    def changed(self, **changes: Unpack[LabKeywords]) -> Settings:
        return self.updated(changes)

    def updated(self, changes: Mapping[str, object]) -> Settings:
        """Return a copy with these changes, after checking their names and their values."""
        validation.names(changes, "setting", SETTINGS)
        checked = {name: SETTINGS[name].check(value) for name, value in changes.items()}
        new = Settings({**self.values, **checked})
        if "weights" in changes and new.weights:  # Typed weights decide the hidden layers.
            hidden = checked_hidden([w.shape[1] for w in new.weights[:-1]])
            if "hidden" in changes and new.hidden != hidden:
                raise ValueError(f"The weights have hidden layers {hidden}, not {new.hidden}.")
            return Settings({**new.values, "hidden": hidden})
        if any(SETTINGS[name].draws_weights for name in new.differences(self)):
            return Settings({**new.values, "weights": None})
        return new

    def only(self, names: Collection[str]) -> dict[str, object]:
        return {name: value for name, value in self.values.items() if name in names}

    def differences(self, other: Settings) -> set[str]:
        """Return the names of the settings whose values differ."""
        names = {
            name
            for name in SETTINGS
            if name != "weights" and self.values[name] != other.values[name]
        }
        weights, other_weights = self.weights or (), other.weights or ()
        if weights is not other_weights and not are_equal(weights, other_weights):
            names.add("weights")
        return names

    def text(self, name: str) -> str:
        return SETTINGS[name].write(self.values[name])

    def in_words(self, name: str) -> str:
        return SETTINGS[name].in_words(self.values[name])

    def __repr__(self) -> str:
        return f"Settings({', '.join(f'{name}={value!r}' for name, value in self.values.items())})"
