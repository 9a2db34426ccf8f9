"""Where the reader's attention is within one update. Every view of an experiment shares it."""

from dataclasses import dataclass

from ..working.cell import Cell
from ..working.equations import FIRST_EQUATION, EquationPlace
from ..working.phases import phase_of
from ..working.working import Quantity, Working

MOVES = ("guess", "phase", "batch", "epoch")  # how far Step can go
BY_PHASE = ("guess", "phase")


@dataclass(frozen=True)
class Focus:
    phase: int | None = None  # how far a walk through the update has got
    guessing: bool = False  # that phase's result is still hidden
    selected: Cell | None = None  # the number being explained
    pattern: int = 0  # the row of the batch that is on show
    equation: EquationPlace = FIRST_EQUATION  # where only one is on show

    def veils(self, working: Working, quantity: Quantity, layer: int) -> bool:
        """Has the walk not yet come to this matrix?"""
        known_by = phase_of(quantity, layer, working.depth)
        if self.phase is None or known_by is None:
            return False
        if self.guessing and not quantity.is_given_to_guessers(working):
            return known_by >= self.phase
        return known_by > self.phase
