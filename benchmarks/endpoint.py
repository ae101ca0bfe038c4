"""A small client for any OpenAI-compatible chat endpoint, with replies cached on disk."""

import argparse
import hashlib
import json
import os
import tempfile
import urllib.error
import urllib.request
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

# Not OPENAI_API_KEY: a key meant for one provider must not follow --base-url to another.
KEY_VARIABLE = "BENCHMARK_API_KEY"


class EndpointError(Exception):
    """The endpoint gave no usable reply."""


@dataclass(frozen=True)
class Reply:
    """The first choice of a chat completion."""

    text: str
    tool_calls: list[dict[str, Any]]
    truncated: bool


@dataclass(frozen=True, kw_only=True)
class Endpoint:
    """One model behind one URL. Safe to share between threads."""

    base_url: str
    model: str
    cache: Path
    timeout_s: float = 900
    api_key: str = field(default="", repr=False)

    @staticmethod
    def add_arguments(parser: argparse.ArgumentParser) -> None:
        """Add the options that `from_arguments` reads."""
        caches = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        parser.add_argument(
            "--base-url", required=True, help=f"up to /v1; a key is read from ${KEY_VARIABLE}"
        )
        parser.add_argument("--model", required=True, help="the model's name at the endpoint")
        parser.add_argument(
            "--cache",
            type=Path,
            default=caches / "hermes-attune" / "replies",
            help="folder of saved replies, from which an interrupted run resumes",
        )
        parser.add_argument("--timeout", type=float, default=900, help="seconds for one reply")

    @classmethod
    def from_arguments(cls, arguments: argparse.Namespace) -> Self:
        """Build the endpoint that the command line describes."""
        return cls(
            base_url=arguments.base_url.rstrip("/"),
            model=arguments.model,
            cache=arguments.cache,
            timeout_s=arguments.timeout,
            api_key=os.environ.get(KEY_VARIABLE, ""),
        )

    def chat(self, messages: Sequence[Mapping[str, Any]], **options: Any) -> Reply:
        """Ask once, at temperature 0; `options` (`max_tokens`, `tools`…) join the request."""
        request = {"model": self.model, "messages": messages, "temperature": 0, **options}
        body = json.dumps(request, sort_keys=True).encode()
        saved = self.cache / f"{hashlib.sha256(self.base_url.encode() + body).hexdigest()}.json"
        if saved.exists():
            return self._parse(saved.read_bytes())
        response = self._post(body)
        reply = self._parse(response)
        self.cache.mkdir(parents=True, exist_ok=True)
        # Renamed into place, so that an interrupted run leaves no half-written reply.
        with tempfile.NamedTemporaryFile(dir=self.cache, delete=False) as draft:
            draft.write(response)
        Path(draft.name).replace(saved)
        return reply

    def _post(self, body: bytes) -> bytes:
        url = f"{self.base_url}/chat/completions"
        if not url.startswith(("http://", "https://")):
            raise EndpointError(f"--base-url must start with http:// or https://: {self.base_url}")
        request = urllib.request.Request(url, body, {"Content-Type": "application/json"})
        if self.api_key:
            request.add_unredirected_header("Authorization", f"Bearer {self.api_key}")
        try:
            with urllib.request.urlopen(request, timeout=self.timeout_s) as response:
                return bytes(response.read())
        except urllib.error.HTTPError as error:
            with error:
                detail = error.read(300).decode(errors="replace")
            raise EndpointError(f"{url} answered {error.code}: {detail}") from error
        except OSError as error:
            raise EndpointError(f"No reply from {url}: {error}") from error

    def _parse(self, response: bytes) -> Reply:
        try:
            choice = json.loads(response)["choices"][0]
            return Reply(
                text=choice["message"].get("content") or "",
                tool_calls=choice["message"].get("tool_calls") or [],
                truncated=choice.get("finish_reason") == "length",
            )
        except (ValueError, LookupError, TypeError) as error:
            raise EndpointError(
                f"{self.base_url} did not send a chat completion: {response[:200]!r}"
            ) from error
