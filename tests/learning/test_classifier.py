import pytest
import torch

import dpl
from dpl.data.settings import Settings
from dpl.learning.classifier import Example, new_classifier
from dpl.models import Models


def refitted(marginals):
    """Forty questions in four folds. The first input tells which candidate is which."""
    classifier = new_classifier("frozen", Models(Settings()), seed=0)
    inputs = torch.randn(40, 4, 3, generator=torch.Generator().manual_seed(0)) / 10
    inputs[:, :, 0] += torch.tensor([3.0, 1, -1, -3])
    classifier.examples = [Example(rows, torch.arange(4), q % 4) for q, rows in enumerate(inputs)]
    return classifier.refit(marginals)


def test_each_half_is_scored_by_what_the_other_half_taught():
    first_half = torch.arange(40) % 4 < 2
    marginals = torch.where(first_half[:, None], torch.tensor([1.0, 1, 0, 0]), torch.tensor([0.0, 0, 1, 1]))
    prefers_first = refitted(marginals)[:, 0] > 0
    assert prefers_first.tolist() == (~first_half).tolist()


def test_the_classifiers_output_enters_the_next_posterior():
    ignored, heeded = (dpl.denoise(dpl.sample(), priors={"classifier": prior}) for prior in (0, 3))
    assert ignored.weights.weight["classifier"] == pytest.approx(0, abs=0.3)
    moved = [a.evidence != b.evidence for a, b in zip(ignored, heeded, strict=True)]
    assert sum(moved) > 5
