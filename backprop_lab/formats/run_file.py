"""Saving a run as a JSON file with `to_text`, and opening such a file with `ExperimentFile`.

docs/files.md describes the format. A file of version 1 has no curves, so its run is recomputed.

A `Plan` is what a run starts with, and a `Timeline` is its history. A `State` holds the weights and
the optimiser's memory after some update. A checkpoint is a stored State, from which a rewind
replays the updates. The user may have rewound, so the State on show need not be the last.
"""

import time
from collections.abc import Callable, Generator, Iterator, Mapping
from itertools import groupby

import numpy as np

from ..engine import validation
from ..engine.curves import Series
from ..engine.inputs.encoding import Field, numeric_encoding
from ..engine.matrices import Matrix, flattened
from ..engine.training_loop import State
from ..experiment.plan import Plan, unprepared_data
from ..experiment.settings.declarations import MOST_EPOCHS
from ..experiment.snapshot import Snapshot
from ..experiment.timeline import MOST_CHECKPOINTS, Change, Restore, Timeline
from .json_file import (
    DAMAGE_ERRORS,
    Json,
    checksum,
    compact_json,
    pack_floats,
    parse_file,
    unpack_floats,
)
from .run_json import (
    change_from_json,
    change_to_json,
    data_to_json,
    encoding_to_json,
    layers_from_json,
    layers_to_json,
    memories_from_json,
    memories_to_json,
    plan_from_json,
    settings_to_json,
    state_from_numbers,
    state_to_numbers,
)

FORMAT, VERSION = "backprop-lab experiment", 2
MOST_BYTES = 200_000_000
# A file's checkpoints fit in this many bytes, unless a rewind would then replay too many updates.
CHECKPOINT_BYTES, LONGEST_REPLAY = 150_000, 20_000
# Opening a file replays at most this much of the run, to learn whether the rounding is the same.
REPLAYED_EPOCHS, REPLAY_SECONDS = 300, 0.05
SECONDS_PER_YIELD = 0.01  # a long replay pauses this often, so that the app can respond
OTHER_ROUNDING = "This computer rounds differently from the one that saved the file"


def checkpoints_for_a_file(timeline: Timeline) -> int:
    within_size = CHECKPOINT_BYTES // timeline.state_bytes
    # `to_text` thins the checkpoints by halving, and so may keep only half of this number.
    for_short_replays = timeline.end.updates // LONGEST_REPLAY * 2
    return max(1, within_size, for_short_replays)


def to_text(
    snapshot: Snapshot, *, with_data: bool = True, most_checkpoints: int | None = None
) -> str:
    timeline, plan = snapshot.timeline, snapshot.plan
    if plan.settings.rule:
        raise ValueError("A file holds no code, so a run under your own rule cannot be saved.")
    most_checkpoints = most_checkpoints or checkpoints_for_a_file(timeline)
    stride = 1
    while len(timeline.checkpoints) > stride * most_checkpoints:
        stride *= 2
    checkpoints = [state_to_numbers(state) for state in timeline.checkpoints[::stride]]
    content: Json = {
        "format": FORMAT,
        "version": VERSION,
        "problem": plan.source if isinstance(plan.source, str) else None,  # a built-in one's name
        "settings": settings_to_json(plan.settings),
        "position": snapshot.state.updates,  # the update that is on show
        "updates": timeline.end.updates,
        "start": layers_to_json(plan.start.weights),
        "weights": layers_to_json(timeline.end.weights),
        "memory": memories_to_json(timeline.end.memories, plan),
        "epoch_sse": timeline.end.epoch_sse,
        "epoch_loss": timeline.end.epoch_loss,
        "changes": [change_to_json(at, change, plan) for at, change in timeline.changes.items()],
        "data": data_to_json(unprepared_data(plan.source, plan.settings)) if with_data else None,
        "sse": pack_floats(timeline.sse.values),
        "test_sse": pack_floats(timeline.test_sse.values),
        "loss": pack_floats(timeline.loss.values),
        "test_loss": pack_floats(timeline.test_loss.values),
        "checkpoint_gap": timeline.checkpoint_gap * stride,
        "checkpoints": pack_floats(flattened(checkpoints)),
        "shown": pack_floats(state_to_numbers(snapshot.state))
        if snapshot.is_looking_back
        else None,
    }
    content["checksum"] = checksum(content)
    lines = [f'"{key}": {compact_json(value)}' for key, value in content.items()]
    text = "{\n" + ",\n".join(lines) + "\n}\n"
    if len(text) > MOST_BYTES:
        raise ValueError(f"The data are too large to save: a file holds {MOST_BYTES:,} bytes.")
    return text


class ExperimentFile:
    """The content of a file, which is checked completely before it replaces the present run."""

    def __init__(self, raw: bytes | str) -> None:
        content = parse_file(raw, FORMAT, VERSION, MOST_BYTES)
        # The browser stores the user's data separately, so the checksum does not cover them.
        own_data = content.pop("own_data", None)
        try:
            if content["checksum"] != checksum(content):
                raise ValueError("Its checksum does not match: it has changed since it was saved.")
            if own_data:
                content["data"] = own_data
            self._read(content)
        except DAMAGE_ERRORS as error:
            reason = f"It lacks {error}." if isinstance(error, KeyError) else error
            raise ValueError(f"The file is damaged. {reason}") from None

    def _read(self, content: Json) -> None:
        self._is_version_1 = content["version"] == 1
        if self._is_version_1:
            content = upgraded_from_version_1(content)
        plan = self._plan = plan_from_json(content)
        most_updates = MOST_EPOCHS * plan.schedule.per_epoch
        updates = validation.whole_number(content["updates"], "number of updates", 0, most_updates)
        self._position = validation.whole_number(content["position"], "position", 0, updates)
        self._end = State(
            updates,
            layers_from_json(content["weights"], plan),
            memories_from_json(content["memory"], plan, updates),
            validation.number(content["epoch_sse"], "epoch's SSE", below=np.inf),
            validation.number(content["epoch_loss"], "epoch's loss", below=np.inf),
        )
        self._changes: dict[int, Change] = {}
        for saved in content["changes"]:
            at = validation.whole_number(saved["update"], "time of a change", 0, updates)
            self._changes[at] = change_from_json(at, saved, plan)
        if not self._is_version_1:
            self._timeline = self._stored_timeline(content)
            self._shown = self._end
            if self._position < updates:
                (self._shown,) = self._states(content["shown"], [self._position])

    def _stored_timeline(self, content: Json) -> Timeline:
        timeline = Timeline(self._plan, self._changes)
        timeline.end = self._end
        epochs = self._end.updates // timeline.per_epoch
        test_epochs = epochs if self._plan.data.test else 0
        timeline.sse = _curve(content["sse"], epochs)
        timeline.test_sse = Series(unpack_floats(content["test_sse"], test_epochs, "curves"))
        if timeline.loss_per_sse is None:  # the loss cannot be computed from the SSE
            timeline.loss = _curve(content["loss"], epochs)
            timeline.test_loss = Series(unpack_floats(content["test_loss"], test_epochs, "curves"))
        least_gap = self._end.updates // MOST_CHECKPOINTS + 1
        timeline.checkpoint_gap = validation.whole_number(
            content["checkpoint_gap"], "gap between checkpoints", least_gap
        )
        update_counts = list(range(0, self._end.updates + 1, timeline.checkpoint_gap))
        timeline.checkpoints = self._states(content["checkpoints"], update_counts)
        return timeline

    def _states(self, text: str, update_counts: list[int]) -> list[State]:
        size = len(state_to_numbers(self._end))
        rows = unpack_floats(text, len(update_counts) * size, "checkpoints").reshape(-1, size)
        return [state_from_numbers(row, at, like=self._end) for row, at in zip(rows, update_counts)]

    def opening(self, switch_to: Callable[[Timeline, State], None]) -> Iterator[float]:
        """Yield the share that is done, and then call `switch_to` with the run and shown state."""
        if self._is_version_1:
            timeline = yield from replayed(self._plan, self._changes, self._end)
            switch_to(timeline, timeline.state_at(min(self._position, timeline.end.updates)))
            return
        if not replays_exactly(self._timeline):
            for state in (self._shown, self._end):
                keep_exactly(self._timeline, state)
        switch_to(self._timeline, self._shown)


def _curve(text: str, epochs: int) -> Series:
    values = unpack_floats(text, epochs, "curves")
    if not (np.isfinite(values) & (values >= 0)).all():
        raise ValueError("Its curve holds something that is not an SSE or a loss.")
    return Series(values)


def replays_exactly(saved: Timeline) -> bool:
    """Check on the first epochs that this computer rounds like the one that saved the run."""
    replay = Timeline(saved.plan, saved.changes)
    until = min(saved.end.updates, REPLAYED_EPOCHS * saved.per_epoch)
    replay.extend(until, deadline=time.monotonic() + REPLAY_SECONDS)
    return np.array_equal(replay.sse.values, saved.sse.values[: replay.epochs])


def keep_exactly(timeline: Timeline, state: State) -> None:
    """Make a saved state part of the run, so that a rewind or an exported script reaches it."""
    restore = Restore(state.weights, state.memories, strayed=False)
    change = timeline.changes.get(state.updates) or Change(*timeline.rates_at(state.updates))
    if change.restore is None:
        timeline.changes[state.updates] = change._replace(restore=restore)
        timeline.changes = dict(sorted(timeline.changes.items()))


# Files of version 1


def upgraded_from_version_1(content: Json) -> Json:
    """Return the content under the names that version 2 uses."""
    changes = []
    for change in content["changes"]:
        if "restore" in change:
            weights, momentum = change["restore"]
            restore = {"weights": weights, "memory": {"change": momentum}, "strayed": True}
            change = change | {"restore": restore}
        changes.append(change)
    memory = {"change": content["momentum"]}
    new_fields = {"memory": memory, "epoch_sse": 0, "epoch_loss": 0, "changes": changes}
    if content["data"]:
        new_fields["data"] = content["data"] | {"encoding": _encoding_of(content["data"])}
    return content | new_fields


def _encoding_of(data: Json) -> Json:
    """Recognise one-hot columns by their names, such as colour=green and then colour=red."""
    fields = []
    for column, group in groupby(data["input_names"], key=lambda name: name.partition("=")[0]):
        names = list(group)
        if len(names) > 1 and all("=" in name for name in names):
            fields.append(Field(column, tuple(name.partition("=")[2] for name in names)))
        else:
            fields += map(Field, names)
    names = [field.name for field in fields]
    plain = numeric_encoding(tuple(names), tuple(data["target_names"]), bool(data["classes"]))
    inputs = tuple(field._replace(name=name) for field, name in zip(fields, plain.columns))
    return encoding_to_json(plain._replace(inputs=inputs))


def replayed(
    plan: Plan, changes: Mapping[int, Change], saved_end: State
) -> Generator[float, None, Timeline]:
    """Recompute a run so that it ends in the saved state, and yield the share that is done."""
    timeline = Timeline(plan, changes)
    while timeline.end.updates < saved_end.updates:
        outcome = timeline.extend(saved_end.updates, deadline=time.monotonic() + SECONDS_PER_YIELD)
        if outcome:  # with no stopping rules, the only outcome is that the run diverged
            return _restarted_from_saved_weights(timeline, saved_end)
        yield timeline.end.updates / saved_end.updates

    computed, saved = _weights_and_momentum(timeline.end), _weights_and_momentum(saved_end)
    if not np.array_equal(computed, saved):
        # The replay has strayed if it differs by more than a small rounding error.
        strayed = not np.allclose(computed, saved, rtol=1e-6, atol=1e-9)
        restore = Restore(saved_end.weights, saved_end.memories, strayed)
        timeline.change(Change(*timeline.rates_at(saved_end.updates), restore=restore))
        if strayed:
            timeline.remark = (
                f"{OTHER_ROUNDING}. The weights at the end are the file's own, but the curve that "
                "leads up to them is not quite that run's."
            )
    return timeline


def _restarted_from_saved_weights(diverged: Timeline, saved_end: State) -> Timeline:
    eta, alpha = diverged.rates_at(saved_end.updates)
    settings = diverged.plan.settings.changed(weights=saved_end.weights, eta=eta, alpha=alpha)
    timeline = Timeline(Plan.of(diverged.plan.source, settings))
    epochs = saved_end.updates // diverged.per_epoch
    timeline.remark = (
        f"{OTHER_ROUNDING}, and here its run blows up. So this is a new run, from the weights that "
        f"the file had reached at epoch {epochs:,}."
    )
    return timeline


def _weights_and_momentum(state: State) -> Matrix:
    return flattened([*state.weights, *(memory.change for memory in state.memories)])
