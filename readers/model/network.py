"""A Hugging Face encoder that reads pairs of texts, window by window."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch
import transformers
from torch import Tensor
from torch.utils.checkpoint import checkpoint

import dpl

from .recipes import Recipe

# Windows of like length go through together. On a CPU, small groups waste least on padding.
TOKENS_PER_PASS = {"cpu": 512, "cuda": 16384}
# A step keeps the activations of this many tokens. Those of any more are computed again when they are needed.
TOKENS_KEPT = {"cpu": 2560, "cuda": 16384}


@dataclass(frozen=True)
class Window:
    logits: Tensor  # [labels], or for spans [tokens, 2]: start and end.
    encoding: Any  # The tokenizer's `Encoding`, with offsets.


class Network(torch.nn.Module):
    def __init__(
        self, name: str, recipe: Recipe, *, spans: bool, trained: bool, local_files_only: bool = False
    ):
        """With `spans`, a head on every token. A `trained` one is a reader's own. None of its code is run."""
        super().__init__()
        options: dict[str, Any] = {
            "trust_remote_code": False,
            "local_files_only": local_files_only or trained,
        }
        config = transformers.AutoConfig.from_pretrained(name, **options)
        # A configuration can name a kernel to fetch, a quantizer to import, or a pickle to read weights from.
        config._attn_implementation = None
        if trained and (foreign := {"quantization_config", "transformers_weights"} & vars(config).keys()):
            raise ValueError(f"a reader's config.json has no {min(foreign)}")
        kind: Any = transformers.AutoModelForSequenceClassification
        if spans:
            kind, config.num_labels = transformers.AutoModelForQuestionAnswering, 2
        self.tokenizer: Any = transformers.AutoTokenizer.from_pretrained(name, **options)
        self.encoder, loading = kind.from_pretrained(
            name,
            config=config,
            dtype=torch.float32,
            ignore_mismatched_sizes=not trained,
            use_safetensors=trained or None,
            output_loading_info=True,
            **options,
        )
        if trained and loading["missing_keys"]:
            raise dpl.DplError(f"the model {name} was not trained for this head, or is damaged.")
        if not self.tokenizer.is_fast or self.tokenizer.pad_token_id is None:
            raise dpl.DplError(f"{name} is not an encoder with a fast tokenizer and a padding token.")
        self._spans, self._length = spans, recipe.max_length
        self._stride = min(recipe.stride, recipe.max_length // 3)
        limit = min(self.tokenizer.model_max_length, getattr(config, "max_position_embeddings", self._length))
        if self._length > limit:
            raise dpl.DplError(
                f"{name} reads {limit} tokens at most, so max_length cannot be {self._length}."
            )
        if config.model_type == "deberta-v2" and config.relative_attention:
            for layer in self.encoder.base_model.encoder.layer:
                layer.attention.self.register_forward_pre_hook(_only_near_positions, with_kwargs=True)

    @classmethod
    def load(cls, name: str, recipe: Recipe, *, spans: bool = False, trained: bool = False) -> "Network":
        network = dpl.plugins.load_model(partial(cls, recipe=recipe, spans=spans, trained=trained), name)
        return network.to(dpl.plugins.current_device()).eval()

    @property
    def outputs(self) -> dict[str, int]:
        """The position of each output of a classifier, by its name in lower case."""
        return {label.casefold(): index for index, label in self.encoder.config.id2label.items()}

    def set_outputs(self, wanted: Mapping[str, int | None]) -> None:
        """Give a classifier these outputs. Each starts as the present one at that position, or afresh."""
        config = self.encoder.config
        name, old = [pair for pair in self.encoder.named_modules() if isinstance(pair[1], torch.nn.Linear)][
            -1
        ]
        new = torch.nn.Linear(old.in_features, len(wanted), old.bias is not None, old.weight.device)
        with torch.no_grad():
            for own, earlier in zip(new.parameters(), old.parameters(), strict=True):
                own.normal_(std=getattr(config, "initializer_range", 0.02))
                for row, source in enumerate(wanted.values()):
                    own[row] = own[row] if source is None else earlier[source]
        self.encoder.set_submodule(name, new)
        config.id2label, config.label2id = dict(enumerate(wanted)), {n: i for i, n in enumerate(wanted)}

    def freeze(self, recipe: Recipe) -> None:
        """The backward pass, two thirds of the work, stops at the lowest layer that learns."""
        base, depth = self.encoder.base_model, self.encoder.config.num_hidden_layers
        stacks = (m for m in base.modules() if isinstance(m, torch.nn.ModuleList) and len(m) == depth)
        if (frozen := int(recipe.frozen_layers * depth)) and (layers := next(stacks, None)):
            base.requires_grad_(False)
            for part in filter(None, [*list(layers)[frozen:], getattr(base, "pooler", None)]):
                part.requires_grad_(True)
        self.encoder.get_input_embeddings().requires_grad_(not recipe.freeze_embeddings)

    def forward(self, pairs: Sequence[tuple[str, str]]) -> list[list[Window]]:
        """The windows of each (question, passage)."""
        if not pairs:
            return []
        questions, passages = self._shortened([q for q, _ in pairs]), [p for _, p in pairs]
        # Span models were trained with the question first; inference models, with the premise first.
        texts = (questions, passages) if self._spans else (passages, questions)
        encoded = self.tokenizer(
            *texts,
            truncation="only_second" if self._spans else "only_first",
            max_length=self._length,
            stride=self._stride,
            return_overflowing_tokens=True,
            split_special_tokens=True,
        )
        logits = dict(self._logits(encoded))
        windows: list[list[Window]] = [[] for _ in pairs]
        for row, pair in enumerate(encoded["overflow_to_sample_mapping"]):
            windows[pair].append(Window(logits[row], encoded.encodings[row]))
        return windows

    def _shortened(self, questions: list[str]) -> list[str]:
        """A question may take half a window. It keeps its end, where an option stands."""
        most = self._length // 2 - 4
        encoded = self.tokenizer(
            questions, add_special_tokens=False, split_special_tokens=True, verbose=False
        )
        return [
            text[encoding.offsets[-most][0] :] if len(encoding) > most else text
            for text, encoding in zip(questions, encoded.encodings, strict=True)
        ]

    def _logits(self, encoded: Any) -> Iterator[tuple[int, Tensor]]:
        device, ids = self.encoder.device, encoded["input_ids"]
        padding = {"input_ids": self.tokenizer.pad_token_id, "attention_mask": 0, "token_type_ids": 0}
        waiting, kept = sorted(range(len(ids)), key=lambda row: -len(ids[row])), 0
        while waiting:
            width = len(ids[waiting[0]])
            size = max(1, TOKENS_PER_PASS[device.type] // width)
            rows, waiting = waiting[:size], waiting[size:]
            inputs = {
                name: torch.tensor(
                    [encoded[name][r] + [fill] * (width - len(ids[r])) for r in rows], device=device
                )
                for name, fill in padding.items()
                if name in encoded
            }
            if (kept := kept + width * len(rows)) > TOKENS_KEPT[device.type] and torch.is_grad_enabled():
                # Only the reentrant kind keeps no graph either, and it needs an input that wants a gradient.
                anchor = torch.zeros((), device=device, requires_grad=True)
                logits = checkpoint(self._run, inputs, anchor, use_reentrant=True)
            else:
                logits = self._run(inputs)
            yield from zip(rows, logits.float().cpu(), strict=True)

    def _run(self, inputs: dict[str, Tensor], *_: Tensor) -> Tensor:
        with dpl.plugins.using_device(str(self.encoder.device)), dpl.plugins.mixed_precision():
            output = self.encoder(**inputs)
        return torch.stack([output.start_logits, output.end_logits], 2) if self._spans else output.logits


def _only_near_positions(
    attention: Any, arguments: Any, options: dict[str, Any]
) -> tuple[Any, dict[str, Any]]:
    """DeBERTa attends to 512 relative positions, however short the text. Most are out of its reach."""
    embeddings = options[
        "rel_embeddings"
    ]  # [2 × the farthest distance, hidden], with distance 0 in the middle
    middle = len(embeddings) // 2
    attention.pos_ebd_size = reach = min(arguments[0].shape[1], middle)
    return arguments, options | {"rel_embeddings": embeddings[middle - reach : middle + reach]}
