"""The text that a reader sees of HTML, be it a whole page or some tags within Markdown."""

import html
import re

_BLOCKS = (
    "p,div,h1,h2,h3,h4,h5,h6,ul,ol,li,dl,dt,dd,table,tr,caption,blockquote,section,article,aside,header,"
    "footer,nav,main,figure,figcaption,details,summary,form,address,hr,title,body"
)
_HIDDEN = "script,style,template,noscript,svg,iframe"
_OTHERS = "pre,td,th,a,b,i,u,em,strong,span,font,code,sub,sup,small,abbr,mark,html"
_NAMES = f"{_BLOCKS},{_HIDDEN},{_OTHERS}".replace(",", "|")
_CODE = re.compile(r"```.*?```|`[^`\n]+`", re.DOTALL)
# Text about HTML names a tag as it opens. Only HTML itself also closes it.
_TAG = re.compile(rf"</(?:{_NAMES})\s*>|(?<![\w,] )<br\s*/?>|<img\s[^<>]*=|<!doctype html", re.IGNORECASE)
_MARKDOWN = re.compile(r"^(?:```|#{1,6} )", re.MULTILINE)

# Characters that no text holds mark where elements begin and end, until white space has been tidied.
_BLOCK, _LINE, _CELL, _PRE = "\ufdd0\ufdd1\ufdd2\ufdd3"
_AROUND = {
    _BLOCKS: (_BLOCK, _BLOCK),
    "br": ("", _LINE),
    "td + td, td + th, th + td, th + th": (_CELL, ""),
    "pre": (_PRE, _PRE),
}


def is_html(text: str) -> bool:
    return bool("<" in text and _TAG.search(text) and _TAG.search(_CODE.sub("", text)))


def visible_text(source: str) -> str:
    """An empty line parts blocks, a tab parts a row's cells, and `<pre>` becomes fenced code."""
    from selectolax.lexbor import LexborHTMLParser

    is_markdown = not source.lstrip().startswith("<") or _MARKDOWN.search(source)
    tree = LexborHTMLParser(_CODE.sub(lambda code: html.escape(code[0]), source) if is_markdown else source)
    tree.strip_tags(_HIDDEN.split(","))
    for selector, (before, after) in _AROUND.items():
        for node in tree.css(selector):
            node.insert_before(before)
            node.insert_after(after)
    parts = (tree.root.text() if tree.root else "").split(_PRE)
    for number, part in enumerate(parts):
        if number % 2:
            parts[number] = f"{_BLOCK}```\n{part.rstrip()}\n```{_BLOCK}"
        elif not is_markdown:
            parts[number] = re.sub(r"[ \t\r\n]+", " ", part)
    text = re.sub(rf"(?<!\s)\s*[{_BLOCK}{_CELL}{_LINE}][\s{_BLOCK}{_CELL}{_LINE}]*", _gap, "".join(parts))
    return text.strip()


def _gap(marks: re.Match[str]) -> str:
    return "\t" if _CELL in marks[0] else "\n\n" if _BLOCK in marks[0] or marks[0].count(_LINE) > 1 else "\n"
