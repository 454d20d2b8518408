"""The task's loss, and those that hold linked questions together."""

from collections.abc import Iterable, Mapping

from torch import Tensor, stack

from ..logic.links import Key, Link
from ..logic.opposites import Poles
from ..model.beliefs import SingleAnswer


def total_loss(log_p: Mapping[Key, Tensor], links: Iterable[Link], weights: Mapping[str, float]) -> Tensor:
    """`log_p` holds log p(a | q) of each question's correct answer.

        L_sym   = | log p(a | q) − log p(a_sym | q_sym) |
        L_trans = | log p(a1 | q1) + log p(a2 | q2) − log p(a_trans | q_trans) |

    Each is summed over its links and, like the task's loss, divided by the number of questions.
    A question with no partner therefore adds nothing to them.
    """
    loss = -stack(list(log_p.values())).sum()
    for link in links:
        if all(key in log_p for key in link.keys):
            *sources, target = (log_p[key] for key in link.keys)
            loss = loss + weights[link.relation] * (sum(sources) - target).abs()
    return loss / len(log_p)


def disagreement(first: SingleAnswer, second: SingleAnswer, labels: Poles, reverses: bool) -> Tensor:
    """Half the symmetric Kullback-Leibler divergence between two beliefs, once one is turned round.

    Where L_sym compares the correct answers' probabilities alone, this compares those of every answer.
    """
    turned = [str(labels.opposite(label)) if reverses else label for label in labels.labels]
    log_p = stack([first.log_probability([label]) for label in labels.labels])
    log_q = stack([second.log_probability([label]) for label in turned])
    possible = log_p.isfinite() & log_q.isfinite()  # A passage may lack one of two names.
    log_p, log_q = log_p[possible], log_q[possible]
    return (log_p.exp() - log_q.exp()) @ (log_p - log_q) / 2
