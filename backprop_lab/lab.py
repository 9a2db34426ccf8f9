"""The class Lab, through which a notebook or a script uses an experiment.

Most methods take a lock and call the Experiment, in experiment/experiment.py, that does the work.
The settings are inherited from Declarations. The workbench is the interactive screen.
"""

from collections.abc import Sequence
from pathlib import Path
from threading import RLock
from typing import TYPE_CHECKING, Self, Unpack

from traitlets import HasTraits
from traitlets.utils.bunch import Bunch

from .data.file_io import read_bytes, write_atomically
from .engine import validation
from .engine.dataset import Dataset
from .engine.keywords import LabKeywords
from .engine.matrices import Matrix
from .engine.network import Network
from .engine.step import Step
from .engine.stopping import Outcome
from .experiment.evaluation import ScoreReport, scores_of
from .experiment.experiment import Experiment, plan_for
from .experiment.findings import Diagnosis
from .experiment.plan import Source
from .experiment.settings.declarations import SETTINGS, Declarations, Settings
from .experiment.snapshot import Snapshot
from .experiment.studies import Study, StudyOptions
from .experiment.timeline import Timeline
from .explain import quantities
from .explain.explanation import Explanation
from .formats import links, run_file
from .formats.export import export_of
from .formats.links import address
from .formats.scene_json import scene_at_start

if TYPE_CHECKING:
    from .ui.shell.workbench import Workbench


class Lab(Declarations, HasTraits):
    """`Lab("xor", hidden=2, eta=1.0, alpha=0.8, seed=0, goal=0.01)`, or `Lab(Dataset(...))`.

    Each setting is a keyword and an attribute, and docs/api.md lists them all. A setting that is
    left out gets a value that suits the problem. In a notebook, a Lab displays as the workbench.
    """

    def __init__(self, dataset: Source = "xor", **settings: Unpack[LabKeywords]) -> None:
        self._experiment = Experiment(plan_for(dataset, settings))
        self._lock = RLock()  # A workbench's requests may come on another thread.
        self._workbench: Workbench | None = None
        self._announced_settings = self.settings
        self._experiment.listeners.append(self._announce_settings)
        super().__init__()

    # What there is to see

    @property
    def snapshot(self) -> Snapshot:
        return self._experiment.snapshot

    @property
    def settings(self) -> Settings:
        return self.snapshot.settings

    @property
    def data(self) -> Dataset:
        return self.snapshot.data

    @property
    def epoch(self) -> int:
        return self.snapshot.epoch

    @property
    def network(self) -> Network:
        return self.snapshot.network

    @property
    def step(self) -> Step:
        """The update that comes next."""
        return self.snapshot.step

    @property
    def sse(self) -> Matrix:
        return self.snapshot.sse

    @property
    def test_sse(self) -> Matrix:
        return self.snapshot.test_sse

    @property
    def outcome(self) -> Outcome | None:
        return self.snapshot.outcome

    @property
    def running(self) -> bool:
        return self.snapshot.running

    @property
    def diagnosis(self) -> Diagnosis | None:
        """Why the run is failing, if it is. Remedies are tried first, which may take seconds."""
        with self._lock:
            return self._experiment.diagnose()

    @property
    def scores(self) -> ScoreReport:
        """The scores on the test set and the training set, beside those of a constant guess."""
        return scores_of(self.network, self.data)

    @property
    def pins(self) -> list[Timeline]:
        """The runs that `pin` has kept on the chart."""
        return list(self.snapshot.comparisons.pins)

    @property
    def ghosts(self) -> list[Timeline]:
        """The earlier runs that are still on the chart, oldest first."""
        return list(self.snapshot.comparisons.ghosts)

    @property
    def variables(self) -> dict[str, object]:
        """The variables that an explanation's code needs, named as in the chosen notation."""
        return quantities.variables(self.snapshot.working)

    def explain(self, matrix: str, row: int | str = 0, column: int | str = 0) -> Explanation:
        """Explain one number: `explain("dw1", 0, 1)` or `explain("dw1", "x1", "h2")`."""
        working = self.snapshot.working
        return working.explain(quantities.find_cell(working, matrix, row, column))

    # Setting up

    def configure(self, **settings: Unpack[LabKeywords]) -> None:
        """Change settings. η and α act from the next update, and most others restart the run."""
        with self._lock:
            self._experiment.configure(settings)

    def open(self, dataset: Source, **settings: Unpack[LabKeywords]) -> None:
        """Switch to another problem, with the settings that suit it."""
        with self._lock:
            self._experiment.open(dataset, settings)

    def reset(self) -> None:
        """Go back to the same initial weights, under the present settings."""
        with self._lock:
            self._experiment.reset()

    def new_weights(self) -> None:
        with self._lock:
            self._experiment.new_weights()

    def set_weight(self, matrix: str, row: int | str, column: int | str, value: float) -> None:
        """`set_weight("w1", "x1", "h2", 0.4)`. Before training, it sets an initial weight."""
        with self._lock:
            cell = quantities.find_cell(self.snapshot.working, matrix, row, column)
            self._experiment.set_weight(cell, value)

    def undo_edit(self) -> None:
        """Take back the last `set_weight`. Call it again for the one before that."""
        with self._lock:
            self._experiment.undo_edit()

    def remedy(self) -> None:
        """Do what the diagnosis suggests."""
        with self._lock:
            diagnosis = self.diagnosis
            if diagnosis and diagnosis.remedy:
                self._experiment.remedy(diagnosis.changes, diagnosis.back_to, diagnosis.undo_from)

    # Moving in time

    def advance(self, epochs: int = 1) -> None:
        """Train for this many epochs, or until the goal is met. Call it again to go further."""
        with self._lock:
            self._experiment.advance(epochs)

    def seek(self, epoch: int) -> None:
        """Look at the run as it was after this many epochs. Nothing is lost."""
        with self._lock:
            self._experiment.seek(epoch)

    def forward(self, by: str = "epoch") -> None:
        """Move on by one "phase" (one equation of an update), "batch" or "epoch"."""
        with self._lock:
            self._experiment.forward(by)

    def back(self, by: str = "epoch") -> None:
        with self._lock:
            self._experiment.back(by)

    def play(self) -> None:
        """Train at `speed`, for as long as a workbench is on the screen."""
        with self._lock:
            self._experiment.play()

    def pause(self) -> None:
        with self._lock:
            self._experiment.pause()

    # Comparing

    def pin(self) -> None:
        """Keep the run so far on the chart, to compare with what comes next."""
        with self._lock:
            self._experiment.pin()

    def return_to(self, run: Timeline) -> None:
        """Go back to one of `pins` or `ghosts`."""
        with self._lock:
            self._experiment.return_to(run)

    def clear(self) -> None:
        """Forget the pins and the ghosts."""
        with self._lock:
            self._experiment.clear()

    def study(
        self, kind: str, *, max_epochs: int | None = None, tries: int = 1, compare: bool = True
    ) -> Study:
        """Train many runs, which differ in their seed, their η and α, or two initial weights.

        `kind` is "starts", "map" or "start-map" respectively. `tries` is the number of seeds for
        each η and α. With `compare`, "starts" tries other sizes of hidden layer too.
        """
        with self._lock:
            study = self._experiment.study(kind, StudyOptions(max_epochs, compare, tries))
            self._experiment.finish(kind)
        return study

    def visit(self, study: Study, run: int) -> None:
        """Load one run of a study, and train it to where it ended there."""
        with self._lock:
            self._experiment.visit(study, run)
            while self.running:
                self._experiment.tick(seconds=1.0)

    # Files and links

    def save(self, path: str | Path) -> None:
        with self._lock:
            write_atomically(path, run_file.to_text(self.snapshot))

    @classmethod
    def load(cls, path: str | Path) -> Self:
        from tqdm import tqdm

        file = run_file.ExperimentFile(read_bytes(path, run_file.MOST_BYTES))
        lab = cls()
        # The bar appears after a second, which only the oldest file format takes to open.
        layout = "Opening: {percentage:3.0f}% {bar} {remaining} left"
        with tqdm(total=1.0, delay=1, leave=False, bar_format=layout) as bar:
            for done in file.opening(lab._experiment.switch_to):
                bar.update(done - bar.n)
        return lab

    def link(self, page: str | None = None) -> str:
        """Return an address that opens the app at this run's start, with its first η and α."""
        return address(links.scene_query(scene_at_start(self.snapshot.plan)), page)

    def export(self, kind: str, path: str | Path | None = None) -> str:
        """Return a "numpy" or "matlab" script, or the "curve" or the "weights" as CSV."""
        text = export_of(kind).text(self.snapshot)
        if path:
            write_atomically(path, text)
        return text

    # On the screen

    def show(
        self,
        *panels: str,
        controls: Sequence[str] | None = None,
        by: str | None = None,
        lecture: bool = False,
    ) -> Workbench:
        """Return a view with only these panels and controls. `by` is how far Step goes.

        By default, Step goes by a phase in the whole workbench, and by an epoch in chosen panels.
        """
        # The widgets are imported only when they are needed, since they are slow to load.
        from .ui.shell.workbench import Workbench, new_viewer

        return Workbench(new_viewer(self._experiment, panels, controls, by, lecture), self._lock)

    def _own_view(self) -> Workbench:
        if self._workbench is None or self._workbench.comm is None:  # A closed widget has no comm.
            self._workbench = self.show()
        return self._workbench

    def _ipython_display_(self) -> None:
        self._own_view()._ipython_display_()

    def _repr_mimebundle_(self, **keywords: object) -> object:
        """Some tools ask an object for its picture, rather than letting it display itself."""
        return self._own_view()._repr_mimebundle_(**keywords)  # type: ignore[no-untyped-call]

    def __repr__(self) -> str:
        return f"Lab({self.snapshot.summary})"

    # The settings as attributes, which can be observed or linked to a widget

    def _value_of(self, name: str) -> object:
        return self.settings.values[name]

    def _assign(self, name: str, value: object) -> None:
        with self._lock:
            self._experiment.configure({name: value})

    def _announce_settings(self) -> None:
        """Tell the traitlets library's observers about each setting that has changed."""
        old, new = self._announced_settings, self.settings
        self._announced_settings = new
        for name in new.differences(old):
            before, after = old.values[name], new.values[name]
            self.notify_change(Bunch(type="change", owner=self, name=name, old=before, new=after))

    if not TYPE_CHECKING:  # If mypy saw this method, it would allow assignment to any name.

        def __setattr__(self, name: str, value: object) -> None:
            """Python would make `lab.learning_rate = 0.1` a new attribute, to no effect."""
            if name == "dataset":
                raise AttributeError("To turn to other data, call lab.open(dataset).")
            if not name.startswith("_") and not hasattr(type(self), name):
                raise AttributeError(validation.unknown_name_message("setting", name, SETTINGS))
            super().__setattr__(name, value)
