"""Results that outlive an interruption."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from dpl.system.safe_writing import new_file


def kept(path: Path, compute: Callable[[], Any]) -> Any:
    """Delete the file to compute it again."""
    if not path.is_file():
        result = json.dumps(compute())
        with new_file(path) as draft:
            draft.write_text(result, encoding="utf-8")
    return json.loads(path.read_bytes())
