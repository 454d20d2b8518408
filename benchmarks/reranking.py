"""A reranker on every sentence, as its users would write it. `speed.py` times this command.

python -m benchmarks.reranking EVERY INPUT...
"""

import sys

from sentence_transformers import CrossEncoder

import dpl

if __name__ == "__main__":
    every, *inputs = sys.argv[1:]
    pairs = [
        (" ".join([question.text, *(question.answers or ())]), sentence.text)
        for document in list(dpl.load(*inputs).documents)[:: int(every)]
        for question in document.questions
        for sentence in document.sentences
    ]
    CrossEncoder("cross-encoder/ms-marco-MiniLM-L6-v2").predict(pairs, show_progress_bar=False)
