"""The manual's examples run, and its reference is complete."""

import re
import shlex
from pathlib import Path

import pytest
import typer

import dpl
from dpl.cli import app, main
from dpl.presets import presets

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)


def text(page):
    return page.read_text(encoding="utf-8")


def by_name(page):
    return page.name


@pytest.mark.parametrize("page", [page for page in PAGES if "```python" in text(page)], ids=by_name)
def test_examples_run(page, tmp_path, monkeypatch):
    """A block with a title is also a file of that name. Only the tutorial's commands have their input."""
    monkeypatch.chdir(tmp_path)
    namespace, source = {"__name__": "__main__"}, text(page)
    for block in FENCE.finditer(source):
        language, title, code = block.groups()
        if title:
            Path(title).write_text(code, encoding="utf-8")
        if language == "python":
            padding = "\n" * source.count("\n", 0, block.start(3))  # A traceback then names the page's line.
            exec(compile(padding + code, str(page), "exec"), namespace)
        elif language == "sh" and page.name == "getting-started.md":
            for program, *arguments in map(shlex.split, code.splitlines()):
                assert program == "dpl" and main(arguments) == 0, arguments
    assert "dpl" in namespace


@pytest.mark.parametrize("page", PAGES, ids=by_name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!https?:)([^)\s]+)\)", FENCE.sub("", text(page))):
        name, _, anchor = target.partition("#")
        file = page.parent / name if name else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.+)", text(file).lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in headings], target


def test_the_reference_names_everything_public():
    program = typer.main.get_command(app)
    parameters = [p for command in (program, *program.commands.values()) for p in command.params]
    members = [name for name in vars(dpl.Run) if not name.startswith("_")]
    names = [
        *(f"dpl {name}" for name in program.commands),
        *(flag for parameter in parameters for flag in parameter.opts if flag.startswith("--")),
        *(f"dpl.{name}" for name in dpl.__all__),
        *(f"run.{name}" for name in members if name != "assemble"),
        *(f"`{name}`" for name in presets()),
    ]
    reference = text(ROOT / "docs" / "reference.md")
    assert [name for name in names if not re.search(rf"{re.escape(name)}(?![\w-])", reference)] == []
