"""The numbers on one student's paper.

They come from a hash of the student's name, so marking needs only the name and the answers. Files
already handed in rely on both recipes: a change to either needs a new format version.
"""

import hashlib
import json
from itertools import count

import numpy as np

from ..engine.backprop import backpropagate
from ..engine.conventions import as_trained
from ..engine.dataset import Dataset
from ..engine.matrices import Layers, are_equal, shaped_like
from ..engine.network import Network
from ..engine.optimizers import blank_memories
from ..engine.step import Step
from ..engine.training import steps
from ..experiment.plan import Plan

MOST_DRAWS = 30
FEW_WEIGHTS = 6  # with no more than these, two draws could well come out the same


def weight_from(byte: int) -> float:
    """From 0.2 to 0.9 in tenths, with either sign."""
    size = (byte // 2 % 8 + 2) / 10
    return size if byte % 2 == 0 else -size


def standard_update(identity: list[str]) -> tuple[Step, Dataset]:
    """Of a 2-2-1 network, with no value so tiny that a mistake would look like rounding."""
    for attempt in count():
        dice = hashlib.sha256(json.dumps([*identity, attempt]).encode()).digest()
        drawn = [weight_from(byte) for byte in dice[:9]]
        network = Network([np.reshape(drawn[:6], (3, 2)), np.reshape(drawn[6:], (3, 1))])
        pattern = [[0.5, 1.5, 2.0][dice[9] % 3], [-1.5, -0.5, 0.8][dice[10] % 3]]
        data = Dataset([pattern], [float(dice[11] % 2)])
        step = next(steps(network, data, eta=[0.4, 0.6, 3.0][dice[12] % 3], alpha=0))
        smallest_net = np.abs(np.hstack(step.net_inputs)).min()
        if np.abs(step.deltas[0]).min() > 0.008 and smallest_net > 0.15:
            break
    return step, data


@np.errstate(all="ignore")
def first_update(plan: Plan, weights: Layers) -> Step:
    weights, method = as_trained(weights, plan.method.conventions), plan.method
    memories = blank_memories(method.optimizer, weights)
    return backpropagate(weights, memories, next(plan.schedule.batches(0)), method)


def personal_update(plan: Plan, identity: list[str], *, for_practice: bool = False) -> Step:
    """With the teacher's patterns, and of several draws of weights, that which shows the most."""
    like, tried = plan.start.weights, []
    size = sum(w.size for w in like)
    for attempt in range(MOST_DRAWS):
        dice = hashlib.shake_256(json.dumps([*identity, attempt]).encode()).digest(size)
        drawn = np.array([weight_from(byte) for byte in dice])
        if for_practice and size <= FEW_WEIGHTS:  # the weights drawn for a marked paper are tenths
            drawn = (drawn + 0.05 * np.sign(drawn)).round(2)
        step = first_update(plan, shaped_like(like, drawn))
        if for_practice and are_equal(step.weights, as_trained(like, plan.method.conventions)):
            continue
        if clarity(step) == 1:
            return step
        tried.append(step)
    return max(tried, key=clarity)


def clarity(step: Step) -> float:
    """1 if no net input or delta is tiny. It is rounded, so that every machine picks alike."""
    nets, deltas = np.abs(np.hstack(step.net_inputs)), np.abs(np.hstack(step.deltas))
    shares = np.hstack([nets / 0.1, deltas / 0.004]).clip(max=1)
    return round(float(shares.mean()), 6)
