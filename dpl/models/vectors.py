"""Arithmetic on word vectors."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from dpl.errors import DplError


def mean_input_embeddings(encoder: Any, texts: Sequence[str]) -> np.ndarray:
    """The mean of each text's rows in a sentence encoder's embedding table. No layer of it runs."""
    network = encoder.transformers_model
    if network is None:
        raise DplError("word vectors need an encoder that is a transformer, or a spacy_model with vectors.")
    table = network.get_input_embeddings().weight.detach()
    pieces = encoder.tokenizer(list(texts), add_special_tokens=False, truncation=False)["input_ids"]
    return np.stack([table[ids].float().sum(0).cpu().numpy() / max(len(ids), 1) for ids in pieces])


def alignment(wanted: np.ndarray, offered: np.ndarray) -> np.ndarray:
    """Each wanted token's best cosine, times its share. An encoder gives telling tokens longer vectors."""
    lengths = np.square(wanted).sum(1)
    best = (unit_length(wanted) @ unit_length(offered).T).max(1, initial=0)
    return (best * lengths / lengths.sum()).astype(np.float32)


def unit_length(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
