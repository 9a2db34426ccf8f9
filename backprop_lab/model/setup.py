"""From a problem and its settings to everything that a run starts with."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..data.advice import plain
from ..data.catalogue import PROBLEMS, problem_name, whole_dataset
from ..engine.batches import Schedule
from ..engine.dataset import Dataset
from ..engine.network import Network, count_weights
from ..engine.step import Options
from ..engine.training import prepare
from .settings import MOST_WEIGHTS, Settings

Source = str | Dataset  # a name from the catalogue, or the user's own data
MOST_NUMBERS = 5_000_000  # in the activations of one batch


def usual_settings(source: Source) -> Settings:
    if isinstance(source, str):
        return Settings().changed(**PROBLEMS[source].settings)
    scaling = source.scaling
    prepared_so = {
        "extras": scaling.extras,
        "scale": np.ndim(scaling.mean) > 0,
        "scale_targets": np.ndim(scaling.target_mean) > 0,
    }
    return Settings().changed(**prepared_so | (source.settings or plain(source)))


def checked_source(source: Any) -> Source:
    return source if isinstance(source, Dataset) else problem_name(source)


@dataclass(frozen=True, eq=False)
class Setup:
    source: Source
    settings: Settings
    data: Dataset  # split and scaled
    start: Network
    schedule: Schedule
    options: Options

    @classmethod
    def of(cls, source: Source, settings: Settings) -> "Setup":
        s = settings
        data = prepared(source, s)
        inputs = data.patterns.shape[1] + len(data.scaling.extra_names)
        sizes = [inputs, *s.hidden, data.targets.shape[1]]
        if (total := count_weights(sizes)) > MOST_WEIGHTS:
            raise ValueError(
                f"That network has {total:,} weights, and the workbench takes {MOST_WEIGHTS:,}. "
                "Use fewer hidden units or fewer inputs."
            )
        if min(len(data), s.batch_size or len(data)) * sum(sizes) > MOST_NUMBERS:
            raise ValueError("That is too much for one update. Use a smaller batch size.")
        drawn = Network.random(sizes, seed=s.seed, weight_range=s.weight_range).weights
        network = Network(s.weights or drawn, activation=s.activation, output=s.output)
        names = "eta", "alpha", "batch_size", "loss", "weight_decay", "seed", "rule"
        return cls(source, s, data, *prepare(network, data, **{n: getattr(s, n) for n in names}))

    def with_live(self, settings: Settings) -> "Setup":
        """The goal, the epoch limit and the speed change no number of the run."""
        live = {name: getattr(settings, name) for name in ("goal", "max_epochs", "speed")}
        return replace(self, settings=replace(self.settings, **live))


def prepared(source: Source, s: Settings) -> Dataset:
    if isinstance(source, str):
        data = whole_dataset(source, s.noise, s.data_seed)
    elif s.noise:
        raise ValueError("Only the catalogue's drawn points take noise.")
    else:
        data = source.unscaled()
    if data.test is None or s.held_out:
        data = data.split(s.held_out, seed=s.data_seed)
    data = data.with_extras(*s.extras)
    return data.scaled(inputs=s.scale, targets=s.scale_targets)
