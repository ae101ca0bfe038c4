"""A container's limits. Its own control group, version 1 or 2, is at the root of the mount."""

from dataclasses import dataclass
from pathlib import Path

from ...text.json_fields import number


@dataclass(frozen=True)
class Container:
    """Outside a container these files are missing or set no limit."""

    root: Path = Path("/sys/fs/cgroup")

    def memory(self) -> tuple[float, float] | None:
        """The limit and the bytes used under it, less the cache that can be dropped."""
        limit = number(self._read("memory.max", "memory/memory.limit_in_bytes"), None)
        used = number(self._read("memory.current", "memory/memory.usage_in_bytes"), None)
        if not limit or used is None:
            return None
        counts = self._counts("memory.stat", "memory/memory.stat")
        kinds = ("inactive_file", "active_file")
        cache = sum(counts.get(f"total_{kind}", counts.get(kind, 0)) for kind in kinds)
        return limit, max(0.0, used - cache)

    def processor(self) -> tuple[float, float | None] | None:
        """The quota in cores, and the CPU seconds used under it so far."""
        quota, _, period = self._read("cpu.max", "cpu/cpu.cfs_quota_us").partition(" ")
        cores = number(quota, 0.0) / number(period or self._read("cpu/cpu.cfs_period_us"), 1e5)
        microseconds = self._counts("cpu.stat").get("usage_usec", 0)
        seconds = microseconds / 1e6 or number(self._read("cpuacct/cpuacct.usage"), 0.0) / 1e9
        return (cores, seconds or None) if cores > 0 else None

    def _counts(self, *names: str) -> dict[str, float]:
        pairs = (line.partition(" ") for line in self._read(*names).splitlines())
        return {name: number(value, 0.0) for name, _, value in pairs}

    def _read(self, *names: str) -> str:
        return "".join(kernel_value(self.root / name) for name in names)


def kernel_value(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8", errors="replace").strip()
    except OSError:
        return ""
