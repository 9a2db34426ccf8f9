"""Causes that leave no sign of their own: bad luck, and settings that may not suit the problem."""

from collections.abc import Iterator
from typing import cast

from ...data.advice import suggest
from ...engine.display import amount, count, listed
from ...engine.keywords import LabKeywords
from ...engine.parts import USUAL
from ...engine.units import SIGMOID, TANH
from ..fitting import usual_settings
from ..plan import whole
from ..settings import MOST_SEED, MOST_UNITS, Settings
from .case import Case
from .remedies import (
    Remedy,
    Suspect,
    longer_steps,
    remedy,
    shorter_steps,
    with_start,
    with_usual_start,
)
from .signs import hidden_in_words

# Each group goes back to the problem's own values together, since its members depend on each other.
GROUPS = [
    *(["activation"], ["output", "loss"], ["loss"], ["optimizer", "eta"], ["reduction", "eta"]),
    *(["batch_size"], ["shuffle"], ["half"], ["scale"], ["scale_targets"], ["extras"], ["hidden"]),
]
SEVERAL = "Several settings do not suit it"
THE_NETWORK_AND_ITS_LEARNING = {
    *(name for group in GROUPS for name in group),
    *("alpha", "weight_range", "weights", "biases", "weight_decay", "l1", "inputs_off"),
}


def how_it_went(case: Case) -> str:
    since = len(case.curve) * 2 // 3
    if not len(case.curve):
        return ""
    before, after = (amount(sse, digits=3) for sse in case.curve[[since, -1]])
    epochs = count(len(case.curve) - since, "epoch")
    return f"The SSE went from {before} to {after} in the {epochs} up to {len(case.curve):,}."


def stuck(case: Case, headline: str, why: str, *remedies: Remedy) -> Suspect:
    return Suspect("stuck", headline, f"{how_it_went(case)} {why}".strip(), list(remedies))


def bad_luck(case: Case) -> Suspect:
    seed = (case.settings.seed + 1) % (MOST_SEED + 1)
    why = "This start has led to almost level ground."
    return stuck(case, "The run is stuck", why, remedy("new weights", seed=seed, weights=None))


def unusual_settings(case: Case) -> Iterator[Suspect]:
    """Where the settings differ from those that are known, or were chosen, to suit the problem."""
    settings, usual = case.settings, case.usual
    if settings.inputs_off:
        why = f"It cannot see {listed(settings.inputs_off)}."
        yield stuck(case, "It needs an input", why, remedy("every input on", inputs_off=()))
    if settings.biases != usual.biases == USUAL.biases:
        why = "Without them, no unit can shift the place where it turns on."
        cure = remedy("biases that learn", biases=USUAL.biases)
        yield stuck(case, "It needs biases that learn", why, cure)
    pace = settings.eta / (1 - settings.alpha) / (usual.eta / (1 - usual.alpha))
    if pace < 0.7:
        yield steps_too_short(case)
    if pace > 1.4:
        yield steps_too_long(case)
    if sum(settings.layers) < sum(usual.layers):
        yield too_few_units(case, usual.hidden)
    if len(settings.layers) > 2 and settings.activation == SIGMOID.name:
        why = "Each layer of sigmoids passes back a quarter of the blame, at most."
        cure = remedy("tanh hidden units", activation=TANH.name)
        yield stuck(case, "The gradients vanish", why, cure)
    if settings.weight_range != usual.weight_range:
        yield stuck(case, "The starting weights do not suit it", "", with_usual_start(case))
    own = usual_settings(case.now.plan.source)
    for group in GROUPS:
        if group[0] in settings.differences(own):
            yield stuck(case, "A setting does not suit it", "", going_back(group, settings, own))


def going_back(names: list[str], settings: Settings, own: Settings) -> Remedy:
    changed = [name for name in names if name in settings.differences(own)]
    now = " and ".join(map(settings.in_words, changed))
    words = f"{' and '.join(map(own.in_words, changed))} in place of {now}"
    return Remedy(words, cast(LabKeywords, own.only(changed)))


def steps_too_short(case: Case) -> Suspect:
    return stuck(case, "The steps are too short", "", *longer_steps(case))


def steps_too_long(case: Case) -> Suspect:
    return stuck(case, "The steps are too long", "", *shorter_steps(case)[:2])


def too_few_units(case: Case, hidden: int | tuple[int, ...]) -> Suspect:
    cure = remedy(hidden_in_words(hidden, case.settings.activation), hidden=hidden)
    return stuck(case, "There are too few hidden units", "", cure)


def last_resorts(case: Case) -> Iterator[Suspect]:
    """First those that change one thing, and then all the settings together."""
    yield steps_too_short(case)
    yield steps_too_long(case)
    first, *others = case.settings.layers or (2,)
    yield too_few_units(case, (min(3 * first, MOST_UNITS), *others))
    yield stuck(case, "The starting weights do not suit it", "", with_start(1))
    source = case.now.plan.source
    suited = [usual_settings(source)]
    if not isinstance(source, str):
        suited.insert(0, Settings().updated(suggest(whole(source, case.settings))))
    for settings in suited:
        changes = settings.only(THE_NETWORK_AND_ITS_LEARNING & settings.differences(case.settings))
        cure = Remedy("the settings that suit this problem", cast(LabKeywords, changes))
        yield stuck(case, SEVERAL, "", cure)
