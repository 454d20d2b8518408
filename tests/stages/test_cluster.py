"""On a real cluster of two nodes. It listens on loopback only, and reports nothing to anyone."""

import json
import secrets
import threading
from pathlib import Path

import pytest

import dpl
from dpl.cli import main
from dpl.cli.hardware import with_ray_address
from dpl.data.settings import Settings
from dpl.stages.cluster import _on_loopback
from dpl.stages.resuming import _Elsewhere

ray = pytest.importorskip("ray")

FUNCTIONS = """
import os, signal
import ray
import dpl
from helpers import is_spare

def note(stage, x):
    if not ray.is_initialized() or not ray.get_runtime_context().get_task_id():
        return
    with open(os.path.join(FOLDER, "calls"), "a") as calls:
        print(stage, ray.get_runtime_context().get_node_id(), file=calls)
    if x.document.id == "d3" and os.path.exists(order := os.path.join(FOLDER, "kill " + stage)):
        os.remove(order)
        os.kill(os.getpid(), signal.SIGKILL)

@dpl.labeling_function(batch=True)
def spare(instances):
    note("voting", instances[0])
    return [is_spare(x.sentence.tokens) for x in instances]

@dpl.factor
def small(first, sets1, second, sets2):
    note("labelling", first[0])
    return (sets1.sum(1) == 1)[:, None] * (sets2.sum(1) == 1)
"""


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    from ray.cluster_utils import Cluster

    home = tmp_path_factory.mktemp("home")
    (home / "ray_bootstrap_config.yaml").write_text("{}")  # Or Ray asks cloud metadata hosts where it runs.
    with pytest.MonkeyPatch.context() as patch, _on_loopback():
        patch.setenv("RAY_AUTH_TOKEN", secrets.token_hex())
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        patch.setenv("PYTHONPATH", str(Path(dpl.__file__).parents[1]))
        cluster = Cluster()
        try:
            for number in range(2):
                with pytest.MonkeyPatch.context() as node:
                    node.setenv("HOME", str(home))
                    node.setenv("DPL_CACHE", str(home / f"cache {number}"))
                    cluster.add_node(num_cpus=1, include_dashboard=False, node_ip_address="127.0.0.1")
            yield cluster.address
        finally:
            cluster.shutdown()


def test_labels_equal_one_process_s_though_a_worker_is_killed(address, many_documents, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("input.jsonl").write_text("\n".join(map(json.dumps, many_documents)))
    Path("own").mkdir()  # The workers have no way to import from here.
    Path("own/functions.py").write_text(f"FOLDER = {str(tmp_path)!r}\n{FUNCTIONS}")
    Path("own/helpers.py").write_text("def is_spare(tokens):\n    return 'spare' in tokens or None\n")
    Path("kill labelling").touch()
    for name, options in {"alone": [], "spread": ["--ray", address]}.items():
        monkeypatch.setenv("DPL_CACHE", f"{name} cache")
        line = f"denoise input.jsonl --preset fast --functions own/functions.py --out {name}"
        assert main([*line.split(), *options]) == 0
    for name in ("labels.jsonl", "weights.json", "votes.parquet"):
        assert Path("spread", name).read_bytes() == Path("alone", name).read_bytes()
    stages, nodes = zip(*map(str.split, Path("calls").read_text().splitlines()), strict=True)
    assert set(stages) == {"voting", "labelling"} and len(set(nodes)) == 2
    assert not Path("kill labelling").exists() and not ray.is_initialized()


def test_a_function_that_fails_on_a_worker_gets_its_one_line(address, corpus):
    broken = dpl.labeling_function(name="broken")(lambda x: 1 / 0)
    with pytest.raises(dpl.DplError, match=r"^broken .* document 'lighthouse'.*division by zero$"):
        dpl.denoise(corpus, preset="fast", extra=[broken], ray=address)


def test_a_function_that_cannot_travel_is_named_before_ray_starts(corpus):
    lock = threading.Lock()
    locked = dpl.labeling_function(name="locked")(lambda x: lock.locked())
    with pytest.raises(dpl.DplError, match="locked cannot be sent to Ray's workers"):
        dpl.denoise(corpus, preset="fast", extra=[locked], ray=True)


def test_a_worker_with_another_version_is_refused(corpus):
    with pytest.raises(dpl.DplError, match=r"Install 0\.0 on every node"):
        _Elsewhere(bytes, Settings(), "0.0")(corpus.documents)


@pytest.mark.parametrize(
    ("given", "read"),
    [
        ("in.jsonl --ray", "in.jsonl --ray=local"),
        ("--ray in.jsonl", "--ray=local in.jsonl"),
        ("--ray --out run", "--ray=local --out run"),
        ("--ray head:6379 in.jsonl", "--ray head:6379 in.jsonl"),
        ("--ray auto", "--ray auto"),
    ],
)
def test_the_address_may_be_left_out(given, read):
    assert with_ray_address(given.split()) == read.split()
