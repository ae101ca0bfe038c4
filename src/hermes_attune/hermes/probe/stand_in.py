"""A model server on loopback that records its requests and answers as it is told."""

import contextlib
import json
import threading
import uuid
from collections.abc import Callable, Mapping
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Body = dict[str, Any]
ToolCalls = list[tuple[str, Mapping[str, Any]]]
Answer = str | ToolCalls | int
"""Reply text, tool calls made in parallel, or an HTTP error status."""
Renderer = Callable[[Body, str | ToolCalls], Body | list[Body]]
"""Gives a JSON reply, or a list of server-sent events."""

REPLY = "Stand-in reply."


class StandIn(ThreadingHTTPServer):
    def __init__(self, answer: Callable[[Body], Answer] = lambda body: REPLY) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answer = answer
        self.requests: list[Body] = []
        self.renderers: dict[str, Renderer] = {"completions": chat_completion}
        """By the last segment of the request's path."""
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def __exit__(self, *exception: object) -> None:
        self.shutdown()
        self.server_close()


def chat_completion(body: Body, answer: str | ToolCalls) -> Body | list[Body]:
    message: Body = {"role": "assistant", "content": answer}
    finish = "stop"
    if not isinstance(answer, str):
        calls = [
            {
                "index": index,
                "id": f"call_{uuid.uuid4().hex[:12]}",
                "type": "function",
                "function": {"name": name, "arguments": json.dumps(arguments)},
            }
            for index, (name, arguments) in enumerate(answer)
        ]
        message, finish = {"role": "assistant", "content": None, "tool_calls": calls}, "tool_calls"
    tokens = len(json.dumps([body.get("tools"), body["messages"]])) // 4
    envelope = {"id": "stand-in", "created": 0, "model": body["model"]}
    usage = {"prompt_tokens": tokens, "completion_tokens": 4, "total_tokens": tokens + 4}
    if body.get("stream"):
        ending = {"index": 0, "delta": {}, "finish_reason": finish}
        return [
            {**envelope, "choices": [{"index": 0, "delta": message}]},
            {**envelope, "choices": [ending], "usage": usage},
        ]
    choice = {"index": 0, "message": message, "finish_reason": finish}
    return {**envelope, "choices": [choice], "usage": usage}


class _Handler(BaseHTTPRequestHandler):
    server: StandIn

    def do_GET(self) -> None:
        self._send({"error": "not found"}, 404)  # Hermes probes for local model servers

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        render = self.server.renderers.get(self.path.partition("?")[0].rpartition("/")[2])
        if render is None:
            self._send({"error": "not found"}, 404)
            return
        self.server.requests.append(body)
        answer = self.server.answer(body)
        if isinstance(answer, int):
            self._send({"error": {"message": "the stand-in was told to fail"}}, answer)
        else:
            self._send(render(body, answer))

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def _send(self, payload: Body | list[Body], status: int = 200) -> None:
        if isinstance(payload, list):
            kind, text = "text/event-stream", "".join(map(_event, payload))
        else:
            kind, text = "application/json", json.dumps(payload)
        with contextlib.suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(text)))
            self.end_headers()
            self.wfile.write(text.encode())


def _event(data: Body) -> str:
    name = f"event: {data['type']}\n" if "type" in data else ""
    return f"{name}data: {json.dumps(data)}\n\n"
