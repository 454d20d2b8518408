"""Markdown and plain text. Their text is the file's own, so that a span can be looked up in the file."""

import functools
import re
from itertools import accumulate
from typing import Any

from dpl.search.outline import CONTENTS_LINE, Outline, Part

_FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t]*\n(?=[\w#-]+ *[:=])(.*?\n)\1[ \t]*(?:\n|\Z)", re.DOTALL)
_TITLE = re.compile(r"""^title *[:=] *["']?(.+?)["']? *$""", re.MULTILINE)
_LINK = re.compile(r"!?\[(?:[^\[\]]|\[[^\[\]]*\](?:\([^()]*\))?){0,300}\](?:\([^()]*\)|\[[^\[\]]*\])")
_NOT_SHOWN = re.compile(r"\s*<(?:!--|\?|(?:script|style|nav|head|footer|svg)\b)", re.IGNORECASE)
_TAG = re.compile(r"<[^<>]*>")
_WHOLE_HTML = re.compile(r"\s*<(?:table|pre)\b", re.IGNORECASE)
_RULE = re.compile(r"""^([~^"*#+])\1{3,} *$""", re.MULTILINE)
# "2.1 Refunds", "Chapter 3. Care" or "4.2. Can I pay later?", but not a numbered clause.
_NUMBERED = re.compile(r"(Chapter \d+|\d+(?:\.\d+)+)\.? (?=[A-Z])(?:(?:[^\s:]+ ){0,5}\S*\w|.{1,150}\?)")
_DRAWN_TABLE = re.compile(r"\s*[+|┌][-=─+]{3}")
_WHOLE = ("fence", "code_block", "table_open")


@functools.cache
def _parser(is_plain: bool) -> Any:
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark").enable("table").disable("inline")
    # In plain text, indenting is mere layout.
    return parser.disable(["code", "html_block", "reference"]) if is_plain else parser


def outline(text: str, is_plain: bool = False) -> Outline:
    parts, skipped = [], 0
    if front := _FRONT_MATTER.match(text):
        skipped = front.end()
        parts += [Part(0, 0, level=1, title=title) for title in _TITLE.findall(front[2])[:1]]
    body = text[skipped:].replace("\r", " ")
    if is_plain:  # It underlines headings with more signs than Markdown does.
        body = _RULE.sub(lambda rule: "-" * len(rule[0]), body)
    starts = list(accumulate((len(line) + 1 for line in body.split("\n")), initial=skipped))
    tokens = _parser(is_plain).parse(body)
    for number, token in enumerate(tokens):
        if token.map is None:
            continue
        start, end = starts[token.map[0]], starts[token.map[1]] - 1
        # In plain text, an indented # is a shell's prompt, and a table is drawn with lines.
        is_indented = is_plain and text[start].isspace()
        if token.type == "heading_open" and not is_indented:
            title = _shown(tokens[number + 1].content)
            parts.append(Part(start, end, level=1 + int(token.tag[1]), title=title))
        elif token.type in _WHOLE or (
            token.type == "paragraph_open" and _DRAWN_TABLE.match(text, start, end)
        ):
            parts.append(Part(start, end, is_whole=True))
        elif token.type == "html_block" and not _NOT_SHOWN.match(token.content):
            if _says_something(_TAG.sub("", token.content)):
                parts.append(Part(start, end, bool(_WHOLE_HTML.match(token.content))))
        elif token.type in ("paragraph_open", "heading_open") and _says_something(tokens[number + 1].content):
            may_be_heading = is_plain and not is_indented
            if may_be_heading and (numbered := _NUMBERED.fullmatch(" ".join(text[start:end].split()))):
                parts.append(Part(start, end, level=2 + numbered[1].count("."), title=numbered[0]))
            elif not (
                is_plain and "\f" in text[max(start - 3, 0) : end + 3] and text[start:end].strip().isdigit()
            ):
                parts.append(Part(start, end))  # A number beside a page break counts the pages.
    return Outline(text, parts)


def _says_something(content: str) -> bool:
    """Links alone are a menu, a list of contents or a row of badges."""
    unlinked = _TAG.sub("", _LINK.sub("", content)) if "]" in content or "<" in content else content
    return any(map(str.isalnum, unlinked)) and not CONTENTS_LINE.search(content[-40:])


def _shown(heading: str) -> str:
    if re.search(r"[*_`\[<&\\]", heading):
        tokens = _inline_parser().parseInline(heading)[0].children or ()
        heading = "".join(t.content or " " * ("break" in t.type) for t in tokens if t.type != "html_inline")
    return " ".join(re.sub(r"\{#[^{}]*\}\s*$", "", heading).split())


@functools.cache
def _inline_parser() -> Any:
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark")
