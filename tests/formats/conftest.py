import json

import pytest


@pytest.fixture
def write(tmp_path):
    """Write text, bytes or JSON to a file whose name says nothing about its layout."""

    def write(content, name="input.dat"):
        if not isinstance(content, str | bytes):
            content = json.dumps(content, indent=1)
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write
