"""The parts of an experiment file that say which run it is: its plan, changes and states."""

import sys
from collections.abc import Sequence

import numpy as np

from ..data.catalogue import PROBLEMS
from ..engine import checks
from ..engine.dataset import Dataset
from ..engine.loop import State
from ..engine.matrices import Layers, Matrix, are_equal, flattened, shaped_like
from ..engine.parts import Memory
from ..experiment.plan import Plan, Source, whole
from ..experiment.settings import Settings
from ..experiment.timeline import Change, Edit, Restore
from .json_file import Json
from .saved_data import data_from_json


def lists(layers: Layers) -> list[object]:
    return [matrix.tolist() for matrix in layers]


def settings_to_json(settings: Settings) -> Json:
    values = {name: value for name, value in settings.values.items() if name != "rule"}
    weights = lists(settings.weights) if settings.weights else None
    return values | {"hidden": settings.layers, "weights": weights}


def plan_from_json(content: Json) -> Plan:
    """A setting that the file lacks is newer than the file, and so had its default."""
    settings = Settings().updated(content["settings"] | {"rule": None})
    source: Source
    if content["data"]:
        source = data_from_json(content["data"])
        ours = whole(content["problem"], settings) if content["problem"] in PROBLEMS else None
        # Should the catalogue's problem have changed since, the file's own data are used.
        if ours and are_alike(ours, source):
            source = content["problem"]
        else:
            settings = settings.changed(noise=0)
    else:
        source = checks.choice(content["problem"], "problem", PROBLEMS)
    plan = Plan.of(source, settings)
    start = layers_from_json(content["start"], plan)
    if are_equal(start, plan.start.weights):
        return plan
    return Plan.of(source, settings.changed(weights=start))


def are_alike(ours: Dataset, theirs: Dataset) -> bool:
    """Drawn points come from sines and cosines, which another machine may round otherwise."""
    return all(
        one.shape == other.shape and np.allclose(one, other, rtol=0, atol=1e-13)
        for one, other in ((ours.patterns, theirs.patterns), (ours.targets, theirs.targets))
    )


def layers_from_json(saved: object, plan: Plan, largest: float = 1e200) -> Layers:
    layers = checks.layers(saved, largest)
    if [matrix.shape for matrix in layers] != [w.shape for w in plan.start.weights]:
        raise ValueError("Its weights do not fit its network.")
    return layers


def memories_to_json(memories: Sequence[Memory], plan: Plan) -> Json:
    named = {"change": lists([memory.change for memory in memories])}
    for k, name in enumerate(plan.method.optimizer.averages):
        named[name] = lists([memory.averages[k] for memory in memories])
    return named


def memories_from_json(saved: Json, plan: Plan, updates: int) -> list[Memory]:
    names = ["change", *plan.method.optimizer.averages]
    by_layer = zip(*(layers_from_json(saved[name], plan, sys.float_info.max) for name in names))
    return [Memory(change, averages, updates) for change, *averages in by_layer]


def change_to_json(at: int, change: Change, plan: Plan) -> Json:
    saved: Json = {"update": at, "eta": change.eta, "alpha": change.alpha, "edits": change.edits}
    if change.restore:
        saved["restore"] = {
            "weights": lists(change.restore.weights),
            "memory": memories_to_json(change.restore.memories, plan),
            "strayed": change.restore.strayed,
        }
    return saved


def change_from_json(at: int, saved: Json, plan: Plan) -> Change:
    weights, edits = plan.start.weights, []
    for layer, row, column, value in saved["edits"]:
        k = checks.whole(layer, "layer of an edit", 0, len(weights) - 1)
        i = checks.whole(row, "row of an edit", 0, weights[k].shape[0] - 1)
        j = checks.whole(column, "column of an edit", 0, weights[k].shape[1] - 1)
        edits.append(Edit(k, i, j, checks.number(value, "edited weight", -checks.LARGEST)))
    restore = None
    if "restore" in saved:
        restore = Restore(
            layers_from_json(saved["restore"]["weights"], plan),
            memories_from_json(saved["restore"]["memory"], plan, at),
            bool(saved["restore"]["strayed"]),
        )
    return Change(checks.eta(saved["eta"]), checks.alpha(saved["alpha"]), tuple(edits), restore)


def state_to_numbers(state: State) -> Matrix:
    return flattened([np.array([state.epoch_sse, state.epoch_loss]), *_matrices(state)])


def state_from_numbers(numbers: Matrix, updates: int, like: State) -> State:
    so_far, rest = numbers[:2], numbers[2:]
    if not np.isfinite(numbers).all() or (so_far < 0).any():
        raise ValueError("One of its states holds something that is not a number.")
    matrices = iter(shaped_like(_matrices(like), rest))
    weights = [next(matrices) for _ in like.weights]
    if any(np.abs(w).max() > 1e200 for w in weights):
        raise ValueError("One of its states holds a weight that is too large.")
    memories = [
        Memory(next(matrices), [next(matrices) for _ in memory.averages], updates)
        for memory in like.memories
    ]
    return State(updates, weights, memories, *so_far.tolist())


def _matrices(state: State) -> Layers:
    matrices = list(state.weights)
    for memory in state.memories:
        matrices += [memory.change, *memory.averages]
    return matrices
