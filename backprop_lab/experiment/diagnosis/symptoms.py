"""Causes that show in the run itself. Each function gives one with its evidence, or keeps quiet.

Overfitting needs no trial: the run's own held-out curve is one.
"""

import numpy as np

from ...data.suggested_settings import is_truth_table, plain
from ...engine.activations import LINEAR, TANH
from ...engine.formatting import amount, count, number
from ...engine.keywords import LabKeywords
from ...engine.matrices import flattened
from ...engine.stopping import Outcome
from ..default_settings import fitting_eta, usual_settings
from ..findings import Diagnosis
from ..settings.declarations import Settings
from ..snapshot import Snapshot
from .remedies import (
    FEWEST_EPOCHS,
    FLAT,
    FailingRun,
    Suspect,
    shorter_steps,
    with_start,
    with_usual_start,
)

DIVERGED, DEAD_UNITS = "diverged", "dead-units"
LARGE = 10  # for an input or a target


def has_large_targets(case: FailingRun) -> bool:
    """Only a linear output can reach them once they are scaled."""
    sizes = np.abs(case.now.plan.schedule.targets).mean(axis=0)
    return case.units[-1] is LINEAR and bool(sizes.max() > LARGE)


def scalings(case: FailingRun, *, inputs: bool) -> list[LabKeywords]:
    """An η that was made small for large numbers is too small for scaled ones."""
    changes = LabKeywords(
        scale=inputs or case.settings.scale,
        scale_targets=has_large_targets(case) or case.settings.scale_targets,
    )
    source = case.now.plan.source
    suited = usual_settings(source)
    if not isinstance(source, str) and not source.settings:
        scaled = case.data.scaled(inputs=changes["scale"], targets=changes["scale_targets"])
        suited = Settings().updated(plain(scaled))
    return [changes, changes | LabKeywords(eta=fitting_eta(case.now.plan, suited))]


def diverged(case: FailingRun) -> Suspect | None:
    growing = len(case.curve) > 1 and case.curve[-1] > 1e6 * max(case.curve[0], case.guessing)
    if case.now.outcome is not Outcome.DIVERGED and not growing:
        return None
    largest = max(np.abs(w).max() for w in case.now.state.weights)
    evidence = (
        "Each update overshot by more than the one before, and the largest weight is now "
        f"{number(largest, 2)}."
    )
    remedies, size = shorter_steps(case), np.abs(case.activations[0]).mean(axis=0).max()
    if size > LARGE:
        evidence += f" Inputs as large as {number(size, 3)} make every step huge."
        remedies = scalings(case, inputs=True) + remedies
    return Suspect(DIVERGED, "The run has diverged", evidence, remedies)


def unscaled_inputs(case: FailingRun) -> Suspect | None:
    sizes = np.abs(case.activations[0]).mean(axis=0)
    # With really huge inputs, crawling is evidence enough.
    if sizes.max() <= LARGE or not case.failing(10, left=0.95 if sizes.max() < 100 else 0.7):
        return None
    name = case.data.all_input_names[sizes.argmax()][:40]
    evidence = (
        f"“{name}” is typically {amount(sizes.max())} in size, but the starting weights suit "
        "numbers of about 1."
    )
    headline = "The inputs are too large"
    if has_large_targets(case):
        headline = "The inputs and the targets are too large"
    return Suspect("unscaled-inputs", headline, evidence, scalings(case, inputs=True))


def unscaled_targets(case: FailingRun) -> Suspect | None:
    if not has_large_targets(case) or not case.failing():
        return None
    size = np.abs(case.data.targets).mean(axis=0).max()
    evidence = f"They are typically {amount(size)} in size, so the deltas are huge too."
    remedies = scalings(case, inputs=False)
    return Suspect("unscaled-targets", "The targets are too large", evidence, remedies)


def too_much_decay(case: FailingRun) -> Suspect | None:
    decay, l1 = case.settings.weight_decay, case.settings.l1
    if not (decay or l1) or not (case.failing() or case.has_stopped_learning or case.has_run_out):
        return None
    penalty = f"weight decay of {decay:g}" if decay else f"an L1 penalty of {l1:g}"
    evidence = f"Under {penalty}, the weights are pulled back to 0 as fast as they grow."
    remedies = [
        LabKeywords(weight_decay=0, l1=0),
        LabKeywords(weight_decay=decay / 10, l1=l1 / 10),
    ]
    return Suspect("too-much-decay", "There is too much decay", evidence, remedies)


def needs_hidden_layer(case: FailingRun) -> Suspect | None:
    hidden_units = case.units[:-1]
    if not all(unit.is_linear for unit in hidden_units) or not case.failing():
        return None
    if case.settings.inputs_off or not case.now.plan.method.conventions.biases_learn:
        return None  # without that handicap, a line might well do
    # If a plain least-squares fit does much better, the fault lies elsewhere.
    inputs, targets = case.activations[0], case.now.plan.schedule.targets[case.rows]
    senders = np.column_stack([inputs, np.ones(len(inputs))])
    misses = targets - senders @ np.linalg.lstsq(senders, targets)[0]
    left = np.sum(misses**2) * len(case.data) / len(inputs)
    if left < 0.8 * case.curve[-10:].min() and left < 0.6 * case.guessing:
        return None
    why = "Linear hidden units add nothing" if hidden_units else "It has no hidden units"
    evidence = (
        f"{why}, so it can only draw a straight line. The SSE has settled at "
        f"{number(case.curve[-1], 3)}, against {number(case.guessing, 3)} for a blind guess."
    )
    kind = TANH.name if case.usual.activation == LINEAR.name else case.usual.activation
    if hidden_units:
        headline, cure = "The hidden units must be non-linear", LabKeywords(activation=kind)
        return Suspect("linear-hidden-units", headline, evidence, [cure])
    sizes = dict.fromkeys([case.usual.hidden or 4, 8])
    remedies = [LabKeywords(hidden=size, activation=kind) for size in sizes]
    return Suspect("needs-hidden-layer", "This needs a hidden layer", evidence, remedies)


def dead_units(case: FailingRun) -> Suspect | None:
    for k, (unit, layer) in enumerate(zip(case.units, case.activations[1:])):
        dead = int((layer == 0).all(axis=0).sum())
        if not unit.can_die or 2 * dead < layer.shape[1] or not case.failing():
            continue
        which = f"{dead} of the {layer.shape[1]} ReLU units in a layer give"
        if dead == 1:
            unit_number = int((layer == 0).all(axis=0).argmax())
            which = f"The ReLU unit {case.now.working.unit_names[k + 1][unit_number]} gives"
        evidence = (
            f"{which} 0 for every pattern{case.in_a_sample}. The slope there is 0 too, so no delta "
            "gets through."
        )
        remedies = living_units(case, is_the_output=k == len(case.units) - 1)
        return Suspect(DEAD_UNITS, "Units have died", evidence, remedies)
    return None


def living_units(case: FailingRun, *, is_the_output: bool) -> list[LabKeywords]:
    start, tanh = with_usual_start(case), LabKeywords(activation=TANH.name)
    found = [] if is_the_output else [start, *shorter_steps(case)[:1], tanh]
    if case.units[-1].can_die:
        for kind in dict.fromkeys([case.usual.output, LINEAR.name]):
            found += [LabKeywords(output=kind), tanh | LabKeywords(output=kind)]
    return [*found, start | tanh]


def symmetry(case: FailingRun) -> Suspect | None:
    """Twins stay twins, so this holds even while the error is falling."""
    if (case.now.epoch < FEWEST_EPOCHS and not case.has_run_out) or not case.is_high:
        return None
    weights = case.now.state.weights
    for k in range(len(weights) - 1):
        units = np.hstack([weights[k].T, weights[k + 1][:-1]])  # each unit's weights, in and out
        units = (units / (np.abs(units).max() or 1)).round(9)
        _, first, twin = np.unique(units, axis=0, return_index=True, return_inverse=True)
        copies = np.flatnonzero(first[twin] != np.arange(len(units)))
        if len(copies):
            names = case.now.working.unit_names[k + 1]
            evidence = (
                f"{names[first[twin[copies[0]]]]} and {names[copies[0]]} have the same weights, in "
                "and out, so they get the same changes and do the work of one."
            )
            remedies = [with_usual_start(case), with_start(1)]
            return Suspect("symmetry", "Hidden units are identical", evidence, remedies)
    return None


def small_start(case: FailingRun) -> Suspect | None:
    start = case.now.plan.start.weights
    largest = max(np.abs(w).max() for w in start)
    is_small = largest < min(0.15, 0.5 / np.sqrt(len(start[0]))) and len(start) > 1
    if not is_small or not case.failing() or case.curve[-1] < 0.5 * case.guessing:
        return None
    evidence = (
        f"None was over {number(largest, 2)}, and a hidden unit's delta is in proportion to the "
        "weights above it."
    )
    remedies = [with_start(1), with_usual_start(case)]
    return Suspect("small-start", "The starting weights are too small", evidence, remedies)


def oscillating(case: FailingRun) -> Suspect | None:
    if not case.failing(left=0.7):  # a curve that jumps about has no exact level
        return None
    recent = case.curve[-30:]
    moves = np.diff(recent)
    jumpy = np.mean(moves > 0) > 0.25 and np.abs(moves).mean() > 0.1 * recent.mean()
    # The error can also stay level while the weights hop from one side of a valley to the other.
    change, last = flattened(case.now.step.weight_changes), flattened(case.now.step.last_changes)
    undone = case.now.timeline.per_epoch == 1 and change @ last < -0.8 * (change @ change) < -0.01
    longest = np.abs(change).max()
    if jumpy:
        seen = (
            f"the SSE jumps about between {number(recent.min(), 3)} and {number(recent.max(), 3)}"
        )
    elif undone and longest > 0.3:
        seen = f"each update moves a weight by {number(longest, 2)}, and the next moves it back"
    else:
        return None
    evidence = f"The steps overshoot the bottom of the valley: {seen}."
    return Suspect("oscillating", "The run is oscillating", evidence, shorter_steps(case))


def saturated(case: FailingRun) -> Suspect | None:
    if not case.failing():
        return None
    share = case.flat_share(case.now.network)
    began_flat = case.flat_share(case.now.plan.start) >= 0.25
    unit, outputs = case.units[-1], case.activations[-1]
    wrong = 0
    if unit.saturates and not case.now.plan.method.loss.cancels_derivative:
        far_off = np.abs(case.now.plan.schedule.targets[case.rows] - outputs) > 0.9
        wrong = int(np.sum(far_off & (case.derivatives(case.now.network, layer=-1) < FLAT / 2)))
    # Hidden units go flat late in any long run. They are the cause only if they began that way.
    if wrong and (began_flat or case.failing(300)):
        seen = f"{wrong} of the {outputs.size} outputs are wrong, yet have a slope under {FLAT / 2}"
    elif share >= 0.5 and began_flat:
        seen = f"{share:.0%} of the first layer's slopes are under {FLAT}"
    else:
        return None
    evidence = (
        f"Large weights have pushed them onto the flat ends of their curves: {seen}"
        f"{case.in_a_sample}."
    )
    # If they did not begin there, it was the steps that threw them there.
    remedies = [with_usual_start(case), with_start(0.5)] if began_flat else shorter_steps(case)
    return Suspect("saturated", "Units are saturated", evidence, remedies)


# Those that can bring on the others come first.
SIGNS = [
    *(unscaled_inputs, unscaled_targets, too_much_decay, needs_hidden_layer),
    *(symmetry, small_start, dead_units, oscillating, saturated),
]


def signs_in(case: FailingRun) -> list[Suspect]:
    blown_up = diverged(case)
    if blown_up:
        return [blown_up]
    if case.now.epoch < 10:
        return []
    return [suspect for sign in SIGNS if (suspect := sign(case))]


def best_epoch(now: Snapshot, epochs: int) -> int | None:
    """If the run has clearly gone past it in its first so many epochs."""
    curve, test = now.timeline.sse.values[:epochs], now.timeline.test_sse.values[:epochs]
    if now.data.test is None or epochs < 30:
        return None
    best, recent = int(test.argmin()), slice(-max(10, epochs // 10), None)
    # Even the best of the recent epochs must be clearly worse, so that noise raises no alarm.
    is_worse = test[recent].min() > 1.2 * test[best] + 0.02 * now.data.test.guessing_sse
    return best + 1 if is_worse and curve[recent].mean() <= 0.8 * curve[best] else None


def since_then(now: Snapshot, best: int, last: int) -> str:
    def history(name: str) -> str:
        values = getattr(now.timeline, name).values
        return f"from {number(values[best - 1], 3)} to {number(values[last - 1], 3)}"

    return (
        f"the training SSE fell {history('sse')}, but the held-out SSE rose {history('test_sse')}."
    )


def fits_only_its_training_rows(now: Snapshot) -> bool:
    if now.outcome is not Outcome.SOLVED or now.data.test is None or now.data.labels is None:
        return False
    return now.network.accuracy(now.data.test) < 1


def overfitting(now: Snapshot) -> Diagnosis | None:
    best = best_epoch(now, now.epoch)
    if now.data.test and is_truth_table(now.data) and (best or fits_only_its_training_rows(now)):
        message = (
            f"The network learns from {count(len(now.data), 'row')} of this truth table. Those say "
            f"nothing certain about the other {len(now.data.test):,}, which could have any targets."
        )
        headline, remedy = "There are too few examples", "Start again with nothing held out"
        return Diagnosis("too-few-examples", headline, message, remedy, {"held_out": 0.0})
    if best is None:
        return None
    message = (
        f"Its best was at epoch {best:,}. After that {since_then(now, best, now.epoch)} "
        "Stop earlier, or use weight decay or fewer hidden units."
    )
    remedy = f"Go back to epoch {best:,}"
    return Diagnosis("overfitting", "The network is overfitting", message, remedy, back_to=best)


def why_it_is_best(now: Snapshot) -> str | None:
    """For someone who has looked back to the best epoch."""
    last = now.timeline.epochs
    if best_epoch(now, last) != now.epoch:
        return None
    return f"After epoch {now.epoch:,} it overfitted, and {since_then(now, now.epoch, last)}"
