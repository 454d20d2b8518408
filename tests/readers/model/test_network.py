"""What makes training quick and small must not change what it computes."""

import pytest
import torch
import transformers
from dpl_readers.model import network as networks
from dpl_readers.model.network import Network
from dpl_readers.model.recipes import Recipe


@pytest.fixture(scope="module")
def deberta(tiny, tmp_path_factory):
    """With DeBERTa-v3's kind of attention, and 16 relative positions each way."""
    folder = tmp_path_factory.mktemp("deberta")
    (tokenizer := transformers.AutoTokenizer.from_pretrained(tiny["encoder"])).save_pretrained(folder)
    sizes = {"hidden_size": 16, "intermediate_size": 32, "num_hidden_layers": 4, "num_attention_heads": 2}
    relative = {"relative_attention": True, "position_buckets": 16, "pos_att_type": ["p2c", "c2p"]}
    shared = {"share_att_key": True, "norm_rel_ebd": "layer_norm", "pooler_hidden_size": 16}
    config = transformers.DebertaV2Config(
        vocab_size=len(tokenizer),
        max_position_embeddings=64,
        initializer_range=0.5,
        **sizes,
        **relative,
        **shared,
    )
    torch.manual_seed(0)
    transformers.DebertaV2ForSequenceClassification(config).save_pretrained(folder)
    return str(folder)


@pytest.mark.parametrize("sentences", [1, 2, 9])
def test_leaving_out_far_positions_changes_no_logit(deberta, sentences):
    network, text = Network.load(deberta, Recipe(max_length=64)), "the boat is red . " * sentences
    [[window]] = network([("red ?", text)])
    plain = transformers.AutoModelForSequenceClassification.from_pretrained(deberta)
    expected = plain(**network.tokenizer(text, "red ?", return_tensors="pt")).logits[0]
    assert torch.allclose(window.logits, expected, atol=1e-4)


def test_no_gradient_reaches_the_frozen_layers(deberta):
    network = Network.load(deberta, recipe := Recipe(max_length=64, frozen_layers=0.5))
    network.freeze(recipe)
    needed = []
    for layer in network.encoder.deberta.encoder.layer:
        layer.register_forward_hook(lambda layer, inputs, output: needed.append(output[0].requires_grad))
    network([("red ?", "the boat")])
    assert needed == [False, False, True, True]


def trained_on(network, sentences):
    """The bytes that the forward pass keeps for the backward one, and the gradient."""
    kept = []
    network.zero_grad()
    with torch.autograd.graph.saved_tensors_hooks(
        lambda t: kept.append(t.numel() * t.element_size()) or t, lambda t: t
    ):
        [windows] = network([("red ?", "the boat is red . the door is grey . " * sentences)])
    sum(window.logits[0] for window in windows).backward()
    return sum(kept), torch.cat([p.grad.ravel() for p in network.parameters() if p.grad is not None])


def test_memory_does_not_grow_with_the_passage_and_the_gradient_is_the_same(deberta, monkeypatch):
    network = Network.load(deberta, Recipe(max_length=64))
    monkeypatch.setitem(networks.TOKENS_KEPT, "cpu", 512)
    (short, _), (long, gradient) = trained_on(network, 40), trained_on(network, 160)
    monkeypatch.setitem(networks.TOKENS_KEPT, "cpu", 10**6)
    whole, expected = trained_on(network, 160)
    assert long < 1.01 * short < whole / 3
    assert torch.allclose(gradient, expected, rtol=1e-3, atol=1e-3)
