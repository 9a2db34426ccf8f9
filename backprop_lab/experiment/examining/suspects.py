"""The possible causes of a failing run, each with the changes that would cure it."""

from collections.abc import Iterator
from typing import NamedTuple, cast

from ...data.advice import rounded, suggest
from ...engine.display import amount, count, listed
from ...engine.keywords import LabKeywords
from ...engine.units import SIGMOID, TANH
from ..plan import whole
from ..settings import MOST_UNITS, SETTINGS, Settings
from .case import Case

STUCK, SEVERAL = "stuck", "several-settings"
# Each group goes back to the problem's own values together, since its members depend on each other.
GROUPS = [
    *(["activation"], ["loss"], ["output"], ["output", "loss"], ["optimizer"], ["reduction"]),
    *(["batch_size"], ["half"], ["scale"], ["scale_targets"], ["extras"], ["hidden"]),
    *(["biases"], ["optimizer", "eta"]),
]
THE_NETWORK_AND_ITS_LEARNING = {
    *(name for group in GROUPS for name in group),
    *("alpha", "weight_range", "weights", "shuffle", "weight_decay", "l1", "inputs_off"),
}


class Suspect(NamedTuple):
    """A possible cause. It is named only if one of its remedies clearly beats the control."""

    name: str
    headline: str
    evidence: str
    remedies: list[LabKeywords]


def with_start(reach: float) -> LabKeywords:
    return {"weights": None, "weight_range": reach}


def with_usual_start(case: Case) -> LabKeywords:
    return {"weights": None, "weight_range": case.usual.weight_range}


def shorter_steps(case: Case) -> list[LabKeywords]:
    """None of them raises η or α."""
    eta, alpha, usual = case.settings.eta, case.settings.alpha, case.usual
    found: list[LabKeywords] = []
    if alpha > usual.alpha:
        found.append({"alpha": usual.alpha})
    if eta > usual.eta:
        found.append({"eta": usual.eta})
    if eta > usual.eta and alpha > usual.alpha:
        found.append({"eta": usual.eta, "alpha": usual.alpha})
    return found + [LabKeywords(eta=rounded(eta / factor)) for factor in (5, 100)]


def longer_steps(case: Case) -> list[LabKeywords]:
    eta, alpha, usual = case.settings.eta, case.settings.alpha, case.usual
    found: list[LabKeywords] = []
    if eta < usual.eta:
        found.append({"eta": usual.eta})
    if alpha < usual.alpha:
        found.append({"alpha": usual.alpha})
    return [*found, {"eta": rounded(5 * eta) or usual.eta}]


def how_it_went(case: Case) -> str:
    since = len(case.curve) * 2 // 3
    if not len(case.curve):
        return ""
    before, after = (amount(sse, digits=3) for sse in case.curve[[since, -1]])
    epochs = count(len(case.curve) - since, "epoch")
    return f"The SSE went from {before} to {after} in the {epochs} up to {len(case.curve):,}."


def without_a_sign(case: Case) -> Iterator[Suspect]:
    """Causes that leave no sign of their own, so that only a trial can show them."""
    settings, usual, went = case.settings, case.usual, how_it_went(case)
    yield Suspect(
        "steps-too-small",
        "The learning rate or the momentum is too small",
        went,
        longer_steps(case),
    )
    yield Suspect(
        "steps-too-large",
        "The learning rate or the momentum is too large",
        went,
        shorter_steps(case),
    )
    if not settings.shuffle and case.now.timeline.per_epoch > 1:
        why = "The examples come in the same order in every epoch, so the last ones count most."
        yield Suspect("example-order", "The examples need shuffling", why, [{"shuffle": True}])
    if settings.inputs_off:
        why = f"The network cannot see {listed(settings.inputs_off)}."
        yield Suspect("missing-input", "An input is switched off", why, [{"inputs_off": ()}])
    starts = [with_usual_start(case), with_start(1)]
    yield Suspect("initial-weights", "The initial weights do not suit it", went, starts)
    first, *others = settings.layers or (2,)
    wider = min(3 * first, MOST_UNITS)
    sizes = [usual.hidden] if sum(settings.layers) < sum(usual.layers) else []
    larger = [LabKeywords(hidden=size) for size in (*sizes, (wider, *others) if others else wider)]
    yield Suspect("too-few-units", "There are too few hidden units", went, larger)
    if len(settings.layers) > 2 and settings.activation == SIGMOID.name:
        why = "Each layer of sigmoids multiplies the deltas by at most a quarter."
        yield Suspect("vanishing", "The gradients vanish", why, [{"activation": TANH.name}])
    for group in GROUPS:
        headline = f"The setting “{SETTINGS[group[0]].label}” does not suit it"
        yield Suspect("unsuitable-setting", headline, went, [cast(LabKeywords, usual.only(group))])

    suited, source = [usual], case.now.plan.source
    if not isinstance(source, str):
        suited.append(Settings().updated(suggest(whole(source, settings))))
    bundles = [cast(LabKeywords, each.only(THE_NETWORK_AND_ITS_LEARNING)) for each in suited]
    yield Suspect(SEVERAL, "Several settings do not suit it", went, bundles)
