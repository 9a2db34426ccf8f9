"""The written form of an activation function, a loss or an optimiser's rule."""

from string import Formatter
from typing import NamedTuple


class Formula(NamedTuple):
    """One formula in three languages. Each names its variables in braces, as in `tanh({net})`."""

    text: str  # for explanations and worksheets, as it would be typed on a calculator
    numpy: str  # for explanations and the exported Python script
    matlab: str  # for the exported MATLAB script

    def pieces(self) -> list[tuple[str, str | None]]:
        """Split the text into pairs of some literal text and the next variable, or None."""
        return [(literal, variable) for literal, variable, _, _ in Formatter().parse(self.text)]

    def uses(self, variable: str) -> bool:
        return f"{{{variable}}}" in self.text
