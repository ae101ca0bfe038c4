"""This machine's load, memory, disks and battery: when abnormal, or when asked about."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from ...core.alert import Alert
from ...services.profile import Profile
from ...settings.sources import SystemOptions
from ...text.phrases import plain, sentences, span
from ..protocol import BuiltInSource, SourceTurn
from .machine import Battery, Disk, Machine, Processor, Sample

MEMORY_PERCENT = 90
DISK_BAND = 3
"""A full disk's alert clears this many points below the level that raises it."""
BATTERY_BAND = 5


class Source(BuiltInSource):
    name = "system"
    poll_interval = 60
    topics = frozenset({"performance"})
    ttl = 15
    serves_stale = False

    def __init__(self, options: SystemOptions, profile: Profile) -> None:
        self._options = options
        self._folders = [Path(each).expanduser() for each in options.disks] or [
            each for each in (Path.home(), profile.host.home) if each and each.exists()
        ]
        self.machine = Machine()

    def poll(self) -> str | None:
        """Worded without the figures that waver, since each change of text is sent again."""
        machine, memory, battery = self.machine, self.machine.memory(), self.machine.battery()
        whose = "the container's" if memory.limited else "this machine's"
        return sentences(
            "the processor is overloaded" if machine.processor().overloaded else None,
            f"{whose} memory is nearly full" if memory.percent >= MEMORY_PERCENT else None,
            *(
                f"the disk of {plain(disk.folder)} is {disk.percent:.0f}% full"
                for disk in machine.disks(self._folders)
                if disk.percent >= self._options.disk_percent
            ),
            f"the battery is at {self._options.battery_percent:g}% or less and not charging"
            if _drained_to(battery, self._options.battery_percent)
            else None,
        )

    def fetch(self, turn: SourceTurn, topics: Mapping[str, float]) -> str | None:
        machine = self.machine
        sample, memory, battery = machine.sample(), machine.memory(), machine.battery()
        limit = " (the container's limit)" if memory.limited else ""
        swap = f", {_size(memory.swapped)} in swap" if memory.swapped >= 2**27 else ""
        busiest = [f"{plain(name, 30)} {share:.0f}%" for name, share in sample.busiest]
        largest = [f"{plain(name, 30)} {_size(size)}" for name, size in sample.largest]
        return sentences(
            _processor(machine.processor(), sample),
            f"memory: {memory.percent:.0f}% of {_size(memory.total)} used{limit}{swap}",
            *(_disk(disk) for disk in machine.disks(self._folders)),
            _battery(battery) if battery else None,
            f"most CPU (100% is one core): {', '.join(busiest)}" if busiest else None,
            f"most memory: {', '.join(largest)}" if largest else None,
        )

    def alerts(self, now: float) -> Sequence[Alert]:
        full, low = self._options.disk_percent, self._options.battery_percent
        alerts = [
            Alert(
                f"disk:{disk.folder}",
                sentences(_disk(disk)) or "",
                kind="disk",
                lingering=disk.percent < full,
                values={"folder": plain(disk.folder), "percent": f"{disk.percent:.0f}"},
            )
            for disk in self.machine.disks(self._folders)
            if disk.percent >= full - DISK_BAND
        ]
        battery = self.machine.battery()
        if battery and _drained_to(battery, low + BATTERY_BAND):
            text = sentences(_battery(battery)) or ""
            values, lingering = {"percent": f"{battery.percent:.0f}"}, battery.percent > low
            alerts.append(Alert("battery", text, "battery", lingering=lingering, values=values))
        return alerts


def _drained_to(battery: Battery | None, percent: float) -> bool:
    return battery is not None and not battery.plugged and battery.percent <= percent


def _processor(processor: Processor, sample: Sample) -> str:
    cores = "1 core" if processor.cores == 1 else f"{processor.cores:g} cores"
    limit = " (the container's limit)" if processor.limited else ""
    load = "" if processor.load is None else f", load average {processor.load:.1f}"
    return f"CPU: {sample.busy:.0f}% of {cores} busy{limit}{load}"


def _disk(disk: Disk) -> str:
    return f"the disk of {plain(disk.folder)} is {disk.percent:.0f}% full, {_size(disk.free)} free"


def _battery(battery: Battery) -> str:
    left = f", about {span(battery.seconds_left, exact=True)} left" if battery.seconds_left else ""
    state = "plugged in" if battery.plugged else f"not charging{left}"
    return f"the battery is at {battery.percent:.0f}%, {state}"


def _size(amount: float) -> str:
    return f"{amount / 2**30:.1f} GB" if amount >= 2**30 else f"{amount / 2**20:.0f} MB"
