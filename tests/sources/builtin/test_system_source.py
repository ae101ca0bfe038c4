import subprocess
import sys
from types import SimpleNamespace

import psutil
import pytest

from hermes_attune.core.errors import SourceError
from hermes_attune.sources.system import machine
from hermes_attune.sources.system.machine import Container

GB = 2**30


@pytest.fixture
def host(monkeypatch, tmp_path):
    """A healthy machine whose readings a test can change."""
    state = SimpleNamespace(disk=40.0, memory=50.0, load=(1.0, 1.0, 1.0), battery=None)
    readings = {
        "cpu_count": lambda: 8,
        "getloadavg": lambda: state.load,
        "sensors_battery": lambda: state.battery,
        "disk_usage": lambda _: SimpleNamespace(percent=state.disk, free=9 * GB),
        "virtual_memory": lambda: SimpleNamespace(total=16 * GB, percent=state.memory),
    }
    for name, read in readings.items():
        monkeypatch.setattr(psutil, name, read, raising=False)
    monkeypatch.setattr(machine, "POWER_SUPPLIES", tmp_path / "power")
    return state


def system_in(bench, files=()):
    for name, text in dict(files).items():
        path = bench.home / "cgroup" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{text}\n")
    source = bench.source("system")
    source.machine = machine.Machine(Container(bench.home / "cgroup"))
    return source


def battery(percent, plugged=False):
    return SimpleNamespace(percent=percent, power_plugged=plugged, secsleft=1_500)


def test_a_healthy_machine_is_not_mentioned(bench, host):
    host.battery = battery(5, plugged=True)
    source = system_in(bench)
    assert bench.poll(source) is None
    assert bench.alerts(source) == []


def test_what_is_abnormal_is_said_in_words_that_do_not_waver(bench, host):
    source = system_in(bench)
    host.disk, host.memory, host.load, host.battery = 95.2, 93, (14, 13, 5), battery(12)
    first = bench.poll(source)
    host.disk, host.memory, host.load, host.battery = 95.3, 96, (19, 15, 6), battery(9)
    assert bench.poll(source) == first
    for fact in ("overloaded", "memory is nearly full", "95% full", "battery is at 15% or less"):
        assert fact in first


@pytest.mark.parametrize("load", [(30, 2, 1), (1, 20, 20)])
def test_a_spike_or_a_load_that_has_passed_is_not_an_overload(bench, host, load):
    host.load = load
    assert bench.poll(system_in(bench)) is None


@pytest.mark.parametrize(
    ("disk", "charge", "expected"),
    [
        (91, None, [("disk", False)]),
        (88, None, [("disk", True)]),
        (86, battery(21), []),
        (40, battery(15), [("battery", False)]),
        (40, battery(18), [("battery", True)]),
        (40, battery(5, plugged=None), []),
    ],
)
def test_alerts_linger_between_the_levels_that_raise_and_clear_them(
    bench, host, disk, charge, expected
):
    host.disk, host.battery = disk, charge
    assert [(each.kind, each.lingering) for each in bench.alerts(system_in(bench))] == expected


VERSION_2 = {
    "memory.max": 2 * GB,
    "memory.current": 2 * GB,
    "memory.stat": f"anon 1\ninactive_file {GB // 4}\nactive_file {GB // 4}",
    "cpu.max": "150000 100000",
    "cpu.stat": "usage_usec 5000000",
}
VERSION_1 = {
    "memory/memory.limit_in_bytes": 2 * GB,
    "memory/memory.usage_in_bytes": 2 * GB,
    "memory/memory.stat": f"inactive_file 0\ntotal_inactive_file {GB // 2}",
    "cpu/cpu.cfs_quota_us": 150000,
    "cpu/cpu.cfs_period_us": 100000,
    "cpuacct/cpuacct.usage": 5 * 10**9,
}


@pytest.mark.parametrize("files", [VERSION_2, VERSION_1])
def test_a_container_is_measured_against_its_own_limits(bench, host, files):
    host.load = (60, 60, 60)  # the neighbours'
    source = system_in(bench, files)
    text = bench.ask(source)
    assert "CPU: 0% of 1.5 cores busy (the container's limit)." in text
    assert "Memory: 75% of 2.0 GB used (the container's limit)." in text
    assert bench.poll(source) is None


def test_a_container_that_has_used_up_its_limits_is_abnormal(bench, host, monkeypatch):
    monkeypatch.setattr(machine, "time", SimpleNamespace(monotonic=bench.clock))
    source = system_in(bench, VERSION_2 | {"memory.stat": ""})
    assert bench.poll(source) == "The container's memory is nearly full."
    bench.now += 60
    (bench.home / "cgroup/cpu.stat").write_text("usage_usec 94000000")
    assert "processor is overloaded" in bench.poll(source)


def test_this_machine_is_described_without_any_arguments(bench, monkeypatch):
    monkeypatch.setattr(machine, "TOP", 10_000)
    command = [sys.executable, "-c", "input()", "--password=hunter2"]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as child:
        text, name = bench.ask(bench.source("system")), psutil.Process(child.pid).name()
        child.communicate(b"\n")
    assert name in text.partition("Most memory:")[2]
    assert "hunter2" not in text
    assert text.count("The disk of") == 1


def test_a_disk_that_is_not_there_is_an_error(bench):
    with pytest.raises(SourceError, match=r"unplugged.*check system\.disks"):
        bench.alerts(bench.source("system", disks=[str(bench.home / "unplugged")]))


@pytest.mark.parametrize(
    ("scopes", "alerts"),
    [
        ({"hidpp_battery_0": "Device"}, []),
        ({"ps-controller-battery-01": "Device"}, []),
        ({"BAT0": "", "hidpp_battery_0": "Device"}, ["battery"]),
        ({"macsmc-battery": "System"}, ["battery"]),
    ],
)
def test_only_the_machines_own_battery_counts(bench, host, scopes, alerts):
    host.battery = battery(5)
    for name, scope in scopes.items():
        (machine.POWER_SUPPLIES / name).mkdir(parents=True)
        if scope:
            (machine.POWER_SUPPLIES / name / "scope").write_text(f"{scope}\n")
    assert [each.kind for each in bench.alerts(system_in(bench))] == alerts


def test_a_container_without_limits_is_measured_as_the_machine(bench, host):
    unlimited = VERSION_2 | {"memory.max": "max", "cpu.max": "max 100000"}
    assert "container's limit" not in bench.ask(system_in(bench, unlimited))
