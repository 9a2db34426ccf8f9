"""Networks generated from a seed, in many styles, with many losses, and with planted bugs.

The gradients here owe nothing to the package. A test compares them with finite differences.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np


def sigmoid(z):
    return 1 / (1 + np.exp(-z))


def softmax(z):
    powers = np.exp(z - z.max(1, keepdims=True))
    return powers / powers.sum(1, keepdims=True)


def identity(z):
    return z


ACTIVATIONS = {
    "sigmoid": (sigmoid, lambda z: sigmoid(z) * sigmoid(-z)),
    "tanh": (np.tanh, lambda z: np.cosh(z) ** -2),
    "relu": (lambda z: z * (z > 0), lambda z: 1.0 * (z > 0)),
    "softplus": (lambda z: np.logaddexp(0, z), sigmoid),
    "swish": (lambda z: z * sigmoid(z), lambda z: sigmoid(z) * (1 + z * sigmoid(-z))),
}


def huber(o, t):
    size = np.abs(o - t)
    return np.where(size < 0.5, size**2 / 2, 0.5 * (size - 0.25)).sum()


def smoothed(t):
    return 0.8 * t + 0.2 / t.shape[1]


def class_weights(t):
    return t @ np.arange(1.0, t.shape[1] + 1)[:, None]


# The output function, the loss summed over the examples, and its gradient at the net inputs.
LOSSES = {
    "squared": (identity, lambda o, t: ((o - t) ** 2).sum(), lambda o, t: 2 * (o - t)),
    "squared sigmoid": (
        sigmoid,
        lambda o, t: ((o - t) ** 2).sum() / 2,
        lambda o, t: (o - t) * o * (1 - o),
    ),
    "binary": (sigmoid, lambda o, t: -np.log(1 - abs(t - o)).sum(), lambda o, t: o - t),
    "softmax": (softmax, lambda o, t: -(t * np.log(o)).sum(), lambda o, t: o - t),
    "logits": (identity, lambda o, t: -(t * np.log(softmax(o))).sum(), lambda o, t: softmax(o) - t),
    "absolute": (identity, lambda o, t: abs(o - t).sum(), lambda o, t: np.sign(o - t)),
    "huber": (identity, huber, lambda o, t: np.clip(o - t, -0.5, 0.5)),
    "hinge": (
        identity,
        lambda o, t: np.maximum(0, 0.3 - (2 * t - 1) * o).sum(),
        lambda o, t: (1 - 2 * t) * ((2 * t - 1) * o < 0.3),
    ),
    "smoothed": (
        softmax,
        lambda o, t: -(smoothed(t) * np.log(o)).sum(),
        lambda o, t: o - smoothed(t),
    ),
    "weighted": (
        softmax,
        lambda o, t: -(class_weights(t) * t * np.log(o)).sum(),
        lambda o, t: class_weights(t) * (o - t),
    ),
}
STANDARD = list(LOSSES)[:5]
BUGS = (
    *("sign", "no derivative", "derivative of the activation", "updated weights", "frozen bias"),
    *("bias summed twice", "reversed units", "no weights", "never zeroed", "squared inputs"),
)
PLAIN = ("", "", "", "decay", "decay of one", "decay after", "momentum", "falling rate", "online")
NOT_PLAIN = ("adam", "nesterov", "clip values", "clip norm", "dropout", "epochs", "two rates")


@dataclass
class Recipe:
    """All the choices that define one generated network."""

    sizes: list
    examples: int
    activation: str
    loss: str
    gives_loss: bool
    optimiser: str
    bug: str
    rate: float
    columns: bool  # the examples are columns
    container: str
    dtype: type
    seed: int


def random_recipe(seed):
    rng = np.random.default_rng(seed)

    def one_of(choices):
        return choices[rng.integers(len(choices))]

    loss = one_of([*STANDARD, *LOSSES])
    hidden = rng.integers(3, 7, one_of([1, 1, 2])).tolist()
    outputs = one_of([2, 3] if LOSSES[loss][0] is softmax or loss == "logits" else [1, 2, 3])
    optimiser = one_of(PLAIN if rng.random() < 0.75 else NOT_PLAIN)
    bug = one_of(BUGS) if rng.random() < 0.5 else ""
    return Recipe(
        [one_of([2, 3, 5]), *hidden, outputs],
        one_of([1, 2, 4, 7]),
        one_of(list(ACTIVATIONS)),
        loss,
        gives_loss=loss not in STANDARD and rng.random() < 0.7,
        optimiser=optimiser,
        bug=bug,
        rate=one_of([0.001, 0.03, 0.1, 0.5]),
        columns=one_of([False, True]),
        container=one_of(["object", "dict"]),
        dtype=one_of([np.float64, np.float64, np.float32]),
        seed=seed,
    )


class Holder:
    pass


def forward(recipe, weights, biases, x, masks=None):
    nets, activations = [], [x]
    for k, (w, b) in enumerate(zip(weights, biases)):
        nets.append(activations[-1] @ w + b)
        function = (
            LOSSES[recipe.loss][0] if k == len(weights) - 1 else ACTIVATIONS[recipe.activation][0]
        )
        activations.append(function(nets[-1]) * (masks[k] if masks and k < len(masks) else 1))
    return nets, activations


def gradients(recipe, weights, biases, x, t, masks=None):
    """Return the mean loss's gradient for each weight matrix, and then for each bias vector."""
    nets, activations = forward(recipe, weights, biases, x, masks)
    delta, of_weights, of_biases = LOSSES[recipe.loss][2](activations[-1], t) / len(x), [], []
    for k in reversed(range(len(weights))):
        sending = x**2 if recipe.bug == "squared inputs" and k == 0 else activations[k]
        of_weights.insert(0, sending.T @ delta)
        total = delta.sum(0)
        of_biases.insert(0, total.sum() + 0 * total if recipe.bug == "bias summed twice" else total)
        if k == 0:
            break
        w = {
            "updated weights": weights[k] - recipe.rate * of_weights[0],
            "reversed units": weights[k][::-1],
            "no weights": np.ones_like(weights[k]),
        }.get(recipe.bug, weights[k])
        argument = (
            activations[k] - 0.2 if recipe.bug == "derivative of the activation" else nets[k - 1]
        )
        derivative = (
            1 if recipe.bug == "no derivative" else ACTIVATIONS[recipe.activation][1](argument)
        )
        delta = delta @ w.T * derivative * (masks[k - 1] if masks else 1)
    return [*of_weights, *of_biases]


def step(recipe, state, x, t):
    arrays, kind, masks = [*state["weights"], *state["biases"]], recipe.optimiser, None
    if kind == "dropout":
        masks = [(state["rng"].random((len(x), n)) < 0.7) / 0.7 for n in recipe.sizes[1:-1]]
    found = gradients(recipe, state["weights"], state["biases"], x, t, masks)
    length = np.sqrt(sum((g**2).sum() for g in found))
    if kind == "falling rate":
        state["rate"] *= 0.99
    for k, (array, g) in enumerate(zip(arrays, found)):
        is_bias, velocity = k >= len(state["weights"]), state["velocities"][k]
        if recipe.bug == "never zeroed":
            state["totals"][k] += g
            g = state["totals"][k]
        if kind == "decay" or (kind == "decay of one" and k == 0):
            g = g + 0.01 * array
        if kind == "nesterov" or (kind == "momentum" and not is_bias):
            velocity[...] = 0.9 * velocity + g
            g = g + 0.9 * velocity if kind == "nesterov" else velocity
        g = {
            "adam": g / (abs(g) + 1e-8),
            "clip values": np.clip(g, -0.1, 0.1),
            "clip norm": g * min(1, 0.3 / (length + 1e-12)),
            "two rates": g * (2 if is_bias else 1),
        }.get(kind, g)
        if not (recipe.bug == "frozen bias" and is_bias):
            array -= state["rate"] * (-g if recipe.bug == "sign" else g)
        if kind == "decay after" and not is_bias:
            array *= 0.99


def build_model(recipe):
    """Build the recipe's network, as the keyword arguments of check_model."""
    rng = np.random.default_rng(recipe.seed)
    weights = [rng.normal(size=shape).astype(recipe.dtype) for shape in pairwise(recipe.sizes)]
    biases = [np.zeros(n, recipe.dtype) for n in recipe.sizes[1:]]
    state = {"weights": weights, "biases": biases, "rate": recipe.rate, "rng": rng}
    for name in ("velocities", "totals"):
        state[name] = [np.zeros_like(each) for each in (*weights, *biases)]
    model = state
    if recipe.container == "object":
        model = Holder()
        vars(model).update(state)

    def as_rows(values):
        return values.T if recipe.columns else values

    def state_of(model):
        return model if isinstance(model, dict) else vars(model)

    def predict(model, x):
        state = state_of(model)
        return as_rows(forward(recipe, state["weights"], state["biases"], as_rows(x))[1][-1])

    def update(model, x, y):
        x, y = as_rows(x), as_rows(y)
        batches = [(x, y)] * (20 if recipe.optimiser == "epochs" else 1)
        if recipe.optimiser == "online":
            batches = zip(x[:, None], y[:, None])
        for batch in batches:
            step(recipe, state_of(model), *batch)

    def loss(outputs, y):
        return LOSSES[recipe.loss][1](as_rows(outputs), as_rows(y)) / len(as_rows(y))

    x = rng.normal(size=(recipe.examples, recipe.sizes[0])).astype(recipe.dtype)
    labels = rng.integers(max(2, recipe.sizes[-1]), size=recipe.examples)
    y = np.eye(max(2, recipe.sizes[-1]))[labels][:, : recipe.sizes[-1]]
    given = {"model": model, "predict": predict, "update": update, "x": as_rows(x), "y": as_rows(y)}
    return given | {"loss": loss if recipe.gives_loss else None}
