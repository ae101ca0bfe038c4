"""An HTTP server on a free loopback port that records what it is asked."""

import contextlib
import json
import socket
import threading
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: Message
    body: bytes
    status: int = 0
    """What it was answered with."""


@dataclass
class Response:
    body: object = b""
    """Bytes, text, or anything else as JSON."""
    status: int = 200
    headers: dict = field(default_factory=dict)


class Loopback:
    """Serves requests in the background until it is closed."""

    def serve(self, server):
        self._server, self.port = server, server.server_address[1]
        server.daemon_threads = True
        server.handle_error = lambda *_: None  # clients hang up on purpose
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()


class Server(Loopback):
    """Subclasses give `answer`. Set `outage` to a Response to send that in its place."""

    def __init__(self, answer=None):
        self.requests, self.outage = [], None
        if answer:
            self.answer = answer
        self.serve(ThreadingHTTPServer(("127.0.0.1", 0), _handler(self)))
        self.url = f"http://127.0.0.1:{self.port}"

    def asked(self, path):
        return [request for request in self.requests if request.path == path]


@contextlib.contextmanager
def closed_port():
    """A port that is ours, so that nothing else can answer on it, and that takes no calls."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


def _handler(owner):
    class Handler(BaseHTTPRequestHandler):
        def handle_any(self):
            target = urlsplit(self.path)
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            query = dict(parse_qsl(target.query))
            request = Request(self.command, target.path, query, self.headers, body)
            owner.requests.append(request)
            response = owner.outage or owner.answer(request)
            request.status, data = response.status, response.body
            if not isinstance(data, bytes):
                data = (data if isinstance(data, str) else json.dumps(data)).encode()
            self.send_response(response.status)
            for name, value in {"Content-Length": len(data), **response.headers}.items():
                if value is not None:
                    self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(data)

        do_GET = do_POST = do_PROPFIND = do_REPORT = handle_any

        def log_message(self, *_):
            pass

    return Handler
