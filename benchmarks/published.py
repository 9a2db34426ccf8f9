"""Published results, reproduced. These take too long for the tests."""

from itertools import islice

import numpy as np
from measure import report, sized

import backprop_lab as bl


def xor_starts():
    result = bl.sweep([2, 2, 1], bl.dataset("xor"), seed=range(sized(10_000, quick=3)))
    median = np.median(result.epochs[result.solved])
    report(
        "XOR starts solved, of 10,000",
        100 * result.solved.mean(),
        "%",
        detail=f"median {median:g} epochs",
    )


def fahlmans_encoder():
    data, epochs = bl.dataset("encoder-10-5-10"), []
    for seed in range(sized(200, quick=1)):
        net = bl.Network.random([10, 5, 10], seed=seed, weight_range=1)
        steps = islice(bl.steps(net, data, eta=1.7, alpha=0), 5000)
        epochs.append(next(step.epoch for step in steps if np.abs(step.error).max() < 0.4))
    report("10-5-10 encoder, mean of 200 starts", np.mean(epochs), "epochs")


def starting_range():
    seeds = range(sized(1000, quick=1))
    for reach in (0.01, 0.5, 10):
        options = {"alpha": 0.9, "seed": seeds, "weight_range": reach, "max_epochs": 2000}
        solved = bl.sweep([2, 2, 1], bl.dataset("xor"), **options).solved
        report(f"XOR solved within 2,000 epochs from weights ±{reach}", 100 * solved.mean(), "%")


def mirror_symmetry():
    data, options = bl.dataset("symmetry"), {"eta": 0.1, "alpha": 0.9, "goal": 0.1}
    seeds = range(sized(100, quick=3))
    solved = bl.sweep([6, 2, 1], data, seed=seeds, weight_range=0.3, **options).solved.ravel()
    ratios = []
    for seed in np.flatnonzero(solved):
        run = bl.train(bl.Network.random([6, 2, 1], seed=seed, weight_range=0.3), data, **options)
        sizes = np.sort(np.abs(run.network.weights[0][:3, 0]))
        ratios.append(sizes / sizes[0])
    detail = "median weights {:.0f} : {:.2f} : {:.2f}".format(*np.median(ratios, axis=0))
    report("Mirror symmetry solved, of 100 starts", solved.sum(), "", detail=detail)


if __name__ == "__main__":
    xor_starts()
    fahlmans_encoder()
    starting_range()
    mirror_symmetry()
