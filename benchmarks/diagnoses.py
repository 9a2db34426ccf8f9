"""How often a diagnosis names the true cause of a spoilt run, and how often its remedy cures it."""

import sys
import time
from itertools import count
from typing import NamedTuple

import numpy as np
from joblib import Parallel, delayed
from measure import QUICK, report

import backprop_lab as bl
from backprop_lab.data.problems.catalogue import PROBLEMS

MOST_UPDATES = 300_000
# The length of a step depends on all of these, so a remedy may rightly change one for another.
STEP_LENGTH = {"eta", "alpha", "reduction", "optimizer", "batch_size"}
NO_CAUSE = {"seed", "max_epochs", "patience"}


class Result(NamedTuple):
    is_cured: bool
    is_false: bool  # it names a cause, and not the one that was planted
    is_repeat: bool
    seconds: float
    alarm: bool = False  # the same run, unspoilt, is given a diagnosis on its way to the goal


def wrong_settings(lab, rng):
    def between(low, high):
        return float(f"{np.exp(rng.uniform(np.log(low), np.log(high))):.2g}")

    def one_of(*values):
        return values[rng.integers(len(values))]

    return one_of(
        {"eta": lab.eta * between(8, 300)},
        {"eta": lab.eta / between(20, 3000)},
        {"alpha": one_of(0.98, 0.99, 0.999)},
        {"weight_range": between(0.0001, 0.03)},
        {"weight_range": between(6, 50)},
        {"weight_range": one_of((0, 0), (0.3, 0.3), (-2, -1), (3, 5))},
        {"weight_decay": between(0.003, 3)},
        {"l1": between(0.003, 1)},
        {"hidden": one_of(0, 1, (2, 1), (3, 3, 3, 3))},
        {"activation": one_of("relu", "linear", "leaky_relu", "sigmoid")},
        {"output": one_of("relu", "linear", "tanh")},
        {"optimizer": one_of("adam", "rmsprop")},
        {"biases": one_of("none", "fixed")},
        {"inputs_off": lab.data.input_names[0]},
        {"reduction": "mean"},
        {"batch_size": one_of(1, None)},
    )


def epoch_limit(lab):
    return min(lab.max_epochs, MOST_UPDATES // lab.snapshot.timeline.per_epoch)


def first_diagnosis(lab):
    """As someone watching would meet it, and the seconds that it took."""
    while True:
        lab.advance(min(max(20, lab.epoch // 3), epoch_limit(lab) - lab.epoch))
        began = time.perf_counter()
        diagnosis = lab.diagnosis
        if diagnosis or lab.outcome or lab.epoch >= epoch_limit(lab):
            return diagnosis, time.perf_counter() - began


def is_solved_in_time(lab):
    if lab.epoch < epoch_limit(lab):
        lab.advance(epoch_limit(lab) - lab.epoch)
    return lab.outcome == "solved"


def is_false_cause(diagnosis, wrong):
    blamed = diagnosis.changes.keys() - NO_CAUSE if diagnosis else set()
    planted = STEP_LENGTH if wrong.keys() & STEP_LENGTH else wrong.keys()
    return bool(blamed) and not blamed & planted


def remedied(lab):
    """Whether the remedy starts another run, and whether that is only the same one again."""
    before = lab.snapshot.plan
    lab.remedy()
    is_new = lab.snapshot.plan is not before
    return is_new, is_new and not lab.settings.differences(before.settings)


def catalogue_case(number):
    """None, unless the problem's own settings solve it from this seed and the wrong one fails."""
    rng = np.random.default_rng(number)
    name, seed = rng.choice(list(PROBLEMS)), int(rng.integers(1000))
    healthy = bl.Lab(name, seed=seed)
    wrong = wrong_settings(healthy, rng)
    try:
        lab = bl.Lab(name, seed=seed, **wrong)
    except ValueError:
        return None
    alarm, _ = first_diagnosis(healthy)
    if not (healthy.outcome == "solved" or is_solved_in_time(healthy)):
        return None
    diagnosis, seconds = first_diagnosis(lab)
    if lab.outcome == "solved":
        return None
    is_new, is_repeat = remedied(lab)
    is_cured = is_new and is_solved_in_time(lab)
    result = Result(is_cured, is_false_cause(diagnosis, wrong), is_repeat, seconds, bool(alarm))
    return noted(result, number, name, seed, wrong, diagnosis, alarm)


def mid_run_case(number):
    """A run that would have been solved gets a large edit, or a spell at a large η."""
    rng = np.random.default_rng(number)
    name, seed = rng.choice(list(PROBLEMS)), int(rng.integers(1000))
    healthy, lab = bl.Lab(name, seed=seed), bl.Lab(name, seed=seed)
    if not is_solved_in_time(healthy):
        return None
    lab.advance(int(rng.integers(1, healthy.epoch + 1)))
    planted, epoch, eta = rng.choice(["edit", "rate-change"]), lab.epoch, lab.eta
    if planted == "edit":
        layer = rng.integers(len(lab.network.weights))
        row, column = map(int, rng.integers(lab.network.weights[layer].shape))
        lab.set_weight(f"w{layer + 1}", row, column, rng.choice([-50, -15, 15, 50]))
    else:
        lab.eta = eta * rng.choice([30, 100, 300])
        lab.advance(5)
        lab.eta = eta
    if lab.epoch >= epoch_limit(lab):
        return None
    diagnosis, seconds = first_diagnosis(lab)
    if lab.outcome == "solved":
        return None
    is_true = diagnosis is not None and (diagnosis.name, diagnosis.back_to) == (planted, epoch)
    is_false = not is_true and diagnosis is not None and bool(diagnosis.remedy)
    lab.remedy()
    lab.pause()
    is_cured = is_true and (lab.outcome == "solved" or is_solved_in_time(lab))
    return noted(Result(is_cured, is_false, False, seconds), number, name, planted, diagnosis)


def own_table(rng):
    """Its rows, and fresh ones from the same source. Most are noisy."""
    rows, width = rng.choice([60, 150, 400]), rng.integers(2, 6)
    x = rng.normal(size=(rows + 1000, width))
    shapes = (x[:, 0] - x[:, 1], np.sin(2 * x[:, 0]) + x[:, 1] / 2, x[:, 0] * x[:, 1])
    y = shapes[rng.integers(3)] + rng.normal(0, rng.choice([0, 0.3, 0.7]), len(x))
    if rng.random() < 0.5:
        y = y > 0
    x = x * rng.choice([1, 100], width)
    return bl.Dataset(x[:rows], y[:rows]), bl.Dataset(x[rows:], y[rows:])


def error_on(fresh, lab):
    with np.errstate(all="ignore"):
        share = np.mean((lab.network.predict(fresh.patterns) - fresh.targets) ** 2)
    return np.nan_to_num(share / fresh.targets.var(), nan=np.inf)


def own_table_case(number):
    """None, unless the wrong setting clearly raises the error on fresh rows."""
    rng = np.random.default_rng(number)
    data, fresh = own_table(rng)
    healthy = bl.Lab(data, **bl.suggest(data))
    wrong = wrong_settings(healthy, rng)
    try:
        lab = bl.Lab(data, **bl.suggest(data) | wrong)
    except ValueError:
        return None
    healthy.advance(healthy.max_epochs)
    lab.advance(lab.max_epochs)
    good_enough = 1.2 * error_on(fresh, healthy) + 0.05
    if error_on(fresh, lab) <= good_enough:
        return None
    began = time.perf_counter()
    diagnosis, seconds = lab.diagnosis, time.perf_counter() - began
    is_new, is_repeat = remedied(lab)
    if is_new:
        lab.advance(lab.max_epochs)
    result = Result(
        error_on(fresh, lab) <= good_enough, is_false_cause(diagnosis, wrong), is_repeat, seconds
    )
    return noted(result, number, data, wrong, diagnosis)


def unspoilt_table_case(number):
    """Nothing is planted, so a cause is false unless its remedy does better on fresh rows."""
    data, fresh = own_table(np.random.default_rng(number))
    lab = bl.Lab(data, **bl.suggest(data))
    lab.advance(lab.max_epochs)
    before, began = error_on(fresh, lab), time.perf_counter()
    diagnosis, seconds = lab.diagnosis, time.perf_counter() - began
    is_new, is_repeat = remedied(lab)
    if is_new:
        lab.advance(lab.max_epochs)
    is_false = is_new and error_on(fresh, lab) >= before
    return noted(Result(True, is_false, is_repeat, seconds), number, data, diagnosis)


def noted(result, *case):
    if result.is_false or result.alarm or not result.is_cured:
        print(result, *case, file=sys.stderr)
    return result


KINDS = {  # each with the share of the draws that it gets
    "The catalogue": (catalogue_case, 1),
    "Changes in mid-run": (mid_run_case, 0.5),
    "Own tables": (own_table_case, 0.5),
    "Own tables, unspoilt": (unspoilt_table_case, 0.2),
}


def results_of(case, numbers):
    """A quick run stops at the first draw that gives a result."""
    if QUICK:
        return [next(filter(None, map(case, count(numbers.start))))]
    return list(filter(None, Parallel(n_jobs=2)(map(delayed(case), numbers))))


if __name__ == "__main__":
    first, last = map(int, sys.argv[1:] or (3000, 3600))
    for kind, (case, share) in KINDS.items():
        numbers = range(first, first + int(share * (last - first)))
        results = results_of(case, numbers)
        cured, false, repeats, seconds, alarms = np.array(results, dtype=float).T
        runs = f"of {len(results)} runs"
        if case is not unspoilt_table_case:
            detail = f"{cured.sum():.0f} {runs}"
            report(f"{kind}: cured", 100 * cured.mean(), "%", at_least=90, detail=detail)
        detail = f"{false.sum():.0f} {runs}"
        report(f"{kind}: a false cause", 100 * false.mean(), "%", at_most=2, detail=detail)
        report(f"{kind}: remedies that repeat the run", repeats.sum(), "", at_most=0, detail=runs)
        if case is catalogue_case:
            report("Diagnoses of healthy runs", alarms.sum(), "", at_most=0, detail=runs)
        detail = f"the longest {seconds.max():.1f} s"
        report(f"{kind}: a diagnosis, median", np.median(seconds), "s", detail=detail)
