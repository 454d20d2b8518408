"""The task's loss, and the two that hold linked questions together."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from torch import Tensor


class Tie(NamedTuple):
    """A link between examples, by position: the answers to `premises` imply the one to `conclusion`."""

    relation: str
    premises: tuple[int, ...]
    conclusion: int

    @property
    def members(self) -> tuple[int, ...]:
        return (*self.premises, self.conclusion)


def total_loss(log_p: Tensor, ties: Sequence[Tie], weights: Mapping[str, float]) -> Tensor:
    """`log_p` is [examples]: log p(a | q) of each correct answer.

        L_sym   = | log p(a | q) − log p(a_sym | q_sym) |
        L_trans = | log p(a1 | q1) + log p(a2 | q2) − log p(a_trans | q_trans) |

    Each is summed over its links and, like the task's loss, divided by the number of examples.
    An example with no partner therefore adds nothing to them.
    """
    loss = -log_p.sum()
    for relation, premises, conclusion in ties:
        loss = loss + weights[relation] * (log_p[list(premises)].sum() - log_p[conclusion]).abs()
    return loss / len(log_p)
