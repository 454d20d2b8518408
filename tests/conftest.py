import os

import pytest


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """No test reads or fills the user's cache."""
    os.environ["DPL_CACHE"] = str(tmp_path_factory.mktemp("cache"))
    os.environ.pop("DPL_CONCEPTNET", None)
