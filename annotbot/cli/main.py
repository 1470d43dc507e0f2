"""The `annotbot` command. A subcommand's module is imported only when it runs, which keeps `--help` quick."""

from __future__ import annotations

import gc
import io
import logging
import os
import signal
import sys
from importlib import import_module

import click

from annotbot.codemods.errors import AnnotbotError

#: Each command's `module:attribute`, and its line in `--help`.
COMMANDS: dict[str, tuple[str, str]] = {
    "annotate": ("annotbot.cli.annotate:annotate", "Infer, verify and write type annotations."),
    "imports": ("annotbot.cli.imports:imports", "Rewrite private import paths to public ones."),
    "explain": ("annotbot.cli.explain:explain", "Show the evidence, confidence and verdict for each slot."),
    "plan": ("annotbot.cli.plan:plan", "Make or refresh the task list."),
    "status": ("annotbot.cli.status:status", "Print the progress table."),
    "submit": ("annotbot.cli.submit:submit", "Open the next batches as pull requests."),
    "sync": ("annotbot.cli.plan:sync", "Bring the task list up to date with pull requests and claims."),
    "stubs": ("annotbot.cli.stubs:stubs", "Add to .pyi files what their C++ sources bind."),
    "doctests": ("annotbot.cli.doctests:doctests", "Turn docstring examples into >>> style, or type-check them."),
    "rename": ("annotbot.cli.rename:rename", "Rename private camelCase members to snake_case."),
    "typetests": ("annotbot.cli.typetests:typetests", "Generate typing regression tests for public functions."),
}


class Failure(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module, attribute = COMMANDS[cmd_name][0].split(":")
        return getattr(import_module(module), attribute)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in COMMANDS.items()])

    def invoke(self, ctx: click.Context) -> object:
        # Left to click and Python, each of these would exit with 1, which means that `--check` found work.
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, click.Abort, BrokenPipeError):
            raise
        except AnnotbotError as error:
            raise Failure(str(error)) from error
        except OSError as error:
            raise Failure(f"{error.filename}: {error.strerror}" if error.filename else str(error)) from error
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            ctx.exit(130)
        except Exception as error:
            sys.excepthook(type(error), error, error.__traceback__)
            raise Failure("this is a fault in annotbot; please report it with the traceback above") from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="annotbot")
def cli() -> None:
    """Migrate a codebase to type annotations, verified with pyright, in batched pull requests."""


def main() -> None:
    # Syntax trees live for the whole run, so the collector's sweeps take a tenth of it and free next to nothing.
    gc.disable()
    # Analysis takes a few frames for each level that a file may nest.
    sys.setrecursionlimit(20_000)
    # A termination unwinds like Ctrl-C, so that pyright stops and temporary files go.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if os.environ.get("ANNOTBOT_DEBUG"):
        logging.basicConfig(format="[%(relativeCreated)7.0f ms] %(message)s")
        logging.getLogger("annotbot").setLevel(logging.DEBUG)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        cli(prog_name="annotbot")
    finally:
        gc.freeze()  # Spares the interpreter a last sweep over every tree.
