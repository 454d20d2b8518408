"""Cut text into sentences: first into blocks, then at each stop that sentencex takes for an end.

sentencex is shown only the few words around a stop. Given a whole text, it pairs apostrophes and inch
marks as quotes, and takes quadratic time on Chinese.
"""

from collections.abc import Iterator
from itertools import pairwise

import regex
from sentencex import segment

from dpl.text import words
from dpl.text.blocks import blocks

_CLOSERS = r"""["'”’“»«›)\]）」』】*_`]"""
_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
# Footnotes after a full stop: [12], [citation needed], Wikipedia's :45, or a paper's bare 3,4.
_NOTE = (
    r"\[[^\[\]]{1,30}\](?!\()|(?<!\d\.):\d[\d–,-]*"
    rf"|[{_SUPERSCRIPTS}][{_SUPERSCRIPTS},⁻–-]*"
    r"""|(?<=(?:\p{Ll}{2}|\p{Lu}{3}|[)%])\.["”’)]?)\d{1,3}(?:[,–-]\d{1,3})*(?=\s+\p{Lu})"""
)
_STOP = regex.compile(
    r"(?P<mark>[\p{Sentence_Terminal}…།]++|[;:])"
    r"""(?P<closers>(?:(?<=[。！？][”’）」』】]{0,5})[”’）」』】]|"""
    rf"""(?<![。！？][”’）」』】]{{0,5}}){_CLOSERS}| (?:''|[”)\]])| »(?!\w)){{0,6}}+)"""
    rf"(?P<notes>(?:{_NOTE})*+)"
)
# What stays in one piece: a short quotation or aside, code, and the address of a link.
_ENCLOSED = regex.compile(
    r"""(?<![^\s(\[*_—:-])(?:"[^\s"][^"]{0,300}(?<=\S)"(?!\w)|``.{1,300}?''"""
    r"""|['‘]\p{L}(?:[^'‘’]|(?<=\w)['’](?=\w)){1,300}+(?<=[.,!?])['’])"""
    r"|“[^“”]{1,300}”|„[^„“]{1,300}“|(?<!\S)(?:«[^«»]{1,300}»|»\S[^«»]{0,300}«)|「[^「」]{1,300}」"
    r"|\([^()]{1,300}\)|（[^（）]{1,300}）|(?<!`)`[^`]{1,300}`"
)
_MARKS = regex.compile(r"""["“”„«»‘()\[\]*_`]|(?<!\w)['’]|['’](?!\w)""")
_ENDS_WITHOUT_A_SPACE = regex.compile(r"[。！？｡।॥።။។།؟۔]|(?<=[\p{Han}\p{Hiragana}])[.!?]+\p{Han}")
# "It rained.We left", as in text taken from the web; or else code, such as "httpx.Client".
_UNSPACED = regex.compile(r"(?<=[\p{Ll}\d]{2} {0,2}[.!?][\"”]?)\p{Lu}\p{Ll}*(?=[\s,'’])")

# The rest correct sentencex. Each is matched against the words around a stop.
_NOT_AN_END = regex.compile(
    r"(?i:\b(?:eqs?|eqn|figs?|tab|sec|sect|ch|chap|refs?|thm|alg|app|suppl|vol|pp|approx|ca|abb|kap|nr))"
    r"\.\|[A-Z]?\d|\bet al\.\|[\da-z]"
)
_GERMAN_ORDINAL = regex.compile(  # German writes "19th" as "19.", and gives the noun that follows a capital.
    r"(?i:\b(?:[ai]m|vom|zu[mr]|beim|ins|de[mnrs]|die|das|(?:sein|ihr|ein|jed)e[mnrs]?)) \d{1,3}\."
    r"\|(?!(?:Der|Die|Das|Er|Sie|Es)\b)"
    r"|\b\d{1,2}\.\|(?:Jahrhundert|Jahrtausend|Jh\b|und \d|bis \d|oder \d|[/–-] ?\d)"
)
_ENGLISH_END = regex.compile(  # Words that are also abbreviations, and letters that are no initials.
    r"(?:\b(?:[Mm]ay|no|^No|me|art|ill|miss|fed|arc|ore|con|ok|OK|id|ID|min|mm|hr|etc|gov)|['’](?:ll|re)|/\w"
    r"|\b(?i:plan|vitamin|hepatitis|type|class|grade|group|phase|stage|series|option|point|factor|war"
    r"|appendix|annex|exhibit|schedule|section|part|table|figure|model|size|row|column|gate|drive) [A-Z])"
    r"\.\|\p{Lu}(?!\.)"
)
_NUMBERING = regex.compile(r"[\W_]{0,8}(?:\d{1,2}(?:\.\d{1,2})*|[A-Za-z]|[IVX]{2,4}|[ivx]{2,4})\.[*_]{0,3}")


def split(text: str, language: str = "en") -> list[tuple[int, int]]:
    """Each sentence's half-open span, without the white space around it."""
    stop_words = words.vocabulary(language).stop_words
    omits_spaces = any(word.lower() in stop_words for word in _UNSPACED.findall(text))
    spans: list[tuple[int, int]] = []
    for offset, end, is_code in blocks(text):
        block = regex.sub(r"\s", " ", text[offset:end])
        cuts = () if is_code else _ends(block, language, omits_spaces)
        for first, last in pairwise([offset, *(offset + cut for cut in cuts), end]):
            if piece := text[first:last].strip():
                start = text.index(piece[0], first)
                # A piece with no letter or digit, such as a stray quotation mark, joins the one before.
                if spans and not any(map(str.isalnum, piece)):
                    spans[-1] = spans[-1][0], start + len(piece)
                else:
                    spans.append((start, start + len(piece)))
    return spans


def _ends(block: str, language: str, omits_spaces: bool) -> Iterator[int]:
    enclosures = (match.span() for match in _ENCLOSED.finditer(block))
    opened, closed, start = 0, 0, 0
    for stop in _STOP.finditer(block):
        while closed <= stop.start():
            opened, closed = next(enclosures, (len(block), len(block)))
        if opened < stop.start() and stop.end() < closed:
            continue
        if not _NUMBERING.fullmatch(block, start, stop.end()) and _is_end(stop, language, omits_spaces):
            yield (start := stop.end())


def _is_end(stop: regex.Match[str], language: str, omits_spaces: bool) -> bool:
    block, end = stop.string, stop.end()
    if _ENDS_WITHOUT_A_SPACE.match(block, stop.start()):
        return not (stop["closers"] and block.startswith(("と", "っ", "，", "、"), end))  # The quote goes on.
    if not (block.startswith(" ", end) or (omits_spaces and _UNSPACED.match(block, end))):
        return False
    before = " ".join(_MARKS.sub("", block[max(stop.start() - 40, 0) : stop.start()]).split()[-3:])
    after = " ".join(_MARKS.sub("", block[end : end + 80]).split()[:3])
    if not after or after[0] in ",;:.":
        return False
    if (stop["closers"].strip("*_") or stop["notes"]) and after[0].islower():  # "Go!" he said.
        return False
    before += " " * (block[stop.start() - 1] == " ") + stop["mark"]
    around = f"{before}|{after}"
    if _NOT_AN_END.search(around) or (language == "de" and _GERMAN_ORDINAL.search(around)):
        return False
    if language == "en" and not stop["notes"][:1].isdigit() and _ENGLISH_END.search(around):
        return True
    pieces = segment(language, f"{before} {after}")
    return any("".join(pieces[:count]).strip() == before.strip() for count in range(1, len(pieces)))
