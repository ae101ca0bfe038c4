"""A throwaway Hermes home that talks to the stand-in model and to nothing else."""

import json
import os
import site
import sys
import time
from importlib import metadata
from pathlib import Path
from typing import Any

MODEL = "stand-in"
_CONTEXT_TOKENS = 200_000
_INHERITED = (
    "SYSTEMROOT", "COMSPEC", "PATHEXT", "TEMP", "TMP", "TMPDIR", "LD_LIBRARY_PATH", "PYTHONPATH",
    "HERMES_BUNDLED_PLUGINS", "HERMES_LAZY_INSTALL_TARGET",
)  # fmt: skip


def offline_config(model_url: str) -> dict[str, Any]:
    """Settings that point Hermes at the stand-in and stop its side calls and review forks."""
    return {
        "model": {
            "provider": "custom",
            "default": MODEL,
            "base_url": f"{model_url}/v1",
            "api_key": "unused",
            "context_length": _CONTEXT_TOKENS,
        },
        "model_catalog": {"enabled": False},
        "security": {"allow_lazy_installs": False, "tirith_enabled": False},
        "auxiliary": {"title_generation": {"enabled": False}},
        "updates": {"check": False},
        "nous": {"guest": False},
        "curator": {"enabled": False},
        "lsp": {"enabled": False},
        "memory": {"nudge_interval": 0},
        "skills": {"creation_nudge_interval": 0},
    }


def prepare_home(home: Path) -> None:
    """Hermes has fetches with no off switch; fresh caches keep it from making them."""
    try:
        version = metadata.version("hermes-agent")
    except metadata.PackageNotFoundError:
        version = ""
    caches = {
        ".update_check": {"ts": time.time(), "behind": 0, "ver": version},
        "models_dev_cache.json": {MODEL: {"models": {}}},
        "cache/plugin-catalog.json": {"entries": [], "removed": []},
        "cache/openrouter_model_metadata.json": {MODEL: {"context_length": _CONTEXT_TOKENS}},
    }
    for name, content in caches.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(json.dumps(content), encoding="utf-8")


def bare_environment(home: Path) -> dict[str, str]:
    """No keys, so that Hermes has no other provider to fall back on."""
    return {
        **{name: os.environ[name] for name in _INHERITED if name in os.environ},
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")]),
        "HOME": str(home.parent),
        "USERPROFILE": str(home.parent),
        "HERMES_HOME": str(home),
        "PYTHONUSERBASE": site.getuserbase(),  # where `pip install --user` put Hermes
        "PYTHONUTF8": "1",
        "TERM": "xterm",
        "AWS_EC2_METADATA_DISABLED": "true",
    }
