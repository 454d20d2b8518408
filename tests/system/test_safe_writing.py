import os
import signal
import stat
from itertools import count

import pytest

from dpl.errors import DplError
from dpl.system.safe_writing import Output, check_file, first_line, new_file, new_folder, recover

NOTE = Output("a note", lambda path: first_line(path).startswith("note"))
BOOK = Output("a book", lambda folder: (folder / "cover").is_file(), ("cover", "pages/*.txt"))
FIRST = {"cover": "first", "pages/1.txt": "first", "pages/2.txt": "first"}
SECOND = {"cover": "second", "pages/1.txt": "second", "maps/1.txt": "second"}
THEIRS = {"thesis": "mine", "pages/margin.md": "mine", "drafts/old/1.txt": "mine"}


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_text() for path in folder.rglob("*") if path.is_file()
    }


def fill(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def write_file(path, text, output=NOTE, **options):
    with new_file(path, output, **options) as draft:
        draft.write_text(text)


def write_folder(path, files, output=BOOK, **options):
    with new_folder(path, output, **options) as draft:
        fill(draft, files)


def test_a_file_is_replaced_only_on_success(tmp_path):
    write_file(tmp_path / "out", "first")
    with pytest.raises(KeyboardInterrupt), new_file(tmp_path / "out", NOTE) as draft:
        draft.write_text("second")
        raise KeyboardInterrupt
    assert contents(tmp_path) == {"out": "first"}
    write_file(tmp_path / "out", "third")
    assert contents(tmp_path) == {"out": "third"} and len(list(tmp_path.iterdir())) == 1


def test_a_folder_is_replaced_only_on_success_and_when_asked(tmp_path):
    (book := tmp_path / "book").mkdir()
    write_folder(book, FIRST)
    with pytest.raises(DplError, match="already holds a book"), new_folder(book, BOOK):
        pytest.fail("The refusal must come before the work.")
    with pytest.raises(ValueError), new_folder(book, BOOK, overwrite=True):
        raise ValueError
    assert contents(book) == FIRST
    write_folder(book, {"cover": "second"}, overwrite=True)
    assert sorted(tmp_path.rglob("*")) == [book, book / "cover"]


@pytest.mark.parametrize("overwrite", [False, True])
def test_a_file_of_another_kind_or_author_is_never_replaced(tmp_path, overwrite):
    (tmp_path / "theirs").write_bytes(b"\xff thesis")
    write_file(tmp_path / "other", "map", Output("a map"))
    for name in ("theirs", "other"):
        with pytest.raises(DplError, match="is not a note"):
            check_file(tmp_path / name, NOTE, overwrite=overwrite)
        with pytest.raises(DplError, match="is not a note"):
            write_file(tmp_path / name, "note", overwrite=overwrite)


@pytest.mark.parametrize("earlier", ["", "note from an earlier release", "the very same"])
def test_a_file_is_replaced_where_nothing_can_be_lost(tmp_path, earlier):
    (tmp_path / "out").write_text(earlier)
    write_file(tmp_path / "out", "the very same")
    assert contents(tmp_path) == {"out": "the very same"}


def test_an_edited_file_is_replaced_only_when_asked(tmp_path):
    write_file(tmp_path / "out", "note")
    (tmp_path / "out").write_text("note, corrected")
    with pytest.raises(DplError, match="may hold corrections"):
        write_file(tmp_path / "out", "note")
    write_file(tmp_path / "out", "note", overwrite=True)
    assert contents(tmp_path) == {"out": "note"}


def test_an_input_is_never_replaced_under_any_name(tmp_path):
    write_file(file := tmp_path / "data" / "in", "note")
    (tmp_path / "soft").symlink_to(file)
    (tmp_path / "hard").hardlink_to(file)
    for name, given in [
        ("soft", file),
        ("hard", file),
        ("data/../data/in", file.parent),
        ("data/in", "soft"),
    ]:
        with pytest.raises(DplError, match="would replace the input"):
            write_file(tmp_path / name, "note 2", overwrite=True, inputs=[None, tmp_path / given])
    write_folder(tmp_path / "book", FIRST)
    with pytest.raises(DplError, match="would replace the input"):
        write_folder(tmp_path / "book", SECOND, overwrite=True, inputs=[tmp_path / "book" / "cover"])


def test_a_foreign_file_in_the_way_stops_the_whole_folder(tmp_path):
    write_folder(tmp_path / "book", FIRST)
    with (
        pytest.raises(DplError, match="did not write"),
        new_folder(tmp_path / "book", BOOK, overwrite=True) as draft,
    ):
        fill(draft, SECOND)
        fill(tmp_path / "book", {"maps/1.txt": "mine"})
    assert contents(tmp_path / "book") == FIRST | {"maps/1.txt": "mine"}


def test_nothing_is_deleted_through_a_link(tmp_path):
    fill(tmp_path, {"book/cover": "first", "elsewhere/2.txt": "mine"})
    (tmp_path / "book" / "pages").symlink_to(tmp_path / "elsewhere")
    write_folder(tmp_path / "book", {"cover": "second"}, overwrite=True)
    assert contents(tmp_path / "elsewhere") == {"2.txt": "mine"}


def test_permissions_are_kept(tmp_path):
    write_folder(tmp_path / "book", FIRST)
    write_file(tmp_path / "out", "note")
    modes = {"book": 0o700, "book/cover": 0o640, "out": 0o600}
    for name, mode in modes.items():
        (tmp_path / name).chmod(mode)
    write_folder(tmp_path / "book", SECOND, overwrite=True)
    write_file(tmp_path / "out", "note 2")
    assert {name: stat.S_IMODE((tmp_path / name).stat().st_mode) for name in modes} == modes


def test_a_stream_is_refused_though_it_leads_to_an_earlier_output(tmp_path):
    write_file(tmp_path / "all", "note")
    with (tmp_path / "all").open("a") as stream, pytest.raises(DplError, match="is a stream"):
        write_file(f"/dev/fd/{stream.fileno()}", "note 2")
    assert contents(tmp_path) == {"all": "note"}


def is_killed(action, step):
    """Run the action in a child, which is killed before its `step`th change to the file system."""
    if not (child := os.fork()):
        steps = count()

        def fatal(call):
            def counted(*arguments, **options):
                if next(steps) == step:
                    os.kill(os.getpid(), signal.SIGKILL)
                return call(*arguments, **options)

            return counted

        try:
            for name in ("rename", "replace", "mkdir", "rmdir", "unlink"):
                setattr(os, name, fatal(getattr(os, name)))
            action()
            os._exit(0)
        finally:
            os._exit(1)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert code in (0, -signal.SIGKILL)
    return bool(code)


def test_a_kill_at_any_step_leaves_foreign_files_in_place_and_one_whole_output(tmp_path, monkeypatch):
    monkeypatch.setattr("dpl.system.safe_writing._remember", lambda *arguments: None)  # SQLite must not fork.
    monkeypatch.setattr("dpl.system.safe_writing._recall", lambda *arguments: {})
    outcomes = []
    for step in count():
        fill(book := tmp_path / str(step) / "book", FIRST | THEIRS)
        was_killed = is_killed(lambda book=book: write_folder(book, SECOND, overwrite=True), step)
        found = contents(book)
        assert found.items() >= THEIRS.items() and not {"first", "second"} <= set(found.values())
        is_killed(lambda book=book: recover(book), step % 7)
        recover(book)
        assert contents(book) in (FIRST | THEIRS, SECOND | THEIRS)
        outcomes.append(contents(book)["cover"])
        if not was_killed:
            break
    assert outcomes.count("first") > 5 and outcomes.count("second") > 5


def test_errors_of_the_system_become_ours(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(DplError, match="cannot write"):
        write_file(tmp_path / "file" / "out", "note")
    with pytest.raises(DplError, match="Cannot write"):
        write_file(tmp_path / ("long" * 100), "note")
