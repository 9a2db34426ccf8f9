"""The Plan of a run: the data, initial network and training method that its settings give."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import cast

from ..data.problems.catalogue import problem_name, whole_dataset
from ..engine.batches import Schedule
from ..engine.dataset import Dataset
from ..engine.initialization import random_weights
from ..engine.keywords import RunKeywords
from ..engine.matrices import Layers
from ..engine.network import Network, count_weights
from ..engine.step import Method
from ..engine.training_setup import prepare
from .settings.declarations import Settings, settings_with_effect
from .settings.setting import Effect

Source = str | Dataset  # This is the name of a built-in problem, or the user's own data.
MOST_WEIGHTS = 20_000
MOST_ACTIVATIONS = 5_000_000  # This limits the memory that one batch needs.


def checked_source(source: object) -> Source:
    """The user's own data are copied, so that nothing done to them later can reach the run."""
    if isinstance(source, Dataset):
        return source.copy()
    return problem_name(source)


def same_source(one: Source, other: Source) -> bool:
    if isinstance(one, Dataset) and isinstance(other, Dataset):
        return one.patterns is other.patterns and one.targets is other.targets
    return one == other


@dataclass(frozen=True, eq=False)
class Plan:
    """Everything that a run starts with. Make one with `Plan.of`."""

    source: Source
    settings: Settings
    data: Dataset  # the data after splitting and scaling
    start: Network  # the network with its initial weights
    schedule: Schedule  # the scaled training set, and how it is divided into batches
    method: Method  # the loss, the optimiser and all else that decides an update

    @classmethod
    def of(cls, source: Source, settings: Settings) -> Plan:
        data = prepared_data(source, settings)
        sizes = [len(data.all_input_names), *settings.layers, data.targets.shape[1]]
        if count_weights(sizes) > MOST_WEIGHTS:
            raise ValueError(
                f"That network has {count_weights(sizes):,} weights, and the workbench takes "
                f"{MOST_WEIGHTS:,}. Use fewer hidden units or fewer inputs."
            )
        batch_size = min(len(data), settings.batch_size or len(data))
        if batch_size * sum(sizes) > MOST_ACTIVATIONS:
            raise ValueError("That is too much for one update. Use a smaller batch size.")
        weights = initial_weights_for(sizes, settings)
        network = Network(weights, activation=settings.activation, output=settings.output)
        start, schedule, method = prepare(network, data, **run_keywords(settings))
        return cls(source, settings, data, start, schedule, method)

    @property
    def is_built_in(self) -> bool:
        return isinstance(self.source, str)

    @property
    def batch_size(self) -> int:
        """The number of examples in a full batch."""
        return min(len(self.data), self.settings.batch_size or len(self.data))

    def with_limits_of(self, settings: Settings) -> Plan:
        """Copy the settings for stopping, speed and display, which change no number of the run."""
        return self.updated(settings.only(settings_with_effect(Effect.LIMIT, Effect.DISPLAY)))

    def updated(self, changes: Mapping[str, object]) -> Plan:
        """Change settings that change no number of the run. Any other change needs `Plan.of`."""
        return replace(self, settings=self.settings.updated(changes))


def initial_weights_for(sizes: list[int], settings: Settings) -> Layers:
    """Return the typed weights, or random ones. They have biases, even if the run will not."""
    return settings.weights or random_weights(sizes, settings.seed, settings.weight_range)


def run_keywords(settings: Settings) -> RunKeywords:
    """Return the settings that `bl.train` takes under the same names."""
    return cast(RunKeywords, settings.only(RunKeywords.__annotations__))


def unprepared_data(source: Source, settings: Settings) -> Dataset:
    """Return the data as they are before the settings split or scale them."""
    if isinstance(source, str):
        return whole_dataset(source, settings.noise, settings.data_seed)
    if settings.noise:
        raise ValueError("Only the catalogue's drawn points take noise.")
    return source.unscaled()


def prepared_data(source: Source, settings: Settings) -> Dataset:
    data = unprepared_data(source, settings)
    if data.test is None or settings.held_out:  # `held_out` is the test set's share.
        data = data.split(settings.held_out, seed=settings.data_seed)
    data = data.with_extras(*settings.extras)
    data = data.scaled(inputs=settings.scale, targets=settings.scale_targets)
    return data.without(*settings.inputs_off)
