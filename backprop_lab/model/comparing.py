"""Words for what sets runs apart, and for what was changed during one."""

from typing import Any

from .history import History

WORDS = {"eta": "η", "alpha": "α", "batch_size": "batch", "weight_decay": "decay"}
NOT_ABOUT_THE_RUN = ("speed", "goal", "max_epochs")


def describe(name: str, value: Any) -> str:
    word = WORDS.get(name, name.replace("_", " "))
    match name:
        case "weights":
            return "chosen start" if value else "random start"
        case "rule":
            return getattr(value, "__name__", "own rule") if value else "true rule"
        case "batch_size" if value is None:
            return "whole set"
        case "hidden":
            return f"hidden {'-'.join(map(str, value)) or 0}"
        case "weight_range":
            return f"start {value[0]:g} to {value[1]:g}"
        case "loss":
            return "SSE" if value == "sse" else "cross-entropy"
        case "activation":
            return value
        case "extras":
            return "+".join(value) or "no extra inputs"
    if isinstance(value, bool):
        return f"{word} {'on' if value else 'off'}"
    return f"{word} {value:g}" if isinstance(value, float) else f"{word} {value}"


def changes_made(history: History) -> list[tuple[float, str]]:
    """The epoch of each change made in mid-run, and what it was."""
    eta, alpha, made = history.setup.settings.eta, history.setup.settings.alpha, []
    for done, change in history.changes.items():
        words = [describe("eta", change.eta)] * (change.eta != eta)
        words += [describe("alpha", change.alpha)] * (change.alpha != alpha)
        words += ["edit"] * bool(change.edits)
        eta, alpha = change.eta, change.alpha
        if words:
            made.append((done / history.setup.schedule.per_epoch, ", ".join(words)))
    return made


def legend(runs: list[History]) -> list[str]:
    """A label for each run that names only the settings in which the runs differ."""
    different: dict[str, Any] = {}
    for run in runs[1:]:
        different |= run.setup.settings.differences(runs[0].setup.settings)
    labels = []
    for run in runs:
        words = [run.setup.data.name] * any(r.setup.source != run.setup.source for r in runs)
        if not words:  # between two problems nearly everything differs
            names = (name for name in different if name not in NOT_ABOUT_THE_RUN)
            words = [describe(name, getattr(run.setup.settings, name)) for name in names]
        made = changes_made(run)
        if made and any(other.changes != run.changes for other in runs):
            words.append(f"{made[-1][1]} at {made[-1][0]:,.0f}")
        labels.append(", ".join(words))
    return labels
