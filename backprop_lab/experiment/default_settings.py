"""Filling in the settings that the user has left out, so that they suit the data.

Learning rates that fit an optimiser and a reduction.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ..data.problems.catalogue import PROBLEMS
from ..data.suggested_settings import carried_goal, plain
from ..engine.conventions import Conventions
from ..engine.dataset import Dataset
from ..engine.optimizers import OPTIMIZERS
from .plan import Plan, Source, prepared
from .settings.declarations import PREPARATION, SETTINGS, Settings

# Those that other targets or inputs can make impossible.
TIED_TO_THE_DATA = {"weights", "extras", "inputs_off", "output", "loss", "scale_targets", "rule"}


def usual_settings(source: Source) -> Settings:
    if isinstance(source, str):
        return Settings().updated(PROBLEMS[source].settings)
    scaling = source.scaling
    as_prepared = Settings().changed(
        extras=scaling.extras,
        inputs_off=source.inputs_off,
        scale=scaling.scales_inputs,
        scale_targets=scaling.scales_targets,
    )
    return as_prepared.updated(source.settings or plain(source))


def settings_for(source: Source, given: Mapping[str, object]) -> Settings:
    """The given settings. Those left out suit the data as the given ones split and scale them."""
    usual = usual_settings(source)
    asked = usual.updated(given)
    if not asked.differences(usual) & PREPARATION:
        return asked
    data = prepared(source, asked)
    if isinstance(source, Dataset) and not source.settings:
        return usual.updated(plain(data)).updated(given)
    goal = carried_goal(usual.goal, prepared(source, usual), data)
    return usual.changed(goal=goal).updated(given)


def usual_goal(source: Source, settings: Settings) -> float | None:
    """The problem's own, for the data as these settings prepare them."""
    return settings_for(source, settings.only(PREPARATION)).goal


def adjusted(source: Source, settings: Settings, changes: Mapping[str, object]) -> Settings:
    """With these changes, and a goal that means what it did."""
    new = settings.updated(changes)
    if "extras" in changes and "inputs_off" not in changes:  # an input that has gone is not off
        remaining = prepared(source, new.changed(inputs_off=None)).all_input_names
        new = new.changed(inputs_off=[name for name in new.inputs_off if name in remaining])
    if "goal" in changes or not new.differences(settings) & PREPARATION:
        return new
    if settings.goal == usual_goal(source, settings):
        return new.changed(goal=usual_goal(source, new))
    before, after = prepared(source, settings), prepared(source, new)
    return new.changed(goal=carried_goal(settings.goal, before, after))


class Compromise(NamedTuple):
    """Corrected data ruled out some of the settings. A further correction may allow them again."""

    source: Source
    settings: Settings  # those that were wanted
    used: Plan

    def wanted_settings(self, present: Settings) -> Settings:
        """With whatever the user has changed since."""
        return self.settings.updated(present.only(present.differences(self.used.settings)))


def is_correction(old: Dataset, new: Dataset) -> bool:
    """A table is a corrected copy of another if it has its columns, and most rows in common."""
    if (old.input_names, old.target_names) != (new.input_names, new.target_names):
        return False
    old_rows, new_rows = (
        {row.tobytes() for row in np.hstack([data.patterns, data.targets])} for data in (old, new)
    )
    return 2 * len(old_rows & new_rows) >= max(len(old_rows), len(new_rows))


def revised(source: Source, settings: Settings, data: Dataset) -> Plan:
    """The same experiment on corrected data, with as many of its settings as can still work."""
    usual = usual_settings(data)
    every = SETTINGS.keys() - {"noise"}
    chosen = settings.differences(usual_settings(source)) & every
    for kept in (every, chosen, chosen - {"weights"}, chosen - TIED_TO_THE_DATA):
        try:
            plan = Plan.of(data, usual.updated(settings.only(kept)))
        except ValueError:
            continue
        if "goal" not in kept:
            return plan
        goal = carried_goal(settings.goal, prepared(source, settings), plan.data)
        return plan.with_limits_of(plan.settings.changed(goal=goal))
    return Plan.of(data, usual)


def fitting_eta(plan: Plan, was: Settings) -> float:
    """The η that does for this plan what `was.eta` did under its optimiser and reduction."""
    optimizer = plan.method.optimizer
    if optimizer.usual_etas:
        if was.optimizer == optimizer.name:
            return was.eta
        for_whole_set, for_batches = optimizer.usual_etas
        return for_whole_set if plan.schedule.per_epoch == 1 else for_batches

    if OPTIMIZERS[was.optimizer].is_adaptive:  # its η says nothing of ours
        was = usual_settings(plan.source)
    if OPTIMIZERS[was.optimizer].is_adaptive:
        was = Settings().updated(plain(plan.data))
    if Conventions(was.reduction).takes_mean == plan.method.conventions.takes_mean:
        return was.eta
    n = min(len(plan.data), plan.settings.batch_size or len(plan.data))
    eta = was.eta * n if plan.method.conventions.takes_mean else was.eta / n
    return float(f"{eta:.3g}")


def usual_eta(plan: Plan) -> float:
    """The problem's own, as it should be under this plan's optimiser and reduction."""
    return fitting_eta(plan, usual_settings(plan.source))
