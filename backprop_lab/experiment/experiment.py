"""The Experiment, which holds the present Snapshot and has a method for each of the user's actions.

A Plan is what a run starts with, a Timeline is the run, and a Snapshot shows one point of it. No
method alters a snapshot or its timeline: each makes new ones, and passes them to `_show`.

A run that is replaced stays on the chart as a "ghost", and a "pin" is a run that the user chose to
keep there. A scene is a saved experiment, and a study is many runs with a setting varied. A job is
long work that is done a little in each `tick`. The Player, at the end, sets the pace of training.
"""

import math
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import replace

from ..engine import validation
from ..engine.dataset import Dataset
from ..engine.stopping import Outcome, Stops
from ..engine.training_loop import State
from ..explain.equations import FIRST_EQUATION, EquationPlace, EquationWriter
from ..explain.explanation import Cell
from ..explain.forward_pass import WEIGHT
from .course import Scene
from .default_settings import (
    Compromise,
    apply_changes,
    plan_for_corrected_data,
    settings_for,
    usual_settings,
)
from .diagnosis.diagnose import Examiner, known_diagnosis
from .findings import EXAMINING, Diagnosis, Finding
from .plan import Plan, Source, checked_source, initial_weights_for, same_source
from .run_comparison import Comparisons
from .settings.declarations import MOST_EPOCHS, MOST_SEED, settings_with_effect
from .settings.setting import Effect
from .snapshot import STEP_SIZES, Focus, Snapshot, TypedWeight
from .studies import (
    COMPARING,
    LONGEST_FRAME_SECONDS,
    OPENING,
    STUDIES,
    Job,
    JobState,
    SeedStudy,
    Study,
    StudyOptions,
)
from .timeline import Change, Edit, Timeline, edited

GLANCE_SECONDS = 2.0  # A run that is on the screen for longer than this counts as watched.
ABANDONED_SECONDS = 1.5  # After this long with no frame, nobody is watching the training.
OPEN_AT_ONCE_SECONDS = 0.2  # A scene that takes longer than this to open shows its progress.
REPLAY_SECONDS = 0.01  # A scene's runs are recomputed in pieces of this length.


def plan_for(source: Source, given: Mapping[str, object]) -> Plan:
    """Check the user's problem and settings, and fill in the settings that were left out."""
    source = checked_source(source)
    return Plan.of(source, settings_for(source, given))


class Experiment:
    def __init__(self, plan: Plan) -> None:
        timeline = Timeline(plan)
        self.snapshot = Snapshot(timeline, timeline.end)
        self.listeners: list[Callable[[], None]] = []
        self._player = Player(Stops())
        self._jobs: dict[str, Job] = {}
        self._examiner = Examiner()
        self._compromise: Compromise | None = None  # any settings that corrected data ruled out
        # Dragging a slider during training starts many runs that nobody watches, and their ghosts
        # are dropped first. The present run counts as unwatched until this time.
        self._unwatched_until = -math.inf
        # The display settings that the user chose are carried from one problem to the next.
        chosen = plan.settings.differences(usual_settings(plan.source))
        self._preferences = plan.settings.only(chosen & settings_with_effect(Effect.DISPLAY))

    def _show(self, snapshot: Snapshot) -> None:
        """Replace the snapshot, and tell the listeners. No other method assigns the snapshot."""
        self.snapshot = snapshot
        for listener in list(self.listeners):
            listener()

    @property
    def _is_watched(self) -> bool:
        return time.monotonic() > self._unwatched_until

    def _mark_as_watched(self) -> None:
        self._unwatched_until = -math.inf

    # Starting a run

    def open(self, source: Source, given: Mapping[str, object]) -> None:
        """Switch to another problem."""
        timeline = Timeline(self._plan_with_preferences(source, given))
        self.pause()
        self.cancel(OPENING)  # Otherwise a file that is still opening would replace this run.
        self.switch_to(timeline, timeline.end)

    def _plan_with_preferences(self, source: Source, given: Mapping[str, object]) -> Plan:
        return plan_for(source, {**self._preferences, **given})

    def open_scene(self, scene: Scene, then: Callable[[], None]) -> None:
        """Recompute the scene's runs, show them, and call `then`. Meanwhile the old run stays."""
        parts = (scene, *scene.pins)
        runs = [
            Timeline(self._plan_with_preferences(part.source, part.settings), part.changes)
            for part in parts
        ]
        total_updates = sum(part.updates for part in parts)

        def opening() -> Job:
            for part, run in zip(parts, runs):
                while run.end.updates < part.updates:
                    if run.extend(part.updates, deadline=time.monotonic() + REPLAY_SECONDS):
                        break  # The run has diverged.
                    yield sum(timeline.end.updates for timeline in runs) / total_updates
            timeline, *pins = runs
            self.switch_to(timeline, timeline.end)
            comparisons = self.snapshot.comparisons.with_pins_of_scene(pins)
            self._show(replace(self.snapshot, comparisons=comparisons))
            self._set_focus(Focus(pattern=scene.pattern))
            then()

        self.pause()
        self.begin(OPENING, opening())
        self._work_on(OPENING, time.monotonic() + OPEN_AT_ONCE_SECONDS)

    def correct_data(self, data: Dataset) -> None:
        """Start again on a corrected copy of the data, with the settings and typed weights kept."""
        snapshot = self.snapshot
        source, settings = snapshot.plan.source, snapshot.settings
        compromise = self._compromise
        if compromise and same_source(compromise.used.source, source):
            source, settings = compromise.source, compromise.wanted_settings(settings)
        plan = plan_for_corrected_data(source, settings, data.copy())
        dropped = plan.settings.differences(settings) - {"goal"}
        self._compromise = Compromise(source, settings, plan) if dropped else None
        self.pause()
        self._start(plan, leave_ghost=bool(snapshot.timeline.epochs or dropped))

    def continue_with_data(self, data: Dataset) -> None:
        """Switch to the same data with one point added or removed, and keep the present weights."""
        snapshot = self.snapshot
        settings = snapshot.settings.changed(noise=0, weights=snapshot.state.weights)
        had_ended = snapshot.outcome is not None
        # A ghost for every click would soon push out the run on the original data.
        is_original_run = snapshot.timeline.epochs > 0 and not snapshot.data.added
        self._start(Plan.of(data, settings), leave_ghost=is_original_run)
        if had_ended:
            self.play()

    def configure(self, changes: Mapping[str, object], *, in_mid_drag: bool = False) -> None:
        """Change settings. η and α act from the next update, and most others restart the run."""
        before = self.snapshot
        settings = apply_changes(before.plan.source, before.settings, changes)
        changed = settings.differences(before.settings)
        rates_changed = changed & settings_with_effect(Effect.NEXT_UPDATE)
        must_restart = changed & settings_with_effect(Effect.RESTART)
        if must_restart or (rates_changed and before.state.updates == 0):
            leave_ghost = self._is_watched or not in_mid_drag
            self._start(Plan.of(before.plan.source, settings), leave_ghost=leave_ghost)
        elif changed:
            if rates_changed:
                self._change(Change(settings.eta, settings.alpha))
            plan = self.snapshot.plan.with_limits_of(settings)
            self._show(replace(self.snapshot, timeline=self.snapshot.timeline.with_plan(plan)))
            self._player.stops = stops_from(self.snapshot)
        self._preferences |= settings.only(changes.keys() & settings_with_effect(Effect.DISPLAY))
        self._note_when_eta_was_chosen(before, changes)

    def _note_when_eta_was_chosen(self, before: Snapshot, changes: Mapping[str, object]) -> None:
        """Another optimiser or reduction (sum or mean) may need another η, which is suggested."""
        chosen_under = before.eta_chosen_under
        if "eta" in changes:
            chosen_under = None
        elif "optimizer" in changes or "reduction" in changes:
            chosen_under = chosen_under or before.settings
        if chosen_under is not self.snapshot.eta_chosen_under:
            self._show(replace(self.snapshot, eta_chosen_under=chosen_under))

    def reset(self) -> None:
        """Go back to the same initial weights, under the present settings."""
        self.pause()
        self._set_focus(replace(self.snapshot.focus.without_phase(), equation=FIRST_EQUATION))
        self._start(Plan.of(self.snapshot.plan.source, self.snapshot.settings))

    def new_weights(self) -> None:
        seed = (self.snapshot.settings.seed + 1) % (MOST_SEED + 1)
        self.configure({"seed": seed, "weights": None})

    def set_weight(self, cell: Cell, value: float) -> None:
        """Set one weight. Before the first update, this changes the initial weights."""
        before = self.snapshot
        if not before.working.holds(cell):
            raise ValueError("The network has changed, and no longer has that weight.")
        if cell.kind != WEIGHT.kind:
            name = before.working.name_at(cell)
            raise ValueError(f"Only weights can be set; {name} is worked out from them.")
        value = validation.number(value, "weight", low=-validation.LARGEST)
        edit = Edit(cell.layer, cell.row, cell.column, value)
        run_before = before.timeline
        if not before.is_looking_back:
            # The edited run will keep this run's number, so the unedited run needs a new one.
            run_before = run_before.up_to(before.state)
        if before.state.updates == 0:
            initial_weights = initial_weights_for(before.network.sizes, before.settings)
            self.configure({"weights": edited(initial_weights, [edit])})
        else:
            self._change(Change(before.settings.eta, before.settings.alpha, (edit,)))
        after = self.snapshot
        typed = TypedWeight(cell, run_before, before.state, after.state, before.edit_to_undo)
        self._show(replace(after, typed_weight=typed))

    def undo_edit(self) -> None:
        typed = self.snapshot.edit_to_undo
        if typed is None:
            raise ValueError("There is no edit to undo: no weight has been typed at this point.")
        plan = typed.run_before.plan.with_limits_of(self.snapshot.settings)
        self.switch_to(typed.run_before.with_plan(plan), typed.state_before, leave_ghost=False)
        self._show(replace(self.snapshot, typed_weight=typed.previous))

    def remedy(
        self, changes: Mapping[str, object], back_to: int | None, undo_from: int | None = None
    ) -> None:
        """Do what a Diagnosis suggested: undo a change, look back, or start again."""
        run = self.snapshot.timeline
        if undo_from is not None:
            updates = validation.whole_number(undo_from, "update to go back to", 1, run.end.updates)
            unchanged = run.up_to(run.state_at(updates - 1))
            unchanged.extend(updates)
            self.pause()
            self.switch_to(unchanged, unchanged.end)
        elif back_to is not None:
            self.seek(back_to)
        else:
            source = run.plan.source
            self._start(Plan.of(source, apply_changes(source, self.snapshot.settings, changes)))
            self.play()

    def _start(self, plan: Plan, *, leave_ghost: bool = True) -> None:
        timeline = Timeline(plan)
        self.switch_to(timeline, timeline.end, leave_ghost=leave_ghost)
        if self.snapshot.running:
            self._unwatched_until = time.monotonic() + GLANCE_SECONDS

    def switch_to(self, timeline: Timeline, state: State, *, leave_ghost: bool = True) -> None:
        """Make `timeline` the present run, and show it at `state`."""
        is_same_problem = same_source(timeline.plan.source, self.snapshot.plan.source)
        if not is_same_problem:
            self.cancel_studies()  # A study is shown only beside its own problem.
        old, focus = self.snapshot, self.snapshot.focus
        is_same_shape = timeline.plan.start.sizes == old.plan.start.sizes
        both_are_untrained = old.state.updates == 0 and state.updates == 0
        if not (is_same_shape and both_are_untrained):
            focus = focus.without_phase()
        if not is_same_problem:
            focus = replace(focus, selected=None, pattern=0, equation=FIRST_EQUATION)
        comparisons = old.comparisons.without_ghost(timeline)
        if leave_ghost and is_worth_keeping(old.timeline, timeline.plan):
            comparisons = comparisons.with_ghost(old.timeline, watched=self._is_watched)
        self._mark_as_watched()
        new = replace(old, timeline=timeline, state=state, focus=focus, comparisons=comparisons)
        if timeline.plan.settings.differences(old.settings) & {"eta", "optimizer", "reduction"}:
            new = replace(new, eta_chosen_under=None)
        self._show(new)
        if old.running:
            self._player.stops = stops_from(self.snapshot)

    # Training

    def advance(self, epochs: int) -> None:
        """Train for this many epochs, or until the goal is met or the patience runs out."""
        snapshot = self.snapshot
        last_epoch = snapshot.epoch + validation.whole_number(epochs, "number of epochs")
        self._mark_as_watched()
        stops = replace(stops_from(snapshot), max_epochs=math.inf)
        self._train(last_epoch * snapshot.timeline.per_epoch, stops)

    def play(self) -> None:
        """Train at the set speed, for as long as something calls `tick`."""
        self._mark_as_watched()
        self._player = Player(stops_from(self.snapshot))
        self._show(replace(self.snapshot, running=True))

    def pause(self) -> None:
        if self.snapshot.running:
            self._show(replace(self.snapshot, running=False))

    def pause_if_abandoned(self) -> None:
        """A run that was left training in a notebook must not resume when someone comes back."""
        if self._player.is_abandoned:
            self.pause()

    def tick(self, seconds: float) -> None:
        """Share about this many seconds equally between the jobs and the training."""
        turns = len(self._jobs) + 1 if self.snapshot.running else len(self._jobs)
        seconds_per_turn = seconds / max(1, turns)
        for name in list(self._jobs):
            if name in self._jobs:  # One job may have cancelled another.
                self._work_on(name, time.monotonic() + seconds_per_turn)
        snapshot, stops = self.snapshot, self._player.stops
        if not snapshot.running:
            return
        until = snapshot.state.updates + self._player.updates_due(snapshot)
        outcome = self._train(until, stops, time.monotonic() + seconds_per_turn)
        if outcome or self.snapshot.epoch >= stops.max_epochs:
            self.pause()

    def _train(self, until: int, stops: Stops, deadline: float = math.inf) -> Outcome | None:
        if until <= self.snapshot.state.updates:
            return None
        timeline = self._timeline_to_alter()
        try:
            return timeline.extend(until, stops, deadline)
        finally:  # An interrupted run keeps the updates that it has made.
            focus = self.snapshot.focus.without_phase()
            self._show(replace(self.snapshot, timeline=timeline, state=timeline.end, focus=focus))

    def _change(self, change: Change) -> None:
        timeline = self._timeline_to_alter()
        self._mark_as_watched()
        try:
            timeline.change(change)
        finally:  # The change is kept even if an update rule that the user wrote fails on it.
            self._show(replace(self.snapshot, timeline=timeline, state=timeline.end))

    def _timeline_to_alter(self) -> Timeline:
        """Copy the run up to the point on show. A run that went further becomes a ghost."""
        snapshot = self.snapshot
        if snapshot.is_looking_back:
            comparisons = snapshot.comparisons
            if snapshot.timeline.epochs:
                comparisons = comparisons.with_ghost(snapshot.timeline)
            branch = snapshot.timeline.up_to(snapshot.state)
            self._show(replace(snapshot, timeline=branch, comparisons=comparisons))
        return self.snapshot.timeline.copy()

    # Moving in time

    def seek(self, epoch: int) -> None:
        """Look at the run as it was after this many epochs. Nothing is lost."""
        timeline = self.snapshot.timeline
        epoch = validation.whole_number(epoch, "epoch to seek", 0, timeline.epochs)
        self.go_to(epoch * timeline.per_epoch)

    def go_to(self, updates: int, phase: int | None = None, *, guessing: bool = False) -> None:
        """Show the point after this many updates, and train if the run has not got that far."""
        self.pause()
        self._mark_as_watched()
        timeline = self.snapshot.timeline.copy()
        focus = replace(self.snapshot.focus, phase=phase, guessing=guessing)
        if phase is not None:
            focus = replace(focus, selected=None, equation=EquationPlace(phase))
        try:
            timeline.extend(updates)
        finally:
            state = timeline.state_at(min(max(updates, 0), timeline.end.updates))
            self._show(replace(self.snapshot, timeline=timeline, state=state, focus=focus))

    def forward(self, by: str) -> None:
        """Take one step. A phase is one equation of an update, such as one layer's deltas.

        By "guess", a phase takes two steps: one hides the result, and the next reveals it.
        """
        validation.choice(by, "step size", STEP_SIZES)
        snapshot = self.snapshot
        updates, phase, guessing = snapshot.state.updates, snapshot.focus.phase, by == "guess"
        if by == "epoch":
            self.go_to((snapshot.epoch + 1) * snapshot.timeline.per_epoch)
        elif by == "batch":
            self.go_to(updates + 1)
        elif snapshot.focus.guessing:
            self.go_to(updates, phase)
        elif phase is None:
            self.go_to(updates, 0, guessing=guessing)
        elif phase == snapshot.last_phase:
            self.go_to(updates + 1, 0, guessing=guessing)
        else:
            self.go_to(updates, phase + 1, guessing=guessing)

    def back(self, by: str) -> None:
        validation.choice(by, "step size", STEP_SIZES)
        snapshot = self.snapshot
        updates, per_epoch = snapshot.state.updates, snapshot.timeline.per_epoch
        if by == "epoch":
            earlier_epoch = (updates - 1) // per_epoch
            self.go_to(earlier_epoch * per_epoch)
        elif by == "batch":
            self.go_to(updates - 1)
        elif snapshot.focus.phase:
            self.go_to(updates, snapshot.focus.phase - 1)
        elif updates == 0:
            self.go_to(0)
        else:
            self.go_to(updates - 1, snapshot.last_phase)

    # Looking and comparing

    def select(self, cell: Cell | None) -> None:
        """Choose the number to explain, and stay as near as possible to the equation on show."""
        snapshot = self.snapshot
        if cell is None or not snapshot.working.holds(cell):
            self._set_focus(replace(snapshot.focus, selected=None))
        else:
            equation = EquationWriter(snapshot.working).nearest_place(cell, snapshot.equation_place)
            self._explain(cell, equation)

    def follow(self, cell: Cell) -> None:
        """Choose the number to explain, and move to the equation that computes it."""
        if self.snapshot.working.holds(cell):
            self._explain(cell, EquationWriter(self.snapshot.working).place_of(cell))

    def _explain(self, cell: Cell, equation: EquationPlace) -> None:
        focus = replace(self.snapshot.focus, selected=cell, equation=equation)
        if self.snapshot.working.quantities[cell.kind].per_example:
            focus = replace(focus, pattern=cell.row)
        self._set_focus(focus)

    def show_phase(self, phase: int) -> None:
        """Show a phase's equation. If the user is stepping by phases, step to that phase too."""
        validation.whole_number(phase, "phase", 0, self.snapshot.last_phase)
        focus = replace(self.snapshot.focus, selected=None, equation=EquationPlace(phase))
        if focus.phase is not None:
            focus = replace(focus, phase=phase, guessing=False)
        self._set_focus(focus)

    def show_pattern(self, row: int) -> None:
        row = validation.whole_number(row, "pattern's row")
        self._set_focus(replace(self.snapshot.focus, pattern=row))

    def _set_focus(self, focus: Focus) -> None:
        self._show(replace(self.snapshot, focus=focus))

    def pin(self) -> None:
        """Keep the run so far on the chart, to compare with what comes next."""
        comparisons = self.snapshot.comparisons.with_pin(self.snapshot.timeline)
        self._show(replace(self.snapshot, comparisons=comparisons))

    def return_to(self, run: Timeline) -> None:
        """Go back to a ghost or a pin. A pin stays on the chart, so a separate run continues it."""
        self.pause()
        if run not in self.snapshot.comparisons.ghosts:
            run = run.up_to(run.end)
        self.switch_to(run.with_plan(run.plan.updated(self._preferences)), run.end)

    def clear(self) -> None:
        self._show(replace(self.snapshot, comparisons=Comparisons()))

    # Studies and diagnoses

    def study(self, kind: str, options: StudyOptions) -> Study:
        """Begin a study, as a job whose name is `kind`."""
        snapshot = self.snapshot
        plan = Plan.of(snapshot.plan.source, snapshot.settings)
        study = STUDIES[validation.choice(kind, "study", STUDIES)](plan, options)
        self._show(replace(snapshot, studies={**snapshot.studies, kind: study}))
        if isinstance(study, SeedStudy):
            self.cancel(COMPARING)  # That job belongs to the study that has been replaced.
        self.begin(kind, study.work())
        return study

    def cancel_studies(self) -> None:
        for name in (*STUDIES, COMPARING):
            if name in self._jobs:
                self.cancel(name)

    def visit(self, study: Study, run: int) -> None:
        """Load one run of a study, and start training it to where it ended in the study.

        The goal, the epoch limit and the speed stay as the user set them.
        """
        plan = study.plan_of(validation.whole_number(run, "run", 0, len(study.seed) - 1))
        limits = self.snapshot.settings
        same_scale = plan.settings.scale_targets == limits.scale_targets
        if not same_scale or not same_source(plan.source, self.snapshot.plan.source):
            limits = limits.changed(goal=plan.settings.goal)
        self._start(plan.with_limits_of(limits))
        # This run's ghost may be dropped first, since a click on the study brings the run back.
        self._unwatched_until = math.inf
        self._player = Player(study.results.stops, full_speed=True)
        self._show(replace(self.snapshot, running=True))

    def examine(self) -> None:
        """If the run is failing and the cause is not known, begin a job that looks for it."""
        if EXAMINING in self._jobs:
            if self._examiner.is_busy_with(self.snapshot):
                return
            self.cancel(EXAMINING)
        job = self._examiner.job_for(self.snapshot, self._show_finding)
        if job:
            self.begin(EXAMINING, job)

    def _show_finding(self, finding: Finding) -> None:
        self._show(replace(self.snapshot, finding=finding))

    def diagnose(self) -> Diagnosis | None:
        """Examine the run, and wait for the result."""
        self.examine()
        while EXAMINING in self._jobs:
            self.finish(EXAMINING)
            self.examine()  # The finished job may have examined a much earlier point of the run.
        return known_diagnosis(self.snapshot)

    # Jobs

    def begin(self, name: str, job: Job) -> None:
        """Give the job a share of each tick, until it ends or is cancelled."""
        self._jobs[name] = job
        self._show(replace(self.snapshot, jobs={**self.snapshot.jobs, name: JobState()}))

    def cancel(self, name: str) -> None:
        self._jobs.pop(name, None)
        others = {other: state for other, state in self.snapshot.jobs.items() if other != name}
        self._show(replace(self.snapshot, jobs=others))

    def finish(self, name: str) -> None:
        self._work_on(name, math.inf)

    def _work_on(self, name: str, deadline: float) -> None:
        done, began = None, time.monotonic()
        try:
            for share_done in self._jobs[name]:
                if time.monotonic() > deadline:
                    done = share_done
                    break
        finally:
            if done is None:  # The job has ended, or has raised an error.
                self.cancel(name)
            else:
                state = self.snapshot.jobs[name].after_a_turn(done, began, time.monotonic())
                self._show(replace(self.snapshot, jobs={**self.snapshot.jobs, name: state}))


class Player:
    """Paces the training between Train and Pause, and knows where that training will stop."""

    def __init__(self, stops: Stops, *, full_speed: bool = False) -> None:
        self.stops, self._full_speed = stops, full_speed
        self._updates_owed = 1.0  # The first update is due at once.
        self._last_frame = time.monotonic()
        self._has_begun = False

    @property
    def is_abandoned(self) -> bool:
        return self._has_begun and time.monotonic() - self._last_frame > ABANDONED_SECONDS

    def updates_due(self, snapshot: Snapshot) -> int:
        """Return how many updates this frame must make to keep to the set speed."""
        now, speed = time.monotonic(), snapshot.settings.speed
        # A tab that was hidden for a while carries on, rather than rushing to catch up.
        elapsed = min(now - self._last_frame, LONGEST_FRAME_SECONDS)
        self._last_frame, self._has_begun = now, True
        if self._full_speed or speed == "max":
            return sys.maxsize
        owed = self._updates_owed + elapsed * speed * snapshot.timeline.per_epoch
        due, self._updates_owed = divmod(owed, 1)
        return int(due)


def stops_from(snapshot: Snapshot) -> Stops:
    """Training stops at the goal and at the epoch limit, unless it is starting from there."""
    max_epochs = snapshot.settings.max_epochs
    next_multiple = (snapshot.epoch // max_epochs + 1) * max_epochs
    limit = min(next_multiple, MOST_EPOCHS)
    if snapshot.outcome in (Outcome.SOLVED, Outcome.STALLED):
        return Stops(None, limit)
    return Stops(snapshot.settings.goal, limit, patience=snapshot.timeline.patience)


def is_worth_keeping(run: Timeline, successor: Plan) -> bool:
    """Even an untrained run is worth a ghost, if typed weights or own data would be lost."""
    if run.epochs:
        return True
    if run.plan.settings.weights and not successor.settings.weights:
        return True
    source = run.plan.source
    return isinstance(source, Dataset) and not same_source(source, successor.source)
