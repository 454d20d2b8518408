"""Ray: connect to a cluster or start one, and have its workers run a function."""

import functools
import logging
import os
import site
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from dpl.errors import DplError
from dpl.functions.decorators import Signal
from dpl.models import device
from dpl.stages import worker_code
from dpl.system import cache, distribution

RETRIES = 5  # For a batch whose worker dies.
BATCHES_PER_CORE = 3  # In flight. Results are taken in order, so a slow batch must not idle the others.
_CONFIG = "ray_bootstrap_config.yaml"
_TRUE_HOME = "DPL_TRUE_HOME"  # Where the workers of a cluster that we start find the models and the cache.


class Cluster:
    def __init__(self) -> None:
        self._started: set[Any] = set()

    def room(self) -> int:
        """How many batches to have in flight now. Nodes may join and leave."""
        import ray

        return BATCHES_PER_CORE * max(int(ray.cluster_resources().get("CPU", 0)), 1)

    def submitter(self, function: Callable[..., Any]) -> Callable[..., Callable[[], Any]]:
        """Returns a function that starts one call, and in turn returns one that waits for its result."""
        import ray

        kind = device.current().partition(":")[0]
        if kind == "cuda" and not ray.cluster_resources().get("GPU"):
            raise DplError("the Ray cluster has no GPU. Use the device cpu.")
        # In a list, so that Ray hands over the reference, and a worker unpacks it once.
        parcel = [ray.put(worker_code.pack(function))]
        remote = ray.remote(num_gpus=int(kind == "cuda"), max_retries=RETRIES, max_calls=0)(_call)

        def submit(*arguments: Any) -> Callable[[], Any]:
            self._started.add(result := remote.remote(parcel, kind, *arguments))
            return functools.partial(self._wait, result)

        return submit

    def cancel(self) -> None:
        import ray

        for result in self._started:
            ray.cancel(result)

    def _wait(self, result: Any) -> Any:
        import ray
        from ray.exceptions import RayError, RayTaskError

        try:
            return ray.get(result)
        except RayTaskError as error:
            if isinstance(error.cause, DplError):
                raise DplError(str(error.cause)) from None
            raise DplError(
                f"a Ray worker failed: {type(error.cause).__name__}: {_first_line(error.cause)}. "
                "Every node needs the same dpl, and the libraries that your functions use."
            ) from error
        except RayError as error:
            raise DplError(
                f"Ray lost a batch ({_first_line(error)}). The same command resumes from the finished ones."
            ) from error
        finally:
            self._started.remove(result)


@contextmanager
def connected(address: bool | str, signals: Iterable[Signal]) -> Iterator[Cluster | None]:
    """None for False. A cluster that this process has joined is used as it is; True or "local" starts one."""
    if not address:
        yield None
        return
    if find_spec("ray") is None:
        raise DplError(f"Ray is not installed. {distribution.how_to_install('ray')}")
    import ray

    for signal in signals:
        worker_code.check(signal)
    with ExitStack() as stack:
        if not ray.is_initialized():
            is_new = address in (True, "local")
            try:
                _start(stack) if is_new else _join(stack, str(address))
            except (OSError, ValueError, RuntimeError, ray.exceptions.RayError) as error:
                place = "start Ray" if is_new else f"join a Ray cluster at {address}"
                raise DplError(f"cannot {place}: {_first_line(error)}.") from error
        cluster = Cluster()
        stack.callback(cluster.cancel)
        yield cluster


def _start(stack: ExitStack) -> None:
    """Even with usage reporting off, Ray asks cloud metadata hosts where it runs, unless ~ has this file.

    So Ray gets a home of its own, which lasts, since Ray keeps its access token there too.
    """
    home = cache.folder().absolute() / "ray"
    try:
        home.mkdir(0o700, parents=True, exist_ok=True)
        (home / _CONFIG).write_text("{}")
    except OSError:  # The cache is read-only.
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        (home / _CONFIG).write_text("{}")
    homes = {"HOME": str(home), _TRUE_HOME: str(Path.home()), "PYTHONUSERBASE": site.getuserbase()}
    with _on_loopback(), _environment({**homes, "RAY_USAGE_STATS_ENABLED": "0"}):
        _init(stack, "local", include_dashboard=False)


def _join(stack: ExitStack, address: str) -> None:
    with _on_loopback() if address.startswith(("127.0.0.1:", "localhost:")) else nullcontext():
        _init(stack, address)


def _init(stack: ExitStack, address: str, **options: Any) -> None:
    import ray
    from ray._raylet import AuthenticationTokenLoader  # type: ignore[attr-defined]

    AuthenticationTokenLoader.instance().reset_cache()  # It may hold the token of an earlier cluster.
    stack.callback(ray.shutdown)
    ray.init(address, logging_level=logging.CRITICAL, log_to_driver=False, **options)


@contextmanager
def _on_loopback() -> Iterator[None]:
    """Otherwise Ray swaps 127.0.0.1 for the address that reaches the internet, and listens there."""
    from ray._private import ray_constants

    before, ray_constants.ENABLE_RAY_CLUSTER = ray_constants.ENABLE_RAY_CLUSTER, False
    try:
        with _environment({ray_constants.ENABLE_RAY_CLUSTERS_ENV_VAR: "0"}):
            yield
    finally:
        ray_constants.ENABLE_RAY_CLUSTER = before


@contextmanager
def _environment(variables: dict[str, str]) -> Iterator[None]:
    before = {name: os.environ[name] for name in variables if name in os.environ}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in variables:
            os.environ.pop(name, None)
        os.environ.update(before)


def _call(parcel: list[Any], kind: str, *arguments: Any) -> Any:
    if home := os.environ.pop(_TRUE_HOME, None):
        os.environ["HOME"] = home
    with device.using(kind):
        return _unpacked(parcel[0])(*arguments)


@functools.lru_cache(maxsize=1)
def _unpacked(reference: Any) -> Any:
    import ray

    return worker_code.unpack(ray.get(reference))


def _first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0].rstrip(".")
