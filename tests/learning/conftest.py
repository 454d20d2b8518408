import random
import zlib

import pytest

import dpl


def made_up_word(generator):
    return "".join(generator.choice("bdgklmnprt") + generator.choice("aiou") for _ in range(3))


@pytest.fixture(scope="session")
def invent():
    """Makes a corpus of nonsense words, whose questions borrow from evidence and other sentences."""

    def invent(documents, size=2, borrowed=(0, 3), sentences=8, noise=2, scattered=False):
        generator, records = random.Random(0), []
        for _ in range(documents):
            text = [[made_up_word(generator) for _ in range(7)] for _ in range(sentences)]
            questions = []
            for _ in range(3):
                reach = sentences if scattered else size + 1
                start = generator.randint(0, sentences - reach)
                evidence = sorted(generator.sample(range(start, start + reach), size))
                words = [
                    w for i in evidence for w in generator.sample(text[i][1:], generator.randint(*borrowed))
                ]
                words += [generator.choice(generator.choice(text)) for _ in range(noise)]
                answer = text[generator.choice(evidence)][0]
                questions.append(
                    {"question": f"What {' '.join(words)}?", "answer": answer, "evidence": evidence}
                )
            records.append({"sentences": [f"{' '.join(words)}." for words in text], "questions": questions})
        return dpl.load(records)

    return invent


@pytest.fixture(scope="session")
def corpus(invent):
    return invent(120, noise=3)


@pytest.fixture(scope="session")
def firing(corpus):
    """Makes a function that fires at known rates on the corpus's evidence and on the rest."""

    def firing(name, on_evidence, on_rest, seed=None, vote=dpl.EVIDENCE, otherwise=dpl.ABSTAIN, **options):
        @dpl.labeling_function(name=name, cache=False, **options)
        def fires(x):
            draw = random.Random(zlib.crc32(repr((seed or name, x.question.key, x.sentence.index)).encode()))
            rate = on_evidence if x.sentence.index in corpus.gold[x.question.key] else on_rest
            return vote if draw.random() < rate else otherwise

        return fires

    return firing


@pytest.fixture(scope="session")
def judge(firing):
    """Makes a function that votes on every sentence, and is right that often."""
    return lambda accuracy, name="judge", **options: firing(
        name, accuracy, 1 - accuracy, otherwise=dpl.NOT_EVIDENCE, **options
    )


@pytest.fixture(scope="session")
def forms():
    """The same four questions of every document. Each is answered by a clause that shares no word with it."""
    generator, cues, records = random.Random(0), ["lapses", "arbitration", "indemnity", "royalty"], []
    for _ in range(60):
        text = [[made_up_word(generator) for _ in range(6)] for _ in range(40)]
        places, questions = generator.sample(range(40), len(cues)), []
        for number, (cue, place) in enumerate(zip(cues, places, strict=True)):
            text[place][generator.randrange(6)] = cue
            # Words of the question lead to the right clause half of the time.
            text[place if generator.random() < 0.5 else generator.randrange(40)].append(f"topic{number}")
            questions.append(
                {"question": f"It deals with topic{number}.", "answer": "true", "evidence": [place]}
            )
        records.append({"sentences": [f"{' '.join(words)}." for words in text], "questions": questions})
    return dpl.load(records, language="en")
