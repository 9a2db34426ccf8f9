"""Which known mistakes, however many, give just the numbers that a rule gave?

There are too many combinations to try. But each part of the changes depends on few mistakes, so the
parts are explained one after another, from the output down.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from ...engine.matrices import Matrix
from ..mistakes.known_mistakes import (
    RARER_MISTAKES,
    LayerRange,
    Mistake,
    Variant,
    changes_under,
    variants_in,
)
from .sample_networks import SampleNetwork, agree, all_agree

Explanation = tuple[Variant, ...]
MOST_WITH_A_RARE_ONE, MOST_IN_HIDDEN_LAYERS_ALONE = 3, 2  # that only rescale a part


class Attempt(NamedTuple):
    """What the learner's rule made of one trial."""

    trial: SampleNetwork
    changes: list[Matrix]


class ChangeBlock(NamedTuple):
    """Some rows of one layer's changes, in one attempt."""

    attempt: Attempt
    layer: int
    rows: slice

    @property
    def theirs(self) -> Matrix:
        return self.attempt.changes[self.layer][self.rows]

    def under(self, variants: Sequence[Variant]) -> Matrix:
        return changes_under(variants, self.attempt.trial.arguments)[self.layer][self.rows]

    def is_mix_of(self, values: Matrix, *others: Matrix) -> bool:
        """Are they a sum of multiples of these, of the last changes and of the weights?"""
        arguments = self.attempt.trial.arguments
        given = [
            each[self.layer][self.rows] for each in (arguments.last_changes, arguments.weights)
        ]
        columns = np.column_stack([each.ravel() for each in (*others, *given)])
        if not np.isfinite(columns).all() or not np.isfinite(values).all():
            return False
        return agree(columns @ np.linalg.lstsq(columns, values.ravel())[0], values.ravel())


def mistakes_behind(attempts: Sequence[Attempt]) -> list[Mistake]:
    """Those that all the shortest explanations have in common."""

    def explains(variants: Explanation) -> bool:
        return all(
            all_agree(changes, changes_under(variants, trial.arguments))
            for trial, changes in attempts
        )

    # Only a mistake on its own is looked for in the rarer places.
    found: list[Explanation] = [(each,) for each in variants_in(*LayerRange) if explains((each,))]
    return in_common(found or list(filter(explains, part_by_part(attempts[0]))))


def in_common(explanations: Sequence[Explanation]) -> list[Mistake]:
    fewest = min(map(len, explanations), default=0)
    shortest = [[each.mistake for each in found] for found in explanations if len(found) == fewest]
    if not shortest:
        return []
    return [mistake for mistake in shortest[0] if all(mistake in other for other in shortest)]


def part_by_part(attempt: Attempt) -> list[Explanation]:
    unseen = variants_in(LayerRange.ALL, LayerRange.HIDDEN)
    found: list[Explanation] = [()]
    top = len(attempt.changes) - 1
    for layer in range(top, max(top - 2, -1), -1):
        if layer < top:
            found = [each for explanation in found for each in with_one_only_on_top(explanation)]
        for rows in (slice(-1), slice(-1, None)):
            part = ChangeBlock(attempt, layer, rows)
            showing = [each for each in unseen if not agree(part.under([each]), part.under([]))]
            unseen = [each for each in unseen if each not in showing]
            search = Search(part, showing)
            found = [each for so_far in found for each in search.extended(so_far)]
    return found


def with_one_only_on_top(explanation: Explanation) -> Iterator[Explanation]:
    yield explanation
    for k, variant in enumerate(explanation):
        yield *explanation[:k], variant._replace(place=LayerRange.OUTPUT), *explanation[k + 1 :]


class Search:
    """For what explains one part. Some mistakes turn the gradient, and some only rescale it."""

    def __init__(self, part: ChangeBlock, showing: list[Variant]) -> None:
        self.part, right = part, part.under([])
        self.rescaling = [each for each in showing if part.is_mix_of(part.under([each]), right)]
        self.turning = [each for each in showing if each not in self.rescaling]
        if part.is_mix_of(part.theirs):  # there is no gradient in it
            self.turning = []
        self._known: list[tuple[Matrix, list[Explanation]]] = []

    def turns_after(self, so_far: Explanation) -> list[Explanation]:
        """Those that give the learner's direction. Explanations often share them."""
        part, direction = self.part, self.part.under(so_far)
        for known, turns in self._known:
            if part.is_mix_of(direction, known) and part.is_mix_of(known, direction):
                return turns
        turns = [
            each
            for each in sets_of(not_yet_made(self.turning, so_far))
            if part.is_mix_of(part.theirs, part.under(so_far + each))
        ]
        self._known.append((direction, turns))
        return turns

    def extended(self, so_far: Explanation) -> list[Explanation]:
        """With the fewest more that explain this part too."""
        part = self.part
        if agree(part.theirs, part.under(so_far)):
            return [so_far]
        found: list[Explanation] = []
        for turns in self.turns_after(so_far):
            for scales in sets_of(not_yet_made(self.rescaling, so_far + turns)):
                whole = so_far + turns + scales
                if found and len(whole) > len(found[-1]):
                    break
                if is_worth_trying(scales) and agree(part.theirs, part.under(whole)):
                    found.append(whole)
        return found


def not_yet_made(variants: list[Variant], made: Explanation) -> list[Variant]:
    mistakes = {each.mistake for each in made}
    return [each for each in variants if each.mistake not in mistakes]


def is_worth_trying(scales: Explanation) -> bool:
    if sum(each.place is LayerRange.HIDDEN for each in scales) > MOST_IN_HIDDEN_LAYERS_ALONE:
        return False
    has_a_rare_one = any(each.mistake in RARER_MISTAKES for each in scales)
    return len(scales) <= MOST_WITH_A_RARE_ONE or not has_a_rare_one


def sets_of(variants: Sequence[Variant]) -> Iterator[Explanation]:
    """Each with one form, at most, of each mistake. The smaller come first."""
    forms: dict[Mistake, list[Variant]] = {}
    for variant in variants:
        forms.setdefault(variant.mistake, []).append(variant)
    for size in range(len(forms) + 1):
        for chosen in combinations(forms.values(), size):
            yield from product(*chosen)
