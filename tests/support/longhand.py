"""A student with a calculator, for any worksheet. It shares no arithmetic with the package."""

import numpy as np


def softmax(nets):
    return np.exp(nets) / np.exp(nets).sum()


CURVES = {
    "sigmoid": (lambda z: 1 / (1 + np.exp(-z)), lambda o: o * (1 - o)),
    "tanh": (np.tanh, lambda o: 1 - o * o),
    "bipolar": (lambda z: np.tanh(z / 2), lambda o: (1 - o * o) / 2),
    "relu": (lambda z: z * (z > 0), lambda o: 1.0 * (o > 0)),
    "linear": (lambda z: z, lambda o: 1 + 0 * o),
    "softmax": (softmax, None),
}


def worked(paper, **slips):
    """Every step is rounded as the paper asks. A slip gets the right value, and those so far."""
    settings, step = paper.sheet.plan.settings, paper.working.step
    weights, names, n = step.weights, paper.working.unit_names, len(step.batch.patterns)
    error_sign = -1 if settings.notation == "nielsen" else 1
    sign = 1 if settings.notation == "raizada" else -1  # of a delta, against downhill
    kinds = [settings.activation] * (len(weights) - 1) + [settings.output]
    written, places = {}, paper.rounding.places

    def write(key, value):
        written[key] = round(float(slips[key](value, written) if key in slips else value), places)
        return written[key]

    def write_layer(kind, k, p, values):
        suffix = f"_{p + 1}" if n > 1 else ""
        return np.array([write(f"{kind}_{u}{suffix}", x) for u, x in zip(names[k + 1], values)])

    totals = [np.zeros_like(w) for w in weights]
    for p, (pattern, target) in enumerate(zip(step.batch.patterns, step.batch.targets)):
        acts = [pattern]
        for k, w in enumerate(weights):
            nets = write_layer("net", k, p, acts[-1] @ w[:-1] + w[-1])
            acts.append(write_layer("activation", k, p, CURVES[kinds[k]][0](nets)))
        o = acts[-1]
        delta = sign * error_sign * write_layer("error", k, p, error_sign * (target - o))
        if settings.loss == "sse":
            delta = delta * (1 if settings.half else 2)
            delta = (
                o * (delta - delta @ o) if kinds[k] == "softmax" else delta * CURVES[kinds[k]][1](o)
            )
        for k in reversed(range(len(weights))):
            delta = write_layer("delta", k, p, delta)
            totals[k] += np.outer([*acts[k], 1], delta)
            delta = (weights[k][:-1] @ delta) * CURVES[kinds[k - 1]][1](acts[k]) if k else None

    for k, w in enumerate(weights):
        downhill = sign * totals[k] / (n if settings.reduction == "mean" else 1)
        downhill -= settings.weight_decay * w
        for (i, j), pull in np.ndenumerate(downhill):
            link = f"{[*names[k], 'bias'][i]}_{names[k + 1][j]}"
            if settings.optimizer == "adam":
                change = write(f"change_{link}", settings.eta * np.sign(pull))
            elif settings.notation == "nielsen":
                change = -settings.eta * write(f"gradient_{link}", -pull)
            else:
                change = write(f"change_{link}", settings.eta * pull)
            write(f"new_{link}", w[i, j] + change)
    return {question.key: f"{written[question.key]:.{places}f}" for question in paper.questions}
