"""The menu of settings, and the fields that edit one setting here or in another form."""

from typing import NamedTuple, NotRequired, TypedDict

from ...data.problems.catalogue import PROBLEMS
from ...engine import validation
from ...engine.activations import ACTIVATIONS
from ...engine.losses import LOSSES, SSE
from ...experiment.settings.declarations import SETTINGS, Settings
from ...experiment.snapshot import Snapshot
from .caption import Control, Options
from .commands import Commands, request_for
from .view_state import View, Viewer

MOST_SWITCHES = 12  # with more inputs than this, their names are typed
COMMANDS = Commands[Viewer]()


class Switch(NamedTuple):
    name: str
    on: bool


class FieldState(TypedDict):
    name: str
    label: str
    hint: str
    value: str
    options: Options | None  # None for a text box
    switches: NotRequired[list[Switch]]  # a switch for each input, in place of the text box


class Offer(TypedDict):
    text: str
    button: Control


class Group(TypedDict):
    title: str
    fields: list[FieldState]


class MenuState(TypedDict):
    groups: list[Group]
    offer: Offer | None  # a suggestion of a better learning rate


def settings_menu(snapshot: Snapshot, view: View) -> MenuState:
    groups: dict[str, list[FieldState]] = {}
    settings, left_out = snapshot.settings, not_applicable(snapshot)
    for name, setting in SETTINGS.items():
        if setting.group and name not in left_out:
            state = inputs_field(snapshot) if name == "inputs_off" else field(name, settings)
            groups.setdefault(setting.group, []).append(state)
    return MenuState(
        groups=[Group(title=title, fields=fields) for title, fields in groups.items()],
        offer=eta_offer(snapshot),
    )


def field(name: str, settings: Settings) -> FieldState:
    setting, value, options = SETTINGS[name], settings.text(name), None
    if setting.choices:
        options = list(setting.choices.items())
        if value not in setting.choices:  # the value was set from Python or by a link
            options.append((value, value))
    return FieldState(
        name=name, label=setting.label, hint=setting.hint, value=value, options=options
    )


def inputs_field(snapshot: Snapshot) -> FieldState:
    state, names = field("inputs_off", snapshot.settings), snapshot.data.all_input_names
    if len(names) <= MOST_SWITCHES:
        state["label"], state["hint"] = "Inputs", "One that is off is held at 0"
        off = snapshot.settings.inputs_off
        state["switches"] = [Switch(name, name not in off) for name in names]
    return state


def eta_offer(snapshot: Snapshot) -> Offer | None:
    """Offer a learning rate that suits a newly chosen optimiser or reduction (sum or mean)."""
    eta, method = snapshot.suggested_eta, snapshot.plan.method
    if eta is None:
        return None
    choice = method.optimizer.label
    if not method.optimizer.is_adaptive:
        choice += f" and the {method.conventions.reduction}"
    old_eta = snapshot.settings.eta
    text = f"The learning rate η is still {old_eta:g}. With {choice}, {eta:g} should fit."
    request = request_for(type_setting, "eta", SETTINGS["eta"].write(eta))
    return Offer(text=text, button=Control(label=f"Use η = {eta:g}", request=request))


def not_applicable(snapshot: Snapshot) -> set[str]:
    """Return the names of the settings that would do nothing for this problem."""
    source, settings, names = snapshot.plan.source, snapshot.settings, set()
    is_built_in_and_generated = isinstance(source, str) and PROBLEMS[source].generated
    if not is_built_in_and_generated:
        names.add("noise")
        if not settings.held_out:
            names.add("data_seed")
    if snapshot.data.patterns.shape[1] != 2:
        names.add("extras")  # extra inputs that are computed from the two
    if len(snapshot.data.all_input_names) == 1:
        names.add("inputs_off")
    if not snapshot.network.activation_functions[-1].is_linear and not settings.scale_targets:
        names.add("scale_targets")
    return names


@COMMANDS.add
def type_setting(viewer: Viewer, name: str, text: str) -> None:
    setting = SETTINGS[validation.choice(name, "setting", SETTINGS)]
    changes = {name: setting.check(setting.read(text))}
    # If the loss does not suit the new output, change both, or each menu would block the other.
    loss = LOSSES[viewer.snapshot.settings.loss]
    if name == "output" and not loss.suits(ACTIVATIONS[changes[name]]):
        changes["loss"] = SSE.name
    viewer.experiment.configure(changes)


@COMMANDS.add
def switch_input(viewer: Viewer, name: str, on: bool) -> None:
    off = set(viewer.snapshot.settings.inputs_off)
    viewer.experiment.configure({"inputs_off": list(off - {name} if on else off | {name})})
