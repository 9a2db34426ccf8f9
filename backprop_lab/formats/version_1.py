"""Opening an experiment file of version 1. It has no curves, so its run is worked out again."""

import time
from collections.abc import Generator, Mapping
from itertools import groupby

import numpy as np

from ..engine.encoding import Field, plain_encoding
from ..engine.loop import State
from ..engine.matrices import Matrix, flattened
from ..experiment.plan import Plan
from ..experiment.timeline import Change, Restore, Timeline
from .json_file import Json
from .saved_data import encoding_to_json

OTHER_ROUNDING = "This computer rounds differently from the one that saved the file"


def renamed(content: Json) -> Json:
    """With what it does hold under version 2's names."""
    changes = []
    for change in content["changes"]:
        if "restore" in change:
            weights, momentum = change["restore"]
            restore = {"weights": weights, "memory": {"change": momentum}, "strayed": True}
            change = change | {"restore": restore}
        changes.append(change)
    memory = {"change": content["momentum"]}
    renewed = {"memory": memory, "epoch_sse": 0, "epoch_loss": 0, "changes": changes}
    if content["data"]:
        renewed["data"] = content["data"] | {"encoding": _encoding_of(content["data"])}
    return content | renewed


def _encoding_of(data: Json) -> Json:
    """A table's categories can be told by their names: colour=green, and then colour=red."""
    fields = []
    for column, group in groupby(data["input_names"], key=lambda name: name.partition("=")[0]):
        names = list(group)
        if len(names) > 1 and all("=" in name for name in names):
            fields.append(Field(column, tuple(name.partition("=")[2] for name in names)))
        else:
            fields += map(Field, names)
    names = [field.name for field in fields]
    plain = plain_encoding(tuple(names), tuple(data["target_names"]), bool(data["classes"]))
    inputs = tuple(field._replace(name=name) for field, name in zip(fields, plain.columns))
    return encoding_to_json(plain._replace(inputs=inputs))


def replayed(
    plan: Plan, changes: Mapping[int, Change], saved_end: State
) -> Generator[float, None, Timeline]:
    """Yields the share done."""
    timeline = Timeline(plan, changes)
    while timeline.end.updates < saved_end.updates:
        outcome = timeline.extend(saved_end.updates, deadline=time.monotonic() + 0.01)
        if outcome:
            return _begun_anew(timeline, saved_end)
        yield timeline.end.updates / saved_end.updates

    ours, saved = _numbers(timeline.end), _numbers(saved_end)
    if not np.array_equal(ours, saved):
        strayed = not np.allclose(ours, saved, rtol=1e-6, atol=1e-9)
        restore = Restore(saved_end.weights, saved_end.memories, strayed)
        timeline.change(Change(*timeline.rates_at(saved_end.updates), restore=restore))
        if strayed:
            timeline.remark = (
                f"{OTHER_ROUNDING}. The weights at the end are the file's own, but the curve that "
                "leads up to them is not quite that run's."
            )
    return timeline


def _begun_anew(blown_up: Timeline, saved_end: State) -> Timeline:
    eta, alpha = blown_up.rates_at(saved_end.updates)
    settings = blown_up.plan.settings.changed(weights=saved_end.weights, eta=eta, alpha=alpha)
    timeline = Timeline(Plan.of(blown_up.plan.source, settings))
    epochs = saved_end.updates // blown_up.per_epoch
    timeline.remark = (
        f"{OTHER_ROUNDING}, and here its run blows up. So this is a new run, from the weights that "
        f"the file had reached at epoch {epochs:,}."
    )
    return timeline


def _numbers(state: State) -> Matrix:
    return flattened([*state.weights, *(memory.change for memory in state.memories)])
