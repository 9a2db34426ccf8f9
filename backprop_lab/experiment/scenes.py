"""Ready-made experiments: moments from the lessons, and one for each way of failing."""

from dataclasses import dataclass

from ..data.classics import iris
from ..engine import checks
from ..engine.dataset import Dataset
from ..engine.keywords import LabKeywords
from .plan import Source, checked_source


class SceneKeywords(LabKeywords, total=False):
    dataset: Source


@dataclass(frozen=True)
class Scene:
    group: str
    title: str
    prompt: str  # what to do, and what to look for
    keywords: SceneKeywords
    page: str = "Watch"
    by: str | None = None  # how far Step goes, if that matters


def iris_in_micrometres() -> Dataset:
    data = iris()
    return Dataset(
        data.patterns * 1e4,
        data.targets,
        name="Iris in µm",
        input_names=data.input_names,
        classes=data.classes,
    )


LESSONS, FAILURES = "From the lessons", "Ways to fail"

# Each failure is named after the diagnosis that it earns.
# fmt: off
SCENES = {
    "by-hand": Scene(
        LESSONS, "One update by hand",
        "Press Step for each phase. Work out the other numbers, and click them to check.",
        {"dataset": "mazur", "biases": "fixed", "measure": "loss"}, "Work it out", "phase"),
    "no-momentum": Scene(
        LESSONS, "Without momentum",
        "Train, and while the curve is flat drag momentum α up to 0.9.",
        {"alpha": 0.0, "speed": 200}),
    "rates": Scene(
        LESSONS, "Every η and α at once",
        "Guess where XOR is learnt quickest. Then draw the η–α map, and click on it.", {}, "Maps"),
    "luck": Scene(
        LESSONS, "How much is luck?",
        "Guess how many of 100 random starts solve XOR. Then try them.", {}, "Many starts"),
    "fractal": Scene(
        LESSONS, "The start decides the end",
        "Draw the map of starts. Click where the colours are mixed, then zoom in, and in again.",
        {"eta": 7.0, "alpha": 0.9}, "Maps"),
    "hidden-space": Scene(
        LESSONS, "What hidden units do",
        "Train, and watch the hidden units move the four patterns until one line parts them.",
        {}, "Hidden units"),
    "encoder": Scene(
        LESSONS, "Inventing a code",
        "Four patterns must pass through two hidden units. Where will each end up?",
        {"dataset": "encoder-4-2-4"}, "Hidden units"),
    "vanishing": Scene(
        LESSONS, "Vanishing gradients",
        "Train, and compare the layers' gradients. Then try ReLU units, under More settings.",
        {"dataset": "circle", "hidden": (8, 8, 8, 8), "activation": "sigmoid"}, "Error surface"),
    "stuck": Scene(
        FAILURES, "Stuck", "The usual settings, but an unlucky start. Train past epoch 1,000.",
        {"seed": 11, "speed": 200}),
    "symmetry": Scene(
        FAILURES, "Identical hidden units",
        "Every weight starts at 0.5. Train, and compare h1 with h2.",
        {"weight_range": (0.5, 0.5)}),
    "saturated": Scene(
        FAILURES, "Saturated units", "The weights start huge. Train, and look at the slopes.",
        {"weight_range": (8, 12)}),
    "dead-units": Scene(
        FAILURES, "Dead ReLU units", "The weights all start negative. Train, and watch the deltas.",
        {"activation": "relu", "hidden": 4, "weight_range": (-1, -0.1)}),
    "oscillating": Scene(
        FAILURES, "Oscillating",
        "With cross-entropy, η = 8 is far too high. Train, and watch the surface flip.",
        {"loss": "cross_entropy", "eta": 8.0, "alpha": 0.0, "speed": 10}),
    "diverged": Scene(
        FAILURES, "Blowing up", "A linear output has no ceiling. Train, and watch the weights.",
        {"dataset": "wave", "eta": 0.5}),
    "unscaled-inputs": Scene(
        FAILURES, "Unscaled inputs", "The iris flowers, measured in micrometres. Train.",
        {"dataset": iris_in_micrometres(), "eta": 0.02}),
    "needs-hidden-layer": Scene(
        FAILURES, "No hidden layer", "Can one straight line part XOR's patterns? Train and see.",
        {"hidden": 0}),
    "overfitting": Scene(
        FAILURES, "Overfitting",
        "A big network, and a few noisy points. Train, and watch both curves.",
        {"dataset": "moons", "noise": 0.6, "held_out": 0.88, "hidden": 24, "loss": "cross_entropy",
         "eta": 0.02, "goal": None, "speed": 200, "max_epochs": 2000}),
}
# fmt: on


def scene(name: str) -> SceneKeywords:
    """Keywords for a Lab: `Lab(**scene("stuck"))`."""
    keywords = SCENES[checks.choice(name, "scene", SCENES)].keywords.copy()
    keywords["dataset"] = checked_source(keywords.get("dataset", "xor"))
    return keywords


def source_and_settings(name: str) -> tuple[Source, dict[str, object]]:
    keywords = scene(name)
    source = keywords.pop("dataset")
    return source, dict(keywords)
