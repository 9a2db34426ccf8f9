"""The scores, each beside what always guessing would get."""

from typing import TypedDict

import numpy as np

from ...engine.display import count
from ...experiment.scoring import Score, Scores, scores_of
from ...experiment.snapshot import Snapshot
from ...experiment.view import View
from .caption import Caption, Picture


class Bar(TypedDict):
    label: str
    text: str
    length: float  # from 0 to 1


class ScoreState(TypedDict):
    title: str
    size: str
    bars: list[Bar]  # the network's, and then the guess's


class ScoresState(TypedDict):
    parts: list[ScoreState]
    note: str


def scores(now: Snapshot, view: View) -> Picture[ScoresState]:
    found = scores_of(now.network, now.data)
    parts = [
        ScoreState(title=each.part, size=count(each.patterns, "pattern"), bars=bars(each, found))
        for each in found.parts
    ]
    caption = Caption(title="Share right")
    if found.amounts:
        caption = Caption(title="Typical error", note="The mean size of a miss. Less is better.")
    recall = next(filter(None, map(found.recall_in_words, found.parts)), "")
    return Picture(caption, ScoresState(parts=parts, note=f"{recall} {found.note}".strip()))


def bars(score: Score, found: Scores) -> list[Bar]:
    longest = 1.0
    if found.amounts:
        longest = 1.25 * max(float(np.mean(each.guessing)) for each in found.parts) or 1.0

    def bar(label: str, values: list[float]) -> Bar:
        length = np.nan_to_num(np.mean(values) / longest, nan=1).clip(0, 1)
        return Bar(label=label, text=found.written(values), length=round(float(length), 3))

    return [bar("The network", score.network), bar(f"Always {found.guess}", score.guessing)]
