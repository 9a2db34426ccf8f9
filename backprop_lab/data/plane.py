"""Made-up problems: 500 points each, drawn from a seed, within about 2 of the origin."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from ..engine.dataset import Dataset
from ..engine.matrices import Matrix

N = 500
SIDE = np.arange(N) % 2  # two classes of equal size
Shape = Callable[[Generator], tuple[Matrix, np.ndarray]]


def polar(radius: Matrix | float, angle: Matrix) -> Matrix:
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])


def circle(rng: Generator) -> tuple[Matrix, np.ndarray]:
    radius = np.where(SIDE, np.sqrt(rng.uniform(0, 0.8, N)), rng.uniform(1.35, 2, N))
    return polar(radius, rng.uniform(0, 2 * np.pi, N)), SIDE


def blobs(rng: Generator) -> tuple[Matrix, np.ndarray]:
    return rng.normal(0, 0.35, (N, 2)) + np.where(SIDE, 0.9, -0.9)[:, None], SIDE


def quadrants(rng: Generator) -> tuple[Matrix, np.ndarray]:
    points = rng.uniform(0.15, 2, (N, 2)) * rng.choice([-1, 1], (N, 2))
    return points, points.prod(axis=1) > 0


def moons(rng: Generator) -> tuple[Matrix, np.ndarray]:
    arc = polar(rng.uniform(1.1, 1.4, N), rng.uniform(0, np.pi, N)) - [0.62, 0.3]
    return np.where(SIDE[:, None], arc, -arc), SIDE


def spirals(rng: Generator) -> tuple[Matrix, np.ndarray]:
    along = np.sqrt(rng.uniform(0.01, 1, N))  # the root spreads the points evenly along the arm
    return polar(2 * along, 3 * np.pi * along + np.pi * SIDE), SIDE


def three_classes(rng: Generator) -> tuple[Matrix, np.ndarray]:
    arm, radius = np.arange(N) % 3, rng.uniform(0.3, 2, N)
    angle = 2 * np.pi * arm / 3 + 1.2 * radius + rng.uniform(-0.5, 0.5, N)
    return polar(radius, angle), np.eye(3)[arm]


def wave(rng: Generator) -> tuple[Matrix, np.ndarray]:
    x = rng.uniform(-2, 2, (N, 1))
    return x, np.sin(2.5 * x) * np.exp(-0.25 * x)


def hills(rng: Generator) -> tuple[Matrix, np.ndarray]:
    points = rng.uniform(-2, 2, (N, 2))
    hill, hollow = (np.exp(-((points - at) ** 2).sum(axis=1)) for at in (0.8, -0.8))
    return points, hill - hollow


def drawn(shape: Shape, noise: float, seed: int) -> Dataset:
    """Noise moves the points of a class, or the targets of a curve, by that standard deviation."""
    rng = np.random.default_rng(seed)
    points, targets = shape(rng)
    if shape in (wave, hills):
        return Dataset(points, targets + rng.normal(0, noise, targets.shape))
    classes = list("ABC") if targets.ndim == 2 else None
    return Dataset(points + rng.normal(0, noise, points.shape), targets, classes=classes)
