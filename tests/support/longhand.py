"""A student with a calculator, for any worksheet. It shares no arithmetic with the package."""

import numpy as np


def sigmoid(nets):
    return 1 / (1 + np.exp(-nets))


def softmax(nets):
    return np.exp(nets) / np.exp(nets).sum()


# Each function is paired with its derivative, which takes the net input z and the activation o.
FUNCTIONS = {
    "sigmoid": (sigmoid, lambda z, o: o * (1 - o)),
    "tanh": (np.tanh, lambda z, o: 1 - o * o),
    "bipolar": (lambda z: np.tanh(z / 2), lambda z, o: (1 - o * o) / 2),
    "relu": (lambda z: z * (z > 0), lambda z, o: 1.0 * (o > 0)),
    "leaky_relu": (lambda z: np.where(z > 0, z, z / 100), lambda z, o: np.where(o > 0, 1, 0.01)),
    "softplus": (lambda z: np.log(1 + np.exp(z)), lambda z, o: sigmoid(z)),
    "linear": (lambda z: z, lambda z, o: 1 + 0 * o),
    "softmax": (softmax, None),
}


def worked(paper, **mistakes):
    """Return the answers to a paper, rounding at every step as the paper asks.

    Each mistake is a function, named by a question's key. It takes the right value and the answers
    so far, and returns what the student writes instead.
    """
    settings, step = paper.sheet.plan.settings, paper.working.step
    weights, names, n = step.weights, paper.working.unit_names, len(step.batch.patterns)
    error_sign = -1 if settings.notation == "nielsen" else 1
    sign = 1 if settings.notation == "raizada" else -1  # +1 if a delta is a negative gradient
    layers = [settings.activation] * (len(weights) - 1) + [settings.output]
    functions, derivatives = zip(*(FUNCTIONS[name] for name in layers))
    written, places = {}, paper.rounding.places

    def write(key, value):
        if key in mistakes:
            value = mistakes[key](value, written)
        written[key] = round(float(value), places)
        return written[key]

    def write_layer(kind, k, p, values):
        suffix = f"_{p + 1}" if n > 1 else ""
        return np.array([write(f"{kind}_{u}{suffix}", x) for u, x in zip(names[k + 1], values)])

    totals = [np.zeros_like(w) for w in weights]
    for p, (inputs, target) in enumerate(zip(step.batch.patterns, step.batch.targets)):
        nets, activations = [], [inputs]
        for k, w in enumerate(weights):
            nets.append(write_layer("net", k, p, activations[-1] @ w[:-1] + w[-1]))
            activations.append(write_layer("activation", k, p, functions[k](nets[k])))
        o = activations[-1]
        delta = sign * error_sign * write_layer("error", k, p, error_sign * (target - o))
        if settings.loss == "sse":
            delta = delta * (1 if settings.half else 2)
            if settings.output == "softmax":
                delta = o * (delta - delta @ o)
            else:
                delta = delta * derivatives[-1](nets[-1], o)
        for k in reversed(range(len(weights))):
            delta = write_layer("delta", k, p, delta)
            totals[k] += np.outer([*activations[k], 1], delta)
            if k > 0:
                delta = (weights[k][:-1] @ delta) * derivatives[k - 1](nets[k - 1], activations[k])

    for k, w in enumerate(weights):
        negative_gradient = sign * totals[k] / (n if settings.reduction == "mean" else 1)
        negative_gradient -= settings.weight_decay * w
        for (i, j), descent in np.ndenumerate(negative_gradient):
            link = f"{[*names[k], 'bias'][i]}_{names[k + 1][j]}"
            if settings.optimizer == "adam":
                change = write(f"change_{link}", settings.eta * np.sign(descent))
            elif settings.notation == "nielsen":
                change = -settings.eta * write(f"gradient_{link}", -descent)
            else:
                change = write(f"change_{link}", settings.eta * descent)
            write(f"new_{link}", w[i, j] + change)
    return {question.key: f"{written[question.key]:.{places}f}" for question in paper.questions}
