"""Every mistake that has a name, and what a learner is told about it.

The worksheets, the exercises and the checker show a description only when the mistake gives exactly
the learner's numbers. A description points the way without giving the answer.
"""

# These two mistakes show in how a function behaves, and not in its numbers.
CHANGES_ITS_ARGUMENTS = "changes-its-arguments"
SHAPE = "shape"  # an answer of the wrong shape; its hint varies, so DESCRIPTIONS has none

# In these names, "slope" means derivative, and "activity" means activation.
DESCRIPTIONS = {
    # In the forward pass
    "forgot-bias": "The bias has been left out of the weighted sum.",
    "wrong-bias-row": (
        "The bias is not where your code looks for it. Which row of a weight matrix holds the "
        "biases here?"
    ),
    "no-sigmoid": "That is the weighted sum, or net input. What does the unit do with it next?",
    "sigmoid-sign": (
        "Your sigmoid falls as its input rises. Check the sign inside the exponential."
    ),
    # In the error and the deltas
    "squared-error": "This asks for the error itself, and not for its square.",
    "unsigned-error": "The error has lost its sign, which says which way each weight must move.",
    "swapped-targets": (
        "The outputs and the targets have changed places in the output deltas. In which order does "
        "your function take them?"
    ),
    "missing-slope": (
        "The derivative of the activation function is missing. How much does the unit's activation "
        "move when its net input does?"
    ),
    "incomplete-slope": (
        "The sigmoid's derivative is a product of two factors, and one of them is missing."
    ),
    "extra-slope": "Under this loss, does the derivative of the output come into its delta?",
    "wrong-slope": (
        "That is the derivative of another activation function. Which function does this unit use "
        "in the forward pass?"
    ),
    "slope-of-wrong-argument": (
        "The derivative has the right formula, but it is given the wrong quantity. Has that "
        "quantity been through the activation function already, or not?"
    ),
    "wrong-unit": "One of the factors belongs to another unit of the same layer.",
    # In the backward pass
    "error-not-delta": (
        "The backward pass must send back the next layer's delta. Has what you send back been "
        "multiplied by that layer's derivative?"
    ),
    "error-not-through-weights": (
        "This hidden delta does not depend on the weights to the next layer. Should a unit whose "
        "outgoing weight is 0 get as large a delta as any other?"
    ),
    "output-delta-reused": (
        "An earlier layer is using the output layer's delta. Each layer needs a delta of its own."
    ),
    "updated-weights": (
        "The backward pass uses weights that have already been updated. It must use the same "
        "weights as the forward pass."
    ),
    # In the changes to the weights
    "missing-activity": "One factor of the change is missing: the activation of the sending unit.",
    "missing-rate": (
        "One factor of the change is missing: the learning rate η, which sets the length of the "
        "step."
    ),
    "misplaced-rate": (
        "The gradient's direction is right, but its factor is not. Look at exactly what η "
        "multiplies."
    ),
    "mean-not-sum": "The examples' contributions have been averaged, where they should be summed.",
    "sum-not-mean": "The examples' contributions have been summed, where they should be averaged.",
    "factor-two": "The result is wrong by a factor of 2. Is the squared error halved here?",
    "bias-not-learning": (
        "The biases do not learn. A bias is a weight whose input is always 1, so it needs a change "
        "like any other weight."
    ),
    "bias-summed-without-axis": (
        "All the biases of a layer get the same change. Should their deltas be summed over the "
        "examples only, or over the units too?"
    ),
    "no-momentum": "This would be right if α were 0. Which of the arguments have you not used?",
    "missing-alpha": (
        "The whole of the last change is carried over. Only a share of it should be: where is α?"
    ),
    "returns-weights": "That is the weight itself. This asks for the change to it.",
    "returns-change": "That is only the change. This asks for the weight after the update.",
    "unchanged": "That is the weight as it was. This asks for the weight after the update.",
    # Anywhere
    "sign": (
        "Something has the wrong sign. Check which way round the error is, and whether each term "
        "is added or subtracted."
    ),
    "decimal-point": "The digits are right, but the decimal point is in the wrong place.",
    "rounding": "It is close. Check each number that went into it, and keep all their decimals.",
    CHANGES_ITS_ARGUMENTS: (
        "The function alters an argument that its caller still needs. Look for += or an "
        "assignment into an argument."
    ),
}
