"""Setting a learner's model up to be checked: a few patterns, and weights with nothing special."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...engine.backprop import forward
from ...engine.matrices import Matrix, flattened
from ...engine.units import LEAKY_RELU, RELU
from ..calling import copy_of
from ..verdict import Rejected, cannot_tell
from .examples import Examples, as_array, layouts, taken
from .holdings import Path, holdings, with_numbers
from .layering import Layering, Sample, recognised
from .subject import Subject, Survey, Weights, numbers_at


def choices_of_examples(
    subject: Subject, x: object, y: object, may_cut: bool
) -> tuple[list[Examples], bool]:
    """One for each layout that is possible. Each has only a few patterns, if they can be cut."""
    model, inputs, targets = copy_of(subject.model), as_array(x), as_array(y)
    if inputs is None or targets is None or not inputs.size:
        raise Rejected("x and y must be numbers: arrays, or lists that are not ragged.")
    outputs = subject.outputs(model, x)
    if not np.array_equal(outputs, subject.outputs(model, x), equal_nan=True):
        raise cannot_tell(
            "predict gives another answer each time, so it has no one gradient. "
            "Switch off any dropout or noise, and do not let it change the weights."
        )
    whole = [Examples(x, y, layout) for layout in layouts(inputs, targets, outputs)]
    if not whole:
        raise Rejected(
            f"For x of shape {inputs.shape}, predict gives outputs of shape {outputs.shape}, "
            f"but y has shape {targets.shape}. Each output needs a target."
        )
    few = [each for examples in whole if may_cut and (each := cut_down(subject, examples, outputs))]
    return few or whole, bool(few)


def keeps_the_examples(subject: Subject, x: object, y: object) -> bool:
    """Some classes are given their data when they are made, and pay no heed to any other."""
    targets = as_array(y)
    if targets is None or targets.size < 2:
        return False
    kept = [
        path
        for path, numbers in holdings(subject.model).items()
        if np.array_equal(numbers, targets)
    ]
    if not kept:
        return False
    # It may only be left over from the last update.
    paths = [path for path in holdings(subject.model) if path not in kept]
    other = with_numbers(copy_of(subject.model), kept[0], 0.5 * targets + 0.2)
    after = [
        numbers_at(subject.updated(model, x, y, paths), paths)
        for model in (copy_of(subject.model), other)
    ]
    return not all(map(np.array_equal, *after, strict=False))


def cut_down(subject: Subject, examples: Examples, outputs: Matrix) -> Examples | None:
    """None if the code has its sizes written in."""
    n = len(examples.patterns)
    if examples.layout.x is None:
        return None
    # Patterns with different targets, if there are any, and in another order.
    rows = [n - 1, 0, n // 2]
    few, model = examples.only(rows), copy_of(subject.model)
    try:
        found = subject.outputs(model, few.x)
        subject.updated(model, few.x, few.y, [])
    except Rejected as rejection:
        if rejection.verdict.mistakes:
            raise
        return None
    wanted = np.asarray(taken(outputs, rows, examples.layout.outputs))
    is_right = found.shape == wanted.shape and np.allclose(found, wanted, atol=1e-5, equal_nan=True)
    return few if is_right else None


def moved(subject: Subject, examples: Examples) -> Examples:
    """With random patterns, since zeros or equal ones can hide a mistake."""
    patterns = np.random.default_rng(0).uniform(-1, 1.5, examples.patterns.shape)
    new = examples.with_patterns(patterns)
    try:
        subject.outputs(copy_of(subject.model), new.x)
    except Rejected:  # they may be indices
        return examples
    return new


class Bench(NamedTuple):
    weights: Weights
    examples: Examples
    can_be_cut: bool  # down to one pattern
    layering: Layering | None
    constants: list[Path]  # that predict uses, and that are taken to be no weights


def set_up(subject: Subject, x: object, y: object) -> Bench:
    keeps_them = keeps_the_examples(subject, x, y)
    choices, can_be_cut = choices_of_examples(subject, x, y, may_cut=not keeps_them)
    if not keeps_them:
        choices = [moved(subject, examples) for examples in choices]
    elif not choices[0].patterns.any(axis=0).all():
        raise cannot_tell("One of the inputs is 0 in every pattern, which would hide a mistake.")
    survey = Survey(subject, choices[0].x, choices[0].y)
    learning = [path for path in survey.felt if path in survey.changed]
    if not learning:
        raise Rejected(
            "update(model, x, y) changed none of the weights. It must change those of the model "
            "that it is given, or return a new model."
        )
    at_rest = [path for path in survey.changed if path not in survey.felt]
    for paths in sets_of_weights(survey, learning):
        weights = Weights(subject, paths, at_rest)
        for examples in choices:
            samples = [sample_of(weights, examples, seed) for seed in range(3)]
            layering = recognised(weights, examples.patterns, samples)
            if layering:
                return Bench(weights, examples, can_be_cut, layering, constants(survey, paths))
    weights = Weights(subject, learning, at_rest)
    return Bench(weights, choices[0], can_be_cut, None, constants(survey, learning))


def constants(survey: Survey, weights: list[Path]) -> list[Path]:
    return [p for p in survey.felt if p not in weights and not ends_in_one(survey.held[p])]


def ends_in_one(numbers: Matrix) -> bool:
    """As a stored bias input does."""
    return bool(abs(numbers.flat[-1]) == 1)


def sets_of_weights(survey: Survey, learning: list[Path]) -> Iterator[list[Path]]:
    """A number that never changes may be a weight that fails to learn, or a bias input of 1."""
    not_ones = [path for path in survey.felt if not ends_in_one(survey.held[path])]
    not_alone = [path for path in survey.felt if survey.held[path].ndim]
    sets = (
        tuple(p for p in survey.felt if p in learning or p in extra)
        for extra in ([], not_ones, not_alone, survey.felt)
    )
    # A bias of 0 that never learns fits with or without it, so the larger sets come first.
    return map(list, sorted(set(sets), key=lambda paths: (-len(paths), len(str(paths)))))


def random_numbers(weights: Weights, seed: int) -> Matrix:
    rng = np.random.default_rng(seed)
    reaches = [min(1, 2 / np.sqrt(max([1, *like.shape]))) for like in weights.like]
    parts = [rng.uniform(-reach, reach, like.size) for reach, like in zip(reaches, weights.like)]
    return weights.of(weights.model_with(flattened(parts)))  # as the model rounds them


def sample_of(weights: Weights, examples: Examples, seed: int) -> Sample:
    """With some outputs that differ, which a layer of dead units would not give."""
    for attempt in range(20):
        numbers = random_numbers(weights, 20 * seed + attempt)
        outputs = weights.outputs(weights.model_with(numbers), examples)
        if np.ptp(outputs, axis=0).any() or (len(outputs) == 1 and outputs.any()):
            break
    return Sample(numbers, outputs)


def telling_numbers(bench: Bench) -> Matrix:
    """Weights under which, for the first pattern, each ReLU layer has units on and units off."""
    layering = bench.layering
    if layering is None:
        return sample_of(bench.weights, bench.examples, 0).numbers
    best, most = np.empty(0), -1.0
    for seed in range(60):
        numbers = random_numbers(bench.weights, seed)
        up = forward(layering.matrices(numbers), bench.examples.patterns, layering.units)
        bent = [
            net for net, unit in zip(up.net_inputs, layering.units) if unit in (RELU, LEAKY_RELU)
        ]
        marks = [2 * (net[0] > 0).any() + (net[0] < 0).any() for net in bent]
        if sum(marks) > most:
            best, most = numbers, sum(marks)
        if most == 3 * len(bent):
            break
    return best
