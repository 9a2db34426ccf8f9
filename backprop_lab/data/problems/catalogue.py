"""Lists the built-in problems, each with settings that solve it. `dataset` loads one by name.

Among the settings, "eta" is the learning rate, "alpha" the momentum, "goal" the sum of squared
errors at which training stops, "held_out" the test set's share, and "speed" the epochs a second.
In "weights", each matrix has a row for each sending unit, and the biases are its last row.
"""

import copy
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial

from ...engine import validation
from ...engine.dataset import Dataset
from ...engine.keywords import LabKeywords
from . import problem_data
from .problem_data import BOOK_SETTINGS, RandomPoints, encoder, truth_table


@dataclass(frozen=True)
class Problem:
    """One entry of the catalogue: its text in the menu, its data and its settings."""

    group: str  # This is its heading in the menu.
    title: str
    sentence: str
    make: Callable[[], Dataset] | RandomPoints
    settings: LabKeywords  # Any setting that is left out has its default, which suits XOR.

    @property
    def generated(self) -> bool:
        """Whether the points are drawn at random from a seed, and can be given noise."""
        return isinstance(self.make, RandomPoints)


LOGIC, CLASSICS, PLANE, CURVES, REAL = "Logic", "Classics", "In the plane", "Curves", "Real data"
BOOKS = "Worked examples"
XOR = partial(truth_table, 2, lambda a, b: a ^ b)
# The problems below share these groups of settings.
IN_PLANE: LabKeywords = {
    "noise": 0.05,
    "held_out": 0.5,
    "activation": "tanh",
    "batch_size": 10,
    "speed": 10,
}
REGRESSION: LabKeywords = {**IN_PLANE, "output": "linear", "eta": 0.005, "alpha": 0.8}
MULTICLASS: LabKeywords = {"activation": "tanh", "output": "softmax", "loss": "cross_entropy"}

# fmt: off
PROBLEMS = {
    "and": Problem(
        LOGIC, "AND", "On when both inputs are on. One straight line is enough.",
        partial(truth_table, 2, lambda a, b: a & b), {"hidden": 0}),
    "or": Problem(
        LOGIC, "OR", "On when either input is on. It needs no hidden units.",
        partial(truth_table, 2, lambda a, b: a | b), {"hidden": 0}),
    "xor": Problem(
        LOGIC, "XOR", "On when just one input is on. No straight line can do it.", XOR, {}),
    "parity": Problem(
        CLASSICS, "Parity", "On when an odd number of its three inputs are on.",
        partial(truth_table, 3, lambda *bits: sum(bits) % 2),
        {"hidden": 5, "eta": 0.5, "alpha": 0.9, "weight_range": 1.0}),
    "encoder-4-2-4": Problem(
        CLASSICS, "Encoder 4-2-4", "Copy four patterns through only two hidden units.",
        partial(encoder, 4), {}),
    "encoder-8-3-8": Problem(
        CLASSICS, "Encoder 8-3-8", "Eight patterns, three hidden units: it must invent a code.",
        partial(encoder, 8), {"hidden": 3, "alpha": 0.5, "goal": 0.1, "speed": 200}),
    "encoder-10-5-10": Problem(
        CLASSICS, "Encoder 10-5-10", "Fahlman's benchmark of 1988, with his settings.",
        partial(encoder, 10),
        {"hidden": 5, "eta": 1.7, "alpha": 0.0, "weight_range": 1.0, "goal": 0.2}),
    "symmetry": Problem(
        CLASSICS, "Mirror symmetry", "Do six bits read the same from both ends?",
        partial(truth_table, 6, lambda *bits: bits == bits[::-1]),
        {"hidden": 4, "eta": 0.1, "alpha": 0.8, "weight_range": 1.0, "goal": 0.1, "speed": 200}),
    "addition": Problem(
        CLASSICS, "Two-bit addition", "Add two numbers from 0 to 3, carry and all.",
        partial(truth_table, 4, problem_data.two_bit_sum),
        {"hidden": 8, "eta": 0.5, "alpha": 0.9, "goal": 0.05}),
    "sine-boundary": Problem(
        CLASSICS, "Moon's sine boundary", "From Moon and Stirling's book, a pattern at a time.",
        problem_data.sine_boundary,
        {"hidden": 5, "eta": 0.1, "alpha": 0.0, "batch_size": 1, "weight_range": (0, 1),
         "goal": 6.0, "speed": "max"}),
    "handbook-xor": Problem(
        CLASSICS, "The handbook's XOR", "McClelland and Rumelhart's start: solved at epoch 289.",
        XOR,
        {"eta": 0.5, "alpha": 0.9, "goal": 0.04,
         "weights": [[[0.432171, -0.038413], [0.448781, 0.036489], [-0.276589, -0.402498]],
                     [[0.27208], [0.081714], [0.279299]]]}),
    "mazur": Problem(
        BOOKS, "Mazur's example", "Matt Mazur's worked example: one pattern, to check by hand.",
        partial(Dataset, [[0.05, 0.1]], [[0.01, 0.99]]),
        {"eta": 0.5, "alpha": 0.0, "decimals": 4,
         "weights": [[[0.15, 0.25], [0.2, 0.3], [0.35, 0.35]],
                     [[0.4, 0.5], [0.45, 0.55], [0.6, 0.6]]]}),
    "han-kamber": Problem(
        BOOKS, "Han and Kamber's example", "From Data Mining: one pattern through a 3-2-1 network.",
        partial(Dataset, [[1, 0, 1]], [[1]]),
        {**BOOK_SETTINGS, "eta": 0.9,
         "weights": [[[0.2, -0.3], [0.4, 0.1], [-0.5, 0.2], [-0.4, 0.2]],
                     [[-0.3], [-0.2], [0.1]]]}),
    "negnevitsky": Problem(
        BOOKS, "After Negnevitsky", "XOR, pattern by pattern. His thresholds are minus the biases.",
        partial(Dataset, [[1, 1], [0, 1], [1, 0], [0, 0]], [0, 1, 1, 0]),
        {**BOOK_SETTINGS, "eta": 0.1, "batch_size": 1, "shuffle": False, "max_epochs": 20_000,
         "speed": "max",
         "weights": [[[0.5, 0.9], [0.4, 1.0], [-0.8, 0.1]], [[-1.2], [1.1], [-0.3]]]}),
    "hagan": Problem(
        BOOKS, "After Hagan", "A linear output, a square with no half, and deltas that point up.",
        partial(Dataset, [[1]], [[1 + math.sin(math.pi / 4)]]),
        {**BOOK_SETTINGS, "eta": 0.1, "output": "linear", "half": False, "notation": "nielsen",
         "weights": [[[-0.27, -0.41], [-0.48, -0.13]], [[0.09], [-0.17], [0.48]]]}),
    "bipolar": Problem(
        BOOKS, "After Fausett", "Bipolar sigmoids, which run from −1 to 1.",
        partial(Dataset, [[-1, 1]], [[1]]),
        {**BOOK_SETTINGS, "eta": 0.25, "activation": "bipolar", "output": "bipolar",
         "weights": [[[0.6, -0.3], [-0.1, 0.4], [0.3, 0.5]], [[0.4], [0.1], [-0.2]]]}),
    "flower": Problem(
        BOOKS, "Ng's flower", "The planar data of Andrew Ng's course, with its start and its cost.",
        problem_data.flower,
        {**BOOK_SETTINGS, "eta": 1.2, "activation": "tanh", "loss": "cross_entropy",
         "reduction": "mean", "notation": "nielsen", "decimals": 6, "goal": 29.0, "speed": 1000,
         "weights": problem_data.flower_initial_weights()}),
    "blobs": Problem(
        PLANE, "Blobs", "Two clouds of points, which a line can part.",
        RandomPoints(problem_data.blobs),
        {**IN_PLANE, "hidden": 0, "eta": 0.01, "alpha": 0.8, "goal": 0.5}),
    "circle": Problem(
        PLANE, "Circle", "A disc inside a ring. It takes three lines to fence it in.",
        RandomPoints(problem_data.circle),
        {**IN_PLANE, "hidden": 4, "eta": 0.05, "alpha": 0.8, "goal": 1.0}),
    "quadrants": Problem(
        PLANE, "Quadrants", "XOR again, spread over the whole plane.",
        RandomPoints(problem_data.quadrants),
        {**IN_PLANE, "hidden": 6, "eta": 0.05, "alpha": 0.8, "goal": 1.0}),
    "moons": Problem(
        PLANE, "Moons", "Two crescents that reach into each other.",
        RandomPoints(problem_data.moons),
        {**IN_PLANE, "hidden": 6, "eta": 0.05, "alpha": 0.8, "goal": 1.0}),
    "spirals": Problem(
        PLANE, "Spirals", "Two arms wound together: the hard one.",
        RandomPoints(problem_data.spirals),
        {**IN_PLANE, "hidden": (12, 6), "loss": "cross_entropy", "eta": 0.005, "alpha": 0.8,
         "weight_range": 1.0, "goal": 1.0}),
    "three-classes": Problem(
        PLANE, "Three classes", "A pinwheel, with an output unit for each blade.",
        RandomPoints(problem_data.three_classes),
        {**IN_PLANE, **MULTICLASS, "hidden": 6, "eta": 0.005, "alpha": 0.8, "goal": 2.0}),
    "wave": Problem(
        CURVES, "Wave", "One input, one output: bend a line to fit a curve.",
        RandomPoints(problem_data.wave, is_regression=True),
        {**REGRESSION, "hidden": 6, "goal": 1.5}),
    "hills": Problem(
        CURVES, "Hill and hollow", "Two inputs give a height: fit the landscape.",
        RandomPoints(problem_data.hills, is_regression=True),
        {**REGRESSION, "hidden": 8, "goal": 1.5, "speed": 50}),
    "iris": Problem(
        REAL, "Iris", "Fisher's 150 flowers: name the species from four lengths.",
        problem_data.iris,
        {**MULTICLASS, "held_out": 0.3, "scale": True, "hidden": 4, "batch_size": 10, "eta": 0.003,
         "alpha": 0.8, "goal": 4.0, "speed": 10}),
    "digits": Problem(
        REAL, "Digits", "1,797 handwritten digits of 8×8 pixels (Alpaydin and Kaynak).",
        problem_data.digits,
        {**MULTICLASS, "held_out": 0.25, "hidden": 32, "batch_size": 32, "eta": 0.003, "alpha": 0.8,
         "weight_range": 0.2, "goal": 5.0, "speed": 10}),
}
# fmt: on


def problem_name(name: object) -> str:
    return validation.choice(
        name.strip().lower() if isinstance(name, str) else name, "problem", PROBLEMS
    )


def whole_dataset(name: str, noise: float, seed: int) -> Dataset:
    """Return all of a problem's examples, neither split nor scaled."""
    return _cached_dataset(name, noise, seed).copy()


@lru_cache(maxsize=8)
def _cached_dataset(name: str, noise: float, seed: int) -> Dataset:
    problem = PROBLEMS[name]
    if isinstance(problem.make, RandomPoints):
        data = problem.make.dataset(noise, seed)
    elif noise:
        raise ValueError(f"{problem.title} has fixed patterns; only drawn points take noise.")
    else:
        data = problem.make()
    data.name = problem.title
    return data


def dataset(
    name: str,
    *,
    noise: float | None = None,
    seed: int = 0,
    held_out: float | None = None,
    extras: Sequence[str] = (),
) -> Dataset:
    """Load a built-in problem, such as "xor" or "iris", split and scaled as in the app.

    `extras` adds inputs: "squares", "product" or "sines". The result's `.settings` solve it.
    """
    name = problem_name(name)
    settings = copy.deepcopy(PROBLEMS[name].settings)
    default_noise, default_share = settings.pop("noise", 0.0), settings.pop("held_out", 0.0)
    noise = validation.number(default_noise if noise is None else noise, "noise", below=100)
    data = whole_dataset(name, noise, validation.whole_number(seed, "seed"))
    data = data.split(default_share if held_out is None else held_out, seed=seed)
    data = data.with_extras(*([extras] if isinstance(extras, str) else extras))
    if settings.pop("scale", False):
        data = data.scaled()
    data.settings = {"hidden": 2, "eta": 1.0, "alpha": 0.8, "goal": 0.01, **settings}
    return data
