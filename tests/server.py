"""A scripted OpenAI-compatible server on loopback."""

import json
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "sk-invented/0123456789abcdef"


@dataclass
class Http:
    status: int = 200
    body: object = ""
    headers: dict = field(default_factory=dict)
    hangs: bool = False  # until the test ends
    trickles: bool = False
    breaks_off: bool = False


def said(text, finish="stop", **message):
    choice = {"message": {"content": text, **message}, "text": text, "finish_reason": finish}
    return Http(body={"choices": [choice]})


def failed(status, message, **headers):
    return Http(status, {"error": {"message": message}}, {k.replace("_", "-"): v for k, v in headers.items()})


@dataclass
class Received:
    path: str
    headers: dict
    body: dict
    time: float

    @property
    def prompt(self):
        return self.body.get("prompt") or self.body["messages"][0]["content"]


class Server(ThreadingHTTPServer):
    """It gives the answers of `script` in turn, and then the last again. One may be a function."""

    def __init__(self, *script):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.script, self.received = list(script), []
        self.lock, self.ended = threading.Lock(), threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.ended.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Clients hang up on purpose."""


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, body = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        with server.lock:
            answer = server.script[min(len(server.received), len(server.script) - 1)]
            server.received.append(received := Received(self.path, headers, body, time.monotonic()))
        answer = answer(received) if callable(answer) else answer
        answer = said(answer) if isinstance(answer, str) else answer
        if answer.hangs:
            server.ended.wait(60)
            return
        content = (answer.body if isinstance(answer.body, str) else json.dumps(answer.body)).encode()
        self.send_response(answer.status)
        length = len(content) + 10_000 * (answer.trickles or answer.breaks_off)
        for name, value in {"Content-Length": length, **answer.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        while answer.trickles and not server.ended.wait(0.02):
            self.wfile.write(b" ")
        self.wfile.write(content)

    def log_message(self, *_):
        pass
