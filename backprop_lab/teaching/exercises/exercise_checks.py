"""The checks of exercises whose answer must be run: a function, some weights or some settings.

The lessons are in notebooks/, and the goals here, such as an SSE of 62, are stated there. SSE is
the sum of squared errors, η is the learning rate, α the momentum, and `patterns` are the inputs.
"""

import re
from collections.abc import Callable
from typing import cast

import numpy as np

from ...data.problems.catalogue import dataset
from ...engine import validation
from ...engine.activations import sigmoid
from ...engine.backprop import weight_gradient
from ...engine.matrices import Matrix, with_bias
from ...engine.network import Network
from ...engine.train import Run, train
from ..checker.check_functions import NamedArguments, WrongAnswer, check_function, mistaken_answer
from ..checker.check_rule import check
from ..checker.learner_code import as_matrix, call_learner, is_equal
from ..checker.verdict import NOT_ATTEMPTED, Verdict
from ..mistakes import mistaken_rules

XOR = dataset("xor")
MAP_SEEDS = range(5)  # lesson 4's heat map of epochs against η and α trains from these seeds
LESSON_5_SEED = 11  # the seed with which lesson 5 shows a run that gets stuck


def _verdict(is_right: bool, report: str, hint: str) -> Verdict:
    if is_right:
        return Verdict("right", f"Right: {report}")
    return Verdict("wrong", f"Not yet: {report} {hint}")


def _describe_ending(run: Run) -> str:
    if run.outcome == "solved":
        return f"it is solved after {run.epochs:,} epochs."
    if run.outcome == "diverged":
        return f"it diverges after {run.epochs:,} epochs."
    return f"it is still unsolved after {run.epochs:,} epochs."


def _unit_weights(answer: object) -> Matrix:
    """Read a list of two weights and a bias as a column."""
    return as_matrix(answer, "The list", (3,)).reshape(3, 1)


def _check_truth_table(network: Network, wanted: list[int]) -> Verdict:
    outputs = network.predict(XOR.patterns).ravel()
    misses = np.abs(outputs - wanted)
    worst = int(misses.argmax())
    if misses[worst] < 0.1:
        return Verdict("right", f"Right: the outputs are {outputs.round(3)}.")
    # Show enough digits (a float has about 16) that the output does not seem to be within 0.1.
    digits = next((n for n in range(3, 17) if round(misses[worst], n) > 0.1), 3)
    x1, x2 = XOR.patterns[worst]
    report = (
        f"for the pattern {x1:g} {x2:g} the output is {outputs[worst]:.{digits}f}, which is not "
        f"within 0.1 of {wanted[worst]}."
    )
    hint = f"Its net input must be {'above' if wanted[worst] else 'below'} 0."
    if misses[worst] < 0.5:
        hint = "All four are on the right side of a half, so make every weight larger in size."
    return _verdict(False, report, hint)


def check_nand_unit(answer: object) -> Verdict:
    """Exercise 1.2 asks for the weights of one unit that computes NAND."""
    return _check_truth_table(Network([_unit_weights(answer)]), [1, 1, 1, 0])


def check_xor_output_unit(answer: object) -> Verdict:
    """Exercise 1.3 asks for an output unit that makes XOR from an OR unit and an AND unit."""
    w1 = [[10, 10], [10, 10], [-5, -15]]  # the columns are OR and AND, with the biases last
    return _check_truth_table(Network([w1, _unit_weights(answer)]), [0, 1, 1, 0])


def check_weight_change(function: object) -> Verdict:
    """Exercise 2.4 asks for a function that computes all of a layer's weight changes."""
    rng = np.random.default_rng(0)
    layer_input = with_bias(rng.normal(size=(5, 3)).round(1))
    deltas = rng.normal(size=(5, 2)).round(1)
    eta = 0.3
    right = -eta * weight_gradient(layer_input, deltas)
    mistakes = [
        mistaken_answer("sign", -right),
        mistaken_answer("mean-not-sum", right / len(deltas)),
        mistaken_answer("missing-rate", right / eta),
    ]
    given: NamedArguments = {"o": layer_input, "delta": deltas, "eta": eta}
    return check_function(function, given, "change", right, mistakes)


def check_fast_settings(answer: object, seed: int) -> Verdict:
    """Exercise 4.3 asks for an η and an α that solve XOR in fewer than 100 epochs."""
    eta, alpha = as_matrix(answer, "The pair", (2,))
    # Each cell of the lesson's heat map shows the median run of MAP_SEEDS, so any of them counts.
    endings: list[str] = []
    for run_seed in dict.fromkeys([seed, *MAP_SEEDS]):  # in order, with no repeats
        network = Network.random([2, 2, 1], seed=run_seed)
        # Only the first run is reported after a failure, so the others can stop sooner.
        run = train(network, XOR, eta=eta, alpha=alpha, max_epochs=100 if endings else 2000)
        endings.append(f"from seed {run_seed}, {_describe_ending(run)}")
        if run.outcome == "solved" and run.epochs < 100:
            return _verdict(True, endings[-1], "")
    hint = "It must take fewer than 100: copy both values exactly from a bright cell of the map."
    return _verdict(False, endings[0], hint)


def check_unlucky_seed(answer: object) -> Verdict:
    """Exercise 5.3 asks for a seed from which training on XOR gets stuck."""
    seed = cast(int, answer)  # Network.random refuses anything else
    network = Network.random([2, 2, 1], seed=seed)
    if seed == LESSON_5_SEED:
        return Verdict("wrong", "That is the lesson's own. Find another.")
    run = train(network, XOR)
    return _verdict(
        run.outcome != "solved", f"from seed {seed}, {_describe_ending(run)}", "So it is not stuck."
    )


def check_symmetry_breaking(answer: object) -> Verdict:
    """Exercise 5.1 asks for a change to one of six equal weights, so that XOR is learnt."""

    def run_from(differences: Matrix) -> Run:
        return train(Network([0.5 + differences, np.full((3, 1), 0.5)]), XOR)

    differences = as_matrix(answer, "The matrix", (3, 2)) - 0.5
    if not differences.any():
        return Verdict("unsure", NOT_ATTEMPTED)
    if np.count_nonzero(differences) > 1:
        return Verdict("wrong", "Change just one of the six numbers; the rest stay 0.5.")
    run, size = run_from(differences), np.abs(differences).max()
    if run.outcome == "solved":
        return Verdict("right", f"Right: {_describe_ending(run)}")
    hint = "The columns differ, but this start gets stuck all the same. Change another weight."
    # See whether a change of size 1 to the same weight would have worked.
    if size > 1 and run_from(differences / size).outcome == "solved":
        hint = "The columns differ by more than enough. A smaller change to that weight works."
    elif size < 1 and run_from(differences / size).outcome == "solved":
        hint = "A larger change to that weight works."
    return _verdict(False, _describe_ending(run), hint)


def check_hidden_activations(function: object) -> Verdict:
    """Exercise 6.1 asks for a function that computes the hidden activations."""
    w1 = np.random.default_rng(0).normal(size=(3, 5))
    net = with_bias(XOR.patterns) @ w1
    mistakes = [
        mistaken_answer("no-sigmoid", net),
        mistaken_answer("forgot-bias", sigmoid(net - w1[-1])),
    ]
    return check_function(
        function, {"patterns": XOR.patterns, "w1": w1}, "hidden activity", sigmoid(net), mistakes
    )


def check_mirror_weights(answer: object) -> Verdict:
    """Exercise 6.3 asks for six weights whose sum is 0 only for mirror-symmetric inputs."""
    data = dataset("symmetry")
    sums = data.patterns @ as_matrix(answer, "The list", (6,))
    for bits, total, is_symmetric in zip(data.patterns.astype(int), sums, data.targets.ravel()):
        is_zero = abs(total) < 1e-9
        if is_zero and not is_symmetric:
            return Verdict("wrong", f"Not yet: {bits} is not symmetric, but its sum is 0.")
        if is_symmetric and not is_zero:
            return Verdict("wrong", f"Not yet: {bits} is symmetric, but its sum is not 0.")
    return Verdict(
        "right", "Right: the sum is 0 for the 8 symmetric patterns, and for none of the other 56."
    )


def check_moons_layout(function: object) -> Verdict:
    """Exercise 7.1 asks for a function that transposes weights and puts the biases first."""
    network = Network.random([3, 2])
    w = network.weights[0]
    mistakes = [WrongAnswer(w.T, "Now move the bias to the front.")]
    return check_function(function, {"w": w}, "matrix", network.to_moon()[0], mistakes)


def check_mystery_mistake(answer: object) -> Verdict:
    """Exercise 7.3 asks for the name of the mistake in a mystery update rule."""
    with_hyphens = re.sub("[_ ]", "-", str(answer).strip().lower())
    name = validation.choice(with_hyphens, "mistake", mistaken_rules.ALL)
    if name == check(mistaken_rules.mystery(3)).mistake:  # the lesson uses mystery 3
        return Verdict("right", "Right.")
    return Verdict("wrong", "Not yet: that bug gives other changes. Divide these by the true ones.")


def check_standardisation(function: object) -> Verdict:
    """Exercise 8.1 asks for a function that scales a test set by the training set's statistics."""
    rng = np.random.default_rng(0)
    training = rng.normal([5, 900], [1, 80], (6, 2)).round(1)
    test = rng.normal([6, 800], [2, 50], (3, 2)).round(1)
    centred = test - training.mean(axis=0)
    name, given = "scaled test set", {"training": training, "test": test}

    # A standard deviation that divides by n − 1, as in pandas, is also right.
    verdict = check_function(function, given, name, centred / training.std(axis=0, ddof=1))
    if verdict.right:
        return verdict
    mistakes = [
        WrongAnswer(centred, "The mean is off. Now divide by the spread."),
        WrongAnswer(centred / training.var(axis=0), "That divides by the variance, not its root."),
        WrongAnswer(
            (test - test.mean(axis=0)) / test.std(axis=0),
            "You have used the test set's own figures. Would a single new flower have any?",
        ),
        WrongAnswer(
            (test - training.mean()) / training.std(),
            "Each column needs its own mean and spread: see the axis argument.",
        ),
    ]
    return check_function(function, given, name, centred / training.std(axis=0), mistakes)


def check_early_stopping(function: object) -> Verdict:
    """Exercise 8.2 asks for a function that finds the epoch with the lowest SSE."""
    # Each curve lists the SSE after epoch 1, 2, 3, …. An answer may be a value of any type.
    curves = [np.array([9.5, 7, 4.5, 5.5, 8, 6]), np.array([5.5, 9, 3.5, 7, 2.5, 6, 8])]
    answers = [
        np.squeeze(np.array(call_learner(function, curve.copy()), object)) for curve in curves
    ]

    def matches(rule: Callable[[Matrix], object]) -> bool:
        return all(is_equal(answer, rule(curve)) for answer, curve in zip(answers, curves))

    if matches(lambda curve: curve.argmin() + 1):
        return Verdict("right", "Right.")
    hint = "Find where the SSE is least."
    if matches(np.argmin):
        hint = "That is its place in the array. Epochs count from 1."
    elif matches(np.min):
        hint = "That is the least SSE. After which epoch did it come?"
    elif matches(np.argmax) or matches(lambda curve: curve.argmax() + 1):
        hint = "That is where the SSE is largest."
    elif matches(lambda curve: np.argmax(np.diff(curve) > 0) + 1):  # argmax finds the first True
        hint = "That is where it first rises, but it may fall further after that."
    answer, curve = next(
        (answer, curve)
        for answer, curve in zip(answers, curves)
        if not is_equal(answer, curve.argmin() + 1)
    )
    return Verdict("wrong", f"Not yet: for {curve} you gave {answer}. {hint}")


def check_weight_decay(answer: object) -> Verdict:
    """Exercise 8.3 asks for a weight decay that brings the test SSE below 62."""
    data = dataset("moons", noise=0.6, held_out=0.88)
    run = train(
        Network.random([2, 24, 1], activation="tanh"),
        data,
        eta=0.01,
        loss="cross_entropy",
        weight_decay=cast(float, answer),  # train refuses anything else
        goal=None,
        max_epochs=3000,
    )
    if run.outcome == "diverged":
        return Verdict("wrong", "Not yet: so much decay makes the run diverge. Try less.")
    test = data.test or data
    sse, training_sse = run.network.sse(test), run.network.sse(data)
    hint = "It fits even the training points badly, so try less decay."
    if training_sse / len(data) < 0.9 * sse / len(test):  # a rule of thumb for overfitting
        hint = "It still does better on the training points, so try more decay."
    return _verdict(sse < 62, f"the held-out SSE ends at {sse:.2f}.", hint)


def check_nielsens_layer(function: object) -> Verdict:
    """Exercise 9.1 asks for a forward pass as in Nielsen's book, with the examples in columns."""
    rng = np.random.default_rng(0)
    w, b, a = (rng.normal(size=shape).round(1) for shape in ((3, 2), (3, 1), (2, 4)))
    mistakes = [
        mistaken_answer("no-sigmoid", w @ a + b),
        mistaken_answer("forgot-bias", sigmoid(w @ a)),
        WrongAnswer(sigmoid(w @ a) + b, "The bias is part of z, so it comes before the sigmoid."),
        WrongAnswer(sigmoid(w @ a - b), "Some books take a threshold off. A bias is added."),
    ]
    return check_function(
        function, {"W": w, "b": b, "a": a}, "activation", sigmoid(w @ a + b), mistakes
    )
