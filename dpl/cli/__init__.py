"""The `dpl` command. Nothing here imports torch until a command needs it."""

import sys
from collections.abc import Callable, Sequence
from importlib import metadata
from typing import Annotated

import typer

from dpl.cli import cache, conceptnet, demo, inspecting, labelling, results
from dpl.cli.hardware import with_ray_address
from dpl.cli.terminal import complain, quiet_libraries
from dpl.errors import DplError
from dpl.plugins import say
from dpl.system import distribution

app = typer.Typer(
    add_completion=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
_COMMANDS: dict[str, Callable[..., None]] = {
    "demo": demo.demo,
    "denoise": labelling.denoise,
    "apply": labelling.apply,
    "extract": labelling.extract,
    "weights": inspecting.weights,
    "report": inspecting.report,
    "try": inspecting.try_functions,
    "compare": inspecting.compare,
    "evaluate": results.evaluate,
    "review": results.review,
    "export": results.export,
    "conceptnet": conceptnet.set_up,
    "cache": cache.show_or_clear,
}
# A pack adds commands by name, and cannot replace ours.
for entry_point in metadata.entry_points(group="dpl.commands"):
    if entry_point.name not in _COMMANDS:
        _COMMANDS[entry_point.name] = entry_point.load()
for name, command in _COMMANDS.items():
    # Without `short_help`, the list of commands cuts each line short.
    app.command(name, short_help=(command.__doc__ or "").partition("\n")[0])(command)


def _show_version(asked: bool) -> None:
    if asked:
        say(f"dpl {distribution.version()}")
        raise typer.Exit


@app.callback()
def _program(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Find the sentences that support each answer, with no evidence labels. Start with `dpl demo`."""


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status. Typer keeps Ctrl-C and a closed pipe quiet."""
    try:
        with quiet_libraries():
            app(with_ray_address(sys.argv[1:] if arguments is None else arguments), prog_name="dpl")
    except SystemExit as ending:
        if isinstance(ending.code, int | None):
            return ending.code or 0
        complain(str(ending.code))
    except DplError as error:
        complain(str(error))
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}." if error.filename else str(error))
    return 1
