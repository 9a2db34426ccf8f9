"""The changes that might cure a run, and their words."""

from typing import NamedTuple, Unpack

import numpy as np

from ...data.advice import plain, rounded
from ...engine.keywords import LabKeywords
from ...engine.units import LINEAR
from ..fitting import usual_settings
from ..rates import fitting_eta
from ..settings import Settings, range_in_words
from .case import Case

LARGE = 10  # for an input or a target


class Remedy(NamedTuple):
    words: str  # they follow "with"
    changes: LabKeywords


class Suspect(NamedTuple):
    """A possible cause. It is named only if one of its remedies works."""

    name: str
    headline: str
    evidence: str
    remedies: list[Remedy]


def remedy(words: str, **changes: Unpack[LabKeywords]) -> Remedy:
    return Remedy(words, changes)


def with_eta(eta: float) -> Remedy:
    return remedy(f"η = {eta:g}", eta=eta)


def with_alpha(alpha: float) -> Remedy:
    return remedy(f"α = {alpha:g}", alpha=alpha)


def with_rates(eta: float, alpha: float) -> Remedy:
    return remedy(f"η = {eta:g} and α = {alpha:g}", eta=eta, alpha=alpha)


def with_start(reach: float) -> Remedy:
    return remedy(f"starting weights of ±{reach:g}", weights=None, weight_range=reach)


def with_usual_start(case: Case) -> Remedy:
    reach = case.usual.weight_range
    if not isinstance(reach, str) and reach[0] == -reach[1]:
        return with_start(reach[1])
    words = f"the starting weights {range_in_words(reach)}"
    return remedy(words, weights=None, weight_range=reach)


def shorter_steps(case: Case) -> list[Remedy]:
    """None of them raises η or α."""
    eta, alpha, usual = case.settings.eta, case.settings.alpha, case.usual
    found = []
    if alpha > max(usual.alpha, 0.9):
        found.append(with_alpha(usual.alpha))
    if eta > usual.eta:
        found.append(with_eta(usual.eta))
    if eta > usual.eta and alpha > usual.alpha:
        found.append(with_rates(usual.eta, usual.alpha))
    return found + [with_eta(rounded(eta / factor)) for factor in (4, 20, 200)]


def longer_steps(case: Case) -> list[Remedy]:
    eta, alpha, usual = case.settings.eta, case.settings.alpha, case.usual
    found = []
    if eta < usual.eta:
        found.append(with_eta(usual.eta))
    if alpha < usual.alpha:
        found.append(with_alpha(usual.alpha))
    return [*found, with_eta(rounded(5 * eta) or usual.eta)]


def has_large_targets(case: Case) -> bool:
    """Only a linear output can reach them once they are scaled."""
    sizes = np.abs(case.now.plan.schedule.targets).mean(axis=0)
    return case.units[-1] is LINEAR and bool(sizes.max() > LARGE)


def scalings(case: Case, *, inputs: bool) -> list[Remedy]:
    """An η that was made small for large numbers is too small for scaled ones."""
    targets = has_large_targets(case)
    changes = LabKeywords(
        scale=inputs or case.settings.scale, scale_targets=targets or case.settings.scale_targets
    )
    words = "scaled inputs" if inputs else "scaled targets"
    if inputs and targets:
        words = "scaled inputs and targets"
    source = case.now.plan.source
    suited = usual_settings(source)
    if not isinstance(source, str) and not source.settings:
        scaled = case.data.scaled(inputs=changes["scale"], targets=changes["scale_targets"])
        suited = Settings().updated(plain(scaled))
    eta = fitting_eta(case.now.plan, suited)
    found = [Remedy(words, changes)]
    if eta != case.settings.eta:
        at_eta = Remedy(f"{words}, and η = {eta:g}", changes | LabKeywords(eta=eta))
        found.insert(0 if eta > 10 * case.settings.eta else 1, at_eta)
    return found
