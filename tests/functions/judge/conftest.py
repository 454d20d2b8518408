"""A mock of an OpenAI-compatible server, on this machine."""

import json
import os
import random
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import dpl
from dpl.functions import calling


class Mock(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests, self.headers, self.closing = [], [], threading.Event()
        self.respond = self.good

    def good(self, request):
        """It picks the sentences that speak of a ledger."""
        shown = self.material(request)
        evidence = [int(number) for number, text in shown["sentences"].items() if "ledger" in text]
        return self.ruling(*[(evidence, "supported")] * len(shown["statements"]))

    def ruling(self, *items, **options):
        statements = [{"evidence": evidence, "verdict": verdict} for evidence, verdict in items]
        return self.saying(json.dumps({"statements": statements}), **options)

    @staticmethod
    def saying(content, reason="stop", read=400):
        choice = {"index": 0, "finish_reason": reason, "message": {"role": "assistant", "content": content}}
        return 200, {"choices": [choice], "usage": {"prompt_tokens": read, "completion_tokens": 20}}

    @staticmethod
    def material(request):
        return json.loads(request["messages"][1]["content"])

    def judge(self, **options):
        return dpl.llm_judge("tiny", base_url=self.url, **options)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.requests.append(request)
        self.server.headers.append({name.lower(): value for name, value in self.headers.items()})
        if (response := self.server.respond(request)) is None:
            self.server.closing.wait()
            return
        status, body, *headers = response
        encoded = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for header in (("content-type", "application/json"), ("content-length", len(encoded)), *headers):
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(encoded)

    def log_message(self, *arguments): ...


@pytest.fixture
def serve(monkeypatch, empty_cache):
    monkeypatch.setattr(calling, "PAUSES", (0.001,) * len(calling.PAUSES))
    for name in [name for name in os.environ if name.startswith("OPENAI_")]:
        monkeypatch.delenv(name)
    started = []

    def serve():
        started.append(mock := Mock())
        threading.Thread(target=mock.serve_forever, args=(0.01,), daemon=True).start()
        return mock

    yield serve
    for mock in started:
        mock.closing.set()
        mock.shutdown()
        mock.server_close()


@pytest.fixture
def server(serve):
    return serve()


@pytest.fixture(scope="session")
def mills():
    """Nonsense, where a question borrows from its evidence and from elsewhere. Evidence names a ledger."""

    def record(n):
        draw = random.Random(n)
        text = [["".join(draw.choices("bdgklmnpraiou", k=6)) for _ in range(7)] for _ in range(5)]
        place = draw.randrange(5)
        borrowed = draw.sample(text[place], draw.randint(0, 3)) + [
            draw.choice(draw.choice(text)) for _ in range(3)
        ]
        text[place][draw.randrange(7)] = "ledger"
        question = {"id": f"q{n}", "question": f"Is mill {n} {' '.join(borrowed)}?", "answer": "yes"}
        sentences = [f"{' '.join(words)}." for words in text]
        return {"id": f"d{n}", "sentences": sentences, "questions": [question | {"evidence": [place]}]}

    return lambda count=4: dpl.load([record(n) for n in range(count)], language="en")
