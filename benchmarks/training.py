"""`train` beside scikit-learn's MLP and PyTorch: the same networks, batches and epochs."""

import warnings

import numpy as np
import torch
from measure import best_times, report, sized
from sklearn.neural_network import MLPRegressor

import backprop_lab as bl

SHAPES = [  # sizes, patterns, batch, epochs
    ([2, 2, 1], 4, 4, 3000),
    ([2, 4, 2, 1], 250, 10, 100),
    ([2, 8, 8, 1], 250, 1, 10),
    ([64, 32, 10], 1792, 32, 40),
    ([5, 7, 3], 90, 90, 1500),
    ([64, 32, 10], 17920, 32, 4),
]
QUICK_SHAPES = [([2, 2, 1], 4, 4, 3), ([5, 7, 3], 20, 10, 3)]


def ours(sizes, x, t, batch, epochs):
    options = {"eta": 0.01, "alpha": 0.8, "batch_size": batch, "goal": None, "max_epochs": epochs}
    assert bl.train(bl.Network.random(sizes), bl.Dataset(x, t), **options).epochs == epochs


def scikit_learn(sizes, x, t, batch, epochs):
    model = MLPRegressor(
        hidden_layer_sizes=sizes[1:-1],
        activation="logistic",
        solver="sgd",
        batch_size=batch,
        max_iter=epochs,
        n_iter_no_change=epochs,
        nesterovs_momentum=False,
        shuffle=batch < len(x),
        alpha=0,
    )
    with warnings.catch_warnings(action="ignore"):
        assert model.fit(x, t).n_iter_ == epochs


def pytorch(sizes, x, t, batch, epochs):
    pairs = ((torch.nn.Linear(m, n), torch.nn.Sigmoid()) for m, n in zip(sizes, sizes[1:]))
    model = torch.nn.Sequential(*(part for pair in pairs for part in pair)).double()
    optimiser = torch.optim.SGD(model.parameters(), lr=0.01, momentum=0.8)
    x, t = torch.from_numpy(x), torch.from_numpy(t)
    for _ in range(epochs):
        for rows in torch.randperm(len(x)).split(batch):
            optimiser.zero_grad()
            (0.5 * ((t[rows] - model(x[rows])) ** 2).sum()).backward()
            optimiser.step()


def main():
    torch.set_num_threads(1)
    rng = np.random.default_rng(0)
    for sizes, n, batch, epochs in sized(SHAPES, quick=QUICK_SHAPES):
        job = sizes, rng.random((n, sizes[0])), rng.random((n, sizes[-1])), batch, epochs
        times = [1e6 * t / epochs for t in best_times([ours, scikit_learn, pytorch], *job)]
        report(
            f"train {'-'.join(map(str, sizes))}, {n} patterns, batch {batch}",
            min(times[1:]) / times[0],
            "× the faster peer",
            at_least=2,
            detail="µs an epoch: ours {:,.0f}, scikit-learn {:,.0f}, PyTorch {:,.0f}".format(
                *times
            ),
        )


if __name__ == "__main__":
    main()
