"""Makes the built-in problems' data: truth tables, published datasets and random points.

The numbers in the functions that draw random points only set the sizes of their shapes.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from ...engine.dataset import Dataset
from ...engine.keywords import LabKeywords
from ...engine.matrices import Matrix

HERE = Path(__file__).parent
# A book's worked example has no momentum, reports its loss, and gives several decimal places.
BOOK_SETTINGS: LabKeywords = {"alpha": 0.0, "measure": "loss", "decimals": 4}
N = 500  # Each problem of random points has this many, within about 2 of the origin.
LABELS = np.arange(N) % 2  # The two classes are the same size.
Points = tuple[Matrix, NDArray[np.float64 | np.integer | np.bool_]]  # inputs and targets


def truth_table(bits: int, target_of: Callable[..., int | list[int]]) -> Dataset:
    examples = list(product((0, 1), repeat=bits))
    return Dataset(examples, [target_of(*example) for example in examples])


def two_bit_sum(a1: int, a0: int, b1: int, b0: int) -> list[int]:
    total = (2 * a1 + a0) + (2 * b1 + b0)
    return [int(bit) for bit in f"{total:03b}"]


def encoder(n: int) -> Dataset:
    """Make n one-hot examples, each of which is its own target."""
    return Dataset(np.eye(n), np.eye(n))


def sine_boundary() -> Dataset:
    """Make the problem in Moon and Stirling's book, on new random points."""
    points = np.random.default_rng(0).uniform([-0.2, 0], [1.2, 1.2], (100, 2))
    x1, x2 = points.T
    outside = (x1 < 0) | (x1 > 1) | (x2 > np.sin(np.pi * x1))
    targets = np.where(outside[:, None], [0.8, 0.2], [0.2, 0.8])
    return Dataset(points, targets, classes=["outside", "under"])


def iris() -> Dataset:
    table = np.loadtxt(HERE / "iris.csv", delimiter=",")
    lengths, species = table[:, :-1], table[:, -1].astype(int)
    return Dataset(
        lengths,
        np.eye(3)[species],
        input_names=["sepal length", "sepal width", "petal length", "petal width"],
        classes=["setosa", "versicolor", "virginica"],
    )


def digits() -> Dataset:
    table = np.loadtxt(HERE / "digits.csv.gz", delimiter=",", dtype=int)
    pixels, digit = table[:, :-1], table[:, -1]  # A pixel runs from 0 to 16.
    data = Dataset(pixels / 16, np.eye(10)[digit], classes=list("0123456789"))
    data.image_shape = (8, 8)
    return data


def flower() -> Dataset:
    """Make the planar data of Andrew Ng's course: two rose curves of 200 points each."""
    rng = np.random.RandomState(1)  # The generator, the seed and every number are the course's.
    points = []
    for label in (0, 1):
        angle = np.linspace(3.12 * label, 3.12 * (label + 1), 200) + 0.2 * rng.randn(200)
        radius = 4 * np.sin(4 * angle) + 0.2 * rng.randn(200)
        points.append(np.column_stack([radius * np.sin(angle), radius * np.cos(angle)]))
    return Dataset(np.vstack(points), np.repeat([0, 1], 200))


def flower_initial_weights() -> list[list[list[float]]]:
    """Draw the course's weights, transpose them to our layout, and add biases of 0."""
    rng = np.random.RandomState(2)
    course_weights = 0.01 * rng.randn(4, 2), 0.01 * rng.randn(1, 4)
    return [np.vstack([w.T, np.zeros(len(w))]).tolist() for w in course_weights]


@dataclass(frozen=True)
class RandomPoints:
    """A problem whose points are drawn at random by one of the functions below."""

    draw: Callable[[Generator], Points]
    is_regression: bool = False

    def dataset(self, noise: float, seed: int) -> Dataset:
        """Add Gaussian noise to the targets in regression, or to the inputs in classification."""
        rng = np.random.default_rng(seed)
        points, targets = self.draw(rng)
        if self.is_regression:
            return Dataset(points, targets + rng.normal(0, noise, targets.shape))
        classes = list("ABC") if targets.ndim == 2 else None
        return Dataset(points + rng.normal(0, noise, points.shape), targets, classes=classes)


def polar(radius: Matrix | float, angle: Matrix) -> Matrix:
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])


def circle(rng: Generator) -> Points:
    in_disc = np.sqrt(rng.uniform(0, 0.8, N))
    in_ring = rng.uniform(1.35, 2, N)
    radius = np.where(LABELS, in_disc, in_ring)
    return polar(radius, rng.uniform(0, 2 * np.pi, N)), LABELS


def blobs(rng: Generator) -> Points:
    centres = np.where(LABELS[:, None], 0.9, -0.9)
    return centres + rng.normal(0, 0.35, (N, 2)), LABELS


def quadrants(rng: Generator) -> Points:
    points = rng.uniform(0.15, 2, (N, 2)) * rng.choice([-1, 1], (N, 2))
    return points, points.prod(axis=1) > 0


def moons(rng: Generator) -> Points:
    arc = polar(rng.uniform(1.1, 1.4, N), rng.uniform(0, np.pi, N)) - [0.62, 0.3]
    return np.where(LABELS[:, None], arc, -arc), LABELS


def spirals(rng: Generator) -> Points:
    along = np.sqrt(rng.uniform(0.01, 1, N))  # The square root spreads the points evenly.
    start_angle = np.where(LABELS, np.pi, 0)
    return polar(2 * along, start_angle + 3 * np.pi * along), LABELS


def three_classes(rng: Generator) -> Points:
    arm = np.arange(N) % 3
    radius = rng.uniform(0.3, 2, N)
    angle = 2 * np.pi * arm / 3 + 1.2 * radius + rng.uniform(-0.5, 0.5, N)
    return polar(radius, angle), np.eye(3)[arm]


def wave(rng: Generator) -> Points:
    x = rng.uniform(-2, 2, (N, 1))
    return x, np.sin(2.5 * x) * np.exp(-0.25 * x)


def hills(rng: Generator) -> Points:
    points = rng.uniform(-2, 2, (N, 2))
    hill = np.exp(-np.sum((points - 0.8) ** 2, axis=1))
    hollow = np.exp(-np.sum((points + 0.8) ** 2, axis=1))
    return points, hill - hollow
