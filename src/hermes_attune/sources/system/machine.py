"""Readings of this machine, within the limits of any container that Hermes runs in."""

import contextlib
import time
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import psutil

from ...core.errors import SourceError
from ...text.json_fields import number

SAMPLE_S = 0.2
TOP = 3
OVERLOAD_PER_CORE = 1.5
QUOTA_SPENT = 0.9
SUSTAINED_S = 20
"""The shortest time over which a container's use counts as its load."""
POWER_SUPPLIES = Path("/sys/class/power_supply")


class Processor(NamedTuple):
    cores: float
    limited: bool
    load: float | None
    """Over 5 minutes. None under a quota, since the kernel's figure is the whole host's."""
    overloaded: bool


class Memory(NamedTuple):
    total: float
    percent: float
    limited: bool
    swapped: float = 0


class Disk(NamedTuple):
    folder: str
    percent: float
    free: int


class Battery(NamedTuple):
    percent: float
    plugged: bool
    seconds_left: float


class Sample(NamedTuple):
    busy: float
    busiest: list[tuple[str, int]]
    largest: list[tuple[str, int]]


@dataclass(frozen=True)
class Container:
    """Its control group, version 1 or 2, is at the mount's root. Outside one, no limit is set."""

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
        return "".join(_kernel_value(self.root / name) for name in names)


class Machine:
    def __init__(self, container: Container | None = None) -> None:
        self._container = container or Container()
        self._mark: tuple[float, float] | None = None
        self._quota_spent = False

    def processor(self) -> Processor:
        if quota := self._quota():
            return Processor(quota[0], True, None, self._has_spent(*quota))
        host_cores = psutil.cpu_count() or 1
        recent, load, _ = psutil.getloadavg()
        overloaded = min(recent, load) >= OVERLOAD_PER_CORE * host_cores
        return Processor(host_cores, False, load, overloaded)

    def memory(self) -> Memory:
        host = psutil.virtual_memory()
        limit, used = self._container.memory() or (host.total, 0)
        if limit < host.total:
            return Memory(limit, min(100, 100 * used / limit), True)
        swapped = 0
        with contextlib.suppress(OSError, RuntimeError):  # Windows can have its counters off
            swapped = psutil.swap_memory().used
        return Memory(host.total, host.percent, False, swapped)

    def disks(self, folders: Iterable[Path]) -> list[Disk]:
        by_device: dict[int, Disk] = {}
        for folder in folders:
            try:
                device, usage = folder.stat().st_dev, psutil.disk_usage(str(folder))
            except OSError as error:
                raise SourceError(
                    f"cannot read the disk of {folder}: {error.strerror}; check system.disks"
                ) from None
            by_device.setdefault(device, Disk(str(folder), usage.percent, usage.free))
        return list(by_device.values())

    def battery(self) -> Battery | None:
        try:
            battery = psutil.sensors_battery()
        except (AttributeError, OSError, NotImplementedError):
            return None
        if battery is None or _is_a_peripherals():
            return None
        plugged = battery.power_plugged is not False  # an unknown state is not discharging
        return Battery(battery.percent, plugged, max(0, battery.secsleft))

    def sample(self) -> Sample:
        """Watch for a moment. Processes are summed by name; their arguments are never passed on."""
        began, quota_before, before = time.monotonic(), self._quota(), _processes()
        busy = psutil.cpu_percent(SAMPLE_S)
        elapsed, quota = time.monotonic() - began, self._quota()
        if quota and quota_before and quota[1] is not None and quota_before[1] is not None:
            busy = min(100, 100 * (quota[1] - quota_before[1]) / elapsed / quota[0])
        shares: Counter[str] = Counter()
        sizes: Counter[str] = Counter()
        for pid, (name, seconds, size) in _processes().items():
            if pid in before:
                shares[name] += round(100 * (seconds - before[pid][1]) / elapsed)
            sizes[name] += size
        busiest = [(name, share) for name, share in shares.most_common(TOP) if share >= 10]
        return Sample(busy, busiest, sizes.most_common(TOP))

    def _quota(self) -> tuple[float, float | None] | None:
        quota = self._container.processor()
        return quota if quota and quota[0] < (psutil.cpu_count() or 1) else None

    def _has_spent(self, cores: float, used: float | None) -> bool:
        if used is None:
            return False
        now = time.monotonic()
        then, used_then = self._mark = self._mark or (now, used)
        if now - then >= SUSTAINED_S:
            self._quota_spent = (used - used_then) / (now - then) >= QUOTA_SPENT * cores
            self._mark = (now, used)
        return self._quota_spent


def _is_a_peripherals() -> bool:
    """On Linux psutil reads the first battery by name, which on a desktop may be a mouse's."""
    named = [*POWER_SUPPLIES.glob("BAT*"), *POWER_SUPPLIES.glob("*[bB]attery*")]
    return bool(named) and _kernel_value(min(named) / "scope") == "Device"


def _processes() -> dict[int, tuple[str, float, int]]:
    """Name, CPU seconds and resident bytes. Process 0 is Windows' idle time."""
    found = {}
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error, OSError), process.oneshot():
            if process.pid:
                times = process.cpu_times()
                # Some programs write their arguments into their own name.
                name = process.name().partition(" -")[0].partition(": ")[0]
                found[process.pid] = (name, times.user + times.system, process.memory_info().rss)
    return found


def _kernel_value(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8", errors="replace").strip()
    except OSError:
        return ""
