"""A hundred starts: their curves, how long they took, and how that varies with hidden units."""

from typing import TYPE_CHECKING, Any

import bqplot as bq
import numpy as np

from ...engine.stack import SOLVED, WAITING
from .chart import ACCENT, INK, put, put_upright_lines, round_ticks, round_up
from .error import HELD_OUT as UNSOLVED
from .study import StudyChart

if TYPE_CHECKING:
    from ..bench import Bench


class StartsChart(StudyChart):
    kind, start_label = "starts", "Try 100 starts"


class Bundle(StartsChart):
    def __init__(self, bench: "Bench") -> None:
        super().__init__(bench)
        self.lines = self.line(ACCENT, 1.5, opacities=[0.35])
        self.on_click(self.lines, lambda at: self.lab.visit(self.study, at["index"], wait=False))

    def draw(self) -> None:
        title, study = "The same settings from 100 starts", self.study
        if not study:
            return self.blank(
                title, "One run is an anecdote. How many of 100 will be solved?", [self.button()]
            )
        results = study.results
        if self.is_news(study, results.outcome.tobytes(), int(np.isnan(results.curves).sum())):
            epochs, curves = study.curves()
            top = round_up(max(1e-9, curves[:, 0].max()))
            colours = [ACCENT if o in (SOLVED, WAITING) else UNSOLVED for o in results.outcome]
            put(self.lines, x=epochs, y=np.minimum(curves, 2 * top), colors=colours)
            self.axis("x", 0, results.max_epochs, "epoch")
            self.axis("y", 0, top, "SSE")
        share, low, high = study.share_solved()
        solved = f"{share:.0%} solved" + f" (95% interval {low:.0%} to {high:.0%})" * study.finished
        keys = ((ACCENT, solved), (UNSOLVED, "not solved"))
        legend = [{"colour": colour, "shape": "line", "label": label} for colour, label in keys]
        note = self.caveat(study) + "Click a curve to load it."
        return self.describe(title, f"{study}.", legend=legend, note=note, controls=[self.button()])


class Histogram(StartsChart):
    def __init__(self, bench: "Bench") -> None:
        super().__init__(bench)
        self.bars = self.add(
            bq.Lines,
            colors=[ACCENT],
            fill="inside",
            fill_colors=[ACCENT],
            stroke_width=0.5,
            fill_opacities=[0.6],
        )

    def draw(self) -> None:
        title, study = "Epochs needed", self.study
        if not study or not study.solved.any():
            return self.blank(title, "No start has been solved." if study else "")
        epochs = study.results.epochs[study.solved]
        length = round_up(max(20, epochs.max()))
        counts, edges = np.histogram(epochs, 20, (0, length))
        outline = np.column_stack([0 * counts, counts, counts, 0 * counts]).ravel()
        put(
            self.bars,
            x=(edges[:-1, None] + np.array([0.06, 0.06, 0.94, 0.94]) * edges[1]).ravel(),
            y=outline,
        )
        self.axis("x", 0, length, "epochs to reach the goal")
        self.axis("y", 0, round_up(max(5, counts.max())), "starts")
        note = f"Median {np.median(epochs):,.0f}, from {epochs.min():,} to {epochs.max():,}."
        return self.describe(title, note, note=note)


class ByHiddenUnits(StartsChart):
    def __init__(self, bench: "Bench") -> None:
        super().__init__(bench)
        self.intervals = self.line(ACCENT, 1.5)
        self.shares = self.dots(50, colors=[ACCENT])
        self.medians = self.labels(INK, align="middle")

    def draw(self) -> None:
        title = "Against hidden units"
        if not self.study:
            return self.blank(title, "")
        sizes: dict[int, Any] = self.study.by_hidden
        done = {k: study for k, study in enumerate(sizes.values()) if study.finished}
        shares = 100 * np.reshape([study.share_solved() for study in done.values()], (-1, 3))
        put(self.shares, x=list(done), y=shares[:, 0])
        put_upright_lines(self.intervals, list(done), shares[:, 1], shares[:, 2])
        solved = [study.results.epochs[study.solved] for study in done.values()]
        medians = [f"{np.median(epochs):,.0f}" if len(epochs) else "–" for epochs in solved]
        put(self.medians, x=list(done), y=[108] * len(done), text=medians)
        self.axis(
            "x",
            -0.5,
            len(sizes) - 0.5,
            "units in the first hidden layer",
            dict(enumerate(map(str, sizes))),
        )
        self.axis("y", -4, 114, "% solved", round_ticks(0, 100))
        summary = "; ".join(f"{n} units: {study}" for n, study in sizes.items() if study.finished)
        return self.describe(
            title, summary, note="Bars are 95% intervals. On top: the median epochs."
        )
