"""Chooses training settings for a user's own data. Start with `suggest`.

The numbers here are rules of thumb, which the tests check by training with them.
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


def suggest(data: Dataset) -> LabKeywords:
    """Return settings with which a first try should learn: `Lab(data, **suggest(data))`."""
    n, n_inputs = data.patterns.shape
    if is_truth_table(data):  # Every row is needed for training, and nothing needs scaling.
        eta = round_to_one_digit(min(1.0, 2 / np.sqrt(n * data.targets.shape[1])))
        return {"hidden": min(2 * n_inputs, 32), "eta": eta, "weight_range": 1.0, "goal": 0.01}

    if data.labels is not None and data.targets.shape[1] > 1:
        output = SOFTMAX
    elif is_binary(data.targets):
        output = SIGMOID
    else:
        output = LINEAR
    is_regression = output is LINEAR
    batch_size = min(n, 16 if n <= 2000 else 64)
    held_out = TEST_SHARE if n >= MIN_ROWS_TO_SPLIT and data.test is None else 0.0
    guessing_sse = data.scaled(targets=is_regression).guessing_sse * (1 - held_out)
    # The run lasts for about 10,000 updates, or stops after about 200 with no improvement.
    return {
        "scale": True,
        "scale_targets": is_regression,
        "held_out": held_out,
        "hidden": hidden_units_for(n, n_inputs),
        "activation": TANH.name,
        "output": output.name,
        "loss": SSE.name if is_regression else CROSS_ENTROPY.name,
        "batch_size": batch_size,
        "eta": round_to_one_digit((0.02 if is_regression else 0.1) / batch_size),
        "alpha": 0.8,
        "weight_range": min(0.5, round_to_one_digit(n_inputs**-0.5)),
        "goal": round_to_one_digit(0.02 * guessing_sse),
        "max_epochs": int(np.clip(round_to_one_digit(10_000 * batch_size / n), 10, 5000)),
        "patience": max(20, round(round_to_one_digit(200 * batch_size / n)))
        if held_out or data.test
        else 0,
        "speed": 10 if n >= 60 else 50,
    }


def round_to_one_digit(value: float) -> float:
    """Round to one significant digit, because a setting that is a guess should look like one."""
    return float(f"{value:.1g}")


def unscaled_settings(data: Dataset) -> LabKeywords:
    """Keep Raizada's settings, except where they cannot work on these data without scaling."""
    n, n_inputs = data.inputs.shape
    targets = data.desired
    within_sigmoid = targets.min() >= 0 and targets.max() <= 1
    # A full-batch update sums over n examples, so η shrinks with n and with the inputs' size.
    input_size = max(1.0, float(np.abs(data.inputs).mean()))
    eta = (4 if within_sigmoid else 0.5) / n / input_size
    goal = LEARNT_SHARE * data.guessing_sse
    if n <= 16 or goal == 0:  # A few examples can be learnt almost exactly.
        goal = automatic_goal(targets)
    return {
        "hidden": 2 if n <= 4 else int(np.clip(n_inputs, 4, 16)),
        "output": SIGMOID.name if within_sigmoid else LINEAR.name,
        "eta": min(1.0, round_to_one_digit(eta)),
        "goal": round_to_one_digit(goal),
    }


def adapted_goal(goal: float | None, before: Dataset, after: Dataset) -> float | None:
    """Adapt an SSE goal to changed data, since an SSE depends on the targets' size and number.

    The goal is converted if the targets' scaling changes, and lowered if it has become too easy.
    """
    if goal is None or not before.guessing_sse or not after.guessing_sse:
        return goal
    same_share = goal * after.guessing_sse / before.guessing_sse
    if before.scaling.scales_targets != after.scaling.scales_targets:
        return float(f"{same_share:.3g}")
    fair = max(same_share, LEARNT_SHARE * after.guessing_sse)
    return round_to_one_digit(fair) if goal > 2 * fair else goal


def is_truth_table(data: Dataset) -> bool:
    return len(data) <= MAX_TRUTH_TABLE_ROWS and is_binary(np.hstack([data.patterns, data.targets]))


def hidden_units_for(rows: int, inputs: int) -> int:
    if inputs > 16:
        return 32
    return 6 if rows < 200 and inputs <= 8 else 16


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
