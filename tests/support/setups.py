"""Small random problems for every allowed mix of units and loss."""

import numpy as np
from hypothesis import strategies as st

import backprop_lab as bl

HIDDEN = ["sigmoid", "tanh", "bipolar", "relu", "leaky_relu", "softplus", "linear"]
ENDS = [(output, "sse") for output in (*HIDDEN, "softmax")]
ENDS += [("sigmoid", "cross_entropy"), ("softmax", "cross_entropy")]
MIXES = [(activation, *end) for activation in HIDDEN for end in ENDS]


def conventions():
    """Any mix of the options that books differ on."""
    choices = {
        "half": [True, False],
        "reduction": ["sum", "mean"],
        "biases": ["learn", "fixed", "none"],
        "shuffle": [True, False],
        "optimizer": ["momentum", "rmsprop", "adam"],
        "weight_decay": [0, 0.1],
        "l1": [0, 0.05],
    }
    return st.fixed_dictionaries({name: st.sampled_from(each) for name, each in choices.items()})


@st.composite
def problems(draw, output):
    """Sizes and data, with sums long enough to be shortened now and then."""
    sizes = draw(st.lists(st.integers(1, 9), min_size=2, max_size=4))
    sizes[-1] += output == "softmax"
    n, rng = draw(st.integers(1, 12)), np.random.default_rng(draw(st.integers(0, 999)))
    targets = rng.uniform(0.01, 1, (n, sizes[-1]))
    if output == "softmax":
        targets /= targets.sum(axis=1, keepdims=True)
    return sizes, bl.Dataset(rng.normal(size=(n, sizes[0])), targets)
