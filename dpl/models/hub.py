"""Find, fetch and load pretrained models by name or folder."""

import functools
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from dpl.errors import DplError
from dpl.system.cache import digest

_FIRST_FILES = ("config.json", "modules.json")  # A model of static embeddings has only the second.


def revision(name: str) -> str:
    """The commit of a hub model, or a digest of a folder's listing. It is part of every cache key."""
    folder = Path(name).expanduser()
    if folder.is_dir():
        files = sorted(file for file in folder.rglob("*") if file.is_file())
        return digest([(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files])
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.errors import EntryNotFoundError

    with _fetching(name):
        for file in _FIRST_FILES:
            if isinstance(known := try_to_load_from_cache(name, file), str):
                return Path(known).parent.name
        with suppress(EntryNotFoundError):
            return Path(hf_hub_download(name, _FIRST_FILES[0])).parent.name
        return Path(hf_hub_download(name, _FIRST_FILES[1])).parent.name


def full_name(name: str, organisation: str) -> str:
    """sentence-transformers looks for a name with no owner among its own models, bar a few old ones."""
    return name if "/" in name or Path(name).is_dir() else _hub_name(name, organisation)


@functools.cache
def _hub_name(name: str, organisation: str) -> str:
    try:
        revision(f"{organisation}/{name}")
    except DplError:
        return name
    return f"{organisation}/{name}"


def encoder(name: str, **options: Any) -> Any:
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(name, device="cpu", **options).float()  # By default it takes any GPU.


def cross_encoder(name: str, **options: Any) -> Any:
    from sentence_transformers import CrossEncoder

    return CrossEncoder(name, device="cpu", **options).float()


def fresh(loader: Callable[..., Any], name: str) -> Any:
    """A new copy of a model. One that was fetched before loads with no network."""
    from transformers.utils import logging as transformers_logging

    transformers_logging.set_verbosity_error()
    transformers_logging.disable_progress_bar()
    name = str(Path(name).expanduser()) if name.startswith("~") else name
    with _fetching(name):
        try:
            return _whole(loader(name, local_files_only=True))
        except (OSError, ValueError):
            return _whole(loader(name))


def shared(loader: Callable[..., Any], name: str) -> Any:
    return _shared(loader, name, revision(name))


@functools.lru_cache(maxsize=8)
def _shared(loader: Callable[..., Any], name: str, _revision: str) -> Any:
    return fresh(loader, name)


def _whole(loaded: Any) -> Any:
    """Without its files, as after a download that was cut short, a tokenizer loads and knows no words."""
    tokenizer = getattr(loaded, "tokenizer", loaded)
    if (special := getattr(tokenizer, "all_special_tokens", None)) and len(tokenizer) <= len(special):
        raise ValueError("it has no tokenizer")
    return loaded


@contextmanager
def _fetching(name: str) -> Iterator[None]:
    # The hub client logs each retry, which would bury the one line that matters.
    logger = logging.getLogger("huggingface_hub")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        yield
    except DplError:
        raise
    except Exception as error:
        cause = str(error).strip().partition("\n")[0][:200]
        raise DplError(
            f"cannot fetch or load the model {name} ({cause}). Check its name and the network. "
            "To denoise with no model, use the preset `fast`."
        ) from error
    finally:
        logger.setLevel(level)
