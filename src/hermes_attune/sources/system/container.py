"""The limits that Linux control groups, version 1 or 2, put on this process."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ...text.json_fields import number


@dataclass(frozen=True)
class Container:
    """Where there are no control groups, there are no files, and so no limits."""

    root: Path = Path("/sys/fs/cgroup")
    membership: Path = Path("/proc/self/cgroup")

    def memory(self) -> tuple[float, float] | None:
        """The tightest limit and the bytes used under it, less the cache that can be dropped."""
        found = []
        for group in self._groups("memory"):
            limit = _first(group, "memory.max", "memory.limit_in_bytes")
            used = _first(group, "memory.current", "memory.usage_in_bytes")
            if limit and used is not None:
                counts = _counts(group / "memory.stat")
                cache = sum(
                    counts.get(f"total_{kind}", counts.get(kind, 0))
                    for kind in ("inactive_file", "active_file")
                )
                found.append((limit, max(0.0, used - cache)))
        return min(found, key=lambda each: (each[0], -each[1]), default=None)

    def processor(self) -> tuple[float, float | None] | None:
        """The tightest quota in cores, and the CPU seconds used under it so far."""
        found = []
        for group in self._groups("cpu"):
            words = _read(group / "cpu.max").split() or [
                _read(group / f"cpu.cfs_{part}_us") for part in ("quota", "period")
            ]
            quota, period = number(words[0], 0.0), number(words[-1], 0.0)
            if quota > 0 and period > 0:
                found.append((quota / period, self._seconds_used(group)))
        return min(found, key=lambda each: each[0], default=None)

    def _seconds_used(self, group: Path) -> float | None:
        if (microseconds := _counts(group / "cpu.stat").get("usage_usec")) is not None:
            return microseconds / 1e6
        twin = self.root.joinpath("cpuacct", *group.relative_to(self.root).parts[1:])
        nanoseconds = _first(group, "cpuacct.usage") or _first(twin, "cpuacct.usage")
        return None if nanoseconds is None else nanoseconds / 1e9

    def _groups(self, controller: str) -> Iterator[Path]:
        """This process's group and those above it, since a limit on any of them binds."""
        for line in _read(self.membership).splitlines():
            controllers, _, path = line.partition(":")[2].partition(":")
            if not controllers or controller in controllers.split(","):
                base = self.root / controller if controllers else self.root
                parts = [part for part in path.split("/") if part not in ("", "..")]
                yield from (base.joinpath(*parts[:depth]) for depth in range(len(parts) + 1))


def _first(group: Path, *names: str) -> float | None:
    values = (number(_read(group / name), None) for name in names)
    return next((value for value in values if value is not None), None)


def _counts(path: Path) -> dict[str, float]:
    pairs = (line.partition(" ") for line in _read(path).splitlines())
    return {name: number(value, 0.0) for name, _, value in pairs}


def _read(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8", errors="replace")
    except OSError:
        return ""
