"""Checking an explanation as a reader would, from the digits that it shows."""

import math
import re

import numpy as np

CALCULATOR = {
    "exp": math.exp,
    "tanh": math.tanh,
    "sign": np.sign,
    "sqrt": math.sqrt,
    "ln": math.log,
}


def on_a_calculator(text):
    text = re.sub(r"√([\d.e−]+)", r"√(\1)", text).replace("√", "sqrt")
    return eval(
        text.replace("²", "**2").replace("^", "**").replace("×", "*").replace("−", "-"), CALCULATOR
    )


def comes_out_right(found):
    """From nothing but the digits on show, to within half of the last digit of each result."""

    def agrees(worked, written, digits):
        last_digit = 10.0 ** (math.floor(math.log10(abs(worked) or 1e-300)) - digits + 1)
        return abs(worked - on_a_calculator(written)) <= 0.501 * last_digit + 1e-15

    total = sum(on_a_calculator(term.value_text) for term in found.terms)
    return agrees(total, found.value_text, found.digits) and all(
        agrees(on_a_calculator(term.text), term.value_text, term.value_digits)
        for term in found.terms
    )
