"""Overfitting needs no trial: the run's own held-out curve is one."""

from ...data.advice import is_truth_table
from ...engine.display import count, number
from ...engine.stopping import Outcome
from ..diagnosis import Diagnosis
from ..snapshot import Snapshot


def best_epoch(now: Snapshot, epochs: int) -> int | None:
    """If the run has clearly gone past it in its first so many epochs."""
    curve, test = now.timeline.sse.values[:epochs], now.timeline.test_sse.values[:epochs]
    if now.data.test is None or epochs < 30:
        return None
    best, recent = int(test.argmin()), slice(-max(10, epochs // 10), None)
    # Even the best of the recent epochs must be clearly worse, so that noise raises no alarm.
    is_worse = test[recent].min() > 1.2 * test[best] + 0.02 * now.data.test.guessing_sse
    return best + 1 if is_worse and curve[recent].mean() <= 0.8 * curve[best] else None


def since_then(now: Snapshot, best: int, last: int) -> str:
    def history(name: str) -> str:
        values = getattr(now.timeline, name).values
        return f"from {number(values[best - 1], 3)} to {number(values[last - 1], 3)}"

    return (
        f"the training SSE fell {history('sse')}, but the held-out SSE rose {history('test_sse')}."
    )


def fits_only_its_training_rows(now: Snapshot) -> bool:
    if now.outcome is not Outcome.SOLVED or now.data.test is None or now.data.labels is None:
        return False
    return now.network.accuracy(now.data.test) < 1


def overfitting(now: Snapshot) -> Diagnosis | None:
    best = best_epoch(now, now.epoch)
    if now.data.test and is_truth_table(now.data) and (best or fits_only_its_training_rows(now)):
        message = (
            f"The network learns from {count(len(now.data), 'row')} of this truth table. Those say "
            f"nothing certain about the other {len(now.data.test):,}, which could have any targets."
        )
        headline, remedy = "There are too few examples", "Start again with nothing held out"
        return Diagnosis("too-few-examples", headline, message, remedy, {"held_out": 0.0})
    if best is None:
        return None
    message = (
        f"Its best was at epoch {best:,}. After that {since_then(now, best, now.epoch)} "
        "Stop earlier, or use weight decay or fewer hidden units."
    )
    remedy = f"Go back to epoch {best:,}"
    return Diagnosis("overfitting", "The network is overfitting", message, remedy, back_to=best)


def why_it_is_best(now: Snapshot) -> str | None:
    """For someone who has looked back to the best epoch."""
    last = now.timeline.epochs
    if best_epoch(now, last) != now.epoch:
        return None
    return f"After epoch {now.epoch:,} it overfitted, and {since_then(now, now.epoch, last)}"
