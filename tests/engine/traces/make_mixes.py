"""Writes tests/samples/torch-mixes.json: PyTorch's own runs under mixes of the options.

It uses torch.nn and torch.optim, and nothing from backprop_lab.
"""

import json
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

CURVES = {
    "sigmoid": torch.sigmoid,
    "tanh": torch.tanh,
    "bipolar": lambda z: torch.tanh(z / 2),
    "relu": torch.relu,
    "leaky_relu": functional.leaky_relu,
    "linear": lambda z: z,
    "softmax": lambda z: torch.softmax(z, 1),
}
ENDS = [(output, "sse") for output in CURVES]
ENDS += [("sigmoid", "cross_entropy"), ("softmax", "cross_entropy")]
SIZES, PATTERNS, EPOCHS = [3, 4, 3, 2], 7, 12


def summed_loss(net, targets, output, options):
    if options["loss"] == "sse":
        squares = functional.mse_loss(CURVES[output](net), targets, reduction="sum")
        return squares / 2 if options["half"] else squares
    if output == "softmax":
        return functional.cross_entropy(net, targets, reduction="sum")
    return functional.binary_cross_entropy_with_logits(net, targets, reduction="sum")


def run(inputs, targets, weights, activation, output, options):
    layers = [
        torch.nn.Linear(len(w) - 1, w.shape[1], bias=options["biases"] != "none").double()
        for w in weights
    ]
    for layer, w in zip(layers, weights):
        layer.weight.data = torch.tensor(w[:-1].T)
        if layer.bias is not None:
            layer.bias.data = torch.tensor(w[-1])
            layer.bias.requires_grad = options["biases"] == "learn"
    learning = [p for layer in layers for p in layer.parameters() if p.requires_grad]
    alpha, decay = options["alpha"], options["weight_decay"]
    common = {"lr": options["eta"], "weight_decay": decay}
    optimizer = {
        "momentum": torch.optim.SGD(learning, momentum=alpha, **common),
        "rmsprop": torch.optim.RMSprop(learning, momentum=alpha, **common),
        "adam": torch.optim.Adam(learning, betas=(alpha, 0.999), **common),
    }[options["optimizer"]]

    losses, size = [0.0] * EPOCHS, options["batch_size"] or PATTERNS
    for epoch in range(EPOCHS):
        for a, t in zip(torch.tensor(inputs).split(size), torch.tensor(targets).split(size)):
            for layer in layers[:-1]:
                a = CURVES[activation](layer(a))
            loss, share = summed_loss(layers[-1](a), t, output, options), 1
            if options["reduction"] == "mean":
                loss, share = loss / len(t), len(t) / PATTERNS
            loss = loss + options["l1"] * sum(p.abs().sum() for p in learning)
            decay_charge = decay / 2 * sum(p.square().sum() for p in learning)
            losses[epoch] += share * (loss + decay_charge).item()
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
    ends = []
    for layer in layers:
        bias = [0.0] * layer.out_features if layer.bias is None else layer.bias.tolist()
        ends.append([*layer.weight.T.tolist(), bias])
    return {"loss": losses, "weights": ends}


def main():
    rng = np.random.default_rng(0)
    inputs = rng.normal(size=(PATTERNS, SIZES[0])).round(2)
    targets = np.eye(SIZES[-1])[rng.integers(SIZES[-1], size=PATTERNS)]
    weights = [rng.uniform(-1, 1, (m + 1, n)).round(2) for m, n in zip(SIZES, SIZES[1:])]

    def pick(*values):
        return values[rng.integers(len(values))]

    mixes = []
    for optimizer in ("momentum", "rmsprop", "adam"):
        for output, loss in ENDS:
            activation = pick(*list(CURVES)[:-1])
            options = {
                "optimizer": optimizer,
                "loss": loss,
                "eta": 0.02 if optimizer == "momentum" else 0.004,
                "alpha": pick(0.0, 0.5, 0.9),
                "half": pick(True, False),
                "reduction": pick("sum", "mean"),
                "biases": pick("learn", "fixed", "none"),
                "weight_decay": pick(0.0, 0.05),
                "l1": pick(0.0, 0.03),
                "batch_size": pick(None, 1, 3),
                "shuffle": False,
            }
            expect = run(inputs, targets, weights, activation, output, options)
            mixes.append(
                {"activation": activation, "output": output, "options": options, "expect": expect}
            )
    content = {
        "source": f"PyTorch {torch.__version__} in float64, by tests/traces/make_mixes.py",
        "inputs": inputs.tolist(),
        "targets": targets.tolist(),
        "weights": [w.tolist() for w in weights],
        "mixes": mixes,
    }
    path = Path(__file__).parents[2] / "samples" / "torch-mixes.json"
    path.write_text(json.dumps(content, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
