import pytest

from dpl.errors import DplError
from dpl.system.safe_writing import new_file, new_folder


def contents(folder):
    return {str(path.relative_to(folder)): path.is_dir() or path.read_text() for path in folder.rglob("*")}


def test_a_file_is_replaced_only_on_success(tmp_path):
    with new_file(tmp_path / "out") as draft:
        draft.write_text("first")
    with pytest.raises(KeyboardInterrupt), new_file(tmp_path / "out") as draft:
        draft.write_text("second")
        raise KeyboardInterrupt
    assert contents(tmp_path) == {"out": "first"}


def test_a_folder_is_replaced_only_on_success_and_when_asked(tmp_path):
    run = tmp_path / "run"
    run.mkdir()
    with new_folder(run) as draft:
        (draft / "a").write_text("first")
    with pytest.raises(DplError, match="already exists"), new_folder(run):
        pytest.fail("The refusal must come before the work.")
    with pytest.raises(ValueError), new_folder(run, overwrite=True):
        raise ValueError
    assert contents(tmp_path) == {"run": True, "run/a": "first"}
    with new_folder(run, overwrite=True) as draft:
        (draft / "b").write_text("second")
    assert contents(tmp_path) == {"run": True, "run/b": "second"}


def test_errors_of_the_system_become_ours(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(DplError, match="Cannot write"), new_file(tmp_path / "file" / "out"):
        pass
