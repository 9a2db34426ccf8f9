"""Finding the known mistakes, however many, that give exactly the changes of a learner's rule.

Start at `find_mistakes`. A rule is a function that returns each layer's weight changes. There are
too many combinations of mistakes to try them all. But each block of the changes (one layer's
weights, or its biases) depends on only a few mistakes, so the search explains one block after
another, starting at the output layer.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...engine.matrices import Matrix
from ...engine.step import Method
from ..mistakes.known_mistakes import (
    MISTAKES,
    RARE_MISTAKES,
    LayerRange,
    Variant,
    changes_under,
    variants_of,
)
from .sample_networks import SampleNetwork, agree, all_agree, is_negligible

type Explanation = tuple[Variant, ...]  # each Variant is one form of a mistake, in some layers

WEIGHT_ROWS, BIAS_ROW, ALL_ROWS = slice(-1), slice(-1, None), slice(None)
POSITION_OF = {mistake: position for position, mistake in enumerate(MISTAKES)}
# To keep the search quick, a set of mistakes that rescale a block has at most this many members.
MAX_WITH_A_RARE_MISTAKE = 3
MAX_IN_HIDDEN_LAYERS_ONLY = 2  # counts only the members that spare the output layer


class RuleResult(NamedTuple):
    network: SampleNetwork
    changes: list[Matrix]  # what the learner's rule returned for that network


def find_mistakes(results: Sequence[RuleResult]) -> list[str]:
    """Name the mistakes that explain all these results, or none if nothing does."""

    def explains_all(explanation: Explanation) -> bool:
        return all(
            all_agree(changes, changes_under(explanation, network.arguments))
            for network, changes in results
        )

    # A single mistake is looked for in every range of layers. Combinations get fewer ranges.
    singles = [(variant,) for variant in variants_of(MISTAKES, list(LayerRange))]
    explanations: list[Explanation] = list(filter(explains_all, singles))
    if not explanations:
        explanations = list(filter(explains_all, _explain_blocks(results[0])))
    return certain_mistakes(explanations)


def certain_mistakes(explanations: Sequence[Explanation]) -> list[str]:
    """Name the mistakes that all the shortest explanations have in common."""
    if not explanations:
        return []
    fewest = min(map(len, explanations))
    first, *others = (_names(found) for found in explanations if len(found) == fewest)
    return [mistake for mistake in first if all(mistake in other for other in others)]


def _names(explanation: Explanation) -> list[str]:
    return [variant.mistake for variant in explanation]


def _explain_blocks(result: RuleResult) -> list[Explanation]:
    """Explain the last two layers' changes, since every mistake shows in one of them."""
    unseen = variants_of(MISTAKES, [LayerRange.ALL, LayerRange.HIDDEN])
    explanations: list[Explanation] = [()]
    output_layer = len(result.changes) - 1
    last_two_layers = range(len(result.changes))[-2:]
    for layer in reversed(last_two_layers):
        if layer < output_layer:
            explanations = list(_with_output_only_versions(explanations))
        for rows in (WEIGHT_ROWS, BIAS_ROW):
            block = ChangeBlock(result, layer, rows)
            # A mistake is searched for in the first block whose numbers it changes.
            visible = [v for v in unseen if not agree(block.under([v]), block.correct)]
            unseen = [variant for variant in unseen if variant not in visible]
            search = BlockSearch(block, visible)
            explanations = [longer for found in explanations for longer in search.extend(found)]
    return explanations


def _with_output_only_versions(explanations: Iterable[Explanation]) -> Iterator[Explanation]:
    """Any one mistake that was seen in the output layer may have been made only there."""
    for explanation in explanations:
        yield explanation
        for k, variant in enumerate(explanation):
            output_only = variant._replace(layers=LayerRange.OUTPUT)
            yield (*explanation[:k], output_only, *explanation[k + 1 :])


class ChangeBlock:
    """Some rows of the change that the learner's rule returned for one layer."""

    def __init__(self, result: RuleResult, layer: int, rows: slice) -> None:
        self._arguments, self._layer, self._rows = result.network.arguments, layer, rows
        self.changes = result.changes[layer][rows]
        self.correct = result.network.correct_changes[layer][rows]
        # Besides the gradient, a change may hold multiples of the last change and of the weights.
        # Multiplying by this projection matrix removes both.
        last_change, w = self._arguments.last_changes[layer], self._arguments.weights[layer]
        other_terms = np.column_stack([last_change[rows].ravel(), w[rows].ravel()])
        self._projection = np.eye(len(other_terms)) - other_terms @ np.linalg.pinv(other_terms)

    def under(self, variants: Iterable[Variant], method: Method | None = None) -> Matrix:
        """Return what this block would be under these mistakes."""
        return changes_under(variants, self._arguments, method)[self._layer][self._rows]

    def has_gradient(self) -> bool:
        return not is_negligible(self._projection @ self.changes.ravel(), beside=self.changes)

    def is_multiple(self, values: Matrix, of: Matrix) -> bool:
        """Say whether the gradient in one version of the block is a multiple of that in another."""
        gradient, direction = self._projection @ values.ravel(), self._projection @ of.ravel()
        # This is the best factor, by least squares.
        factor = gradient @ direction / (direction @ direction) if direction.any() else 0
        return is_negligible(gradient - factor * direction, beside=values)


class BlockSearch:
    """The search for the mistakes in one block.

    Some mistakes change the direction of the gradient, and the others only rescale the terms of
    the change. So the search first matches the direction, and then the scale.
    """

    def __init__(self, block: ChangeBlock, variants: list[Variant]) -> None:
        self.block = block
        self.rescaling = [v for v in variants if block.is_multiple(block.under([v]), block.correct)]
        self.redirecting = [variant for variant in variants if variant not in self.rescaling]
        self._known_directions: list[tuple[Matrix, list[Explanation]]] = []

    def extend(self, explanation: Explanation) -> Iterator[Explanation]:
        """Add the fewest mistakes with which an explanation explains this block too."""

        def is_exact(changes: Matrix) -> bool:
            return agree(self.block.changes, changes)

        for redirection in self._redirections(explanation):
            start = explanation + redirection
            for rescaling in self._smallest_sets(start, self.rescaling, is_exact, _is_plausible):
                yield start + rescaling

    def _redirections(self, explanation: Explanation) -> list[Explanation]:
        """Find the mistakes that turn an explanation's gradient into the learner's direction."""
        block, direction = self.block, self.block.under(explanation)
        # Many explanations have the same direction, and the search is slow.
        for known, redirections in self._known_directions:
            if block.is_multiple(direction, known) and block.is_multiple(known, direction):
                return redirections
        redirections = self._smallest_sets(
            explanation, self.redirecting, lambda changes: block.is_multiple(block.changes, changes)
        )
        self._known_directions.append((direction, redirections))
        return redirections

    def _smallest_sets(
        self,
        start: Explanation,
        variants: list[Variant],
        matches: Callable[[Matrix], bool],
        is_allowed: Callable[[Explanation], bool] = lambda added: True,
    ) -> list[Explanation]:
        """Search breadth first for the fewest variants to add so that the block matches."""
        unused = [variant for variant in variants if variant.mistake not in _names(start)]
        candidates: list[Explanation] = [()]
        seen: set[bytes] = set()
        while candidates:
            results = {added: self.block.under(start + added) for added in candidates}
            if found := [added for added, changes in results.items() if matches(changes)]:
                return found
            # If a smaller set gave the same numbers, then one of these mistakes hides another.
            useful = [added for added, changes in results.items() if changes.tobytes() not in seen]
            seen.update(changes.tobytes() for changes in results.values())
            candidates = list(filter(is_allowed, _with_one_more(useful, unused)))
        return []


def _with_one_more(sets: list[Explanation], variants: list[Variant]) -> Iterator[Explanation]:
    """Mistakes are added in the order of MISTAKES, so that no set is made twice."""
    for added in sets:
        last_position = POSITION_OF[added[-1].mistake] if added else -1
        for variant in variants:
            if POSITION_OF[variant.mistake] > last_position:
                yield (*added, variant)


def _is_plausible(rescaling: Explanation) -> bool:
    hidden_only = sum(variant.layers is LayerRange.HIDDEN for variant in rescaling)
    if hidden_only > MAX_IN_HIDDEN_LAYERS_ONLY:
        return False
    has_rare_mistake = any(variant.mistake in RARE_MISTAKES for variant in rescaling)
    return len(rescaling) <= MAX_WITH_A_RARE_MISTAKE or not has_rare_mistake
