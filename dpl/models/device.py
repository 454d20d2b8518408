"""Where networks run, and in what precision."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from dpl.errors import DplError

# Not a setting of the run: one made on a GPU must open on a laptop.
_chosen: ContextVar[str | None] = ContextVar("device", default=None)


@contextmanager
def using(name: str | None) -> Iterator[None]:
    """Run networks on "cpu", "cuda" or "cuda:N". With None, on a GPU if there is one."""
    if name not in (None, "cpu"):
        _check(name)
    token = _chosen.set(name or _chosen.get())
    try:
        yield
    finally:
        _chosen.reset(token)


def current() -> str:
    if name := _chosen.get():
        return name
    import torch

    return "cuda" if torch.cuda.is_available() else "cpu"


def precision() -> Any:
    """bfloat16 where the hardware is quick at it, and then it is about three times as fast."""
    import torch

    if current() == "cpu":
        # Without AMX, Intel's bfloat16 instructions measure a third slower than float32.
        cpu: Any = getattr(torch.cpu, "get_capabilities", dict)()  # An older torch cannot tell.
        native = cpu.get("amx_bf16") or (cpu.get("avx512_bf16") and "AMD" in cpu["cpu_name"])
    else:
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.bfloat16 if native else torch.float32


def mixed_precision() -> Any:
    import torch

    return torch.autocast(current().partition(":")[0], torch.bfloat16, precision() == torch.bfloat16)


def _check(name: str | None) -> None:
    import torch

    present = ["cpu", *(f"cuda:{n}" for n in range(torch.cuda.device_count()))]
    if name not in present and f"{name}:0" not in present:
        raise DplError(f"this machine has no device {name!r}. It has: {', '.join(present)}.")
