"""How often the first remedy cures a run that one wrong setting has spoilt."""

import sys
import time

import numpy as np
from measure import report

import backprop_lab as bl
from backprop_lab.data.catalogue import PROBLEMS

MOST_UPDATES = 300_000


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


def one_case(number):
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
    before = lab.snapshot.plan
    lab.remedy()
    is_new = lab.snapshot.plan is not before
    is_repeat = is_new and not lab.settings.differences(before.settings)
    is_cured = is_new and is_solved_in_time(lab)
    if alarm or not is_cured:
        print(number, name, seed, wrong, diagnosis, alarm, file=sys.stderr)
    return is_cured, is_repeat, alarm is not None, seconds


if __name__ == "__main__":
    first, last = map(int, sys.argv[1:] or (1000, 1600))
    cases = [case for case in map(one_case, range(first, last)) if case]
    cured, repeats, alarms, seconds = np.transpose(cases)
    detail = f"of {len(cases)} failing runs"
    report("Cured by the first remedy", 100 * cured.mean(), "%", at_least=90, detail=detail)
    report("Remedies that repeat the run", repeats.sum(), "", at_most=0, detail=detail)
    report("Diagnoses of healthy runs", alarms.sum(), "", at_most=0, detail=f"of {len(cases)}")
    detail = f"the longest {seconds.max():.1f} s"
    report("A diagnosis, median", np.median(seconds), "s", detail=detail)
