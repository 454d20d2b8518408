"""The manual's examples run, and its reference is complete."""

import inspect
import re
import shlex
import tomllib
from pathlib import Path

import dpl_readers
import pytest
import typer

import dpl
from dpl.cli import app, main
from dpl.functions.presets import catalogue, presets

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)

REFERENCE = "".join(
    (ROOT / "docs" / name).read_text(encoding="utf-8") for name in ("reference.md", "reference-readers.md")
)
# What dpl's own modules ask of a run. Users are promised none of it.
INTERNAL = {"asked", "function_kinds"}


def text(page):
    return page.read_text(encoding="utf-8")


def by_name(page):
    return page.name


@pytest.mark.parametrize("page", [page for page in PAGES if "```python" in text(page)], ids=by_name)
def test_examples_run(page, tmp_path, monkeypatch):
    """A block with a title is also a file of that name. Only the tutorials' commands have their input."""
    monkeypatch.chdir(tmp_path)
    namespace, source = {"__name__": "__main__"}, text(page)
    for block in FENCE.finditer(source):
        language, title, code = block.groups()
        if title:
            Path(title).parent.mkdir(parents=True, exist_ok=True)
            Path(title).write_text(code, encoding="utf-8")
        if language == "python":
            padding = "\n" * source.count("\n", 0, block.start(3))  # A traceback then names the page's line.
            exec(compile(padding + code, str(page), "exec"), namespace)
        elif language == "sh" and page.name in ("getting-started.md", "citations.md"):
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


def section(title):
    return "".join(re.findall(rf"^## {title}$(.*?)(?=^##? |\Z)", REFERENCE, re.MULTILINE | re.DOTALL))


def test_the_reference_gives_each_command_with_its_own_options():
    options = r"--\w[\w-]*"
    denoise, others = section("Commands").split("### `dpl denoise")[1].split("### The other commands")
    rows = {"denoise": denoise, **dict(re.findall(r"^\| `dpl ([\w-]+)(.*)", others, re.MULTILINE))}
    assert {name: set(re.findall(options, row)) for name, row in rows.items()} == {
        name: set(re.findall(options, " ".join(flag for p in command.params for flag in p.opts)))
        for name, command in typer.main.get_command(app).commands.items()
    }


@pytest.mark.parametrize("package", [dpl, dpl_readers], ids=lambda package: package.__name__)
def test_the_reference_names_exactly_what_a_package_offers(package):
    assert set(re.findall(rf"`{package.__name__}\.(\w+)", section("Python"))) == set(package.__all__)


@pytest.mark.parametrize("kind", [dpl.Run, dpl_readers.Reader], ids=lambda kind: kind.__name__)
def test_the_reference_gives_every_member_with_arguments_that_exist(kind):
    documented = re.findall(rf"`{kind.__name__.lower()}\.(\w+)(?:\((.*?)\))?`", section("Python"))
    names, fields = {name for name, _ in documented}, kind.__dataclass_fields__.keys()
    assert names - fields == {name for name in dir(kind) if not name.startswith("_")} - fields - INTERNAL
    for name, arguments in documented:
        if arguments and "…" not in arguments:
            assert arguments.split(", ") == list(inspect.signature(getattr(kind, name)).parameters)[1:], name


def test_the_reference_says_what_each_preset_adds():
    rows = dict(re.findall(r"^\| `(\w+)` (.*)", section("Presets"), re.MULTILINE))
    assert rows.keys() == presets().keys()
    for smaller, larger in [("fast", "default"), ("default", "best")]:
        before, after = (presets()[name].priors.keys() for name in (smaller, larger))
        assert before <= after
        named = set(re.findall(r"`(\w+)`", rows[larger]))
        assert named & catalogue().keys() == (after - before) & catalogue().keys()


def test_the_architectures_picture_is_the_folder_listing_in_the_order_of_imports():
    picture = FENCE.search(text(ROOT / "docs/architecture.md"))[3]
    drawn = {
        folder: re.findall(r"^    (\S+)", inside, re.MULTILINE)
        for folder, inside in re.findall(r"^(\w+)/.*\n((?:    .*\n)*)", picture, re.MULTILINE)
    }
    assert all((ROOT / folder).is_dir() for folder in drawn)
    for folder in ("dpl", "readers"):
        packages = [f"{path.parent.name}/" for path in (ROOT / folder).glob("*/__init__.py")]
        modules = [path.name for path in (ROOT / folder).glob("[a-z]*.py")]
        assert sorted(drawn[folder]) == sorted(packages + modules)
    contracts = tomllib.loads(text(ROOT / "pyproject.toml"))["tool"]["importlinter"]["contracts"]
    layers = next(contract["layers"] for contract in contracts if contract.get("containers") == ["dpl"])
    assert [re.match(r"\w+", name)[0] for name in drawn["dpl"]] == re.findall(r"\w+", " ".join(layers[1:]))
