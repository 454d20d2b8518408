"""A web page, as the text that it shows, less what only leads to other pages."""

import re
from typing import Any

from dpl.formats import limits
from dpl.search.outline import Outline

_NEVER_TEXT = (
    "head,script,style,template,noscript,svg,iframe,button,select,textarea,dialog,[hidden],[aria-hidden=true],"
    "[style*='display:none'],[style*='display: none'],.headerlink,.sr-only,.visually-hidden"
)
_FRAME = (
    "nav,menu,footer,[role=navigation],[role=banner],[role=contentinfo],[role=search],[role=menu],"
    "[role=complementary]"
)
_FRAME_NAMES = re.compile(
    r"(?i)(?:^|[\s_-])(?:nav(?:bar|igation|header|footer|links?)?|(?:sphinx)?sidebar|menu(?:bar)?|breadcrumbs?"
    r"|toc|footer|cookies?-?(?:banner|notice|consent|bar)|consent-?banner|skip-?link|pagination)(?:$|[\s_-])"
)
_BLOCKS = {
    *("p", "div", "ul", "ol", "li", "dl", "dt", "dd", "blockquote", "section", "article", "aside", "header"),
    *("footer", "main", "figure", "figcaption", "details", "summary", "form", "address", "hr", "center"),
    *("table", "caption", "tr", "td", "th"),
}
_LEVELS = {f"h{level}": 1 + level for level in range(1, 7)}
_MOSTLY = 0.8


def outline(source: bytes | str) -> Outline:
    from selectolax.lexbor import LexborHTMLParser

    tags = source.count(b"<") if isinstance(source, bytes) else source.count("<")
    limits.check(tags, limits.TAGS, "HTML tags")
    tree = LexborHTMLParser(source, encoding=True)
    title = tree.css_first("head > title")
    pieces = [(text, False, 1)] if title and (text := _squeezed(title.text())) else []
    _remove(tree.css(_NEVER_TEXT))
    for node in tree.css("br"):
        node.replace_with("\u2028")
    return Outline.joining(pieces + (_pieces(_content(tree.body)) if tree.body else []))


def _content(body: Any) -> Any:
    main = body.css("main,[role=main]")
    content = main[0] if main and main[0].text().strip() else body
    most = len("".join(content.text().split())) / 2

    def is_frame(node: Any) -> bool:
        names = f"{node.attributes.get('class') or ''} {node.attributes.get('id') or ''}"
        if not _FRAME_NAMES.search(names) or node.css_first("h1"):
            return False
        # A section is named after its heading, and a wrapper after what stands beside it ("has-sidebar").
        heading = node.css_first(",".join(_LEVELS))
        is_section = heading and "section" in f"{node.tag} {names}"
        return not is_section and len("".join(node.text().split())) < most

    _remove([node for node in content.css("div,ul,ol,table,section,aside,p") if is_frame(node)])
    _remove(content.css(_FRAME))
    beside = content.css("header:not(article *,section *),aside:not(article *,section *)")
    _remove([node for node in beside if content is body and not node.css_first("h1")])
    return content


def _remove(nodes: list[Any]) -> None:
    for node in reversed(nodes):  # Inner ones first.
        node.decompose()


def _pieces(root: Any) -> list[tuple[str, bool, int]]:
    pieces: list[tuple[str, bool, int]] = []
    run: list[str] = []  # The text of the paragraph that is being read.
    linked: list[str] = []
    waiting: list[tuple[Any, bool]] = [(None, False), (root, False)]  # None ends a paragraph.
    while waiting:
        node, in_link = waiting.pop()
        if node is not None and node.is_text_node:
            run.append(text := node.text_content or "")
            linked += [text] * in_link
            continue
        own = None if node is None else _in_one_piece(node)
        if run and (node is None or own or node.tag in _BLOCKS):
            text = "\n".join(filter(None, map(_squeezed, "".join(run).split("\u2028"))))
            if _letters("".join(linked)) < _MOSTLY * _letters(text):
                pieces.append((text, False, 0))
            run, linked = [], []
        if own:
            pieces += [own] * bool(own[0])
        elif node is not None and node.is_element_node:
            in_link = in_link or (node.tag == "a" and "href" in node.attributes)
            waiting += [(None, False)] * (node.tag in _BLOCKS)
            waiting += [(child, in_link) for child in node.iter(include_text=True)][::-1]
    return pieces


def _in_one_piece(node: Any) -> tuple[str, bool, int] | None:
    if node.tag in _LEVELS:
        return _squeezed(node.text()).rstrip("¶# "), False, _LEVELS[node.tag]
    if node.tag == "pre":
        return node.text().replace("\u2028", "\n").strip("\n").rstrip(), True, 0
    if node.tag != "table" or len(node.css("table")) > 1 or node.css_first(",".join([*_LEVELS, "pre"])):
        return None
    rows = [
        [
            _squeezed(cell.text(separator=" " if cell.css_first("p,li,div") else ""))
            for cell in row.css("th,td")
        ]
        for row in node.css("tr")
    ]
    if sum(sum(map(bool, row)) > 1 for row in rows) < 2:  # It only lays text out, as around a warning's icon.
        return None
    caption = [_squeezed(caption.text()) for caption in node.css("caption")]
    text = "\n".join([*caption, *(" | ".join(row) for row in rows if any(row))])
    is_menu = _letters("".join(link.text() for link in node.css("a[href]"))) >= _MOSTLY * _letters(text)
    return "" if is_menu else text, True, 0


def _squeezed(text: str) -> str:
    return " ".join(text.split())


def _letters(text: str) -> int:
    return sum(map(str.isalnum, text))
