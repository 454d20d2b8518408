"""A Hugging Face encoder that reads pairs of texts, window by window."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import torch
import transformers
from torch import Tensor

import dpl

from .recipes import Recipe
from .tasks import Task

# Windows of like length go through together. On a CPU, small groups waste least on padding.
TOKENS_PER_PASS = {"cpu": 2048, "cuda": 32768}


@dataclass(frozen=True)
class Window:
    logits: Tensor  # [labels], or for spans [tokens, 2]: start and end.
    encoding: Any  # The tokenizer's `Encoding`, with offsets.


class Network(torch.nn.Module):
    def __init__(self, model: Any, tokenizer: Any, task: Task, recipe: Recipe) -> None:
        super().__init__()
        self.encoder, self.tokenizer = model, tokenizer
        self._spans, self._length = task.head == "span", recipe.max_length
        self._stride = min(recipe.stride, recipe.max_length // 3)

    def forward(self, pairs: Sequence[tuple[str, str]]) -> list[list[Window]]:
        """The windows of each (question, passage)."""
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
        waiting = sorted(range(len(ids)), key=lambda row: -len(ids[row]))
        with _mixed_precision(device):
            while waiting:
                width = len(ids[waiting[0]])
                size = max(1, TOKENS_PER_PASS[device.type] // width)
                rows, waiting = waiting[:size], waiting[size:]
                inputs = {
                    name: torch.tensor([encoded[name][r] + [fill] * (width - len(ids[r])) for r in rows])
                    for name, fill in padding.items()
                    if name in encoded
                }
                output = self.encoder(**{name: values.to(device) for name, values in inputs.items()})
                logits = (
                    torch.stack([output.start_logits, output.end_logits], 2) if self._spans else output.logits
                )
                yield from zip(rows, logits.float().cpu(), strict=True)


def load_network(name: str, task: Task, recipe: Recipe, *, trained: bool = False) -> Network:
    """An encoder with the task's head, which is new unless it has one that fits. None of its code is run."""
    transformers.logging.disable_progress_bar()
    transformers.logging.set_verbosity_error()  # A new head is reported at length, as if it were a fault.
    try:
        # What was fetched before loads with no network, and with no minutes of retrying for one.
        try:
            model, tokenizer, missing = _pretrained(name, task, trained, local=True)
        except (OSError, ValueError):
            if trained:
                raise
            model, tokenizer, missing = _pretrained(name, task, trained, local=False)
    except Exception as error:  # The hub, safetensors and each architecture raise their own.
        cause = str(error).strip().partition("\n")[0][:200]
        raise dpl.DplError(f"cannot fetch or load the model {name} ({cause}).") from error
    if trained and missing:
        raise dpl.DplError(f"the model {name} was not trained for the {task.head} head, or is damaged.")
    if not tokenizer.is_fast or tokenizer.pad_token_id is None:
        raise dpl.DplError(
            f"{name} is not an encoder with a fast tokenizer and a padding token. Name one that is."
        )
    positions = getattr(model.config, "max_position_embeddings", recipe.max_length)
    limit = min(tokenizer.model_max_length, positions)
    if recipe.max_length > limit:
        raise dpl.DplError(
            f"{name} reads {limit} tokens at most, so max_length cannot be {recipe.max_length}."
        )
    return Network(model, tokenizer, task, recipe).eval()


def _pretrained(name: str, task: Task, trained: bool, local: bool) -> tuple[Any, Any, bool]:
    """The model, its tokenizer, and whether any of its weights are new."""
    options: dict[str, Any] = {"trust_remote_code": False, "local_files_only": local}
    config = transformers.AutoConfig.from_pretrained(name, **options)
    # A configuration can name a kernel to fetch, a quantizer to import, or a pickle to read weights from.
    config._attn_implementation = None
    if trained and (foreign := sorted({"quantization_config", "transformers_weights"} & vars(config).keys())):
        raise ValueError(f"a reader's config.json has no {foreign[0]}")
    kind: Any = transformers.AutoModelForSequenceClassification
    if task.head == "span":
        kind, config.num_labels = transformers.AutoModelForQuestionAnswering, 2
    elif task.head == "classification":
        config.id2label = dict(enumerate(task.labels))
        config.label2id = {label: index for index, label in enumerate(task.labels)}
    elif entailment_index(config) is None:
        config.num_labels = 1
    tokenizer = transformers.AutoTokenizer.from_pretrained(name, **options)
    # Without its files, as after a download that was cut short, a tokenizer loads and knows no words.
    if len(tokenizer) <= len(tokenizer.all_special_tokens):
        raise ValueError("it has no tokenizer")
    model, loading = kind.from_pretrained(
        name,
        config=config,
        dtype=torch.float32,
        ignore_mismatched_sizes=not trained,
        use_safetensors=trained or None,
        output_loading_info=True,
        **options,
    )
    return model, tokenizer, bool(loading["missing_keys"])


def entailment_index(config: Any) -> int | None:
    """An inference model already has a head that judges an option, so it is kept."""
    return next((i for i, label in config.id2label.items() if label.casefold() == "entailment"), None)


def choose_device(name: str | None) -> torch.device:
    """With None, a GPU if there is one."""
    present = ["cpu", *["cuda"] * torch.cuda.is_available()]
    if name is not None and name not in present:
        raise dpl.DplError(
            f"this machine has no device {name!r}. It has: {', '.join(present)}. "
            "CUDA_VISIBLE_DEVICES picks among several GPUs."
        )
    return torch.device(name or present[-1])


def _mixed_precision(device: torch.device) -> torch.autocast:
    """bfloat16 where the hardware is quick at it. Intel's is not, without AMX."""
    if device.type == "cpu":
        cpu = torch.cpu.get_capabilities()
        native = bool(cpu.get("amx_bf16") or (cpu.get("avx512_bf16") and "AMD" in cpu["cpu_name"]))
    else:
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.autocast(device.type, torch.bfloat16, native)
