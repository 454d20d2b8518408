"""Named entities, under one set of labels whichever model finds them."""

from collections.abc import Sequence
from typing import NamedTuple

from dpl.models.transformer import Network

# The labels of CoNLL, OntoNotes and spaCy's other pipelines. Any other becomes OTHER.
_KINDS = {
    "PERSON": "PER PERSON PERSNAME PRS PS",
    "ORGANIZATION": "ORG ORGANIZATION ORGNAME OG",
    "LOCATION": "LOC LOCATION GPE FAC GPE_LOC GEOGNAME PLACENAME LC",
    "TIME": "DATE TIME DATETIME TME DT TI",
    "NUMBER": "CARDINAL ORDINAL QUANTITY PERCENT MONEY QT",
}
_LABELS = {label: kind for kind, labels in _KINDS.items() for label in labels.split()}


class Entity(NamedTuple):
    """`label` is PERSON, ORGANIZATION, LOCATION, TIME, NUMBER or OTHER."""

    text: str
    label: str


def entity(text: str, label: str) -> Entity:
    return Entity(text, _LABELS.get(label.upper(), "OTHER"))


class Tagger(Network):
    head = "TokenClassification"

    def entities(self, texts: Sequence[str]) -> list[list[Entity]]:
        encoded = self.windows(texts)
        words: list[dict[int, tuple[int, int, str]]] = [{} for _ in texts]
        for row, output in enumerate(self.run(encoded, "logits")):
            known = words[encoded["overflow_to_sample_mapping"][row]]
            tokens = zip(encoded.word_ids(row), encoded["offset_mapping"][row], output[0], strict=False)
            for word, (start, end), logits in tokens:
                if word is not None:
                    # A word takes the tag of its first piece, the one that taggers are trained on.
                    start, known_end, tag = known.get(word) or (start, end, self._tag(logits.argmax()))
                    known[word] = start, max(end, known_end), tag
        return [_join(text, list(tagged.values())) for text, tagged in zip(texts, words, strict=True)]

    def _tag(self, index: int) -> str:
        return self.model.config.id2label[int(index)]


def _join(text: str, words: list[tuple[int, int, str]]) -> list[Entity]:
    spans: list[tuple[int, int, str]] = []
    previous = "O"
    for start, end, tag in words:
        prefix, _, label = tag.rpartition("-")
        if label != "O":
            continues = prefix != "B" and label == previous
            spans.append((spans.pop()[0] if continues else start, end, label))
        previous = label
    return [entity(text[start:end].strip(), label) for start, end, label in spans]
