"""Label probabilities of a text or a pair of texts: sentiment, inference and the like."""

from collections.abc import Sequence

import numpy as np

from dpl.models.transformer import Network


class Classifier(Network):
    head = "SequenceClassification"

    def classify(self, inputs: Sequence[str | tuple[str, str]]) -> list[dict[str, float]]:
        from scipy.special import expit, softmax

        config = self.model.config
        labels = [config.id2label[index].lower() for index in range(config.num_labels)]
        encoded = self.tokenizer(list(inputs), truncation=True, max_length=self.max_tokens)
        logits = np.concatenate(self.run(encoded, "logits"), dtype=np.float64)  # [inputs, labels]
        independent = len(labels) == 1 or config.problem_type == "multi_label_classification"
        probabilities = expit(logits) if independent else softmax(logits, axis=1)
        return [dict(zip(labels, row, strict=True)) for row in probabilities.tolist()]
