"""Words for what sets runs apart, and for what was changed during one."""

from collections import Counter

from ..engine.display import count
from .setting import Effect
from .settings import SETTINGS, Declarations, with_effect
from .timeline import Timeline


def changes_made(run: Timeline) -> list[tuple[float, str]]:
    """The epoch of each change made in mid-run, and what it was."""
    return [(at / run.per_epoch, words) for at, words in changes_by_update(run).items()]


def changes_by_update(run: Timeline) -> dict[int, str]:
    eta, alpha = run.plan.settings.eta, run.plan.settings.alpha
    made = {}
    for at, change in run.changes.items():
        words = []
        if change.eta != eta:
            words.append(Declarations.eta.in_words(change.eta))
        if change.alpha != alpha:
            words.append(Declarations.alpha.in_words(change.alpha))
        if change.edits:
            words.append("edit")
        if change.restore and change.restore.strayed:
            words.append("saved weights")
        if words:
            made[at] = ", ".join(words)
        eta, alpha = change.eta, change.alpha
    return made


def history(run: Timeline, name: str) -> str:
    """A setting in words. For η and α that is where they began, and where they were taken."""
    first = run.plan.settings.in_words(name)
    if SETTINGS[name].effect is not Effect.NEXT_UPDATE:
        return first
    values, epochs = [getattr(run.plan.settings, name)], [0]
    for at, change in run.changes.items():
        if getattr(change, name) != values[-1]:
            values.append(getattr(change, name))
            epochs.append(at // run.per_epoch)
    # A slider leaves many values on its way, so only the extremes and the last are named.
    named = {values.index(min(values)), values.index(max(values)), len(values) - 1} - {0}
    return first + "".join(f" → {values[k]:g} at {epochs[k]:,}" for k in sorted(named))


def last_edit(run: Timeline) -> str:
    edited = [at for at, change in run.changes.items() if change.edits]
    if not edited:
        return ""
    return f"edit at {edited[-1] // run.per_epoch:,}"


def legend(runs: list[Timeline]) -> list[str]:
    """For runs on one problem, labels that name only what sets them apart."""
    telling = with_effect(Effect.RESTART, Effect.NEXT_UPDATE)
    names = [name for name in SETTINGS if name in telling]
    topics = [[history(run, name) for run in runs] for name in names]
    topics.append([last_edit(run) for run in runs])
    differing = [words for words in topics if len(set(words)) > 1]
    return [", ".join(words[k] for words in differing if words[k]) for k in range(len(runs))]


def told_apart(labels: list[str], runs: list[Timeline], taken: str = "") -> list[str]:
    """Labels that are alike, or are already `taken`, gain their run's length and then a number."""
    times_used = Counter([*labels, taken])
    seen: Counter[str] = Counter()
    distinct = []
    for label, run in zip(labels, runs):
        if times_used[label] > 1:
            label = f"{label}, {count(run.epochs, 'epoch')}"
        seen[label] += 1
        distinct.append(label if seen[label] == 1 else f"{label} ({seen[label]})")
    return distinct
