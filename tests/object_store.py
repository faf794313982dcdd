"""A throw-away S3 server on loopback, behind a proxy that notes requests and can break them."""

import importlib.util
import logging
import os
import socket
import threading
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from pathlib import Path
from urllib.parse import quote, unquote

import pytest

from support import needs

DENIED = b"<Error><Code>AccessDenied</Code><Message>Access Denied</Message></Error>"
_numbers = count()


def environment(port):
    """Return settings with which nothing is asked of any other host."""
    return {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
        "AWS_ACCESS_KEY_ID": "testing",
        "AWS_SECRET_ACCESS_KEY": "testing",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "NO_PROXY": "127.0.0.1",
        "no_proxy": "127.0.0.1",
    }


class _Forwarding(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def forward(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = f"{self.command} {unquote(self.path)}"
        fault = self.server.fault(request)
        if fault == "deny":
            status, headers, data = 403, {"Content-Length": len(DENIED)}, DENIED
        else:
            status, headers, data = self.server.ask(self.command, self.path, body, dict(self.headers))
        if self.command == "GET" and "?" not in self.path:
            self.server.sent.append((request.split("/", 2)[2], len(data)))
        if fault == "cut":
            data = data[: len(data) // 2]
            headers["Content-Length"] = len(data)
        self.send_response_only(status)
        for name, value in headers.items():
            if name.lower() != "connection" and not (fault and "checksum" in name.lower()):
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else data)

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = forward


class S3(ThreadingHTTPServer):
    """The proxy, and a new bucket. `fault` takes a request such as `GET /bucket/key`, and returns `deny` or `cut`."""

    request_queue_size = 64

    def __init__(self, moto_port):
        super().__init__(("127.0.0.1", 0), _Forwarding)
        self.moto_port = moto_port
        self.fault = lambda request: None
        self.sent = []
        """The key and the number of bytes of each download."""
        self.bucket = f"evals-{next(_numbers)}"
        self.url = f"s3://{self.bucket}"
        self.ask("PUT", f"/{self.bucket}")
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def ask(self, method, path, body=b"", headers=None):
        connection = HTTPConnection("127.0.0.1", self.moto_port)
        signed = {"Authorization": "AWS4-HMAC-SHA256 Credential=testing/20260101/us-east-1/s3/aws4_request"}
        connection.request(method, path, body, headers or signed)
        response = connection.getresponse()
        answer = response.status, dict(response.headers), response.read()
        connection.close()
        return answer

    def put(self, key, data):
        assert self.ask("PUT", f"/{self.bucket}/{quote(key)}", data)[0] == 200
        return f"{self.url}/{key}"

    def put_folder(self, folder):
        for file in Path(folder).rglob("*"):
            if file.is_file():
                self.put(file.relative_to(Path(folder).parent).as_posix(), file.read_bytes())
        return f"{self.url}/{Path(folder).name}"

    def get(self, key):
        status, _, data = self.ask("GET", f"/{self.bucket}/{quote(key)}")
        return data if status == 200 else None

    def delete(self, key):
        self.ask("DELETE", f"/{self.bucket}/{quote(key)}")

    def fetched(self):
        """Return the keys that have been downloaded since this was last asked."""
        keys, self.sent = sorted({key for key, _ in self.sent}), []
        return keys


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@pytest.fixture(scope="session")
def moto_port():
    for library in ("moto", "flask", "s3fs", "filelock"):
        needs(library, importlib.util.find_spec(library))
    from moto.server import ThreadedMotoServer

    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    yield server.get_host_and_port()[1]
    server.stop()


@pytest.fixture(scope="session")
def s3_session(moto_port):
    """One session for all tests, as each new one takes a third of a second to load its description of S3."""
    from aiobotocore.session import AioSession

    return AioSession()


@pytest.fixture
def s3(moto_port, s3_session, monkeypatch):
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    proxy = S3(moto_port)
    for name, value in environment(proxy.server_port).items():
        monkeypatch.setenv(name, value)
    # fsspec's own settings could name another endpoint.
    monkeypatch.setattr("fsspec.config.conf", {"s3": {"session": s3_session}})
    yield proxy
    proxy.shutdown()
    proxy.server_close()
