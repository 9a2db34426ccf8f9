"""The possible causes of a failing run, each with its symptoms and its remedies.

A Suspect is one such cause. `symptoms_of` checks for the causes that show in the run itself, such
as dead units, and `suspects_without_symptoms` lists the rest. Overfitting comes last: the run's
test curve proves it, so it gives a Diagnosis directly.

`run.usual` is the settings that the problem opens with, and `guessing_sse` is the SSE of a blind
guess, which always gives the mean target. The thresholds are rules of thumb.
"""

from collections.abc import Iterator
from typing import NamedTuple, cast

import numpy as np

from ...data.suggested_settings import is_truth_table, round_to_one_digit, unscaled_settings
from ...engine.activations import LINEAR, SIGMOID, TANH
from ...engine.curves import Series
from ...engine.formatting import amount, count, listed, number
from ...engine.keywords import LabKeywords, WeightRange
from ...engine.matrices import flattened
from ...engine.stopping import Outcome
from ..default_settings import equivalent_eta, usual_settings
from ..findings import Diagnosis
from ..settings.declarations import MOST_UNITS, SETTINGS, Settings
from ..snapshot import Snapshot
from .failing_run import (
    FALLING,
    FALLING_FAST,
    FEWEST_EPOCHS,
    FLAT_DERIVATIVE,
    TREND_EPOCHS,
    FailingRun,
    describe_trend,
)

# diagnose.py treats the suspects with these names specially.
DIVERGED, DEAD_UNITS, SEVERAL_SETTINGS = "diverged", "dead-units", "several-settings"
LARGE_VALUE = 10  # Inputs or targets that are typically larger than this need scaling.
HUGE_VALUE = 100  # With inputs this large, an error that falls only slowly is evidence enough.
DIVERGENT_GROWTH = 1e6  # An SSE that has grown by this factor has diverged, even if it is finite.
WRONG_OUTPUT = 0.9  # An output this far from its target is at the wrong end of its curve.

# Each of these groups is tried at its usual values. Settings in one group depend on each other.
SETTING_GROUPS = [
    ["activation"],
    ["loss"],
    ["output"],
    ["output", "loss"],
    ["optimizer"],
    ["reduction"],
    ["batch_size"],
    ["half"],
    ["scale"],
    ["scale_targets"],
    ["extras"],
    ["hidden"],
    ["biases"],
    ["optimizer", "eta"],
]
# As a last resort, the settings of all the groups, and these others, are tried at usual values.
OTHER_SETTINGS = {"alpha", "weight_range", "weights", "shuffle", "weight_decay", "l1", "inputs_off"}
TRAINING_SETTINGS = OTHER_SETTINGS.union(*SETTING_GROUPS)


class Suspect(NamedTuple):
    """A possible cause of a failure. diagnose.py tries its remedies in short training runs."""

    name: str  # an identifier, which becomes the name of the Diagnosis
    headline: str
    evidence: str
    remedies: list[LabKeywords]  # Each remedy is a change of settings that might cure the run.


def symptoms_of(run: FailingRun) -> list[Suspect]:
    if divergence := diverged(run):
        return [divergence]
    if run.snapshot.epoch < TREND_EPOCHS:
        return []
    # A cause that can bring on other symptoms comes before them.
    suspects = [
        unscaled_inputs(run),
        unscaled_targets(run),
        too_much_decay(run),
        needs_hidden_layer(run),
        symmetry(run),
        small_start(run),
        dead_units(run),
        oscillating(run),
        saturated(run),
    ]
    return [suspect for suspect in suspects if suspect]


def diverged(run: FailingRun) -> Suspect | None:
    sse = run.sse
    has_exploded = len(sse) > 1 and sse[-1] > DIVERGENT_GROWTH * max(sse[0], run.guessing_sse)
    if run.snapshot.outcome is not Outcome.DIVERGED and not has_exploded:
        return None
    largest = max(np.abs(w).max() for w in run.snapshot.state.weights)
    evidence = (
        "Each update overshot by more than the one before, and the largest weight is now "
        f"{number(largest, 2)}."
    )
    remedies, input_size = shorter_steps(run), run.input_sizes.max()
    if input_size > LARGE_VALUE:
        evidence += f" Inputs as large as {number(input_size, 3)} make every step huge."
        remedies = scaling_remedies(run, inputs=True) + remedies
    return Suspect(DIVERGED, "The run has diverged", evidence, remedies)


def unscaled_inputs(run: FailingRun) -> Suspect | None:
    size = run.input_sizes.max()
    ratio = FALLING if size < HUGE_VALUE else FALLING_FAST
    if size <= LARGE_VALUE or not run.is_failing(TREND_EPOCHS, ratio):
        return None
    name = run.data.all_input_names[run.input_sizes.argmax()][:40]
    evidence = (
        f"“{name}” is typically {amount(size)} in size, but the starting weights suit "
        "numbers of about 1."
    )
    headline = "The inputs are too large"
    if has_large_targets(run):
        headline = "The inputs and the targets are too large"
    return Suspect("unscaled-inputs", headline, evidence, scaling_remedies(run, inputs=True))


def unscaled_targets(run: FailingRun) -> Suspect | None:
    if not has_large_targets(run) or not run.is_failing():
        return None
    size = np.abs(run.data.targets).mean(axis=0).max()
    evidence = f"They are typically {amount(size)} in size, so the deltas are huge too."
    remedies = scaling_remedies(run, inputs=False)
    return Suspect("unscaled-targets", "The targets are too large", evidence, remedies)


def has_large_targets(run: FailingRun) -> bool:
    """The output must be linear too, since no other output could reach the scaled targets."""
    sizes = np.abs(run.plan.schedule.targets).mean(axis=0)
    return run.activation_functions[-1] is LINEAR and bool(sizes.max() > LARGE_VALUE)


def scaling_remedies(run: FailingRun, *, inputs: bool) -> list[LabKeywords]:
    """Scale the data. A second remedy also resets η, which may be too small for scaled data."""
    changes = LabKeywords(
        scale=inputs or run.settings.scale,
        scale_targets=has_large_targets(run) or run.settings.scale_targets,
    )
    source = run.plan.source
    suitable = usual_settings(source)
    if not isinstance(source, str) and not source.settings:  # These data bring no settings.
        scaled = run.data.scaled(inputs=changes["scale"], targets=changes["scale_targets"])
        suitable = Settings().updated(unscaled_settings(scaled))
    return [changes, changes | LabKeywords(eta=equivalent_eta(run.plan, suitable))]


def too_much_decay(run: FailingRun) -> Suspect | None:
    decay, l1 = run.settings.weight_decay, run.settings.l1
    if not (decay or l1):
        return None
    if not (run.is_failing() or run.has_stopped_learning or run.ended_unsolved):
        return None
    penalty = f"weight decay of {decay:g}" if decay else f"an L1 penalty of {l1:g}"
    evidence = f"Under {penalty}, the weights are pulled back to 0 as fast as they grow."
    remedies = [LabKeywords(weight_decay=0, l1=0), LabKeywords(weight_decay=decay / 10, l1=l1 / 10)]
    return Suspect("too-much-decay", "There is too much decay", evidence, remedies)


def needs_hidden_layer(run: FailingRun) -> Suspect | None:
    hidden_functions = run.activation_functions[:-1]
    if not all(function.is_linear for function in hidden_functions) or not run.is_failing():
        return None
    if run.settings.inputs_off or not run.plan.method.conventions.biases_learn:
        return None  # With all its inputs and biases, a linear network might do well.
    # If a least-squares fit does much better, then being linear is not the network's problem.
    inputs, targets = run.activations[0], run.plan.schedule.targets[run.sample_rows]
    inputs_and_bias = np.column_stack([inputs, np.ones(len(inputs))])
    residuals = targets - inputs_and_bias @ np.linalg.lstsq(inputs_and_bias, targets)[0]
    fit_sse = np.sum(residuals**2) * len(run.data) / len(inputs)
    beats_the_run = fit_sse < 0.8 * run.sse[-TREND_EPOCHS:].min()
    beats_guessing = fit_sse < 0.6 * run.guessing_sse
    if beats_the_run and beats_guessing:
        return None
    why = "Linear hidden units add nothing" if hidden_functions else "It has no hidden units"
    evidence = (
        f"{why}, so it can only draw a straight line. The SSE has settled at "
        f"{number(run.sse[-1], 3)}, against {number(run.guessing_sse, 3)} for a blind guess."
    )
    activation = TANH.name if run.usual.activation == LINEAR.name else run.usual.activation
    if hidden_functions:
        headline = "The hidden units must be non-linear"
        return Suspect("linear-hidden-units", headline, evidence, [{"activation": activation}])
    sizes = dict.fromkeys([run.usual.hidden or 4, 8])  # This drops a repeat, and keeps the order.
    remedies = [LabKeywords(hidden=size, activation=activation) for size in sizes]
    return Suspect("needs-hidden-layer", "This needs a hidden layer", evidence, remedies)


def symmetry(run: FailingRun) -> Suspect | None:
    """Identical units stay identical, so they are reported even while the error is falling."""
    if (run.snapshot.epoch < FEWEST_EPOCHS and not run.ended_unsolved) or not run.error_is_high:
        return None
    weights = run.snapshot.state.weights
    for k in range(len(weights) - 1):
        # Each row holds one unit's incoming and outgoing weights. `[:-1]` drops the next biases.
        units = np.hstack([weights[k].T, weights[k + 1][:-1]])
        units = (units / (np.abs(units).max() or 1)).round(9)  # This hides rounding errors.
        _, first_in_group, group = np.unique(units, axis=0, return_index=True, return_inverse=True)
        original = first_in_group[group]  # For each unit, this is the first unit with its weights.
        copies = np.flatnonzero(original != np.arange(len(units)))
        if len(copies):
            names = run.snapshot.working.unit_names[k + 1]
            copy = copies[0]
            evidence = (
                f"{names[original[copy]]} and {names[copy]} have the same weights, in "
                "and out, so they get the same changes and do the work of one."
            )
            remedies = [random_start(run.usual.weight_range), random_start(1)]
            return Suspect("symmetry", "Hidden units are identical", evidence, remedies)
    return None


def small_start(run: FailingRun) -> Suspect | None:
    """Tiny initial weights are suspected while the SSE is at least half of a blind guess's."""
    initial_weights = run.plan.start.weights
    largest = max(np.abs(w).max() for w in initial_weights)
    fan_in, has_hidden_layer = len(initial_weights[0]), len(initial_weights) > 1
    is_small = has_hidden_layer and largest < min(0.15, 0.5 / np.sqrt(fan_in))
    if not is_small or not run.is_failing() or run.sse[-1] < 0.5 * run.guessing_sse:
        return None
    evidence = (
        f"None was over {number(largest, 2)}, and a hidden unit's delta is in proportion to the "
        "weights above it."
    )
    remedies = [random_start(1), random_start(run.usual.weight_range)]
    return Suspect("small-start", "The starting weights are too small", evidence, remedies)


def dead_units(run: FailingRun) -> Suspect | None:
    for k, (function, layer) in enumerate(zip(run.activation_functions, run.activations[1:])):
        dead = np.flatnonzero((layer == 0).all(axis=0))
        half_are_dead = function.can_die and 2 * len(dead) >= layer.shape[1]
        if not half_are_dead or not run.is_failing():
            continue
        subject = f"{len(dead)} of the {layer.shape[1]} ReLU units in a layer give"
        if len(dead) == 1:
            subject = f"The ReLU unit {run.snapshot.working.unit_names[k + 1][dead[0]]} gives"
        evidence = (
            f"{subject} 0 for every pattern{run.sample_note}. The slope there is 0 too, so no "
            "delta gets through."
        )
        remedies = dead_unit_remedies(run, in_output_layer=k == len(run.activation_functions) - 1)
        return Suspect(DEAD_UNITS, "Units have died", evidence, remedies)
    return None


def dead_unit_remedies(run: FailingRun, *, in_output_layer: bool) -> list[LabKeywords]:
    usual_start, tanh = random_start(run.usual.weight_range), LabKeywords(activation=TANH.name)
    remedies = [] if in_output_layer else [usual_start, shorter_steps(run)[0], tanh]
    if run.activation_functions[-1].can_die:
        for output in dict.fromkeys([run.usual.output, LINEAR.name]):
            remedies += [LabKeywords(output=output), tanh | LabKeywords(output=output)]
    return [*remedies, usual_start | tanh]


def oscillating(run: FailingRun) -> Suspect | None:
    if not run.is_failing(ratio=FALLING_FAST):  # A jumpy curve may only seem to be falling.
        return None
    recent = run.sse[-FEWEST_EPOCHS:]
    sse_changes = np.diff(recent)
    often_rises = np.mean(sse_changes > 0) > 0.25
    is_jumpy = often_rises and np.abs(sse_changes).mean() > 0.1 * recent.mean()
    # The error can also stay level while the weights hop from one side of a valley to the other.
    step = run.snapshot.step
    change, last_change = flattened(step.weight_changes), flattened(step.last_changes)
    # The dot product shows whether the last change went at least 80% as far the opposite way.
    reversal = -0.8 * (change @ change)
    reverses_last_change = change @ last_change < reversal and reversal < -0.01
    largest = np.abs(change).max()
    if is_jumpy:
        low, high = number(recent.min(), 3), number(recent.max(), 3)
        detail = f"the SSE jumps about between {low} and {high}"
    elif run.plan.schedule.per_epoch == 1 and reverses_last_change and largest > 0.3:
        detail = f"each update moves a weight by {number(largest, 2)}, and the next moves it back"
    else:
        return None
    evidence = f"The steps overshoot the bottom of the valley: {detail}."
    return Suspect("oscillating", "The run is oscillating", evidence, shorter_steps(run))


def saturated(run: FailingRun) -> Suspect | None:
    if not run.is_failing():
        return None
    network, outputs = run.snapshot.network, run.activations[-1]
    share = run.saturated_share(network)
    began_saturated = run.saturated_share(run.plan.start) >= 0.25
    stuck_outputs, limit = 0, FLAT_DERIVATIVE / 2
    if run.activation_functions[-1].saturates and not run.plan.method.loss.cancels_derivative:
        is_wrong = np.abs(run.plan.schedule.targets[run.sample_rows] - outputs) > WRONG_OUTPUT
        stuck_outputs = int(np.sum(is_wrong & (run.derivatives(network, layer=-1) < limit)))
    # Hidden units saturate late in any long run. They are the cause only if they began that way.
    if stuck_outputs and (began_saturated or run.is_failing(after_epochs=300)):
        detail = (
            f"{stuck_outputs} of the {outputs.size} outputs are wrong, yet have a slope under "
            f"{limit}"
        )
    elif share >= 0.5 and began_saturated:
        detail = f"{share:.0%} of the first layer's slopes are under {FLAT_DERIVATIVE}"
    else:
        return None
    evidence = (
        f"Large weights have pushed them onto the flat ends of their curves: {detail}"
        f"{run.sample_note}."
    )
    if began_saturated:
        remedies = [random_start(run.usual.weight_range), random_start(0.5)]
    else:  # Steps that were too long have thrown the units into saturation.
        remedies = shorter_steps(run)
    return Suspect("saturated", "Units are saturated", evidence, remedies)


# Causes that have no symptom, and remedies that several causes share


def suspects_without_symptoms(run: FailingRun) -> Iterator[Suspect]:
    """Yield the causes that can be revealed only by trying their remedies."""
    settings, usual, trend = run.settings, run.usual, describe_trend(run)
    headline = "The learning rate or the momentum is too small"
    yield Suspect("steps-too-small", headline, trend, longer_steps(run))
    headline = "The learning rate or the momentum is too large"
    yield Suspect("steps-too-large", headline, trend, shorter_steps(run))
    if not settings.shuffle and run.plan.schedule.per_epoch > 1:
        why = "The examples come in the same order in every epoch, so the last ones count most."
        yield Suspect("example-order", "The examples need shuffling", why, [{"shuffle": True}])
    if settings.inputs_off:
        why = f"The network cannot see {listed(settings.inputs_off)}."
        yield Suspect("missing-input", "An input is switched off", why, [{"inputs_off": ()}])
    remedies = [random_start(usual.weight_range), random_start(1)]
    yield Suspect("initial-weights", "The initial weights do not suit it", trend, remedies)
    yield Suspect("too-few-units", "There are too few hidden units", trend, more_units(run))
    if len(settings.layers) > 2 and settings.activation == SIGMOID.name:
        why = "Each layer of sigmoids multiplies the deltas by at most a quarter."
        yield Suspect("vanishing", "The gradients vanish", why, [{"activation": TANH.name}])
    for group in SETTING_GROUPS:
        headline = f"The setting “{SETTINGS[group[0]].label}” does not suit it"
        yield Suspect("unsuitable-setting", headline, trend, [cast(LabKeywords, usual.only(group))])
    remedies = [cast(LabKeywords, good.only(TRAINING_SETTINGS)) for good in (usual, *run.suggested)]
    yield Suspect(SEVERAL_SETTINGS, "Several settings do not suit it", trend, remedies)


def random_start(weight_range: WeightRange) -> LabKeywords:
    return {"weights": None, "weight_range": weight_range}


def shorter_steps(run: FailingRun) -> list[LabKeywords]:
    """Return remedies that lower η or α. None of them raises either."""
    eta, alpha, usual = run.settings.eta, run.settings.alpha, run.usual
    remedies: list[LabKeywords] = []
    if alpha > usual.alpha:
        remedies.append({"alpha": usual.alpha})
    if eta > usual.eta:
        remedies.append({"eta": usual.eta})
    if eta > usual.eta and alpha > usual.alpha:
        remedies.append({"eta": usual.eta, "alpha": usual.alpha})
    return remedies + [LabKeywords(eta=round_to_one_digit(eta / factor)) for factor in (5, 100)]


def longer_steps(run: FailingRun) -> list[LabKeywords]:
    eta, alpha, usual = run.settings.eta, run.settings.alpha, run.usual
    remedies: list[LabKeywords] = []
    if eta < usual.eta:
        remedies.append({"eta": usual.eta})
    if alpha < usual.alpha:
        remedies.append({"alpha": usual.alpha})
    return [*remedies, {"eta": round_to_one_digit(5 * eta) or usual.eta}]  # η may be 0.


def more_units(run: FailingRun) -> list[LabKeywords]:
    """Try the usual layers if they are larger, and then a first layer three times as wide."""
    remedies: list[LabKeywords] = []
    if sum(run.settings.layers) < sum(run.usual.layers):
        remedies.append({"hidden": run.usual.hidden})
    first, *others = run.settings.layers or (2,)  # With no hidden layer, widen a layer of 2.
    wider = min(3 * first, MOST_UNITS)
    return [*remedies, {"hidden": (wider, *others) if others else wider}]


# Overfitting


def overfitting(snapshot: Snapshot) -> Diagnosis | None:
    best, data = epoch_before_overfitting(snapshot, snapshot.epoch), snapshot.data
    if data.test and is_truth_table(data) and (best or is_solved_but_fails_test(snapshot)):
        message = (
            f"The network learns from {count(len(data), 'row')} of this truth table. Those say "
            f"nothing certain about the other {len(data.test):,}, which could have any targets."
        )
        headline, remedy = "There are too few examples", "Start again with nothing held out"
        return Diagnosis("too-few-examples", headline, message, remedy, {"held_out": 0.0})
    if best is None:
        return None
    message = (
        f"Its best was at epoch {best:,}. After that "
        f"{describe_overfitting(snapshot, best, snapshot.epoch)} "
        "Stop earlier, or use weight decay or fewer hidden units."
    )
    remedy = f"Go back to epoch {best:,}"
    return Diagnosis("overfitting", "The network is overfitting", message, remedy, back_to=best)


def explain_best_epoch(snapshot: Snapshot) -> str | None:
    """If the user has looked back to the best epoch, say what happened after that epoch."""
    best, last = snapshot.epoch, snapshot.timeline.epochs
    if epoch_before_overfitting(snapshot, last) != best:
        return None
    return f"After epoch {best:,} it overfitted, and {describe_overfitting(snapshot, best, last)}"


def epoch_before_overfitting(snapshot: Snapshot, epochs: int) -> int | None:
    """Return the epoch with the lowest test SSE, if the run has clearly overfitted by `epochs`."""
    if snapshot.data.test is None or epochs < FEWEST_EPOCHS:
        return None
    run = snapshot.timeline
    sse, test_sse = run.sse.values[:epochs], run.test_sse.values[:epochs]
    best = int(test_sse.argmin())  # Index 0 holds epoch 1.
    recent = max(TREND_EPOCHS, epochs // 10)
    # Even the best of the recent epochs must be clearly worse, so that noise raises no alarm.
    margin = 0.02 * snapshot.data.test.guessing_sse
    test_is_worse = test_sse[-recent:].min() > 1.2 * test_sse[best] + margin
    training_is_better = sse[-recent:].mean() <= 0.8 * sse[best]
    return best + 1 if test_is_worse and training_is_better else None


def describe_overfitting(snapshot: Snapshot, best: int, last: int) -> str:
    def from_best_to_last(curve: Series) -> str:
        return f"from {number(curve.values[best - 1], 3)} to {number(curve.values[last - 1], 3)}"

    return (
        f"the training SSE fell {from_best_to_last(snapshot.timeline.sse)}, but the held-out SSE "
        f"rose {from_best_to_last(snapshot.timeline.test_sse)}."
    )


def is_solved_but_fails_test(snapshot: Snapshot) -> bool:
    data = snapshot.data
    if snapshot.outcome is not Outcome.SOLVED or data.test is None or data.labels is None:
        return False
    return snapshot.network.accuracy(data.test) < 1
