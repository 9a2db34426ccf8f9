"""A scene or a worksheet as named parts. Links and course files have the same ones.

A part is read from a JSON value, or from its text in an address.
"""

import json
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

from ..engine import validation
from ..engine.dataset import Dataset
from ..engine.network import WeightPosition
from ..experiment.course import ASKABLE, PAGES, Scene, Sheet, sheet_of, standard_sheet
from ..experiment.default_settings import usual_settings
from ..experiment.measurements import MOST_TRACES, Trace
from ..experiment.plan import Plan, checked_source, same_source, whole
from ..experiment.run_comparison import MOST_PINS
from ..experiment.settings.declarations import MOST_EPOCHS, PREPARATION, SETTINGS, Settings
from ..experiment.settings.parsing import read_value
from ..experiment.snapshot import MOVES, Focus, Snapshot
from ..experiment.studies import STUDIES
from ..experiment.timeline import Change, Timeline
from ..explain.explanation import Cell
from .json_file import DAMAGE, Json
from .run_json import (
    change_from_json,
    change_to_json,
    data_from_json,
    data_in_brief,
    settings_to_json,
)

BLANK = Scene()
ALWAYS = {"hidden", "eta", "alpha", "seed"}
LONGEST_TITLE, LONGEST_PROMPT = 80, 300
# No catalogue says which settings suit a user's own data, and our guess at them may change.
FOR_OWN_DATA = Settings().only(SETTINGS.keys() - {"hidden", "weights", "rule"})


def words(value: object, what: str, longest: int) -> str:
    text = " ".join(str(value).split())
    if len(text) > longest or not isinstance(value, str):
        raise ValueError(f"A scene's {what} is text of up to {longest} characters.")
    return text


def plain(value: object) -> object:
    return read_value(value) if isinstance(value, str) else value


def nested(value: object) -> object:
    return json.loads(value) if isinstance(value, str) and plain(value) else plain(value)


def items(value: object) -> list[object]:
    found = nested(value) or []
    if not isinstance(found, list):
        raise ValueError("It must be a list.")
    return found


def names(value: object) -> list[str]:
    listed = value.split(",") if isinstance(value, str) else items(value)
    return [str(name) for name in listed if name]


def wholes(value: object, length: int) -> tuple[int, ...]:
    if len(items(value)) != length:
        raise ValueError(f"It needs {length} numbers.")
    return tuple(validation.whole(n, "place") for n in items(value))


def pairs_from(value: object) -> dict[str, tuple[WeightPosition, WeightPosition]]:
    found, pairs = nested(value), {}
    if not isinstance(found, dict):
        raise ValueError("It needs two weights for each panel.")
    for panel, (across, up) in found.items():
        pairs[panel] = WeightPosition(*wholes(across, 3)), WeightPosition(*wholes(up, 3))
    return pairs


def cell_from(value: object) -> Cell:
    kind, *place = items(value)
    return Cell(str(kind), *wholes(place, 3))


def trace_from(value: object) -> Trace:
    cell, pattern = items(value)
    return Trace(cell_from(cell), None if pattern is None else validation.whole(pattern, "pattern"))


# How each of a Scene's plainer fields is read.
FIELDS: dict[str, Callable[[object], object]] = {
    "name": partial(words, what="name", longest=LONGEST_TITLE),
    "group": partial(words, what="group", longest=LONGEST_TITLE),
    "title": partial(words, what="title", longest=LONGEST_TITLE),
    "prompt": partial(words, what="prompt", longest=LONGEST_PROMPT),
    "view": partial(validation.choice, name="view", choices=PAGES),
    "by": partial(validation.choice, name="step size", choices=MOVES),
    "updates": lambda value: validation.whole(plain(value), "number of updates"),
    "phase": lambda value: (
        None if plain(value) is None else validation.whole(plain(value), "phase")
    ),
    "show_all": lambda value: validation.switch(plain(value), "show_all"),
    "log_scale": lambda value: validation.switch(plain(value), "log_scale"),
    "pattern": lambda value: validation.whole(plain(value), "pattern"),
    "selected": lambda value: cell_from(value) if items(value) else None,
    "traces": lambda value: tuple(map(trace_from, items(value)[:MOST_TRACES])),
    "equation": lambda value: validation.whole(plain(value), "equation's phase"),
    "hidden_axes": lambda value: wholes(value, 2) if items(value) else None,
    "pairs": pairs_from,
    "reach": lambda value: validation.number(plain(value), "reach of the map", 1e-9, 1e4),
    "tries": lambda value: validation.whole(plain(value), "number of tries", 1, 9),
    "tried": lambda value: tuple(map(str, items(value))),
    "studies": lambda value: tuple(
        validation.choice(name, "study", STUDIES) for name in names(value)
    ),
}


def scene_to_parts(scene: Scene, base: Scene = BLANK) -> Json:
    """Those in which it differs from the base."""
    plan, settings = scene.plan, scene.plan.settings
    if settings.rule:
        raise ValueError("A link or a scene holds no code, so it cannot carry your own rule.")
    parts = {name: getattr(scene, name) for name in FIELDS}
    parts = {name: value for name, value in parts.items() if value != getattr(base, name)}
    # Whatever is not Raizada's is spelt out, so that it outlasts changes to the catalogue.
    wanted = ALWAYS | settings.differences(Settings())
    if isinstance(plan.source, str):
        parts["dataset"] = plan.source
        wanted |= settings.differences(usual_settings(plan.source))
    if base is not BLANK:
        wanted |= settings.differences(base.plan.settings)
    if wanted & PREPARATION:
        wanted.add("goal")
    if scene.title and base is BLANK:  # or the reader's own choice would be used
        wanted.add("notation")
    parts |= {name: value for name, value in settings_to_json(settings).items() if name in wanted}
    if scene.changes != base.changes:
        parts["changes"] = [change_to_json(at, each, plan) for at, each in scene.changes.items()]
    if scene.pins != base.pins:
        parts["pins"] = [pin_to_parts(pin) for pin in scene.pins]
    if isinstance(plan.source, Dataset) and not same_source(plan.source, base.source):
        parts["data"] = data_in_brief(whole(plan.source, settings))
    return parts


def scene_from_parts(parts: Json, base: Scene = BLANK) -> tuple[Scene, list[str]]:
    """As much as makes sense, and a complaint about each part that does not."""
    scene, complaints = base, []
    # The changes are checked against the network, and the pins share its data, so they come last.
    for name in sorted(parts, key=lambda name: name in ("changes", "pins")):
        try:
            scene = with_part(scene, name, parts[name])
        except DAMAGE as error:
            reason = f"It lacks {error}." if isinstance(error, KeyError) else error
            complaints.append(f"{name[:40]}: {reason}")
    if "data" in parts:
        scene = replace(scene, settings=FOR_OWN_DATA | dict(scene.settings))
    return scene, complaints


def pin_to_parts(pin: Scene) -> Json:
    """A pinned run is on its scene's data, so those are not written again."""
    parts = scene_to_parts(pin)
    return {name: value for name, value in parts.items() if name not in ("data", "dataset")}


def pins_from(saved: list[object], scene: Scene) -> tuple[Scene, ...]:
    if len(saved) > MOST_PINS:
        raise ValueError(f"A scene can have {MOST_PINS} pinned runs.")
    base = Scene(scene.source, FOR_OWN_DATA if isinstance(scene.source, Dataset) else {})
    pins = []
    for parts in saved:
        if not isinstance(parts, dict):
            raise ValueError("Each needs its settings and its number of updates.")
        validation.names(parts, "part of a pinned run", (*SETTINGS, "updates", "changes"))
        pin, complaints = scene_from_parts(parts, base)
        if complaints:
            raise ValueError(complaints[0])
        check_scene(pin)
        if pin.updates < pin.plan.schedule.per_epoch:
            raise ValueError("A pinned run needs the updates of at least one epoch.")
        pins.append(pin)
    return tuple(pins)


def with_part(scene: Scene, name: str, value: object) -> Scene:
    if name in FIELDS:
        changed: Json = {name: FIELDS[name](value)}
        return replace(scene, **changed)
    if name == "dataset":
        return replace(scene, source=checked_source(value))
    if name == "data":
        if not isinstance(value, dict):
            raise ValueError("It must hold the patterns and the targets.")
        return replace(scene, source=data_from_json(value))
    if name == "changes":
        return replace(scene, changes=changes_from(items(value), scene))
    if name == "pins":
        return replace(scene, pins=pins_from(items(value), scene))
    validation.names([name], "setting", SETTINGS)
    setting = SETTINGS[name]
    checked = setting.check(setting.read(value) if isinstance(value, str) else value)
    return replace(scene, settings={**scene.settings, name: checked})


def changes_from(saved: list[object], scene: Scene) -> Mapping[int, Change]:
    changes = {}
    for each in saved:
        if not isinstance(each, dict):
            raise ValueError("Each needs an update, an eta, an alpha and its edits.")
        at = validation.whole(each["update"], "time of a change", 0, scene.updates)
        changes[at] = change_from_json(at, each, scene.plan)
    return changes


def check_scene(scene: Scene) -> None:
    """Its parts may each be fine, and yet not go together."""
    validation.whole(
        scene.updates, "number of updates", 0, MOST_EPOCHS * scene.plan.schedule.per_epoch
    )


def scene_at_start(plan: Plan) -> Scene:
    return Scene(plan.source, plan.settings.values)


def scene_of_run(run: Timeline, updates: int) -> Scene:
    changes = {at: change for at, change in run.changes.items() if at <= updates}
    return replace(scene_at_start(run.plan), updates=updates, changes=changes)


def sheet_to_parts(sheet: Sheet) -> Json:
    parts: Json = {"sheet": sheet.name}
    if sheet.plan is None:
        return parts
    parts |= {"ask": sheet.ask, "formulas": sheet.formulas, "personal": sheet.personal}
    return parts | scene_to_parts(scene_at_start(sheet.plan))


def sheet_from_parts(parts: Json) -> Sheet:
    """A part that makes no sense is fatal here: to pass it over would give another sheet."""
    rest = dict(parts)
    name = rest.pop("sheet", "1")
    if not rest:
        return standard_sheet(name)
    is_spelt_out = "ask" in rest  # or it is an address with only some settings
    if is_spelt_out and not rest.keys() & {"data", "dataset"}:
        raise ValueError("The worksheet has no data. Its link may have been cut short.")
    ask = names(rest.pop("ask", list(ASKABLE[:-1])))
    formulas = validation.switch(plain(rest.pop("formulas", True)), "formulas")
    personal = validation.switch(plain(rest.pop("personal", True)), "personal")
    scene, complaints = scene_from_parts(rest)
    if complaints:
        raise ValueError(complaints[0])
    timeline = Timeline(scene.plan)
    last_pattern = Focus(pattern=len(scene.plan.data))  # a truth table's first is all zeros
    now = Snapshot(timeline, timeline.end, last_pattern)
    return sheet_of(now, name, ask, formulas=formulas, personal=personal, whole_batch=is_spelt_out)
