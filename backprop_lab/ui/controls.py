"""The buttons, the status, the sliders and the folded settings."""

from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from ..data.catalogue import PROBLEMS
from ..engine import checks
from ..model.text import from_text, to_text
from .piece import Panel, Piece

if TYPE_CHECKING:
    from .bench import Bench

SPEEDS = [1, 3, 10, 50, 200, 1000]


def typed(panel: Panel, name: str, text: str) -> None:
    changes = {name: from_text(name, text)}
    # A loss that the new output cannot have would otherwise lock the two menus against each other.
    if name == "output" and text not in ("sigmoid", "softmax"):
        changes["loss"] = "sse"
    panel.lab.configure(**changes)


class Transport(Panel):
    def __init__(self, bench: "Bench", *, speed: bool, new_weights: bool) -> None:
        super().__init__(bench)
        lab, self.has_speed, self.has_new_weights = self.lab, speed, new_weights
        self.widget = Piece(
            bench,
            "transport",
            play=lab.play,
            pause=lab.pause,
            reset=lab.reset,
            new_weights=lab.new_weights,
            forward=lambda: lab.forward(self.bench.by),
            back=lambda: lab.back(self.bench.by),
            by=partial(setattr, bench, "by"),
            speed=partial(typed, self, "speed"),
        )

    def draw(self) -> None:
        lab, outcome = self.lab, self.lab.outcome
        sizes = [("phase", "by phase"), ("epoch", "by epoch")]
        sizes += [("guess", "ask, then show")] * (self.bench.lecture or self.bench.by == "guess")
        if lab.per_epoch > 1:
            sizes.insert(1, ("batch", "by pattern" if lab.batch_size == 1 else "by batch"))
        elif self.bench.by == "batch":
            self.bench.by = "epoch"
        numbers = sorted({*SPEEDS, lab.speed} - {"max"})
        speeds = [(f"{n:g}", f"{n:,g} epoch{'s' * (n != 1)}/s") for n in numbers]
        if outcome == "out of epochs" and lab.running:
            outcome = None
        self.widget.state = {
            "running": lab.running,
            "status": status(lab, outcome),
            "tone": "good" if outcome == "solved" else "bad" if outcome else "",
            "by": self.bench.by,
            "sizes": sizes,
            "speed": to_text("speed", lab.speed),
            "speeds": self.has_speed and [*speeds, ("max", "full speed")],
            "new_weights": self.has_new_weights,
        }


def status(lab: Any, outcome: str | None) -> str:
    sse = lab.now.latest_sse
    shown = f"{sse:.4f}" if 0.001 <= sse < 100 else f"{sse:.1f}" if 1 < sse < 1e5 else f"{sse:.2e}"
    parts = [f"Epoch {lab.epoch}", f"SSE {shown if np.isfinite(sse) else 'too big'}"]
    return " · ".join([*parts, outcome.capitalize()] if outcome else parts)


ETAS = [float(f"{m}e{e}") for e in range(-4, 2) for m in (1, 1.2, 1.5, 2, 3, 4, 5, 7)][:-4]
SLIDERS: dict[str, tuple[str, str, list[Any]]] = {
    "eta": ("Learning rate η", "How long each step downhill is", ETAS),
    "alpha": ("Momentum α", "How much of the last step is kept", [a / 100 for a in range(100)]),
    "hidden": ("Hidden units", "Starts again from the same seed", list(range(33))),
}


class Sliders(Panel):
    def __init__(self, bench: "Bench", names: list[str]) -> None:
        super().__init__(bench)
        self.names = names
        self.widget = Piece(bench, "sliders", slide=self.slide, type=partial(typed, self))

    def slide(self, name: str, value: Any, mid_drag: bool) -> None:
        if checks.choice(name, "slider", SLIDERS) == "hidden" and value:
            value = (value, *self.lab.settings.hidden[1:])
        # The runs that flash by during one drag are not worth a ghost each.
        self.lab.configure(ghost=not mid_drag, **{name: value})

    def draw(self) -> None:
        sliders = []
        for name in self.names:
            label, hint, stops = SLIDERS[name]
            value = getattr(self.lab.settings, name)
            nearest = np.abs(np.subtract(stops, sum(value[:1]) if name == "hidden" else value))
            sliders.append(
                {"name": name, "label": label, "hint": hint, "stops": stops}
                | {"at": int(nearest.argmin()), "text": to_text(name, value)}
            )
        self.widget.state = {"sliders": sliders}


YES_NO = [("false", "no"), ("true", "yes")]
EXTRAS = ("squares", "product", "sines", "squares,product", "squares,product,sines")
FIELDS: dict[str, tuple[str, str, Any]] = {
    "hidden": ("Units in each layer", "4,2 is two hidden layers", None),
    "activation": ("Hidden activation", "The hidden units' curve", checks.HIDDEN_UNITS),
    "output": ("Output activation", "It must reach the targets", checks.OUTPUT_UNITS),
    "loss": ("Loss", "What training lowers", [("sse", "SSE"), ("cross_entropy", "cross-entropy")]),
    "batch_size": ("Batch size", "Patterns an update, or all", None),
    "weight_decay": ("Weight decay λ", "Pulls weights towards 0", None),
    "weight_range": ("Weight range", "0.5 means −0.5 to 0.5", None),
    "seed": ("Seed", "Picks the start and shuffles", None),
    "goal": ("Goal", "Stop at this SSE, or none", None),
    "max_epochs": ("Epoch limit", "Stop after so many", None),
    "held_out": ("Held out", "Share kept back for testing", None),
    "scale": ("Scale inputs", "To mean 0 and spread 1", YES_NO),
    "scale_targets": ("Scale targets", "For a linear output", YES_NO),
    "extras": ("Extra inputs", "Worked out from x1 and x2", ("none", *EXTRAS)),
    "noise": ("Noise", "Scatter added to the points", None),
    "data_seed": ("Data seed", "Picks points and split", None),
}


class Settings(Panel):
    def __init__(self, bench: "Bench") -> None:
        super().__init__(bench)
        self.widget = Piece(bench, "settings", type=partial(typed, self))

    def draw(self) -> None:
        lab, source = self.lab, self.lab.setup.source
        generated = isinstance(source, str) and PROBLEMS[source].generated
        applies = {
            "noise": generated,
            "data_seed": generated or lab.held_out,
            "extras": lab.data.patterns.shape[1] == 2,
            "scale_targets": lab.output == "linear" or lab.scale_targets,
        }
        fields = []
        for name, (label, hint, options) in FIELDS.items():
            if applies.get(name, True):
                value = to_text(name, getattr(lab.settings, name))
                if isinstance(options, tuple):
                    options = [(o, o.replace(",", ", ")) for o in dict.fromkeys([*options, value])]
                fields.append(
                    {"name": name, "label": label, "hint": hint, "value": value, "options": options}
                )
        self.widget.state = {"fields": fields}
