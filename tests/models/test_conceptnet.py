import functools
import gzip
import threading
import zipfile
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

import dpl
from dpl import DplError, conceptnet
from dpl.data.settings import Settings
from dpl.models import Models

TRIPLES = "dog\tIsA\tpet\ncafé au lait\tAtLocation\tdog\n"
DUMP = (
    '/a/[1]\t/r/IsA\t/c/en/dog/n\t/c/en/pet\t{"weight": 1.0}\n'
    '/a/[2]\t/r/AtLocation\t/c/en/café_au_lait\t/c/en/dog\t{"surfaceText": "a \\"b\\", c"}\n'
    "/a/[3]\t/r/Synonym\t/c/fr/chien\t/c/en/dog\t{}\n"
    "/a/[4]\t/r/ExternalURL\t/c/en/dog\thttp://example.org/dog\t{}\n"
)


@pytest.fixture(autouse=True)
def database(tmp_path, monkeypatch):
    path = tmp_path / "store" / "conceptnet.db"
    monkeypatch.setenv("DPL_CONCEPTNET", str(path))
    return path


@pytest.fixture
def build(tmp_path):
    def build(content):
        (tmp_path / "source").write_bytes(content if isinstance(content, bytes) else content.encode())
        return conceptnet.setup(tmp_path / "source")

    return build


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(
        ("127.0.0.1", 0), functools.partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def related(word, relation=None):
    return Models(Settings()).related([word], relation)[0]


@pytest.mark.parametrize(
    "content",
    [
        TRIPLES,
        DUMP,
        gzip.compress(DUMP.encode()),
        "isa\tdog\tpet\t1.0\natlocation\tcafé_au_lait\tdog\t2.0",
        "Tail,Relation,Head\npet,IsA,dog\ndog,AtLocation,cafe\u0301 au lait\n",
        ",head,relation,tail\n0,dog,IsA,pet\n1,café au lait,AtLocation,dog\n",
        '\ufeffMine;;\r\n\r\nhead;tail;relation\r\nDog;pet;is_a\r\n"café au lait"; dog;/r/AtLocation\r\n',
    ],
)
def test_each_layout_gives_the_same_graph_and_the_file_is_kept(content, build, database, tmp_path):
    assert build(content) == conceptnet.require() == database
    assert related("Dog") == {"pet", "café au lait"}
    assert related("dog", "is_a") == {"pet"}
    assert related("café au lait") == {"dog"}
    assert related("unknown") == set()
    assert {path.name for path in tmp_path.rglob("*")} == {"source", "store", "conceptnet.db"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no column holds ConceptNet relations"),
        ("a\tb\tc\n", "no column holds ConceptNet relations"),
        (TRIPLES + "cat\tIsA\n", "line 3: expected a head"),
        ('head\trelation\ttail\n"hot\ndog"\tIsA\tfood\n', "line 2: expected a head"),
        (TRIPLES.encode("utf-16"), "not UTF-8"),
        (gzip.compress(DUMP.encode())[:-20], "cannot be read"),
        ("/c/fr/chien\tIsA\t/c/fr/animal\n", "no triple between English"),
    ],
)
def test_a_bad_file_leaves_the_database_as_it_was(content, message, build, database):
    before = build(TRIPLES).read_bytes()
    with pytest.raises(DplError, match=message):
        build(content)
    assert database.read_bytes() == before
    assert list(database.parent.iterdir()) == [database]


def test_a_missing_database_is_never_downloaded_unasked(database):
    for attempt in (conceptnet.require, lambda: related("dog")):
        with pytest.raises(DplError, match=r"dpl conceptnet --download.*dpl conceptnet --from FILE"):
            attempt()
    assert not database.parent.exists()


def test_another_file_in_its_place_is_neither_used_nor_replaced(database):
    database.parent.mkdir()
    database.write_text(TRIPLES, "utf-8")
    for attempt in (conceptnet.require, lambda: conceptnet.setup(database)):
        with pytest.raises(DplError, match="not a ConceptNet database"):
            attempt()
    assert database.read_text("utf-8") == TRIPLES


def test_download(build, database, server, tmp_path):
    with zipfile.ZipFile(tmp_path / "whole.zip", "w") as archive:
        archive.write(build(TRIPLES), "conceptnet.db")
    (tmp_path / "cut.zip").write_bytes((tmp_path / "whole.zip").read_bytes()[:500])
    database.rename(tmp_path / "kept.db")
    for name, message in (("absent.zip", "cannot download"), ("cut.zip", "not a whole zip")):
        with pytest.raises(DplError, match=message):
            conceptnet.setup(url=f"{server}/{name}")
        assert not list(database.parent.iterdir())
    for options in (
        {"url": f"{server}/whole.zip"},
        *({"source": tmp_path / n} for n in ("whole.zip", "kept.db")),
    ):
        conceptnet.setup(**options)
        assert related("pet") == {"dog"}
        database.unlink()


def test_a_changed_database_serves_no_stale_votes(build):
    @dpl.labeling_function
    def is_pet(x):
        return "pet" in x.models.related(x.sentence.words)[0]

    def votes():
        corpus = dpl.load(
            [{"sentences": ["dog", "cat"], "questions": [{"question": "Which?", "answer": "a"}]}]
        )
        return dpl.denoise(corpus, preset="fast", extra=[is_pet]).votes["is_pet"].tolist()

    build("dog\tIsA\tpet\n")
    assert votes() == [1, -1]
    build("cat\tIsA\tpet\n")
    assert votes() == [-1, 1]


def test_a_relation_may_be_spelt_as_conceptnet_does(build):
    build(f"{TRIPLES}dog\tChasedBy\tcatcher\n")
    assert {related("dog", name) for name in ("IsA", "/r/IsA", "is_a", "isa")} == {frozenset({"pet"})}
    assert (related("dog", "chased_by"), related("dog", "Antonym")) == ({"catcher"}, set())
    with pytest.raises(DplError, match=r"no relation 'Opposite'.*antonym"):
        related("dog", "Opposite")
