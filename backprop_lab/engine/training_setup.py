"""Checking the arguments of `steps`, `train` and `sweep`, and preparing the training loop."""

from collections.abc import Iterable, Sized
from dataclasses import replace
from functools import partial

import numpy as np

from . import formatting, validation
from .activations import ACTIVATIONS, LINEAR, SIGMOID, Activation
from .batches import Schedule, checked_order, first_draw
from .conventions import BIASES, DEFAULT_CONVENTIONS, REDUCTIONS, Conventions
from .dataset import Dataset
from .inputs.scaling import UNSCALED
from .keywords import Goal, Order
from .losses import LOSSES, SSE, WHOLE_SSE, Loss
from .matrices import Layers, Matrix, read_only
from .network import Network
from .optimizers import MOMENTUM, OPTIMIZERS
from .step import Method, Rule, Step
from .stopping import Stops, automatic_goal

STOP_KEYWORDS = ("goal", "max_epochs", "stall")
SUM_TOLERANCE = 1e-6  # how far from 1 the sum of a row of softmax targets may be


def prepare(
    network: Network,
    data: Dataset,
    *,
    eta: float = 1.0,
    alpha: float = 0.8,
    batch_size: int | None = None,
    shuffle: bool = True,
    loss: str = SSE.name,
    half: bool = True,
    reduction: str = DEFAULT_CONVENTIONS.reduction,
    biases: str = DEFAULT_CONVENTIONS.biases,
    optimizer: str = MOMENTUM.name,
    weight_decay: float = 0.0,
    l1: float = 0.0,
    seed: int = 0,
    order: Order | None = None,
    rule: Rule | None = None,
) -> tuple[Network, Schedule, Method]:
    """Return the network as it will be trained, the schedule of batches, and the update's Method.

    The returned network has the data's scaling and encoding, and zero biases if it is to have none.
    docs/api.md explains the options. `rule` is a learner's own function for the weight changes.
    """
    conventions = Conventions(
        reduction=validation.choice(reduction, "reduction", REDUCTIONS),
        biases=validation.choice(biases, "kind of biases", BIASES),
        weight_decay=validation.number(weight_decay, "weight_decay"),
        l1=validation.number(l1, "l1"),
    )
    start = _adapted_to(network, data, conventions)
    inputs, targets = start.scaled_examples(data)
    if batch_size is not None:
        batch_size = validation.whole_number(batch_size, "batch_size", low=1)
    schedule = Schedule(
        read_only(inputs),
        read_only(targets),
        batch_size=batch_size,
        first_draw=first_draw(validation.whole_number(seed, "seed")),
        shuffle=validation.switch(shuffle, "shuffle"),
        order=_checked_orders(order, len(data)),
        own_shuffle=getattr(rule, "shuffle", None),  # a deliberately mistaken rule may have one
    )
    method = Method(
        start.activation_functions,
        _checked_loss(loss, half),
        OPTIMIZERS[validation.choice(optimizer, "optimizer", OPTIMIZERS)],
        eta=validation.eta(eta),
        alpha=validation.alpha(alpha),
        # The training loop recognises the defaults with `is`, so it needs that very object.
        conventions=DEFAULT_CONVENTIONS if conventions == DEFAULT_CONVENTIONS else conventions,
        own_rule=None if rule is None else partial(_changes_from_rule, validation.rule(rule)),
    )
    _check_reachable(schedule.targets, start.activation_functions[-1], method.loss)
    if rule and not _allows_own_rule(method):
        raise ValueError(
            "A rule of your own needs sigmoid units, half the summed SSE as the loss, biases that "
            "learn, the optimizer momentum, and no weight decay or l1."
        )
    return start, schedule, method


def _checked_loss(name: str, half: bool) -> Loss:
    loss = LOSSES[validation.choice(name, "loss", LOSSES)]
    if not validation.switch(half, "half") and loss is SSE:
        return WHOLE_SSE
    return loss


def _allows_own_rule(method: Method) -> bool:
    return (
        all(f is SIGMOID for f in method.activation_functions)
        and method.loss is SSE
        and method.optimizer.is_plain_momentum
        and method.conventions is DEFAULT_CONVENTIONS
    )


def checked_stops(goal: Goal, max_epochs: int, stall: float | None, targets: Matrix) -> Stops:
    if isinstance(goal, str) and goal == "auto":
        goal = automatic_goal(targets)
    return Stops(
        goal=None if goal is None else validation.number(goal, "goal"),
        max_epochs=validation.whole_number(max_epochs, "max_epochs", low=1),
        stall=0.0 if stall is None else validation.number(stall, "stall"),
    )


def _adapted_to(network: Network, data: Dataset, conventions: Conventions) -> Network:
    """Check that the network fits the data, and give it the data's scaling and encoding."""
    if not isinstance(network, Network) or not isinstance(data, Dataset):
        raise ValueError(
            "Give a Network and then a Dataset, such as Network.random([2, 2, 1]) and "
            f"dataset('xor'); got {type(network).__name__} and {type(data).__name__}."
        )
    # A network keeps the encoding and the scaling that it has learnt under, or its weights would
    # lose their meaning.
    if network.has_encoding:
        data = data.encoded_as(network.encoding)
    scaling = data.scaling if network.scaling is UNSCALED else network.scaling
    inputs = data.patterns.shape[1] + len(scaling.extra_names)
    outputs = data.targets.shape[1]
    if (inputs, outputs) != (network.sizes[0], network.sizes[-1]):
        raise ValueError(
            f"The shapes do not match: the network has {network.sizes[0]} inputs and "
            f"{network.sizes[-1]} outputs, but the data has {inputs} and {outputs}."
        )
    if data.scaling.off:  # some inputs are switched off
        scaling = replace(scaling, off=data.scaling.off)
    only_network_has_names = network.encoding.named and not data.encoding.named
    return Network(
        conventions.initial(network.weights),
        activation=network.activation,
        output=network.output,
        scaling=scaling,
        encoding=network.encoding if only_network_has_names else data.encoding,
    )


def _checked_orders(order: Order | None, n: int) -> Order | None:
    """Check each epoch's order of the n examples. A generator is checked later, as it is used."""
    if order is None:
        return None
    if isinstance(order, Iterable) and not isinstance(order, Sized):
        return order
    if not isinstance(order, Sized) or len(order) == 0:
        return [checked_order(order, n)]  # this raises the right error
    return [checked_order(rows, n) for rows in order]


def _reaches(f: Activation, targets: Matrix) -> bool:
    low, high = f.output_range
    return bool(low <= targets.min() and targets.max() <= high)


def _check_reachable(targets: Matrix, output: Activation, loss: Loss) -> None:
    """Check that the output units can produce the targets, and that the loss suits them."""
    if not loss.suits(output):
        suitable = " or ".join(name for name, f in ACTIVATIONS.items() if loss.suits(f))
        raise ValueError(
            f"The loss {loss.name} needs outputs that are probabilities ({suitable}), "
            f"not {output.name}. Change the output, or use the loss sse."
        )
    low, high = output.output_range
    if not _reaches(output, targets):
        bounded = [name for name, f in ACTIVATIONS.items() if f.saturates and _reaches(f, targets)]
        raise ValueError(
            f"The targets run from {targets.min():g} to {targets.max():g}, but a {output.name} "
            f"output can only reach {low:g} to {high:g}. "
            f"Use a {' or '.join([*bounded, LINEAR.name])} output, or rescale the targets."
        )
    rows_add_up = targets.shape[1] > 1 and abs(targets.sum(axis=1) - 1).max() <= SUM_TOLERANCE
    if output.is_softmax and not rows_add_up:
        raise ValueError(
            f"{output.name.capitalize()} outputs add up to 1, so the targets need a column for "
            "each class and rows that add up to 1. These do not: use a sigmoid output."
        )


def _changes_from_rule(rule: Rule, step: Step) -> Layers:
    """Ask a learner's rule for the changes. The rule gets copies, so that it can do no harm."""
    answer = rule(
        [w.copy() for w in step.weights],
        step.batch.patterns.copy(),
        step.batch.targets.copy(),
        float(step.method.eta),
        float(step.method.alpha),
        [change.copy() for change in step.last_changes],
    )
    wanted = [w.shape for w in step.weights]
    try:
        changes = [np.array(change, dtype=float, order="C") for change in answer]
    except TypeError, ValueError:
        raise ValueError(
            f"The rule must return a list of weight changes of shapes {wanted}, "
            f"but it returned {formatting.excerpt(answer)}."
        ) from None
    shapes = [change.shape for change in changes]
    if shapes != wanted:  # only the first few are quoted, to keep the message short
        raise ValueError(f"The rule must return changes of shapes {wanted}, not {shapes[:9]}.")
    return changes
