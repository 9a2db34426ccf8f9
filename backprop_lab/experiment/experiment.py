"""One experiment, and everything that can be done to it."""

import math
import time
from collections.abc import Callable, Mapping
from dataclasses import replace

from ..engine import validation
from ..engine.dataset import Dataset
from ..engine.stopping import Stops
from ..engine.training_loop import State
from ..explain.equations import FIRST_EQUATION, Board, EquationPlace, phases
from ..explain.explanation import Cell
from ..explain.forward_pass import WEIGHT
from .course import Scene
from .default_settings import Compromise, adjusted, revised, settings_for, usual_settings
from .diagnosis.diagnose import Examiner, known_diagnosis
from .findings import EXAMINING, Diagnosis, Finding
from .plan import Plan, Source, checked_source, same_source, starting_weights
from .playback import Player, stops_from
from .run_comparison import Comparisons
from .settings.declarations import MOST_SEED, with_effect
from .settings.setting import Effect
from .snapshot import MOVES, Focus, Snapshot, TypedWeight
from .studies import COMPARING, OPENING, STUDIES, Job, JobState, Starts, Study, StudyOptions
from .timeline import Change, Edit, Timeline, edited

A_GLANCE = 2.0  # seconds; a run that is on show for longer than this has been watched


def plan_for(source: Source, given: Mapping[str, object]) -> Plan:
    source = checked_source(source)
    return Plan.of(source, settings_for(source, given))


class Experiment:
    """Each method is what one control does. It ends by showing a new snapshot."""

    def __init__(self, plan: Plan) -> None:
        timeline = Timeline(plan)
        self.snapshot = Snapshot(timeline, timeline.end)
        self.listeners: list[Callable[[], None]] = []
        self._player = Player(Stops())
        self._jobs: dict[str, Job] = {}
        self._examiner = Examiner()
        self._compromise: Compromise | None = None
        self._watched_from = math.inf  # the time at which the present run counts as watched
        unusual = plan.settings.differences(usual_settings(plan.source))
        self._preferences = plan.settings.only(unusual & with_effect(Effect.DISPLAY))

    def _show(self, snapshot: Snapshot) -> None:
        """The one place where anything changes, and so the one place that says so."""
        self.snapshot = snapshot
        for listener in list(self.listeners):
            listener()

    # Starting a run

    def open(self, source: Source, given: Mapping[str, object]) -> None:
        """Turn to another problem."""
        timeline = Timeline(self._preferred(source, given))
        self.pause()
        self.cancel(OPENING)  # or it would take this one's place when it was ready
        self.take_up(timeline, timeline.end)

    def _preferred(self, source: Source, given: Mapping[str, object]) -> Plan:
        return plan_for(source, {**self._preferences, **given})

    def open_scene(self, scene: Scene, then: Callable[[], None]) -> None:
        """The present run stays until the scene's has been made again, which may take a while."""
        parts = (scene, *scene.pins)
        runs = [
            Timeline(self._preferred(part.source, part.settings), part.changes) for part in parts
        ]
        all_updates = sum(part.updates for part in parts)

        def opening() -> Job:
            for part, run in zip(parts, runs):
                while run.end.updates < part.updates:
                    if run.extend(part.updates, deadline=time.monotonic() + 0.01):
                        break  # it has diverged
                    yield sum(each.end.updates for each in runs) / all_updates
            timeline, *pins = runs
            self.take_up(timeline, timeline.end)
            comparisons = self.snapshot.comparisons.with_pins_of_scene(pins)
            self._show(replace(self.snapshot, comparisons=comparisons))
            self._focus(Focus(pattern=scene.pattern))
            then()

        self.pause()
        self.begin(OPENING, opening())
        self._work_on(OPENING, time.monotonic() + 0.2)

    def revise(self, data: Dataset) -> None:
        """Start again on a corrected copy of the data, with the settings and typed weights kept."""
        now = self.snapshot
        source, settings = now.plan.source, now.settings
        earlier = self._compromise
        if earlier and same_source(earlier.instead.source, source):
            source, settings = earlier.source, earlier.wanted_now(settings)
        plan = revised(source, settings, data.copy())
        given_up = plan.settings.differences(settings) - {"goal"}
        self._compromise = Compromise(source, settings, plan) if given_up else None
        only_a_draft = not now.timeline.epochs and not given_up
        self.pause()
        self._start(plan, ghost=not only_a_draft)

    def go_on_with(self, data: Dataset) -> None:
        """Turn to the same data with a point more or fewer, and keep the weights as they are."""
        now = self.snapshot
        settings = now.settings.changed(noise=0, weights=now.state.weights)
        had_stopped_itself = now.outcome is not None
        # A ghost for each click would soon crowd out the run that it all began from.
        self._start(Plan.of(data, settings), ghost=now.timeline.epochs > 0 and not now.data.added)
        if had_stopped_itself:
            self.play()

    def configure(self, changes: Mapping[str, object], *, in_mid_drag: bool = False) -> None:
        """η and α act from the next update. Most other settings start the run again."""
        now = self.snapshot
        settings = adjusted(now.plan.source, now.settings, changes)
        different = settings.differences(now.settings)
        retuned = different & with_effect(Effect.NEXT_UPDATE)
        if different & with_effect(Effect.RESTART) or (retuned and now.state.updates == 0):
            is_unwatched = now.timeline.passing and time.monotonic() <= self._watched_from
            flashed_by = in_mid_drag and is_unwatched
            self._start(Plan.of(now.plan.source, settings), ghost=not flashed_by)
        elif different:
            if retuned:
                self._change(Change(settings.eta, settings.alpha))
            timeline = self.snapshot.timeline
            timeline.plan = timeline.plan.with_limits_of(settings)
            self._show(replace(self.snapshot, timeline=timeline))
            self._player.stops = stops_from(self.snapshot)
        self._preferences |= settings.only(changes.keys() & with_effect(Effect.DISPLAY))
        self._note_what_eta_is_for(now, changes)

    def _note_what_eta_is_for(self, before: Snapshot, changes: Mapping[str, object]) -> None:
        was_for = before.eta_was_for
        if "eta" in changes:
            was_for = None
        elif "optimizer" in changes or "reduction" in changes:
            was_for = was_for or before.settings
        if was_for is not self.snapshot.eta_was_for:
            self._show(replace(self.snapshot, eta_was_for=was_for))

    def reset(self) -> None:
        """Back to the same starting weights, under the present settings."""
        self.pause()
        self._focus(
            replace(self.snapshot.focus, phase=None, guessing=False, equation=FIRST_EQUATION)
        )
        self._start(Plan.of(self.snapshot.plan.source, self.snapshot.settings))

    def new_weights(self) -> None:
        seed = (self.snapshot.settings.seed + 1) % (MOST_SEED + 1)
        self.configure({"seed": seed, "weights": None})

    def set_weight(self, cell: Cell, value: float) -> None:
        """Before the first update, this sets the start."""
        now = self.snapshot
        if not now.working.holds(cell):
            raise ValueError("The network has changed, and no longer has that weight.")
        if cell.kind != WEIGHT.kind:
            name = now.working.name_at(cell)
            raise ValueError(f"Only weights can be set; {name} is worked out from them.")
        value = validation.number(value, "weight", low=-validation.LARGEST)
        edit = Edit(cell.layer, cell.row, cell.column, value)
        # An edit at the end of a run changes that run itself, so a copy is kept.
        run_before = now.timeline if now.is_looking_back else now.timeline.up_to(now.state)
        if now.state.updates == 0:
            start = starting_weights(now.network.sizes, now.settings)
            self.configure({"weights": edited(start, [edit])})
        else:
            self._change(Change(now.settings.eta, now.settings.alpha, (edit,)))
        typed = TypedWeight(cell, run_before, now.state, self.snapshot.state, now.edit_to_undo)
        self._show(replace(self.snapshot, typed_weight=typed))

    def undo_edit(self) -> None:
        typed = self.snapshot.edit_to_undo
        if typed is None:
            raise ValueError("There is no edit to undo: no weight has been typed at this point.")
        run = typed.run_before
        run.plan = run.plan.with_limits_of(self.snapshot.settings)
        self.take_up(run, typed.state_before, ghost=False)
        self._show(replace(self.snapshot, typed_weight=typed.earlier))

    def remedy(
        self, changes: Mapping[str, object], back_to: int | None, undo_from: int | None = None
    ) -> None:
        """Do what a diagnosis suggested: take back a change, look back, or start again."""
        run = self.snapshot.timeline
        if undo_from is not None:
            updates = validation.whole(undo_from, "update to go back to", 1, run.end.updates)
            unchanged = run.up_to(run.state_at(updates - 1))
            unchanged.extend(updates)
            self.pause()
            self.take_up(unchanged, unchanged.end)
            return
        if back_to is not None:
            self.seek(back_to)
            return
        source, settings = self.snapshot.plan.source, self.snapshot.settings
        self._start(Plan.of(source, adjusted(source, settings, changes)))
        self.play()

    def _start(self, plan: Plan, *, ghost: bool = True) -> None:
        timeline = Timeline(plan)
        timeline.passing = self.snapshot.running
        self.take_up(timeline, timeline.end, ghost=ghost)

    def take_up(self, timeline: Timeline, state: State, *, ghost: bool = True) -> None:
        """Make `timeline` the present run. The run that it replaces becomes a ghost."""
        if not same_source(timeline.plan.source, self.snapshot.plan.source):
            self.cancel_studies()  # they are shown only beside their own problem
        now, focus = self.snapshot, self.snapshot.focus
        if time.monotonic() > self._watched_from:
            now.timeline.passing = False
        self._watched_from = time.monotonic() + A_GLANCE
        same_shape = timeline.plan.start.sizes == now.plan.start.sizes
        if not same_shape or now.state.updates or state.updates:
            focus = replace(focus, phase=None, guessing=False)
        if not same_source(timeline.plan.source, now.plan.source):
            focus = replace(focus, selected=None, pattern=0, equation=FIRST_EQUATION)
        comparisons = now.comparisons.without_ghost(timeline)
        if ghost and is_worth_keeping(now.timeline, timeline.plan):
            comparisons = comparisons.with_ghost(now.timeline)
        shown = replace(now, timeline=timeline, state=state, focus=focus, comparisons=comparisons)
        if timeline.plan.settings.differences(now.settings) & {"eta", "optimizer", "reduction"}:
            shown = replace(shown, eta_was_for=None)
        self._show(shown)
        if now.running:
            self._player.stops = stops_from(self.snapshot)

    # Training

    def advance(self, epochs: int) -> None:
        """Train for so many epochs, or until the goal is met or the patience runs out."""
        now = self.snapshot
        until = (now.epoch + validation.whole(epochs, "number of epochs")) * now.timeline.per_epoch
        now.timeline.passing = False
        self._train(until, replace(stops_from(now), max_epochs=math.inf))

    def play(self) -> None:
        """Train at the set speed, for as long as something calls `tick`."""
        self.snapshot.timeline.passing = False
        self._player = Player(stops_from(self.snapshot))
        self._show(replace(self.snapshot, running=True))

    def pause(self) -> None:
        if self.snapshot.running:
            self._show(replace(self.snapshot, running=False))

    def pause_if_abandoned(self) -> None:
        """A run that was left in a notebook does not set off again when someone comes back."""
        if self._player.is_abandoned:
            self.pause()

    def tick(self, seconds: float) -> None:
        """Give the jobs and the training about so much time between them."""
        turns = len(self._jobs) + 1 if self.snapshot.running else len(self._jobs)
        for name in list(self._jobs):
            if name in self._jobs:  # one job may cancel another
                self._work_on(name, time.monotonic() + seconds / turns)
        now, stops = self.snapshot, self._player.stops
        if not now.running:
            return
        until = now.state.updates + self._player.updates_due(now)
        ended = self._train(until, stops, time.monotonic() + seconds / max(1, turns))
        if ended or self.snapshot.epoch >= stops.max_epochs:
            self.pause()

    def _train(self, until: int, stops: Stops, deadline: float = math.inf) -> bool:
        """True if the run has come to an outcome."""
        if until <= self.snapshot.state.updates:
            return False
        timeline = self._branch()
        try:
            return timeline.extend(until, stops, deadline) is not None
        finally:  # an interrupted run keeps what it has done
            focus = replace(self.snapshot.focus, phase=None, guessing=False)
            self._show(replace(self.snapshot, state=timeline.end, focus=focus))

    def _change(self, change: Change) -> None:
        timeline = self._branch()
        timeline.passing = False
        try:
            timeline.change(change)
        finally:  # a learner's rule may fail on what has been changed
            self._show(replace(self.snapshot, state=timeline.end))

    def _branch(self) -> Timeline:
        """If the past is about to take another course, its old future becomes a ghost."""
        now = self.snapshot
        if now.is_looking_back:
            comparisons = now.comparisons
            if now.timeline.epochs:
                comparisons = comparisons.with_ghost(now.timeline)
            self._show(
                replace(now, timeline=now.timeline.up_to(now.state), comparisons=comparisons)
            )
        return self.snapshot.timeline

    # Moving in time

    def seek(self, epoch: int) -> None:
        """Look at the run as it was after so many epochs. Nothing is lost."""
        timeline = self.snapshot.timeline
        self.go_to(
            validation.whole(epoch, "epoch to seek", 0, timeline.epochs) * timeline.per_epoch
        )

    def go_to(self, updates: int, phase: int | None = None, *, guessing: bool = False) -> None:
        """The point after so many updates, training on if the run has not got that far."""
        self.pause()
        timeline = self.snapshot.timeline
        timeline.passing = False
        focus = replace(self.snapshot.focus, phase=phase, guessing=guessing)
        if phase is not None:
            focus = replace(focus, selected=None, equation=EquationPlace(phase))
        try:
            timeline.extend(updates)
        finally:
            state = timeline.state_at(min(max(updates, 0), timeline.end.updates))
            self._show(replace(self.snapshot, state=state, focus=focus))

    def forward(self, by: str) -> None:
        """By "guess", each phase takes two moves: one to pose it, and one to reveal its result."""
        validation.choice(by, "step size", MOVES)
        now = self.snapshot
        updates, phase, guessing = now.state.updates, now.focus.phase, by == "guess"
        if by == "epoch":
            self.go_to((now.epoch + 1) * now.timeline.per_epoch)
        elif by == "batch":
            self.go_to(updates + 1)
        elif now.focus.guessing:
            self.go_to(updates, phase)
        elif phase is None:
            self.go_to(updates, 0, guessing=guessing)
        elif phase == self._last_phase():
            self.go_to(updates + 1, 0, guessing=guessing)
        else:
            self.go_to(updates, phase + 1, guessing=guessing)

    def back(self, by: str) -> None:
        validation.choice(by, "step size", MOVES)
        now = self.snapshot
        updates, phase, per_epoch = now.state.updates, now.focus.phase, now.timeline.per_epoch
        if by == "epoch":
            self.go_to((updates - 1) // per_epoch * per_epoch)
        elif by == "batch":
            self.go_to(updates - 1)
        elif phase:
            self.go_to(updates, phase - 1)
        elif updates == 0:
            self.go_to(0)
        else:
            self.go_to(updates - 1, self._last_phase())

    def _last_phase(self) -> int:
        return len(phases(len(self.snapshot.state.weights))) - 1

    # Looking and comparing

    def select(self, cell: Cell | None) -> None:
        """Have this number explained."""
        now = self.snapshot
        if cell is None or not now.working.holds(cell):
            self._focus(replace(now.focus, selected=None))
        else:
            self._explain(cell, Board(now.working).nearest_place(cell, now.equation_place))

    def follow(self, cell: Cell) -> None:
        """Have it explained beside the equation that gives it."""
        if self.snapshot.working.holds(cell):
            self._explain(cell, Board(self.snapshot.working).place_of(cell))

    def _explain(self, cell: Cell, equation: EquationPlace) -> None:
        focus = replace(self.snapshot.focus, selected=cell, equation=equation)
        if self.snapshot.working.quantities[cell.kind].by_pattern:
            focus = replace(focus, pattern=cell.row)
        self._focus(focus)

    def show_phase(self, phase: int) -> None:
        """Its equation. A walk through the update goes there too."""
        validation.whole(phase, "phase", 0, self._last_phase())
        focus = replace(self.snapshot.focus, selected=None, equation=EquationPlace(phase))
        if focus.phase is not None:
            focus = replace(focus, phase=phase, guessing=False)
        self._focus(focus)

    def show_pattern(self, row: int) -> None:
        self._focus(replace(self.snapshot.focus, pattern=validation.whole(row, "pattern's row")))

    def _focus(self, focus: Focus) -> None:
        self._show(replace(self.snapshot, focus=focus))

    def pin(self) -> None:
        """Keep the run so far on the chart, to compare with what comes next."""
        now = self.snapshot
        self._show(replace(now, comparisons=now.comparisons.with_pin(now.timeline)))

    def return_to(self, run: Timeline) -> None:
        """Go back to a pin or a ghost. A pin stays as it is, so the run goes on from a copy."""
        self.pause()
        if run in self.snapshot.comparisons.pins:
            run = run.up_to(run.end)
        run.plan, run.passing = run.plan.updated(self._preferences), False
        self.take_up(run, run.end)

    def clear(self) -> None:
        self._show(replace(self.snapshot, comparisons=Comparisons()))

    # Long jobs

    def study(self, kind: str, options: StudyOptions) -> Study:
        """Begin a study, as a job of the same name."""
        now = self.snapshot
        plan = Plan.of(now.plan.source, now.settings)
        study = STUDIES[validation.choice(kind, "study", STUDIES)](plan, options)
        self._show(replace(now, studies={**now.studies, kind: study}))
        if isinstance(study, Starts):
            self.cancel(COMPARING)  # it was for the study before
        self.begin(kind, study.work())
        return study

    def examine(self) -> None:
        """If the run is failing and the cause is not known, begin a job that looks for it."""
        now = self.snapshot
        if EXAMINING in self._jobs:
            if self._examiner.is_busy_with(now):
                return
            self.cancel(EXAMINING)
        job = self._examiner.job_for(now, self._note)
        if job:
            self.begin(EXAMINING, job)

    def _note(self, finding: Finding) -> None:
        self._show(replace(self.snapshot, finding=finding))

    def diagnose(self) -> Diagnosis | None:
        """It waits for the trials."""
        self.examine()
        while EXAMINING in self._jobs:
            self.finish(EXAMINING)
            self.examine()  # that one may have begun long ago
        return known_diagnosis(self.snapshot)

    def visit(self, study: Study, run: int) -> None:
        """Load one run of a study, and set it going to where it ended there.

        The goal, the epoch limit and the speed stay the user's own.
        """
        now = self.snapshot
        plan = study.plan_of(validation.whole(run, "run", 0, len(study.seed) - 1))
        limits = now.settings
        same_units = plan.settings.scale_targets == limits.scale_targets
        if not same_units or not same_source(plan.source, now.plan.source):
            limits = limits.changed(goal=plan.settings.goal)
        self._start(plan.with_limits_of(limits))
        # However long it is looked at, another click on the study will bring it back.
        self.snapshot.timeline.passing, self._watched_from = True, math.inf
        self._player = Player(study.results.stops, hurry=True)
        self._show(replace(self.snapshot, running=True))

    def begin(self, name: str, job: Job) -> None:
        """It gets a share of each tick, until it ends or is cancelled."""
        self._jobs[name] = job
        self._show(replace(self.snapshot, jobs={**self.snapshot.jobs, name: JobState()}))

    def cancel(self, name: str) -> None:
        self._jobs.pop(name, None)
        others = {job: done for job, done in self.snapshot.jobs.items() if job != name}
        self._show(replace(self.snapshot, jobs=others))

    def cancel_studies(self) -> None:
        for name in (*STUDIES, COMPARING):
            if name in self._jobs:
                self.cancel(name)

    def finish(self, name: str) -> None:
        self._work_on(name, math.inf)

    def _work_on(self, name: str, deadline: float) -> None:
        done, began = None, time.monotonic()
        try:
            done = next((done for done in self._jobs[name] if time.monotonic() > deadline), None)
        finally:
            if done is None:  # it has ended, or raised
                self.cancel(name)
            else:
                state = self.snapshot.jobs[name].after_a_turn(done, began, time.monotonic())
                self._show(replace(self.snapshot, jobs={**self.snapshot.jobs, name: state}))


def is_worth_keeping(run: Timeline, successor: Plan) -> bool:
    """Typed weights and one's own data are worth a ghost even before any training."""
    if run.epochs:
        return True
    if run.plan.settings.weights and not successor.settings.weights:
        return True
    source = run.plan.source
    return isinstance(source, Dataset) and not same_source(source, successor.source)
