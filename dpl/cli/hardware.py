"""The options that say where the work runs."""

import re
from collections.abc import Sequence
from typing import Annotated

from typer import Option

Device = Annotated[
    str | None,
    Option(metavar="NAME", help="Where networks run: cpu, cuda or cuda:N. By default, a GPU if any."),
]
RayAddress = Annotated[
    str | None,
    Option(metavar="[ADDRESS]", help="Use the Ray cluster at HOST:PORT, or else start one on this machine."),
]
_ADDRESS = re.compile(r"auto|local|\S+:\d+")


def with_ray_address(arguments: Sequence[str]) -> list[str]:
    """Typer has no option whose value may be left out, so a bare --ray is given one."""
    return [
        "--ray=local" if argument == "--ray" and not _ADDRESS.fullmatch(following) else argument
        for argument, following in zip(arguments, [*arguments[1:], ""], strict=False)
    ]
