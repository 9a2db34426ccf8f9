"""`backprop-lab train` trains on a built-in problem or a table, and prints the results.

A `Plan` is the data and settings that a run starts with, a `Timeline` trains and records the run,
and a `Snapshot` is the run at one moment. SSE is the sum of squared errors.
"""

import json
import math
import shlex
import time
from argparse import Namespace
from dataclasses import asdict
from pathlib import Path

from tqdm import tqdm

from ..data.file_io import check_name_for_text, check_output, write_atomically
from ..data.problems.catalogue import PROBLEMS
from ..data.suggested_settings import describe_settings, suggest
from ..data.tables.column_roles import AmbiguousTable
from ..engine import validation
from ..engine.dataset import Dataset
from ..engine.formatting import count, percent, printable
from ..engine.matrices import Matrix
from ..engine.network import Network
from ..engine.stopping import Outcome, Stops
from ..experiment.default_settings import settings_for, usual_eta, usual_settings
from ..experiment.evaluation import TRAINING, headline_part, scores_of
from ..experiment.experiment import Experiment
from ..experiment.findings import Diagnosis
from ..experiment.metrics import SSE_METRIC, loss_metric, measure_metric
from ..experiment.plan import Plan, Source
from ..experiment.settings.declarations import SETTINGS, TERMINAL_SETTINGS
from ..experiment.settings.parsing import read_value
from ..experiment.snapshot import Snapshot
from ..experiment.timeline import Timeline
from ..formats.run_file import to_text

SHOWN_ROWS, SHOWN_VALUES = 16, 6  # The table of predictions is cut to this size.
EPOCHS_PER_LINE = 50
SMALL_DATASET = 64  # With more examples than this, the progress bar moves after every epoch.
BAR_DELAY = 2  # The progress bar appears after this many seconds.
# These options apply only to a file, and not to a built-in problem.
COLUMN_OPTIONS = ("target", "inputs", "numbers", "categories", "leave_out", "classes")
READING_OPTIONS = ("target_file", "missing", "not_missing", "gaps", "sheet", "header", "decimal")


def train_in_terminal(arguments: Namespace) -> None:
    if arguments.save:
        check_output(arguments.save, [arguments.problem, arguments.target_file])
        check_name_for_text(arguments.save)
    typed = {name: getattr(arguments, name) for name in TERMINAL_SETTINGS}
    given = {name: SETTINGS[name].read(text) for name, text in typed.items() if text is not None}
    stall = 0.0  # Training stops if the error changes by less than this share. 0 means never.
    if arguments.stall is not None:
        stall = validation.number(read_value(arguments.stall), "stall")
    source = source_of(arguments)
    plan = Plan.of(source, settings_for(source, given))
    settings = plan.settings
    if not arguments.json:
        print(plan.data, plan.start, sep="\n")
        if isinstance(source, Dataset):
            print(describe_settings(settings.keywords))
        if "eta" not in given and usual_eta(plan) != usual_settings(source).eta:
            print(f"η is {settings.eta:g}. To fit these settings, add --eta {usual_eta(plan):g}")

    experiment = Experiment(plan)
    timeline = Timeline(plan)
    patience = 0 if stall else timeline.patience  # --stall replaces early stopping.
    stops = Stops(settings.goal, settings.max_epochs, stall, patience)
    outcome = train_to_the_end(timeline, stops, arguments.json)
    experiment.switch_to(timeline, timeline.end)
    snapshot, diagnosis = experiment.snapshot, experiment.diagnose()
    if arguments.json:
        print(json.dumps(without_infinities(json_summary(snapshot, outcome, diagnosis))))
    else:
        print_report(snapshot, outcome, diagnosis)
    if arguments.save:
        write_atomically(arguments.save, to_text(snapshot))


def train_to_the_end(timeline: Timeline, stops: Stops, quietly: bool) -> Outcome:
    """Print the SSE at regular epochs, until a progress bar takes over on a terminal."""
    began, outcome = time.monotonic(), None
    epochs_per_call = EPOCHS_PER_LINE if len(timeline.plan.data) <= SMALL_DATASET else 1
    disable = True if quietly else None  # With None, tqdm shows a bar only on a terminal.
    with tqdm(
        total=stops.max_epochs, unit=" epochs", delay=BAR_DELAY, leave=False, disable=disable
    ) as bar:
        while outcome is None:
            updates = (timeline.epochs + epochs_per_call) * timeline.per_epoch
            outcome = timeline.extend(updates, stops)
            if outcome is Outcome.DIVERGED:
                break
            sse = timeline.sse.values[-1]
            if bar.update(epochs_per_call):
                bar.set_postfix_str(f"SSE {sse:.5g}", refresh=False)
            has_no_bar = bar.disable or time.monotonic() < began + BAR_DELAY
            if timeline.epochs % EPOCHS_PER_LINE == 0 and has_no_bar and not quietly:
                print(f" Epoch {timeline.epochs} SSE {sse:.5g}")
    return outcome


def json_summary(
    snapshot: Snapshot, outcome: Outcome, diagnosis: Diagnosis | None
) -> dict[str, object]:
    data, network, has_classes = snapshot.data, snapshot.network, snapshot.data.labels is not None
    losses, scores = snapshot.timeline.losses(), scores_of(network, data)
    return {
        "problem": data.name,
        "outcome": outcome,
        "diagnosis": diagnosis and asdict(diagnosis),
        "epochs": snapshot.epoch,
        "sse": snapshot.sse[-1] if snapshot.epoch else None,
        "loss": losses[-1] if snapshot.epoch else None,
        "scores": [score._asdict() | {"measure": scores.measure} for score in scores.parts],
        "recall": scores.recall,
        "accuracy": network.accuracy(data) if has_classes else None,
        "test_sse": network.sse(data.test) if data.test else None,
        "test_accuracy": network.accuracy(data.test) if has_classes and data.test else None,
        "training_rows": len(data),
        "test_rows": len(data.test) if data.test else 0,
        "input_names": data.input_names,
        "classes": data.classes,
        "notes": data.notes,
        "sizes": network.sizes,
        "settings": snapshot.settings.only(TERMINAL_SETTINGS)
        | {"hidden": snapshot.settings.layers},
        "sse_record": snapshot.sse.tolist(),
        "loss_record": losses.tolist(),
        "outputs": network.predict(data.patterns).tolist(),
        "weights": [w.tolist() for w in network.weights],
    }


def without_infinities(value: object) -> object:
    """Replace infinities and NaNs with None. A diverged run has them, and JSON does not."""
    if isinstance(value, dict):
        return {key: without_infinities(item) for key, item in value.items()}
    if isinstance(value, list):
        return [without_infinities(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value


def print_report(snapshot: Snapshot, outcome: Outcome, diagnosis: Diagnosis | None) -> None:
    last = f", SSE {snapshot.sse[-1]:.5g} in the last" if snapshot.epoch else ""
    print(f"{outcome.capitalize()} after {count(snapshot.epoch, 'epoch')}{last}.")
    if snapshot.outcome is Outcome.STALLED:
        epochs = count(snapshot.settings.patience, "epoch")
        print(f"The test error had not clearly fallen for {epochs}.")
    if diagnosis:
        print(printable(f"{diagnosis.headline}. {diagnosis.message}"))
    if diagnosis and diagnosis.remedy:
        print(printable(f"{diagnosis.remedy}: {remedy_as_options(diagnosis)}"))
    if outcome is Outcome.DIVERGED:
        return
    for metric in dict.fromkeys([SSE_METRIC, loss_metric(snapshot.plan)]):
        value = measure_metric(metric, snapshot.plan, snapshot.state.weights)
        print(f"{metric.title} now: {value:.6g}")
    print(scores_of(snapshot.network, snapshot.data))
    # The headline part is the test set, if any. If it is the training set, the dict has it once.
    for name, part in dict([headline_part(snapshot.data), (TRAINING, snapshot.data)]).items():
        # In regression, compare with `guessing_sse`, the SSE of always predicting the mean.
        if part.labels is None and part.guessing_sse:
            explained = 1 - snapshot.network.sse(part) / part.guessing_sse
            print(f"{name} variance explained: {percent(explained)}")
    print()
    print_predictions(snapshot.network, snapshot.data)


def remedy_as_options(diagnosis: Diagnosis) -> str:
    changes: dict[str, object] = dict(diagnosis.changes)
    if diagnosis.back_to is not None:  # The remedy is to stop at an earlier epoch.
        changes["max_epochs"] = diagnosis.back_to
    settings = {name: SETTINGS[name] for name in changes if name in TERMINAL_SETTINGS}
    return " ".join(
        as_option(name, setting.write(setting.check(changes[name])))
        for name, setting in settings.items()
    )


def print_predictions(network: Network, data: Dataset) -> None:
    stride = math.ceil(len(data) / SHOWN_ROWS)
    examples, targets = data.patterns[::stride], data.targets[::stride]
    classes = [printable(name) for name in data.classes or ()]
    table = [("pattern", "target", "output")]
    for example, target, outputs in zip(examples, targets, network.predict(examples)):
        if classes:
            prediction = f"{classes[outputs.argmax()]} ({outputs.max():.2f})"
            table.append((first_few(example), classes[target.argmax()], prediction))
        else:
            prediction = " ".join(f"{output:.3f}" for output in outputs)
            table.append((first_few(example), first_few(target), prediction))
    widths = [max(map(len, column)) for column in zip(*table)]
    for line in table:
        print("   ".join(cell.ljust(width) for cell, width in zip(line, widths)).rstrip())
    if len(examples) < len(data):
        print(f"({len(examples)} of the {len(data):,} patterns; --json gives every output.)")


def first_few(values: Matrix) -> str:
    text = " ".join(f"{value:.4g}" for value in values[:SHOWN_VALUES])
    return f"{text} …" if len(values) > SHOWN_VALUES else text


def as_option(option: str, value: object) -> str:
    """Write a Python keyword and its value as they are typed on the command line."""
    name = f"--{option.replace('_', '-')}"
    if option == "classes":  # This option takes no value.
        return name
    if isinstance(value, bool):
        value = "yes" if value else "no"
    values = value if isinstance(value, list) else [value]
    return shlex.join([name, *map(str, values)])


def source_of(arguments: Namespace) -> Source:
    """Return the name of a built-in problem, or the dataset that is read from a file."""
    problem: str = arguments.problem
    in_catalogue = problem.lower() in PROBLEMS
    has_file_options = any(getattr(arguments, name) for name in COLUMN_OPTIONS + READING_OPTIONS)
    if in_catalogue and not has_file_options:
        return problem.lower()
    if not Path(problem).expanduser().exists():
        if in_catalogue:
            raise ValueError(
                f"{problem} comes with its own inputs and target; only a file needs them chosen."
            )
        raise ValueError(
            f"There is no file or problem called {problem}. "
            f"The problems are: {', '.join(PROBLEMS)}."
        )
    from ..data.tables import column_roles  # The table reader is slow to import.
    from ..data.tables.read_table import read_table

    chosen = dict.fromkeys(arguments.numbers, column_roles.NUMBER)
    chosen |= dict.fromkeys(arguments.categories, column_roles.CATEGORIES)
    chosen |= dict.fromkeys(arguments.leave_out, column_roles.LEFT_OUT)
    try:
        data = read_table(
            problem,
            target=arguments.target,
            inputs=arguments.inputs,
            roles=chosen,
            classes=arguments.classes,
            target_file=arguments.target_file,
            header=None if arguments.header is None else arguments.header == "yes",
            decimal=arguments.decimal,
            sheet=arguments.sheet,
            missing=arguments.missing,
            not_missing=arguments.not_missing,
            gaps=arguments.gaps or "auto",
            format_option=as_option,
        )
    except AmbiguousTable as ambiguity:
        raise ValueError(ambiguity.question.with_instructions(as_option)) from None
    data.settings = suggest(data)
    return data
