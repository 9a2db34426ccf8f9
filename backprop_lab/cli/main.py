"""Parses the command line and runs the command. A command's code is imported only if it runs."""

import io
import os
import sys
from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Sequence

from ..engine.formatting import printable
from ..experiment.settings.declarations import TERMINAL_SETTINGS

SCENES_HELP = "a course file, whose scenes and worksheets are published, but never its exams"
SHEET_HELP = "the workbook's sheet to read (the largest)"
EXIT_ERROR, EXIT_INTERRUPTED = 2, 130  # argparse uses 2 as well, and shells use 130 for Ctrl+C.


def port(text: str) -> int:
    """argparse quotes this function's name in its message: "invalid port value"."""
    if not 0 <= int(text) <= 65535:
        raise ValueError(text)
    return int(text)


def make_parser() -> ArgumentParser:
    # The options for serving have no defaults, so they can come before or after the command.
    serving = ArgumentParser(add_help=False, argument_default=SUPPRESS)
    serving.add_argument("--port", type=port, metavar="N", help="the port to listen on")
    serving.add_argument("--no-browser", action="store_true", help="only print the address")
    parser = ArgumentParser(
        prog="backprop-lab",
        description="Learn and teach backpropagation. With no command, opens the app.",
        parents=[serving],
    )
    parser.set_defaults(command="app")
    commands = parser.add_subparsers(title="commands", metavar="")

    def command(name: str, purpose: str, *parents: ArgumentParser) -> ArgumentParser:
        subparser = commands.add_parser(name, help=purpose, description=purpose, parents=parents)
        subparser.set_defaults(command=name)
        return subparser

    # In each block below, `add` adds an argument to that block's command.
    add = command("lessons", "copy the lessons and open JupyterLab", serving).add_argument
    add("folder", nargs="?", help="where to put them (backprop-lessons); no file is replaced")
    add("--solutions", action="store_true", help="the teacher's copy, with the exercises done")
    add("--copy-only", action="store_true", help="do not open JupyterLab")

    add = command("train", "train in the terminal").add_argument
    add("problem", metavar="NAME_OR_FILE", help="a problem such as xor or iris, or a table")
    add("--target", nargs="+", metavar="COLUMN", help="what to learn, by name or position from 0")
    add("--inputs", nargs="+", metavar="COLUMN", help="what to learn it from (the other columns)")
    add("--target-file", metavar="FILE", help="a second file that holds the targets")
    add("--numbers", nargs="+", default=[], metavar="COLUMN", help="take these as numbers")
    add("--categories", nargs="+", default=[], metavar="COLUMN", help="take these as categories")
    add("--leave-out", nargs="+", default=[], metavar="COLUMN", help="do not use these")
    add("--classes", action=BooleanOptionalAction, help="are the target's numbers classes?")
    add("--missing", nargs="+", default=[], metavar="CODE", help="these mean “missing” too")
    add("--not-missing", nargs="+", default=[], metavar="WORD", help="these, such as NA, do not")
    add("--gaps", choices=["auto", "drop", "fill"], help="what to do with rows that have gaps")
    add("--sheet", metavar="NAME", help=SHEET_HELP)
    add("--header", choices=["yes", "no"], help="whether the first row holds names")
    add("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark: . or ,")
    add("--save", metavar="RUN.json", help="keep the run, for predict or the app")
    add("--json", action="store_true", help="print only the result, as JSON")
    add("--stall", metavar="X", help="stop when the error changes by less than this share")
    for name in TERMINAL_SETTINGS:
        add(f"--{name.replace('_', '-')}", metavar="X", help=f"as Lab's {name}")

    add = command("predict", "write a saved network's answers for new rows, as CSV").add_argument
    add("run", metavar="RUN.json", help="from Save in the app, lab.save or train --save")
    add("table", metavar="TABLE", help="new rows, with the columns that it learnt from")
    add("--output", metavar="FILE", help="the .csv or .xlsx to write (CSV is printed)")
    add("--sheet", metavar="NAME", help=SHEET_HELP)

    add = command("serve", "host the app for a class", serving).add_argument
    add(
        "--host", "--ip", default="0.0.0.0", help="the address to listen on (all of this machine's)"
    )
    add("--students", type=int, default=50, metavar="N", help="how many the room holds (50)")
    add("--token", help="the secret in the link (a random one, the same at each start)")
    add("--new-link", action="store_true", help="change that secret, and shut out the old link")
    add("--no-token", action="store_true", help="let in anyone who can reach this machine")
    add("--scenes", metavar="FILE", help=SCENES_HELP)

    add = command("site", "build the app and the lessons as plain files", serving).add_argument
    add("folder", help="a new or empty folder, or one that holds an earlier build")
    add("--serve", action="store_true", help="then preview it, on this computer only")
    add("--scenes", metavar="FILE", help=SCENES_HELP)

    add = command("mark", "mark handed-in worksheets into a CSV").add_argument
    add("files", metavar="FOLDER_OR_ZIP", help="where the students' files are")
    add("--output", metavar="FILE", help="the .csv or .xlsx to write (a new marks.csv beside them)")
    add(
        "--sheet",
        help="a course file, a worksheet's link, or a standard sheet's name (the commonest one)",
    )

    printing = command("print", "write a worksheet's papers and answer keys, for A4")
    add = printing.add_mutually_exclusive_group(required=True).add_argument
    add("sheet", nargs="?", metavar="COURSE_OR_LINK", help="a course file, or a worksheet's link")
    add("--standard", metavar="NAME", help="print the standard 2-2-1 sheet, under this name")
    add = printing.add_argument
    add("--variants", type=int, default=1, metavar="N", help="how many sets of numbers (1)")
    add("--output", default=".", metavar="FOLDER", help="where to write them (here)")
    return parser


def run_command(arguments: Namespace) -> None:
    port, no_browser = getattr(arguments, "port", None), hasattr(arguments, "no_browser")
    if arguments.command == "train":
        from .train_command import train_in_terminal

        train_in_terminal(arguments)
    elif arguments.command == "predict":
        from .predict_command import predict_in_terminal

        predict_in_terminal(arguments.run, arguments.table, arguments.output, arguments.sheet)
    elif arguments.command == "mark":
        from .worksheet_commands import mark_class

        mark_class(arguments.files, arguments.output, arguments.sheet)
    elif arguments.command == "print":
        from .worksheet_commands import write_papers

        write_papers(arguments.sheet, arguments.standard, arguments.variants, arguments.output)
    elif arguments.command == "lessons":
        from .lessons_command import open_lessons

        open_lessons(arguments.folder, arguments.solutions, arguments.copy_only, port, no_browser)
    elif arguments.command == "site":
        from .site_command import make_site

        make_site(arguments.folder, arguments.scenes, arguments.serve, port, no_browser)
    elif arguments.command == "serve":
        from .serve_command import serve_class

        serve_class(arguments, port)
    else:
        from .serve_command import open_app

        open_app(port, no_browser)


def main(command_line: Sequence[str] | None = None) -> int:
    arguments = make_parser().parse_args(command_line)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # A Windows pipe cannot encode η.
    try:
        run_command(arguments)
        sys.stdout.flush()
    except BrokenPipeError:  # The reader, such as `head`, has stopped reading.
        # Discard the remaining output, or Python would fail again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (ValueError, OSError) as error:
        print(f"backprop-lab: {printable(str(error))}", file=sys.stderr)
        return EXIT_ERROR
    except KeyboardInterrupt:
        return EXIT_INTERRUPTED
    return 0
