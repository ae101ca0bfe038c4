"""What `train` learned from one install: corrections on top of the shipped model."""

import json
import logging
import math
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path

from ...services.profile import data_dir
from ...text.files import create_private
from ...text.linear import MAX_WEIGHT, Feature, LinearModel, pack
from ..predict.classifier import LABELS, Classification, softmax

FORMAT = 1
STEP = 0.04
"""What one unit of a stored weight is worth."""
DAMPING = 0.5
MAX_MB = 2
_LEAST_SHARE = 1e-4
_UNSEEN_TOOL_SHARE = 0.01

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Learned:
    labels: Sequence[str]
    """Those of `LABELS` that the install has used, and its own tools that it uses often."""
    bias: Sequence[float]
    weights: Mapping[str, Sequence[int]]
    doubt: Mapping[str, float] = field(default_factory=dict)
    """How much less sure than on written requests an answer is here, as a logit."""

    def adjust(self, reading: Classification) -> tuple[list[float], dict[str, float]]:
        """The shares of `LABELS`, and those of the install's own tools."""
        logits = prior_logits(reading, self.labels)
        for label, more in zip(self.labels, self._model.logits(keys_of(reading)), strict=True):
            logits[label] += more
        shares = dict(zip(logits, softmax(list(logits.values())), strict=True))
        built_in = [shares.pop(label) for label in LABELS]
        # A message for an MCP tool needs no built-in toolset.
        built_in[0] += sum(shares.values())
        return built_in, shares

    @cached_property
    def _model(self) -> LinearModel:
        packed: dict[Feature, int] = {key: pack(row) for key, row in self.weights.items()}
        steps = [STEP] * len(self.labels)
        return LinearModel(self.labels, packed, self.bias, steps, DAMPING, {})


def prior_logits(reading: Classification, labels: Sequence[str]) -> dict[str, float]:
    """The shipped model's view, with room for labels that it does not have."""
    shares = zip(LABELS, reading.shares, strict=True)
    logits = {label: math.log(share + _LEAST_SHARE) for label, share in shares}
    return logits | {label: math.log(_UNSEEN_TOOL_SHARE) for label in labels if label not in logits}


def keys_of(reading: Classification) -> list[str]:
    """Checksums of words, pairs and the tools just used, so that the file holds no text."""
    texts = [f if isinstance(f, str) else " ".join(f) for f in reading.features if _is_short(f)]
    texts += (f"after {name}" for name in reading.context.called)
    return [f"{zlib.crc32(text.encode('utf-8', 'replace')):x}" for text in dict.fromkeys(texts)]


def _is_short(feature: str | tuple[str, ...]) -> bool:
    return isinstance(feature, str) or len(feature) == 2


def model_path(home: Path) -> Path:
    return data_dir(home) / "learned" / "routing.json"


def in_use(home: Path) -> Learned | None:
    """None if nothing was learned, or the file is unusable: the shipped model then serves."""
    path = _path_in(home)
    try:
        stat = path.stat()
    except OSError:
        return None
    return _load(path, stat.st_mtime_ns, stat.st_size, stat.st_ino)


_path_in = lru_cache(maxsize=16)(model_path)


@lru_cache(maxsize=4)
def _load(path: Path, *_version: int) -> Learned | None:
    try:
        return read(path)
    except ValueError as error:
        logger.warning("attune: %s", error)
        return None


def read(path: Path) -> Learned:
    """Raises ValueError, naming the file."""
    try:
        if path.stat().st_size > MAX_MB * 1024 * 1024:
            raise ValueError(f"over the limit of {MAX_MB} MB")
        saved = json.loads(path.read_bytes())
        if saved["format"] != FORMAT:
            raise ValueError("written by another version")
        learned = Learned(
            [str(label) for label in saved["labels"]],
            [float(each) for each in saved["bias"]],
            {key: [int(each) for each in row] for key, row in saved["weights"].items()},
            {kind: float(each) for kind, each in saved["doubt"].items()},
        )
        _check(learned)
    except (OSError, ValueError, KeyError, TypeError, AttributeError, OverflowError) as error:
        raise ValueError(f"{path} is not a usable model ({error})") from None
    return learned


def _check(learned: Learned) -> None:
    rows = learned.weights.values()
    if any(len(row) != len(learned.labels) for row in (learned.bias, *rows)):
        raise ValueError("its rows differ in length")
    finite = all(map(math.isfinite, (*learned.bias, *learned.doubt.values())))
    if not finite or any(abs(each) > MAX_WEIGHT for row in rows for each in row):
        raise ValueError("a weight is out of range")


def adopt(home: Path, learned: Learned) -> None:
    """Put a model in use, and keep the one that it replaces for `undo`."""
    path = model_path(home)
    saved = {name: getattr(learned, name) for name in ("labels", "bias", "weights", "doubt")}
    draft = path.with_suffix(".draft")
    create_private(draft)
    draft.write_text(json.dumps({"format": FORMAT, **saved}, separators=(",", ":")), "utf-8")
    if in_use(home):
        path.replace(_previous(path))
    draft.replace(path)


def undo(home: Path) -> bool:
    """Go back one model. False if the shipped one was in use already."""
    path = model_path(home)
    if _previous(path).exists():
        _previous(path).replace(path)
    elif path.exists():
        path.unlink()
    else:
        return False
    return True


def _previous(path: Path) -> Path:
    return path.with_suffix(".previous.json")
