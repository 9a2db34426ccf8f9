"""The default run on a user's own table, beside scikit-learn's MLP with scaling.

Both learn from the same training rows. They are compared on our test set, which also decides when
our run stops, and on fresh rows that neither has seen.
"""

import sys
import warnings

import numpy as np
from measure import report, sized
from sklearn import datasets
from sklearn.compose import TransformedTargetRegressor
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import backprop_lab as bl

FRESH = 2000  # rows of a generated table; of a bundled one, a quarter


def generated(rows, width, target):
    def make(rng):
        x = rng.normal(size=(rows + FRESH, width))
        return x, target(x, rng), rows

    return make


def bundled(load):
    def make(rng):
        x, y = load(return_X_y=True)
        order = rng.permutation(len(x))
        return x[order], y[order], len(x) * 3 // 4

    return make


def line(x, rng):
    return 2 * x[:, 0] + rng.normal(size=len(x))


def sums(rng):
    x = rng.integers(1000, size=(400 + FRESH, 2)).astype(float)
    return x, x.sum(axis=1), 400


def friedman(rng):
    return *datasets.make_friedman1(600 + FRESH, noise=1, random_state=rng.integers(999)), 600


def moons(rng):
    return *datasets.make_moons(300 + FRESH, noise=0.25, random_state=rng.integers(999)), 300


def logistic(x, rng):
    return (x[:, 0] - x[:, 1] + rng.logistic(size=len(x)) > 0).astype(int)


def wave(x, rng):
    return np.sin(2 * x[:, 0]) + x[:, 1] ** 2 / 2 + rng.normal(0, 0.2, len(x))


TABLES = {
    "iris": bundled(datasets.load_iris),
    "wine": bundled(datasets.load_wine),
    "breast cancer": bundled(datasets.load_breast_cancer),
    "diabetes": bundled(datasets.load_diabetes),
    "digits": bundled(datasets.load_digits),
    "a noisy line, 30 rows": generated(30, 4, line),
    "a noisy line, 50 rows": generated(50, 4, line),
    "a + b": sums,
    "noisy classes": generated(200, 2, logistic),
    "quadrants": generated(400, 4, lambda x, rng: (x[:, 0] * x[:, 1] > 0).astype(int)),
    "a noisy wave": generated(300, 2, wave),
    "Friedman's first": friedman,
    "moons": moons,
}


def dataset_of(x, y):
    has_many_classes = y.dtype.kind == "i" and y.max() > 1
    return bl.Dataset(x, np.eye(y.max() + 1)[y] if has_many_classes else y)


def scikit_learn(data, seed):
    options = {"random_state": seed, "max_iter": sized(200, quick=2)}  # 200 is its default.
    if data.labels is not None:
        model = make_pipeline(StandardScaler(), MLPClassifier(**options))
        return model.fit(data.patterns, data.labels)
    model = make_pipeline(StandardScaler(), MLPRegressor(**options))
    model = TransformedTargetRegressor(model, transformer=StandardScaler())
    return model.fit(data.patterns, data.targets[:, 0])


def scores(make, seed):
    """For the test set and the fresh rows: ours and theirs, as accuracy or as RMS error."""
    x, y, rows = make(np.random.default_rng(seed))
    data, fresh = dataset_of(x[:rows], y[:rows]), dataset_of(x[rows:], y[rows:])
    lab = bl.Lab(data, **bl.suggest(data))
    lab.advance(sized(lab.max_epochs, quick=2))
    peer, found = scikit_learn(lab.data, seed), []
    for part in (lab.data.test, fresh):
        theirs = peer.predict(part.patterns)
        if data.labels is None:
            answers = lab.network.predict(part.patterns)[:, 0], theirs
            found.append([np.sqrt(np.mean((a - part.targets[:, 0]) ** 2)) for a in answers])
        else:
            answers = lab.network.classify(part.patterns), theirs
            found.append([np.mean(a == part.labels) for a in answers])
    return found


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # scikit-learn's default 200 epochs rarely converge
    seeds = range(*map(int, sys.argv[1:] or (100, sized(110, quick=101))))
    for name, make in TABLES.items():
        on_test, on_fresh = np.mean([scores(make, seed) for seed in seeds], axis=0)
        is_accuracy = make(np.random.default_rng(0))[1].dtype.kind == "i"
        test, fresh = (
            (ours / theirs) ** (1 if is_accuracy else -1) for ours, theirs in (on_test, on_fresh)
        )
        unit = "× scikit-learn's accuracy" if is_accuracy else "× as small an error as scikit-learn"
        report(name, test, unit, at_least=0.97, detail=f"{fresh:.2f} on fresh rows")
