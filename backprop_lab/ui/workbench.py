"""Which panels go where."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from ipywidgets import HBox

from ..engine import checks
from ..model.experiment import MOVES
from ..model.scenes import Scene
from .bench import Bench
from .controls import SLIDERS, Settings, Sliders, Transport
from .files import Files
from .matrices import Matrices
from .picker import Picker, Scenes
from .pictures.confusion import Confusion
from .pictures.error import Error
from .pictures.gradients import Gradients
from .pictures.hidden import Hidden
from .pictures.landscape import Landscape
from .pictures.maps import MapOfStarts, RateMap
from .pictures.network import Network
from .pictures.outputs import Outputs
from .pictures.starts import Bundle, ByHiddenUnits, Histogram
from .pictures.surface import Surface
from .pictures.units import Images, Units
from .piece import Panel, Piece
from .strip import Strip

if TYPE_CHECKING:
    from .lab import Lab

PANELS: dict[str, Callable[[Any], Panel]] = {
    "network": Network,
    "surface": Surface,
    "error": Error,
    "matrices": Matrices,
    "units": Units,
    "hidden": Hidden,
    "landscape": Landscape,
    "gradients": Gradients,
    "outputs": Outputs,
    "confusion": Confusion,
    "images": Images,
    "starts": Bundle,
    "histogram": Histogram,
    "by-hidden": ByHiddenUnits,
    "map": RateMap,
    "start-map": MapOfStarts,
}
TABS = {
    "Matrices": ["matrices"],
    "Hidden units": ["units", "hidden"],
    "Error surface": ["landscape", "gradients"],
    "Outputs": ["outputs", "confusion"],
    "Many starts": ["starts", "histogram", "by-hidden"],
    "Maps": ["map", "start-map"],
}
LECTURE = ["network", "surface", "error", "matrices"]
ON_OFFER = {  # in a lecture
    "network": "Network",
    "surface": "Surface",
    "error": "SSE",
    "hidden": "Hidden space",
    "landscape": "Error surface",
    "gradients": "Gradients",
    "starts": "100 starts",
    "map": "η–α map",
    "matrices": "Equations",
}
CONTROLS = ("problem", "new_weights", "speed", *SLIDERS, "settings", "scenes", "files")


class Workbench(Bench):
    """With no panels named, the whole screen. Each panel is built when it is first seen."""

    def __init__(
        self,
        lab: "Lab",
        panels: Sequence[str],
        controls: Sequence[str] | None,
        by: str,
        lecture: bool,
    ) -> None:
        self.only = [checks.choice(name, "panel", PANELS) for name in dict.fromkeys(panels)]
        wanted = (
            CONTROLS if controls is None else [controls] if isinstance(controls, str) else controls
        )
        self.controls = [checks.choice(name, "control", CONTROLS) for name in wanted]
        checks.choice(by, "step size", MOVES)
        super().__init__(lab)
        self.built: dict[str, Panel] = {}
        self.tab, self.by = "Matrices", by

        has = self.controls.__contains__
        self.transport = Transport(self, speed=has("speed"), new_weights=has("new_weights"))
        first: list[Panel] = [Picker(self)] if has("problem") else []
        first.append(self.transport)
        second: list[Panel] = [Sliders(self, [name for name in SLIDERS if has(name)])]
        menus = {"settings": Settings, "scenes": Scenes, "files": Files}
        second += [make(self) for name, make in menus.items() if has(name)]
        self.strip = Strip(
            self, always=not self.only or "matrices" in self.only, guided=has("scenes")
        )
        self.fixed = [*first, *second, self.strip]

        self.upper = HBox(_dom_classes=["bl-pictures", *["bl-roomy"] * bool(self.only)])
        self.lower = HBox(_dom_classes=["bl-pictures", "bl-tall"])
        self.tabs = Piece(
            self,
            "tabs",
            choose=self.choose,
            toggle=self.toggle,
            leave=lambda: self.set_lecture(False),
        )
        self.children = [
            self.clock,
            HBox([panel.widget for panel in first], _dom_classes=["bl-row"]),
            HBox([panel.widget for panel in second], _dom_classes=["bl-row", "bl-last"]),
            self.upper,
            self.tabs,
            self.lower,
            self.strip.widget,
        ]
        self._chosen = list(self.only)  # what to go back to after a lecture
        if lecture:
            self.set_lecture(True)
        self.act(bool)

    def set_lecture(self, on: bool) -> None:
        self.lecture, self.by = on, "guess" if on else "epoch"
        self.only = list(self._chosen or LECTURE * on)
        (self.add_class if on else self.remove_class)("bl-lecture")

    def toggle(self, name: str) -> None:
        """Three pictures fit on a projector, so a fourth takes the place of the first."""
        names = [n for n in self.only if n != name] + [checks.choice(name, "panel", PANELS)] * (
            name not in self.only
        )
        crowded = [n for n in names if n != "matrices"][:-3]
        self.only = [n for n in names if n not in crowded] or self.only

    def choose(self, tab: str) -> None:
        self.tab = checks.choice(tab, "tab", TABS)

    def set_scene(self, scene: Scene) -> None:
        self.prompt, self.tab, self.by = scene.prompt, scene.tab, scene.by

    def view_query(self) -> dict[str, str]:
        view = {"panels": ",".join(self.only)} if self.only else {}
        if self.only or self.controls != list(CONTROLS):
            view["controls"] = ",".join(self.controls)
        return view | ({"lecture": "yes"} if self.lecture else {})

    def names(self) -> tuple[list[str], list[str]]:
        """The panels of the upper row and of the lower one."""
        if self.only:
            return [name for name in self.only if name != "matrices"], ["matrices"] * (
                "matrices" in self.only
            )
        data = self.lab.data
        middle = "surface"
        if data.patterns.shape[1] > 2:
            middle = (
                "images" if data.image_shape else "outputs" if data.labels is None else "confusion"
            )
        lower = [name for name in TABS[self.tab] if name != "confusion" or data.labels is not None]
        return ["network", middle, "error"], lower

    def visible(self) -> list[Panel]:
        shown = []
        for place, (box, names) in enumerate(zip((self.upper, self.lower), self.names())):
            for name in names:
                if f"{place}{name}" not in self.built:
                    self.built[f"{place}{name}"] = PANELS[name](self)
            panels = [self.built[f"{place}{name}"] for name in names]
            box.children = [panel.widget for panel in panels]
            shown += panels
        if self.lecture:
            self.tabs.state = {"panels": list(ON_OFFER.items()), "shown": self.only}
        else:
            tabs = {"tabs": list(TABS), "chosen": self.tab, "note": self.update_note()}
            self.tabs.state = {} if self.only else tabs
        # The status goes last: once it says Solved, all else on the screen agrees.
        return [*shown, *reversed(self.fixed)]

    def update_note(self) -> str:
        if self.tab != "Matrices":
            return ""
        if self.lab.per_epoch == 1:
            return "The numbers of the next update. Click one to ask why."
        return f"The numbers of the next update, one of {self.lab.per_epoch:,} in an epoch."

    def show_notice(self) -> None:
        self.strip.draw()
        self.transport.widget.state = {**self.transport.widget.state, "running": self.lab.running}

    def __repr__(self) -> str:
        shown = ", ".join(self.only) or "the workbench"
        return f"[Live in a running notebook: {shown}, for {self.lab!r}]"
