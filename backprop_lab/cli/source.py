"""The problem or the table that `backprop-lab train` is given."""

import shlex
from argparse import Namespace
from pathlib import Path

from ..data.advice import suggest
from ..data.catalogue import PROBLEMS
from ..data.questions import Doubt
from ..experiment.plan import Source

ABOUT_A_FILE = (
    *("target", "inputs", "target_file", "numbers", "categories", "leave_out", "classes"),
    *("missing", "not_missing", "gaps", "sheet", "decimal"),
)


def flag(option: str, value: object) -> str:
    """How a keyword of Python's is typed here."""
    name = f"--{option.replace('_', '-')}"
    if option == "classes":
        return name
    if isinstance(value, bool):
        value = "yes" if value else "no"
    return shlex.join([name, *map(str, value if isinstance(value, list) else [value])])


def source_of(arguments: Namespace) -> Source:
    problem: str = arguments.problem
    in_catalogue = problem.lower() in PROBLEMS
    if in_catalogue and not any(getattr(arguments, name) for name in ABOUT_A_FILE):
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
    from ..data import roles  # the reader is slow to load
    from ..data.reading import read_table

    chosen = dict.fromkeys(arguments.numbers, roles.NUMBER)
    chosen |= dict.fromkeys(arguments.categories, roles.CATEGORIES)
    chosen |= dict.fromkeys(arguments.leave_out, roles.LEFT_OUT)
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
            spelt=flag,
        )
    except Doubt as doubt:
        raise ValueError(doubt.question.asked(flag)) from None
    data.settings = suggest(data)
    return data
