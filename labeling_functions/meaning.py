"""Matches in meaning, from sentence-transformers models."""

import dpl


# On the tuning data, encoding the sentences beyond the candidates gains nothing, even in long documents.
@dpl.labeling_function(kind="score", shortlist=12)
def embedding_similarity(x: dpl.Instance) -> float:
    """The sentence's embedding is close to the question's and the answer's."""
    answers = [float(x.sentence.embedding @ part.embedding) for part in x.question.stated]
    return float(x.sentence.embedding @ x.question.embedding) + sum(answers) / max(len(answers), 1)


@dpl.labeling_function(kind="score", shortlist=4)
def reranker(x: dpl.Instance) -> float:
    """A search reranker finds the sentence relevant to the question and answer."""
    return x.relevance()
