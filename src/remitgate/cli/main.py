"""The command line. A command's module is imported only when it runs, which keeps start-up quick."""

import atexit
import gc
import os
import sys
from functools import cache
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from remitgate import __version__
from remitgate.cli.command_table import COMMANDS, FIRST_WORDS, HELP_SECTIONS, subcommands

_ABOUT = """Turns vendor mail into approved bank payments. State lives in $REMITGATE_HOME.

Exit 0: done. Exit 1: refused, or a check found something. Exit 2: bad usage or input."""

# Nearly all that a command allocates stays alive: its modules, and the rows of an import or a statement.
_ALLOCATIONS_PER_COLLECTION = 100_000


class _TitledHelp(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for title, names in HELP_SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(f"{name:9}", COMMANDS[FIRST_WORDS[name]].help) for name in names])


def plain_app(help: str | None = None) -> typer.Typer:
    return typer.Typer(
        help=help,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )


def _print_version(asked: bool) -> None:
    if asked:
        print(f"remitgate {__version__}")
        raise typer.Exit


def _shared_options(
    context: typer.Context,
    person: Annotated[str | None, typer.Option("--as", metavar="NAME", help="Act as this person.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON value.")] = False,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    context.obj = (person, as_json)


def command_app(words: str, person: str | None = None, as_json: bool = False) -> typer.Typer:
    """For `bills`, which is a command as well as a group, this is the command."""
    from remitgate.cli.invocation import with_invocation

    (module, help), name = COMMANDS[words], words.rpartition(" ")[2].replace("-", "_")
    namespace: dict[str, Any] = vars(import_module(f"remitgate.cli.{module}")) if module else {name: {}}
    target = namespace[name if name in namespace else f"{name}_"]
    if not isinstance(target, dict):
        lines = [f"  {word:11}{COMMANDS[each].help}" for word, each in subcommands(words).items()]
        app = plain_app()
        app.command(name, epilog="\n".join(["\b", "Commands:", *lines]) if lines else None)(
            with_invocation(target, person, as_json)
        )
        return app
    app = plain_app(help)
    app.info.no_args_is_help = "" not in target

    def with_no_word(context: typer.Context) -> None:
        if context.invoked_subcommand is None:
            with_invocation(target[""], person, as_json)(acting=person, json=as_json)

    for word, function in target.items():
        if word:
            app.command(word)(with_invocation(function, person, as_json))
        else:
            app.callback(invoke_without_command=True, help=help)(with_no_word)
    for word, each in subcommands(words).items():
        app.command(word, short_help=COMMANDS[each].help)(lambda: None)  # for --help: `_launch` runs it
    return app


def _launch(context: typer.Context) -> None:
    typed, arguments = [context.info_name or ""], context.args
    words = FIRST_WORDS[typed[0]]
    if arguments and (inner := subcommands(words).get(arguments[0])):
        typed, arguments, words = [*typed, arguments[0]], arguments[1:], inner
    _command(words, *context.obj)(arguments, prog_name=" ".join(["remitgate", *typed]))


@cache
def _command(words: str, person: str | None, as_json: bool) -> Any:
    """Building one takes about as long as running it, and the demo runs many in one process."""
    return typer.main.get_command(command_app(words, person, as_json))


@cache
def _root_command() -> Any:
    app = plain_app(_ABOUT)
    app.callback(cls=_TitledHelp, no_args_is_help=True)(_shared_options)
    passed_on = {"allow_extra_args": True, "ignore_unknown_options": True}
    for name in FIRST_WORDS:
        app.command(name, add_help_option=False, context_settings=passed_on)(_launch)
    return typer.main.get_command(app)


def main(arguments: list[str] | None = None) -> None:
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    # Collecting the libraries' classes on the way out would be a fifth of a short command's time.
    atexit.register(gc.freeze)
    try:
        _root_command()(arguments, prog_name="remitgate")
    finally:
        _flush()


def _flush() -> None:
    """A reader such as `head` may have gone, which is no fault of the command."""
    try:
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
