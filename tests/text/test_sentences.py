import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dpl.text.sentences import split


def sentences(text, language="en"):
    return [text[start:end] for start, end in split(text, language)]


@pytest.mark.parametrize(
    ("language", "separator", "expected"),
    [
        ("en", " ", ["Dr. Oak met J. R. Birch in the U.S. in 1950.", "It rained."]),
        ("en", " ", ["Oak et al. (2019) show it in Fig. 3 and Eq. 2.", "The dose was 2.5 mg, e.g. twice."]),
        (
            "en",
            " ",
            ["It fell.[12]", "It rose.[3][4]", "It held.[citation needed]", "It sank.:12,14", "It ended."],
        ),
        ("en", " ", ["Oak et al.[3] found more.", "We agree."]),
        ("en", " ", ['"Go!" he said.', "She went."]),
        (
            "de",
            " ",
            ["Am 3. Mai kam er.", "Im 19. Jahrhundert war es z. B. kalt.", "Er starb 1950.", "Ende."],
        ),
        ("zh", "", ["他来了。", "她走了！", "为什么？"]),
        ("ja", "", ["これはペンです。", "それは本です。"]),
        ("en", "\n", ["Results", "The dose was low.", "- one tablet", "- two drops", "1. Mix", "2. Stir"]),
        ("en", "\r\n", ["# Doses", "| drug | mg |", "| iron | 5 |", "iron\t5", "zinc\t7"]),
        ("en", "\n", ["Nurse: how are you", "Patient: fine, thanks", "Nurse: good"]),
        ("en", " ", ["Growth slowed.7", "Yields fell.2,9", "Prices rose.¹²", "See Fig.3 Top.", "It ended."]),
        ("en", " ", ["The '70s were wet.", "Hay rotted.", "The growers' barns stood empty.", "It passed."]),
        ("en", " ", ['Use a 6" nail.', "It holds.", 'A 4" nail bends.', "Buy both."]),
        ("en", " ", ["**Keep it dry.**", "Store it flat.", "_Do not fold it._", "Run `a.B(x). Then` twice."]),
        ("en", " ", ["Take route B in May.", "Ferries stop.", "Try vitamin D.", "Bones need it."]),
        ("en", " ", ["She said no.", "Nobody told me.", "He fell ill.", "Doctors came with J. Oak."]),
        ("en", " ", ["It sank (the hull was thin. We knew.)", "Divers came.", '"Stop. Wait," she said.']),
        ("en", " ", ["It binds us.", "9. No warranty is given.", "IV. Notices are written."]),
        ("en", "", ["It rained.", "We left.", "Tom stayed here .", "He slept."]),
        ("en", " ", ["Use socket.Socket for that.", "It opens a port."]),
        ("en", "\n", ["Run this:", "```py\nx = a.Open(1)  # First. Then wait.\n\ny = 2\n```", "it ends."]),
        ("en", " ", ["The lock was cut in\f1887 by hand.", "It holds\n\n\f40 barges.", "It leaks."]),
        ("en", "\f", ["Page 3", "Methods"]),
        ("de", " ", ["Er sagte »ja«.", "Sie ging.", "Das Feld »Name« fehlt."]),
        ("zh", "", ["桥很长。", "1902年通车。", "他说：“走吧。快点。”", "3天后到达!", "我们很高兴。"]),
        ("ja", "", ["「行こう。」と彼は言った。", "3日かかった。"]),
        ("hi", " ", ["वह आया।", "वह गया।"]),
        ("en", "\n\n", ["no full stop here", "nor here"]),
    ],
)
def test_boundaries(language, separator, expected):
    assert sentences(separator.join(expected), language) == expected


@pytest.mark.parametrize("width", [40, 50, 60, 72, 80, 100])
def test_wrapped_prose_is_not_cut_at_line_ends(width):
    prose = [
        "The ferry from North Haven to Port Ellis was run by the Harbour Trust until the Great Storm.",
        "After that the Ellis Steam Company bought both boats and moved them to Lake Marrow in the West.",
    ]
    found = sentences(textwrap.fill(" ".join(prose), width))
    assert [" ".join(sentence.split()) for sentence in found] == prose


def test_wrapped_chinese_is_not_cut_at_line_ends():
    text = "这座桥建于十九世纪末是当时全省最长的一座石拱桥也是商队进城的必经之路。" * 3
    assert len(sentences("\n".join(text[i : i + 22] for i in range(0, len(text), 22)), "zh")) == 3


def test_long_code_is_cut_only_at_line_ends():
    lines = [f"x{n} = pump.Start({n})" for n in range(30)]
    assert sentences("\n".join(["```", *lines, "```"])) == [
        f"```\n{lines[0]}",
        *lines[1:-1],
        f"{lines[-1]}\n```",
    ]


def test_a_long_quotation_is_split():
    assert len(sentences('She said, "' + "The river rose again that night. " * 20 + 'We left."')) == 21


def test_a_text_of_over_a_million_characters():
    assert len(split("The river rose again that night. " * 32_000)) == 32_000


PIECES = [
    "Dr.",
    "Oak",
    "rose",
    "3.",
    "am",
    ".",
    "[1]",
    "!",
    "。",
    '"',
    "(",
    " ",
    "\n",
    "\r\n",
    "\t",
    "\f",
    "```",
    "😀",
    "\xa0",
]


@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(st.text() | st.lists(st.sampled_from(PIECES)).map("".join), st.sampled_from(["en", "de", "zh", "xx"]))
def test_spans_are_ordered_and_lose_only_white_space(text, language):
    spans = split(text, language)
    offsets = [offset for span in spans for offset in span]
    assert offsets == sorted(offsets)
    assert all(text[start:end] == text[start:end].strip() != "" for start, end in spans)
    assert "".join("".join(sentences(text, language)).split()) == "".join(text.split())
