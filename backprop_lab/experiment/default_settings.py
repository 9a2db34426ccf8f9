"""Choosing the settings that the user has left out, so that they suit the data.

A problem's "usual" settings are those that it opens with. The goal and the learning rate depend on
other settings, so this file also converts them when the data or the optimiser change. A `source` is
the name of a built-in problem or the user's own Dataset, and a Plan is all that a run starts with.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ..data.problems.catalogue import PROBLEMS
from ..data.suggested_settings import adapted_goal, unscaled_settings
from ..engine.conventions import Conventions
from ..engine.dataset import Dataset
from ..engine.optimizers import OPTIMIZERS
from .plan import Plan, Source, prepared_data
from .settings.declarations import DATA_PREPARATION, SETTINGS, Settings

# A change to the inputs or the targets can make the values of these settings impossible.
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
    return as_prepared.updated(source.settings or unscaled_settings(source))


def settings_for(source: Source, given: Mapping[str, object]) -> Settings:
    """Fill in the settings that are not given, to suit the data once those are split and scaled."""
    usual = usual_settings(source)
    asked = usual.updated(given)
    changes_the_data = asked.differences(usual) & DATA_PREPARATION
    if not changes_the_data:
        return asked
    data = prepared_data(source, asked)
    if isinstance(source, Dataset) and not source.settings:
        return usual.updated(unscaled_settings(data)).updated(given)
    goal = adapted_goal(usual.goal, prepared_data(source, usual), data)
    return usual.changed(goal=goal).updated(given)


def usual_goal(source: Source, settings: Settings) -> float | None:
    """Return the problem's usual goal, for the data as these settings split and scale them."""
    return settings_for(source, settings.only(DATA_PREPARATION)).goal


def apply_changes(source: Source, settings: Settings, changes: Mapping[str, object]) -> Settings:
    """Apply the changes. If they resize or rescale the data, convert the goal to match."""
    new = settings.updated(changes)
    if "extras" in changes and "inputs_off" not in changes:
        # An extra input that has been removed can no longer be switched off.
        remaining = prepared_data(source, new.changed(inputs_off=None)).all_input_names
        new = new.changed(inputs_off=[name for name in new.inputs_off if name in remaining])
    if "goal" in changes or not new.differences(settings) & DATA_PREPARATION:
        return new
    if settings.goal == usual_goal(source, settings):
        return new.changed(goal=usual_goal(source, new))
    before, after = prepared_data(source, settings), prepared_data(source, new)
    return new.changed(goal=adapted_goal(settings.goal, before, after))


class Compromise(NamedTuple):
    """The settings that corrected data ruled out, kept in case a later correction allows them."""

    source: Source  # the data before the corrections
    wanted: Settings
    used: Plan  # the corrected data, with the settings that they allowed

    def wanted_settings(self, present: Settings) -> Settings:
        """Return the settings that were wanted, with whatever the user has changed since."""
        changed_since = present.differences(self.used.settings)
        return self.wanted.updated(present.only(changed_since))


def is_correction(old: Dataset, new: Dataset) -> bool:
    """A table is a corrected copy of another if it has its columns, and most rows in common."""
    if (old.input_names, old.target_names) != (new.input_names, new.target_names):
        return False
    old_rows, new_rows = (
        {row.tobytes() for row in np.hstack([data.patterns, data.targets])} for data in (old, new)
    )
    return 2 * len(old_rows & new_rows) >= max(len(old_rows), len(new_rows))


def plan_for_corrected_data(source: Source, settings: Settings, data: Dataset) -> Plan:
    """Plan the same experiment on corrected data, keeping as many settings as still work."""
    usual = usual_settings(data)
    everything = SETTINGS.keys() - {"noise"}  # Only built-in problems take noise.
    chosen = settings.differences(usual_settings(source)) & everything
    # Each attempt keeps fewer of the old settings than the one before.
    for kept in (everything, chosen, chosen - {"weights"}, chosen - TIED_TO_THE_DATA):
        try:
            plan = Plan.of(data, usual.updated(settings.only(kept)))
        except ValueError:
            continue
        if "goal" not in kept:
            return plan
        goal = adapted_goal(settings.goal, prepared_data(source, settings), plan.data)
        return plan.with_limits_of(plan.settings.changed(goal=goal))
    return Plan.of(data, usual)


def equivalent_eta(plan: Plan, original: Settings) -> float:
    """Convert the η of the `original` settings to this plan's optimiser and reduction.

    The reduction says whether a batch's gradients are summed or averaged.
    """
    optimizer = plan.method.optimizer
    if optimizer.usual_etas:  # This optimiser has learning rates of its own.
        if original.optimizer == optimizer.name:
            return original.eta
        for_whole_set, for_batches = optimizer.usual_etas
        return for_whole_set if plan.schedule.per_epoch == 1 else for_batches

    # An adaptive optimiser's η cannot be converted, so two other sources of an η are tried in turn.
    if OPTIMIZERS[original.optimizer].is_adaptive:
        original = usual_settings(plan.source)
    if OPTIMIZERS[original.optimizer].is_adaptive:
        original = Settings().updated(unscaled_settings(plan.data))
    if Conventions(original.reduction).takes_mean == plan.method.conventions.takes_mean:
        return original.eta
    if plan.method.conventions.takes_mean:
        eta = original.eta * plan.batch_size
    else:
        eta = original.eta / plan.batch_size
    return float(f"{eta:.3g}")


def usual_eta(plan: Plan) -> float:
    """Return the problem's usual η, converted to this plan's optimiser and reduction."""
    return equivalent_eta(plan, usual_settings(plan.source))
