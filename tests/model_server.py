"""A stand-in for a model's API on the loopback address, for the real litellm to call."""

import json
import socket
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

KEY = "sk-test-0123456789abcdef"


def reply(content=None, finish="stop", **message):
    content = json.dumps(content) if isinstance(content, dict) else content
    choice = {"index": 0, "finish_reason": finish, "message": {"role": "assistant", "content": content, **message}}
    return (
        200,
        {
            "id": "x",
            "object": "chat.completion",
            "model": "m",
            "choices": [choice],
            "usage": {"prompt_tokens": 1000, "completion_tokens": 100},
        },
        {},
    )


def verdict(value="pass", **more):
    return reply({"reason": "Because.", "quote": "", "value": value, **more})


def failure(status, message, **headers):
    return status, {"error": {"message": message}}, {name.replace("_", "-"): value for name, value in headers.items()}


def call(name, **arguments):
    return reply(
        finish="tool_calls",
        tool_calls=[{"id": "c", "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}],
    )


class Server(ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.answer = lambda request: verdict()
        self.requests, self.times = [], []
        self.options = ("--api-base", f"http://127.0.0.1:{self.server_port}/v1", "--yes")

    @property
    def prompts(self):
        return [request["messages"][-1]["content"] for request in self.requests]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        self.server.times.append(time.monotonic())
        status, body, headers = self.server.answer(request)
        data = json.dumps(body).encode()
        with suppress(OSError):
            self.send_response(status)
            for header in {"Content-Type": "application/json", "Content-Length": len(data), **headers}.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    """The server, with every other address and name refused before it is tried."""
    strays, connect, look_up = [], socket.socket.connect, socket.getaddrinfo

    def only_ours(original, host_of):
        def guarded(*arguments, **options):
            if host_of(arguments) != "127.0.0.1":
                strays.append(host_of(arguments))
                raise OSError("only the loopback server may be reached")
            return original(*arguments, **options)

        return guarded

    monkeypatch.setattr(socket.socket, "connect", only_ours(connect, lambda arguments: arguments[1][0]))
    monkeypatch.setattr(socket, "getaddrinfo", only_ours(look_up, lambda arguments: arguments[0]))
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Server() as running:
        threading.Thread(target=running.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
        yield running
        running.shutdown()
    assert strays == []
