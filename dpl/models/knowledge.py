"""Look words up in ConceptNet, through conceptnet-lite."""

from collections.abc import Iterator, Sequence

from dpl.errors import DplError
from dpl.models import conceptnet, triples


def related(words: Sequence[str]) -> list[list[tuple[str, str]]]:
    """For each English word or phrase, the relation and the other end of its edges, in either direction."""
    import conceptnet_lite

    # Given a path with no file, `connect` would download gigabytes.
    conceptnet_lite.connect(conceptnet.require())
    try:
        english = conceptnet_lite.Language.get_or_none(name="en")
        return [
            sorted(set(_edges("_".join(w.lower().split()), english.id))) if english else [] for w in words
        ]
    finally:
        conceptnet_lite.db.db.close()


def relation(spelling: str) -> str:
    """The database's name for a relation that is spelt as in IsA, /r/IsA or is_a."""
    known = triples.relations()
    if triples.letters(spelling) not in known:  # A table of triples may bring relations of its own.
        known = {triples.letters(name): name for name in conceptnet.relations()} | known
    if (name := known.get(triples.letters(spelling))) is None:
        raise DplError(
            f"ConceptNet has no relation {spelling!r}. It has: {', '.join(sorted(known.values()))}."
        )
    return name


def _edges(text: str, language: int) -> Iterator[tuple[str, str]]:
    from conceptnet_lite import Concept, Edge, Label, Relation

    # Languages are compared here: in SQL, they tempt the planner to scan every English label.
    labels = [label.id for label in Label.select().where(Label.text == text) if label.language_id == language]
    concepts = [concept.id for concept in Concept.select(Concept.id).where(Concept.label.in_(labels))]
    for near, far in ((Edge.start, Edge.end), (Edge.end, Edge.start)) if concepts else ():
        query = Edge.select(Relation.name, Label.text, Label.language).where(near.in_(concepts))
        rows = query.join(Relation).switch(Edge).join(Concept, on=far == Concept.id).join(Label).tuples()
        yield from ((relation, other.replace("_", " ")) for relation, other, id in rows if id == language)
