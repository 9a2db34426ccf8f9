"""This module writes a scene or a worksheet as named parts, and reads it back.

A scene is an experiment at one moment, with the page that shows it, and a `Sheet` is a worksheet.
experiment/course.py explains their fields. A scene's `plan` is what its run starts with, its
`source` is a Dataset or a built-in problem's name, and its `pins` are runs kept for comparison.

A part is a key and its value. Links and course files have the same parts, whose names must never
change. A part that is read may be a JSON value, or its text in a link.
"""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import TypedDict, cast

from ..engine import validation
from ..engine.dataset import Dataset
from ..engine.keywords import LabKeywords
from ..engine.network import WeightPosition
from ..experiment.course import (
    USUALLY_ASKED,
    Page,
    Pair,
    PictureOptions,
    Scene,
    Sheet,
    sheet_for_update,
    standard_sheet,
)
from ..experiment.default_settings import usual_settings
from ..experiment.measurements import MOST_TRACES, Trace
from ..experiment.plan import Plan, checked_source, same_source, unprepared_data
from ..experiment.run_comparison import MOST_PINS
from ..experiment.settings.declarations import DATA_PREPARATION, MOST_EPOCHS, SETTINGS, Settings
from ..experiment.settings.parsing import read_value
from ..experiment.snapshot import STEP_SIZES, Focus, Snapshot
from ..experiment.studies import STUDIES
from ..experiment.timeline import Change, Timeline
from ..explain.explanation import Cell
from .json_file import DAMAGE_ERRORS, Json
from .run_json import (
    change_from_json,
    change_to_json,
    data_from_json,
    data_in_brief,
    settings_to_json,
)

BLANK = Scene()  # a scene is written as its differences from a base, which is usually this one
ALWAYS_WRITTEN = {"hidden", "eta", "alpha", "seed"}
LONGEST_TITLE, LONGEST_PROMPT = 80, 300
# A user's own data get fixed defaults, because the settings that we suggest for them may change.
OWN_DATA_SETTINGS = cast(
    LabKeywords, Settings().only(SETTINGS.keys() - {"hidden", "weights", "rule"})
)

UncheckedParts = Mapping[str, object]  # parts as they arrive from a link or a file


class PlainParts(TypedDict, total=False):
    """Each of these parts is the field of the same name in a Scene or in its PictureOptions."""

    name: str
    group: str
    title: str
    prompt: str
    view: Page
    by: str | None
    updates: int
    phase: int | None
    show_all: bool
    log_scale: bool
    pattern: int
    selected: Cell | None
    traces: tuple[Trace, ...]
    equation: int
    hidden_axes: tuple[int, int] | None
    pairs: Mapping[str, Pair]
    reach: float
    tries: int
    tried: tuple[str, ...]
    studies: tuple[str, ...]


class SceneParts(PlainParts, LabKeywords, total=False):
    dataset: str  # the name of a built-in problem
    data: Json  # the user's own data
    changes: list[Json]
    pins: list[SceneParts]


class SheetParts(SceneParts, total=False):
    sheet: str
    ask: tuple[str, ...]
    formulas: bool
    personal: bool


def scene_to_parts(scene: Scene, base: Scene = BLANK, *, with_source: bool = True) -> SceneParts:
    """Write the parts in which the scene differs from the base."""
    plan, parts = scene.plan, SceneParts()
    if plan.settings.rule:
        raise ValueError("A link or a scene holds no code, so it cannot carry your own rule.")
    parts.update(_plain_parts(scene, base))
    if with_source and isinstance(plan.source, str):  # the source is a built-in problem
        parts["dataset"] = plan.source
    parts.update(_settings_to_write(scene, base))
    if scene.changes != base.changes:
        changes = scene.changes.items()
        parts["changes"] = [change_to_json(at, change, plan) for at, change in changes]
    if scene.pins != base.pins:  # a pinned run uses the data of its scene
        parts["pins"] = [scene_to_parts(pin, with_source=False) for pin in scene.pins]
    has_new_source = with_source and not same_source(plan.source, base.source)
    if has_new_source and isinstance(plan.source, Dataset):
        parts["data"] = data_in_brief(unprepared_data(plan.source, plan.settings))
    return parts


def _plain_parts(scene: Scene, base: Scene) -> SceneParts:
    values, base_values = vars(scene) | vars(scene.pictures), vars(base) | vars(base.pictures)
    different = [name for name in PlainParts.__annotations__ if values[name] != base_values[name]]
    return cast(SceneParts, {name: values[name] for name in different})


def _settings_to_write(scene: Scene, base: Scene) -> SceneParts:
    source, settings = scene.plan.source, scene.plan.settings
    # Whatever is not the general default is written, in case a problem's own settings change.
    wanted = ALWAYS_WRITTEN | settings.differences(Settings())
    if isinstance(source, str):  # a built-in problem has settings of its own
        wanted |= settings.differences(usual_settings(source))
    if base is not BLANK:
        wanted |= settings.differences(base.plan.settings)
    if wanted & DATA_PREPARATION:  # otherwise the goal would be adapted to the changed data
        wanted.add("goal")
    if scene.title and base is BLANK:  # otherwise the reader's own notation would be used
        wanted.add("notation")
    values = settings_to_json(settings)
    return cast(SceneParts, {name: value for name, value in values.items() if name in wanted})


def scene_from_parts(parts: UncheckedParts, base: Scene = BLANK) -> tuple[Scene, list[str]]:
    """Read the parts that make sense, and return a complaint about each one that does not."""
    scene, complaints = base, []
    # The changes are checked against the network, and the pins share its data, so they come last.
    for name in sorted(parts, key=lambda name: name in ("changes", "pins")):
        try:
            scene = with_part(scene, name, parts[name])
        except DAMAGE_ERRORS as error:
            reason = f"It lacks {error}." if isinstance(error, KeyError) else error
            complaints.append(f"{name[:40]}: {reason}")
    if "data" in parts:
        scene = replace(scene, settings=OWN_DATA_SETTINGS | scene.settings)
    return scene, complaints


def with_part(scene: Scene, name: str, value: object) -> Scene:
    """Check one part, and return the scene with that part set."""
    if name in vars(scene.pictures):
        return replace(scene, pictures=_with_picture_option(scene.pictures, name, value))
    match name:
        case "name":
            return replace(scene, name=_read_text(value, name, LONGEST_TITLE))
        case "group":
            return replace(scene, group=_read_text(value, name, LONGEST_TITLE))
        case "title":
            return replace(scene, title=_read_text(value, name, LONGEST_TITLE))
        case "prompt":
            return replace(scene, prompt=_read_text(value, name, LONGEST_PROMPT))
        case "view":
            return replace(scene, view=Page(validation.choice(value, name, list(Page))))
        case "by":
            return replace(scene, by=validation.choice(value, "step size", STEP_SIZES))
        case "updates":
            updates = validation.whole_number(_scalar(value), "number of updates")
            return replace(scene, updates=updates)
        case "phase":
            phase = _scalar(value)
            checked_phase = None if phase is None else validation.whole_number(phase, name)
            return replace(scene, phase=checked_phase)
        case "show_all":
            return replace(scene, show_all=validation.switch(_scalar(value), name))
        case "pattern":
            return replace(scene, pattern=validation.whole_number(_scalar(value), name))
        case "selected":
            return replace(scene, selected=_read_cell(value) if _read_list(value) else None)
        case "equation":
            equation = validation.whole_number(_scalar(value), "equation's phase")
            return replace(scene, equation=equation)
        case "tried":
            return replace(scene, tried=tuple(map(str, _read_list(value))))
        case "studies":
            kinds = [validation.choice(kind, "study", STUDIES) for kind in _read_names(value)]
            return replace(scene, studies=tuple(kinds))
        case "dataset":
            return replace(scene, source=checked_source(value))
        case "data":
            if not isinstance(value, dict):
                raise ValueError("It must hold the patterns and the targets.")
            return replace(scene, source=data_from_json(value))
        case "changes":
            return replace(scene, changes=_read_changes(_read_list(value), scene))
        case "pins":
            return replace(scene, pins=_read_pins(_read_list(value), scene))
    validation.names([name], "setting", SETTINGS)
    setting = SETTINGS[name]
    checked = setting.check(setting.read(value) if isinstance(value, str) else value)
    return replace(scene, settings=scene.settings | cast(LabKeywords, {name: checked}))


def _with_picture_option(options: PictureOptions, name: str, value: object) -> PictureOptions:
    match name:
        case "log_scale":
            return replace(options, log_scale=validation.switch(_scalar(value), name))
        case "traces":
            saved = _read_list(value)[:MOST_TRACES]
            return replace(options, traces=tuple(_read_trace(trace) for trace in saved))
        case "hidden_axes":
            if not _read_list(value):
                return replace(options, hidden_axes=None)
            across, up = _read_indices(value, 2)
            return replace(options, hidden_axes=(across, up))
        case "pairs":
            return replace(options, pairs=_read_pairs(value))
        case "reach":
            reach = validation.number(_scalar(value), "reach of the map", 1e-9, 1e4)
            return replace(options, reach=reach)
        case "tries":
            tries = validation.whole_number(_scalar(value), "number of tries", 1, 9)
            return replace(options, tries=tries)
    raise NotImplementedError(f"The picture option {name} has no reader.")


def _read_text(value: object, what: str, longest: int) -> str:
    text = " ".join(str(value).split())
    if len(text) > longest or not isinstance(value, str):
        raise ValueError(f"A scene's {what} is text of up to {longest} characters.")
    return text


def _scalar(value: object) -> object:
    """In a link, a number, a switch or None arrives as text."""
    return read_value(value) if isinstance(value, str) else value


def _collection(value: object) -> object:
    """In a link, a list or a dict arrives as JSON text."""
    return json.loads(value) if isinstance(value, str) and _scalar(value) else _scalar(value)


def _read_list(value: object) -> list[object]:
    items = _collection(value) or []
    if not isinstance(items, list):
        raise ValueError("It must be a list.")
    return items


def _read_names(value: object) -> list[str]:
    names = value.split(",") if isinstance(value, str) else _read_list(value)
    return [str(name) for name in names if name]


def _read_indices(value: object, length: int) -> list[int]:
    if len(_read_list(value)) != length:
        raise ValueError(f"It needs {length} numbers.")
    return [validation.whole_number(index, "place") for index in _read_list(value)]


def _read_pairs(value: object) -> dict[str, Pair]:
    """Read the weights on each panel's two axes. Each is given as [layer, row, column]."""
    saved = _collection(value)
    if not isinstance(saved, dict):
        raise ValueError("It needs two weights for each panel.")
    return {
        panel: (WeightPosition(*_read_indices(across, 3)), WeightPosition(*_read_indices(up, 3)))
        for panel, (across, up) in saved.items()
    }


def _read_cell(value: object) -> Cell:
    """Read the address of one number of the calculation: its kind, and then three indices."""
    kind, *position = _read_list(value)
    return Cell(str(kind), *_read_indices(position, 3))


def _read_trace(value: object) -> Trace:
    """Read which number is plotted over time, and for which example, if any."""
    cell, row = _read_list(value)
    return Trace(_read_cell(cell), None if row is None else validation.whole_number(row, "pattern"))


def _read_pins(saved: list[object], scene: Scene) -> tuple[Scene, ...]:
    if len(saved) > MOST_PINS:
        raise ValueError(f"A scene can have {MOST_PINS} pinned runs.")
    base = Scene(scene.source, OWN_DATA_SETTINGS if isinstance(scene.source, Dataset) else {})
    pins = []
    for parts in saved:
        if not isinstance(parts, dict):
            raise ValueError("Each needs its settings and its number of updates.")
        validation.names(parts, "part of a pinned run", (*SETTINGS, "updates", "changes"))
        pin = strict_scene_from_parts(parts, base)
        check_scene(pin)
        if pin.updates < pin.plan.schedule.per_epoch:
            raise ValueError("A pinned run needs the updates of at least one epoch.")
        pins.append(pin)
    return tuple(pins)


def strict_scene_from_parts(parts: UncheckedParts, base: Scene = BLANK) -> Scene:
    """Read a scene, and refuse it if any part makes no sense."""
    scene, complaints = scene_from_parts(parts, base)
    if complaints:
        raise ValueError(complaints[0])
    return scene


def _read_changes(saved: list[object], scene: Scene) -> Mapping[int, Change]:
    changes = {}
    for change in saved:
        if not isinstance(change, dict):
            raise ValueError("Each needs an update, an eta, an alpha and its edits.")
        at = validation.whole_number(change["update"], "time of a change", 0, scene.updates)
        changes[at] = change_from_json(at, change, scene.plan)
    return changes


def check_scene(scene: Scene) -> None:
    """Refuse a scene whose parts are each valid, but do not go together."""
    most_updates = MOST_EPOCHS * scene.plan.schedule.per_epoch
    validation.whole_number(scene.updates, "number of updates", 0, most_updates)


def scene_at_start(plan: Plan) -> Scene:
    return Scene(plan.source, plan.settings.keywords)


def scene_of_run(run: Timeline, updates: int) -> Scene:
    changes = run.changes_up_to(updates)
    return replace(scene_at_start(run.plan), updates=updates, changes=changes)


def sheet_to_parts(sheet: Sheet) -> SheetParts:
    parts = SheetParts(sheet=sheet.name)
    if sheet.plan:
        parts.update({"ask": sheet.ask, "formulas": sheet.formulas, "personal": sheet.personal})
        parts = {**parts, **scene_to_parts(scene_at_start(sheet.plan))}
    return parts


def sheet_from_parts(parts: UncheckedParts) -> Sheet:
    """Read a sheet. Any faulty part is refused, because skipping it would give another sheet."""
    rest = dict(parts)
    name = rest.pop("sheet", "1")
    if not rest:  # a name alone means the standard 2-2-1 worksheet
        return standard_sheet(name)
    is_spelt_out = "ask" in rest  # otherwise this is a handwritten address with only some settings
    if is_spelt_out and not rest.keys() & {"data", "dataset"}:
        raise ValueError("The worksheet has no data. Its link may have been cut short.")
    ask = _read_names(rest.pop("ask", list(USUALLY_ASKED)))
    formulas = validation.switch(_scalar(rest.pop("formulas", True)), "formulas")
    personal = validation.switch(_scalar(rest.pop("personal", True)), "personal")
    scene = strict_scene_from_parts(rest)
    timeline = Timeline(scene.plan)
    # The sheet uses the last example, because the first row of a truth table is all zeros.
    last_example = Focus(pattern=len(scene.plan.data))
    snapshot = Snapshot(timeline, timeline.end, last_example)
    return sheet_for_update(
        snapshot, name, ask, formulas=formulas, personal=personal, whole_batch=is_spelt_out
    )
