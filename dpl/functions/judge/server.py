"""An OpenAI-compatible server, through the official client."""

import os
import re
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from dpl.errors import DplError
from dpl.functions.judge.prompt import Brief, tokens
from dpl.system.distribution import how_to_install

OPENAI = "https://api.openai.com/v1"
CUT_PROMPT = "were to a prompt that the server had cut (give the model a longer context)"
CUT_REPLY = "were cut short (raise max_tokens, or give the model a longer context)"
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
# The client adds whatever the OPENAI_ variables hold, which is for no other server to see.
_PLAIN_HEADERS = {"host", "accept", "accept-encoding", "connection", "content-length", "content-type"}
_PLAIN_HEADERS |= {"user-agent", "x-stainless-raw-response"}  # The client reads the last one back.
_SMALLEST_CONTEXT = 256  # Tokens. A server that reports fewer has not counted them.


@dataclass(frozen=True)
class Server:
    url: str
    key_env: str | None  # Only the variable's name is ever held.

    @classmethod
    def at(cls, url: str | None, key_env: str | None) -> "Server":
        if find_spec("openai") is None:
            raise DplError(f"a judge needs the openai package. {how_to_install('judge')}")
        usual = os.environ.get("OPENAI_BASE_URL") or OPENAI
        url = (usual if url is None else str(url)).strip().rstrip("/")
        # Neither message repeats what it was given, which may be a key.
        if not _is_plain_address(url):
            raise DplError(
                "a judge's server is an address such as http://localhost:11434/v1, "
                "with no name, password or query in it."
            )
        if key_env is not None and not re.fullmatch(r"[A-Z_][A-Z0-9_]*", str(key_env)):
            raise DplError("key_env is the name of an environment variable, such as MY_KEY, and not the key.")
        return cls(url, key_env or ("OPENAI_API_KEY" if _is_openai(url) and _is_openai(usual) else None))

    def key(self) -> str | None:
        if self.key_env is None:
            return None
        key = os.environ.get(self.key_env, "").strip()
        if not re.fullmatch(r"[!-~]+", key):
            raise DplError(
                f"the judge's server, {self.url}, needs a key in the environment variable {self.key_env}, "
                f"which {'holds something else' if key else 'is not set'}. "
                "For another server, give base_url= or --judge-url."
            )
        return key


class Reply(NamedTuple):
    text: str = ""
    problem: str | None = None  # Completes "N replies …".
    input_tokens: int = 0
    output_tokens: int = 0
    is_final: bool = True  # False if the server may well do better, once it is set up differently.


class Trouble(Exception):
    """A failed request, worded with no key in it. `calling` reads the rest, to decide on another attempt."""

    def __init__(self, message: str, response: Any = None) -> None:
        super().__init__(message)
        self.response = response


class Chat:
    """An open connection, which learns what its model refuses to be told."""

    def __init__(self, server: Server, model: str, timeout: float, max_tokens: int) -> None:
        import openai

        self._server, self._model, self._timeout, self._key = server, model, timeout, server.key()
        self._options: dict[str, Any] = {"temperature": 0, "max_tokens": max_tokens}
        transport = openai.DefaultAsyncHttpxClient(
            follow_redirects=False,
            trust_env=urlsplit(server.url).hostname not in _THIS_MACHINE,  # Or a proxy would see the text.
            event_hooks={"request": [self._address]},
        )
        self._client = openai.AsyncOpenAI(
            base_url=server.url, api_key="unused", timeout=timeout, max_retries=0, http_client=transport
        )

    async def close(self) -> None:
        await self._client.close()

    async def ask(self, task: str, brief: Brief) -> Reply:
        import openai

        options = dict(self._options)
        try:
            raw = await self._client.chat.completions.with_raw_response.create(
                model=self._model,
                messages=[{"role": "system", "content": task}, {"role": "user", "content": brief.text}],
                response_format={
                    "type": "json_schema",
                    "json_schema": {"name": "rulings", "strict": True, "schema": brief.schema},
                },
                **options,
            )
        except openai.APITimeoutError:
            raise Trouble(f"it did not answer within {self._timeout:g} s (timeout= allows more)") from None
        except openai.APIConnectionError:
            raise Trouble("it cannot be reached") from None
        except openai.APIStatusError as error:
            status, said = error.status_code, self._said(error)
            if status == 400 and self._gives_up(options, said):
                return await self.ask(task, brief)
            if status in (400, 413, 422):  # One document's length or content must not end the run.
                return Reply(problem=f"were refusals by the server ({said})", is_final=False)
            raise Trouble(f"it answered {status} ({said})", error.response) from None
        return _read(raw.http_response, tokens(brief.text), tokens(task))

    async def _address(self, request: Any) -> None:
        if not _is_openai(self._server.url):
            for name in set(request.headers) - _PLAIN_HEADERS:
                del request.headers[name]
        if self._key:
            request.headers["authorization"] = f"Bearer {self._key}"

    def _gives_up(self, sent: dict[str, Any], complaint: str) -> bool:
        """Reasoning models refuse max_tokens, and some any temperature."""
        refused = [name for name in ("max_tokens", "temperature") if name in sent and name in complaint]
        if not refused or "support" not in complaint.lower():
            return False
        self._options.pop(refused[0], None)
        if refused[0] == "max_tokens":
            self._options["max_completion_tokens"] = sent["max_tokens"]
        return True

    def _said(self, error: Any) -> str:
        name = self._server.key_env
        if error.status_code in (401, 403):  # Such a message may quote a part of the key.
            return (
                f"check the key in {name}"
                if name
                else "name its key's variable in key_env or --judge-key-env"
            )
        said = str(
            error.body.get("message", error.body) if isinstance(error.body, dict) else error.body or ""
        )
        said = said.replace(self._key, "…") if self._key else said
        said = "".join(filter(str.isprintable, " ".join(said.split())))[:200]
        hint = "check the model's name, and whether the address should end in /v1"
        return f"{said}; {hint}".removeprefix("; ") if error.status_code == 404 else said


def _read(response: Any, material: int, task: int) -> Reply:
    """`material` and `task` are the estimated tokens of the prompt's two parts."""
    try:
        body = response.json()
        choice, usage = body["choices"][0], body.get("usage") or {}
        text, reason = choice["message"].get("content") or "", choice.get("finish_reason")
        read, written = (int(usage.get(name) or 0) for name in ("prompt_tokens", "completion_tokens"))
    except (ValueError, LookupError, TypeError, AttributeError):
        return Reply(problem="were no chat completions (check the server's address)", is_final=False)
    # Ollama cuts a prompt in silence. It then reports just its context's size, or far too little.
    is_full = read >= 2048 and not (read & (read - 1) and read & (read + 1)) and read < material + task
    if is_full or _SMALLEST_CONTEXT <= read < material / 2:
        return Reply("", CUT_PROMPT, read, written, is_final=False)
    return Reply(str(text), CUT_REPLY if reason == "length" else None, read, written)


def _is_plain_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        is_plain = parts.port != 0 and parts.scheme in ("http", "https") and bool(parts.hostname)
    except ValueError:
        return False
    return is_plain and not re.search(r"[@?#\\\s]", url)


def _is_openai(url: str) -> bool:
    return f"{url}/".startswith("https://api.openai.com/")
