import pickle
import re
import resource
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from dpl import DplError, denoise
from dpl.cli import main
from dpl.system import cache


@pytest.fixture(autouse=True)
def database(tmp_path, monkeypatch):
    monkeypatch.setenv("DPL_CACHE", str(tmp_path))
    return tmp_path / "results-1.db"


def edit(database, statement, *values):
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.execute(statement, values)


def test_values_come_back_as_the_bytes_that_went_in():
    entries = {"empty": b"", "large": bytes(range(256)) * 999, "pickle": pickle.dumps([1])}
    cache.write(entries.items())
    assert {key: cache.read(key) for key in entries} == entries
    assert cache.read("absent") is None


@pytest.mark.parametrize("value", [b"onf", b"", "text", 7, None, b"two", pickle.dumps(b"one")])
def test_a_damaged_entry_is_a_miss_until_it_is_written_again(database, value):
    cache.write([("a", b"one"), ("b", b"two")])
    edit(database, "update entries set value = ? where key = 'a'", value)
    assert (cache.read("a"), cache.read("b")) == (None, b"two")
    cache.write([("a", b"one")])
    assert cache.read("a") == b"one"


@pytest.mark.parametrize(
    "damage",
    [lambda b: b"not a database" * 99, lambda b: b[:5000], lambda b: b[:4096].ljust(len(b), b"\xff")],
    ids=["replaced", "cut short", "overwritten"],
)
def test_a_damaged_database_is_made_anew(database, damage):
    cache.write((str(n), b"x" * 500) for n in range(200))
    cache._disconnect()
    database.write_bytes(damage(database.read_bytes()))
    assert cache.read("199") is None
    cache.write([("199", b"again")])
    assert cache.read("199") == b"again"


def test_processes_and_threads_share_a_new_cache():
    code = "import sys; from dpl.system import cache\n"
    code += "for n in range(300): cache.write([(sys.argv[1] + str(n), b'v')])"
    others = [subprocess.Popen([sys.executable, "-c", code, name]) for name in "ab"]
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda n: cache.write([(f"c{n}", b"v")]), range(300)))
    assert [process.wait() for process in others] == [0, 0]
    assert {cache.read(f"{name}{n}") for name in "abc" for n in range(300)} == {b"v"}


def test_the_oldest_entries_make_room(monkeypatch):
    monkeypatch.setattr(cache, "SIZE_LIMIT", 200_000)
    for n in range(100):
        cache.write([(str(n), b"x" * 10_000)])
    kept = [n for n in range(100) if cache.read(str(n))]
    assert 10 < len(kept) < 25 and kept == list(range(100 - len(kept), 100))


def test_what_was_paid_for_never_makes_room(monkeypatch):
    monkeypatch.setattr(cache, "SIZE_LIMIT", 200_000)
    cache.write([("paid", b"one"), ("free", b"two")])
    cache.protect(["paid"])
    for n in range(100):
        cache.write([(str(n), b"x" * 10_000)])
    assert (cache.read("paid"), cache.read("free")) == (b"one", None) and cache.size() < 300_000


def test_a_write_that_does_not_fit_names_the_remedy_and_loses_nothing():
    cache.write([("a", b"one")])
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2**20, limits[1]))
    try:
        with pytest.raises(DplError, match=r"cannot use the cache in .*disk is full.*dpl cache --clear"):
            cache.write([("b", bytes(2**22))])
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (cache.read("a"), cache.read("b")) == (b"one", None)


def test_a_run_needs_no_cache(run, corpus, tmp_path, monkeypatch, caplog):
    (tmp_path / "file").touch()
    monkeypatch.setenv("DPL_CACHE", str(tmp_path / "file" / "cache"))
    assert list(denoise(corpus, preset="fast")) == list(run)
    assert ["cannot use the cache" in message for message in caplog.messages] == [True]


def test_a_cache_that_is_read_only_is_still_read(database, monkeypatch, caplog):
    cache.write([("a", b"one")])
    cache._disconnect()
    # File modes would not stop root.
    connect = sqlite3.connect
    monkeypatch.setattr(sqlite3, "connect", lambda path, **o: connect(f"file:{path}?mode=ro", uri=True, **o))
    cache.write([("b", b"two")])
    assert (cache.read("a"), cache.read("b")) == (b"one", None) and "readonly" in caplog.text


def test_a_cache_needs_no_shared_memory(database, monkeypatch, caplog):
    """SQLite's `unix-dotfile` locking is made for network file systems, and has no write-ahead log."""
    cache.write([("a", b"one")])
    cache._disconnect()
    connect = sqlite3.connect
    monkeypatch.setattr(
        sqlite3, "connect", lambda p, **o: connect(f"file:{p}?vfs=unix-dotfile", uri=True, **o)
    )
    cache.write([("b", b"two")])
    assert (cache.read("a"), cache.read("b"), caplog.text) == (b"one", b"two", "")


def test_a_cache_with_a_write_ahead_log_keeps_its_entries(database):
    cache.write([("a", b"one")])
    cache._disconnect()
    edit(database, "pragma journal_mode = wal")
    assert cache.read("a") == b"one"


def test_the_command_shows_the_size_and_clears_all_but_conceptnet(tmp_path, capsys):
    (tmp_path / "conceptnet.db").write_bytes(bytes(2**20))
    cache.write([("a", bytes(2**21))])
    assert main(["cache"]) == 0 and re.search(r"holds 2\.\d MiB", capsys.readouterr().out)
    assert main(["cache", "--clear"]) == 0
    assert [path.name for path in tmp_path.iterdir()] == ["conceptnet.db"]
    assert cache.read("a") is None
