"""A language model as a labeling function, which also rules on each statement."""

from dataclasses import dataclass
from numbers import Integral, Real

from dpl.errors import DplError
from dpl.functions.decorators import DEFAULT_PRIOR, LabelingFunction
from dpl.functions.judge.consulting import Consultant
from dpl.functions.judge.prompt import FORMAT, TASK
from dpl.functions.judge.server import Server


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Judge(LabelingFunction):
    function: Consultant

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.budget is None:
            raise DplError(f"{self.name}: a judge needs a budget. With budget=1.0 it sees every question.")


def llm_judge(
    model: str,
    base_url: str | None = None,
    *,
    budget: int | float = 100,
    key_env: str | None = None,
    prompt: str = TASK,
    name: str = "judge",
    weight: float = DEFAULT_PRIOR,
    shortlist: int | None = None,
    concurrency: int = 4,
    timeout: float = 300,
    max_tokens: int = 2048,
    version: object = None,
) -> LabelingFunction:
    """Ask a language model for the evidence and the verdicts of the questions that are most in doubt.

    Args:
        model: Its name on the server.
        base_url: Any OpenAI-compatible server. By default, OPENAI_BASE_URL, or else OpenAI's own.
        budget: The most questions that it is asked about, a call for each. A float is a share.
        key_env: The environment variable that holds the server's key. Without it, only OpenAI's own server
            is sent a key, from OPENAI_API_KEY.
        prompt: What the model is to do. The forms of the material and of the reply are described after it.
        name: Its name in the weights, and in `--budget`.
        weight: Your prior belief, in log-odds. Learning corrects it, and its verdicts count by the result.
        shortlist: How many sentences it is shown for each statement; by default, 24.
        concurrency: The most calls that are under way at once.
        timeout: The seconds to wait for one reply.
        max_tokens: The longest reply, with any reasoning that comes before it.
        version: Change it to discard cached replies, when the server has another model under that name.
    """
    for option, text in (("model", model), ("prompt", prompt)):
        if not isinstance(text, str) or not text.strip():
            raise DplError(f"{name}: {option} is a text that is not empty.")
    for option, value, kind in (("timeout", timeout, Real), ("max_tokens", max_tokens, Integral)):
        if not isinstance(value, kind) or not value > 0:
            raise DplError(f"{name}: {option} is a number above 0, not {value!r}.")
    server = Server.at(base_url, key_env)
    return Judge(
        function=Consultant(model, server, f"{prompt}\n\n{FORMAT}", version, timeout, max_tokens),
        name=name,
        weight=weight,
        budget=budget,
        batch=True,
        shortlist=shortlist,
        concurrency=concurrency,
    )
