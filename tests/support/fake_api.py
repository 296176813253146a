"""A chat API on loopback that does what a test tells it to."""

import json
import threading
import time
import zlib
from dataclasses import dataclass, field

from tests.support.loopback import Handler, LoopbackServer

DROP = object()


@dataclass
class Response:
    status: int
    body: object
    headers: dict = field(default_factory=dict)


def completion(text, finish_reason="stop", **message):
    choice = {"index": 0, "finish_reason": finish_reason}
    choice["message"] = {"role": "assistant", "content": text, **message}
    usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
    return Response(
        200, {"id": "1", "object": "chat.completion", "choices": [choice], "usage": usage}
    )


def by_prompt(body, number):
    """A reply that depends on the prompt alone, and suits yes/no, numbers or karate's classes."""
    text = body["messages"][-1]["content"]
    choices = (
        ["Yes", "No"] if "Yes/No" in text else ["Mr. Hi", "Officer"] if "Officer" in text else "12"
    )
    return completion(f"«ANSWER» {choices[zlib.crc32(text.encode()) // 7 % 2]}")


def failure(status, message="failed", code=None, headers=None):
    error = {"message": message, "type": code or "error", "code": code}
    return Response(status, {"error": error}, headers or {})


class FakeAPI(LoopbackServer):
    """`respond(body, number)` gives a `Response`, or `DROP` to hang up. Numbers start at 0.

    /v1/models tells `weights` as vLLM would, or only a name if that is None, and /metrics tells
    when the server `started`. `pages` holds other answers to a GET, by path. Each GET is noted in
    `inquiries`, and not in `bodies` or `headers`.
    """

    def __init__(self, delay=0.0):
        super().__init__(_ChatHandler)
        self.url += "/v1"
        self.delay = delay
        self.respond = lambda body, number: completion("«ANSWER» Yes")
        self.bodies, self.headers = [], []
        self.weights, self.started = "first", 2000
        self.pages, self.inquiries, self.inquiry_headers = {}, [], []
        self.in_flight = self.most_in_flight = 0
        self.lock = threading.Lock()

    @property
    def overrides(self):
        return ["llm=server", "llm.model=fake", f"llm.base_url={self.url}"]

    def page(self, path):
        if path in self.pages:
            page = self.pages[path]
            return page if isinstance(page, Response) else Response(200, page)
        if path == "/metrics" and self.started is not None:
            return Response(200, f"# HELP\nprocess_start_time_seconds {self.started:e}\n".encode())
        if path != "/v1/models":
            return failure(404, "Not Found")
        card = {"id": "fake", "object": "model", "created": len(self.inquiries)}
        if self.weights is not None:
            card |= {"owned_by": "vllm", "root": f"/served/{self.weights}"}
        return Response(200, {"object": "list", "data": [card]})


class _ChatHandler(Handler):
    def do_GET(self):
        self.server.inquiries.append(self.path)
        self.server.inquiry_headers.append({k.title(): v for k, v in self.headers.items()})
        self.send(self.server.page(self.path))

    def do_POST(self):
        api = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with api.lock:
            number = len(api.bodies)
            api.bodies.append(body)
            api.headers.append({k.title(): v for k, v in self.headers.items()})
            api.in_flight += 1
            api.most_in_flight = max(api.most_in_flight, api.in_flight)
        time.sleep(api.delay)
        response = api.respond(body, number)
        with api.lock:
            api.in_flight -= 1
        self.send(response)

    def send(self, response):
        if response is DROP:
            self.close_connection = True
            return
        raw = (
            response.body
            if isinstance(response.body, bytes)
            else json.dumps(response.body).encode()
        )
        self.reply(response.status, raw, {"Content-Type": "application/json", **response.headers})
