"""Chooses training settings for a user's own data. Start with `suggest`.

Every number here is a rule of thumb, which the tests check by training with it. A dataset has
`patterns` (its examples) and `targets`, whose scaled forms are `inputs` and `desired`. Its
`guessing_sse` is the sum of squared errors (SSE) of a baseline that always predicts the mean.
"""

import numpy as np

from ..engine.activations import LINEAR, SIGMOID, SOFTMAX, TANH
from ..engine.dataset import Dataset
from ..engine.formatting import dashed
from ..engine.keywords import LabKeywords
from ..engine.losses import CROSS_ENTROPY, LOSSES, SSE
from ..engine.matrices import is_binary
from ..engine.stopping import LEARNT_SHARE, automatic_goal

MIN_ROWS_TO_SPLIT = 16
MAX_TRUTH_TABLE_ROWS = 64
TEST_SHARE = 0.25
REGRESSION_ETA, CLASSIFICATION_ETA = 0.02, 0.1  # These learning rates suit a batch of one example.
GOAL_SHARE = 0.02  # Training stops when the SSE is this share of the baseline's SSE.
RUN_UPDATES = 10_000  # A run lasts for about this many weight updates at most.
PATIENCE_UPDATES = 200  # It stops early after about this many with no fall in the test error.


def suggest(data: Dataset) -> LabKeywords:
    """Return settings with which a first try should learn: `Lab(data, **suggest(data))`."""
    n_examples, n_inputs = data.patterns.shape
    n_outputs = data.targets.shape[1]
    if is_truth_table(data):  # Every row is needed for training, and nothing needs scaling.
        eta = round_to_one_digit(min(1.0, 2 / np.sqrt(n_examples * n_outputs)))
        return {"hidden": min(2 * n_inputs, 32), "eta": eta, "weight_range": 1.0, "goal": 0.01}

    is_classification = data.labels is not None
    if is_classification and n_outputs > 1:
        output = SOFTMAX
    elif is_binary(data.targets):
        output = SIGMOID
    else:
        output = LINEAR
    is_regression = output is LINEAR
    batch_size = min(n_examples, 16 if n_examples <= 2000 else 64)
    held_out = TEST_SHARE if n_examples >= MIN_ROWS_TO_SPLIT and data.test is None else 0.0
    baseline_sse = data.scaled(targets=is_regression).guessing_sse * (1 - held_out)
    eta = (REGRESSION_ETA if is_regression else CLASSIFICATION_ETA) / batch_size
    max_epochs = round_to_one_digit(RUN_UPDATES * batch_size / n_examples)
    patience = 0  # This switches off early stopping, which needs a test set.
    if held_out or data.test:
        patience = max(20, round(round_to_one_digit(PATIENCE_UPDATES * batch_size / n_examples)))
    return {
        "scale": True,
        "scale_targets": is_regression,
        "held_out": held_out,  # This share of the examples becomes the test set.
        "hidden": hidden_units_for(n_examples, n_inputs),
        "activation": TANH.name,
        "output": output.name,
        "loss": SSE.name if is_regression else CROSS_ENTROPY.name,
        "batch_size": batch_size,
        "eta": round_to_one_digit(eta),
        "alpha": 0.8,  # This is the momentum.
        "weight_range": min(0.5, round_to_one_digit(n_inputs**-0.5)),
        "goal": round_to_one_digit(GOAL_SHARE * baseline_sse),
        "max_epochs": int(np.clip(max_epochs, 10, 5000)),
        "patience": patience,
        "speed": 10 if n_examples >= 60 else 50,  # The app plays this many epochs a second.
    }


def round_to_one_digit(value: float) -> float:
    """Round to one significant digit, because a setting that is a guess should look like one."""
    return float(f"{value:.1g}")


def unscaled_settings(data: Dataset) -> LabKeywords:
    """Adapt the default settings, which were made for XOR, to data that are used as they are."""
    n_examples, n_inputs = data.inputs.shape
    targets = data.desired
    in_sigmoid_range = targets.min() >= 0 and targets.max() <= 1
    # A full-batch update sums over the examples, so more or larger inputs need a smaller η.
    input_size = max(1.0, float(np.abs(data.inputs).mean()))
    eta = (4 if in_sigmoid_range else 0.5) / n_examples / input_size
    goal = LEARNT_SHARE * data.guessing_sse  # At this SSE, the data count as learnt.
    if (
        n_examples <= 16 or goal == 0
    ):  # A few examples, or equal targets, can be learnt almost exactly.
        goal = automatic_goal(targets)
    return {
        "hidden": 2 if n_examples <= 4 else int(np.clip(n_inputs, 4, 16)),
        "output": SIGMOID.name if in_sigmoid_range else LINEAR.name,
        "eta": min(1.0, round_to_one_digit(eta)),
        "goal": round_to_one_digit(goal),
    }


def adapted_goal(goal: float | None, before: Dataset, after: Dataset) -> float | None:
    """Adapt an SSE goal to changed data, since an SSE depends on the targets' size and number.

    The goal is converted if the targets' scaling changes, and lowered if it has become too easy.
    """
    if goal is None or not before.guessing_sse or not after.guessing_sse:
        return goal
    # This goal is the same share of the baseline's SSE as the old goal was.
    converted_goal = goal * after.guessing_sse / before.guessing_sse
    if before.scaling.scales_targets != after.scaling.scales_targets:
        return float(f"{converted_goal:.3g}")
    suitable_goal = max(converted_goal, LEARNT_SHARE * after.guessing_sse)
    is_too_easy = goal > 2 * suitable_goal
    return round_to_one_digit(suitable_goal) if is_too_easy else goal


def is_truth_table(data: Dataset) -> bool:
    """Whether the data are a few rows that hold only 0s and 1s, as XOR's do."""
    return len(data) <= MAX_TRUTH_TABLE_ROWS and is_binary(np.hstack([data.patterns, data.targets]))


def hidden_units_for(n_examples: int, n_inputs: int) -> int:
    if n_inputs > 16:
        return 32
    return 6 if n_examples < 200 and n_inputs <= 8 else 16


def describe_settings(settings: LabKeywords) -> str:
    words = []
    if settings.get("scale"):
        words.append("inputs scaled")
    if settings.get("scale_targets"):
        words.append("targets scaled")
    if settings.get("held_out"):
        words.append(f"{settings['held_out']:.0%} held out")
    if settings["hidden"]:
        sizes = dashed(np.atleast_1d(settings["hidden"]))
        words.append(f"{sizes} {settings.get('activation', SIGMOID.name)} hidden units")
    else:
        words.append("no hidden units")
    words.append(f"{settings.get('output', SIGMOID.name)} output")
    words.append(LOSSES[settings.get("loss", SSE.name)].label)
    return f"Chosen to fit: {', '.join(words)}, learning rate η {settings['eta']:g}."
