import sys

import pytest

from hermes_attune.hermes import compat
from hermes_attune.hermes.installing import install_command, notice_installed
from rig.hermes import HERE, NEWER

pytestmark = pytest.mark.both_hermes

CALL = """
from hermes_attune.hermes.profiles import standalone_profile
from tools.registry import registry
poll = standalone_profile().host.tools
polled = [poll("mcp__my_stock__count", {"item": "nuts"}) for _ in range(4)]
agent = lambda item: registry.dispatch("mcp__my_stock__count", {"item": item})
first = agent("bolts")
[agent("nuts") for _ in range(3)]
poll("mcp__my_stock__count", {"item": "nuts"})
result = [polled, first, agent("bolts")]
"""


def test_hermes_has_every_name_that_we_borrow(hermes):
    faults = hermes.execute(
        "import model_tools\n"
        "from hermes_attune.hermes import compat\n"
        "result = [(each.name, each.fault(), each.find() is None) for each in compat.BORROWED]"
    )
    assert len(faults) == len(compat.BORROWED) > 30
    assert [fault for _, fault, _ in faults if fault] == []
    assert [name for name, _, absent in faults if absent] == ([] if NEWER else ["uv_launcher"])


def test_an_import_that_failed_once_is_tried_again(tmp_path, monkeypatch):
    (tmp_path / "busy_module.py").write_text(
        "import os\nif os.environ.pop('BUSY', ''):\n    raise OSError\nanswer = 42\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("BUSY", "1")
    borrowed = compat.Borrowed("answer", ("no_such_module", "busy_module"), "a test")
    assert [borrowed.find(), borrowed.find()] == [None, 42]


def test_an_mcp_source_arrives_and_only_the_agents_own_failures_lock_it_out(fresh_hermes):
    hermes = fresh_hermes
    server = {"command": sys.executable, "args": [str(HERE / "services" / "mcp_server.py")]}
    hermes.configure({"mcp_servers": {"my-stock": server}})
    polled, after_ours, after_its_own = hermes.execute(CALL)
    assert all("Error executing tool count" in reply for reply in polled)
    assert "42 bolts" in after_ours
    assert "42 bolts" not in after_its_own and "MCP server 'my-stock'" in after_its_own

    hermes.execute("from tools.mcp_tool import _reset_server_error as reset; reset('my-stock')")
    source = {"mcp": "my-stock", "tool": "count", "arguments": {"item": "bolts"}}
    custom = [source | {"name": "stock", "topics": ["stock"]}]
    patient = {"asked_wait_s": 10, "unasked_wait_s": 10}
    hermes.set(
        signals={"topics": {"stock": ["bolts"]}}, context_sources={"custom": custom} | patient
    )
    hermes.say("how many bolts do we have?")
    assert "42 bolts" in hermes.last_note
    assert "42 bolts" in hermes.run("attune", "sources", "--try", "stock").stdout


def test_a_secret_comes_from_its_own_profile(hermes, tmp_path):
    (tmp_path / ".env").write_text("OTHER_ONLY=theirs\n")
    assert hermes.execute(
        "from pathlib import Path\n"
        "from hermes_attune.hermes.profiles import active_home, profile_at\n"
        "os.environ['ACTIVE_ONLY'] = 'ours'\n"
        f"homes = (active_home(), Path({str(tmp_path)!r}))\n"
        "hosts = [profile_at(home, None).host for home in homes]\n"
        "result = [[host.secret('ACTIVE_ONLY'), host.secret('OTHER_ONLY')] for host in hosts]"
    ) == [["ours", ""], ["", "theirs"]]


@pytest.mark.newer_hermes
def test_extra_packages_go_outside_a_managed_environment(home, monkeypatch):
    folder = home / "attune" / "packages"
    assert install_command(home, ["x"])[-3:] == ["--target", str(folder), "x"]
    folder.mkdir(parents=True)
    (folder / "added_package.py").write_text("works = True\n")
    monkeypatch.setattr(sys, "path", list(sys.path))
    notice_installed(home)
    assert __import__("added_package").works


def test_a_changed_secret_needs_no_restart_and_arrives_whole(hermes):
    passwords = ["new", "it's #1", "back\\slash"]
    assert hermes.execute(
        "from hermes_attune.actions.settings import save_secret\n"
        "from hermes_attune.hermes.profiles import active_home, profile_at\n"
        "profile, result = profile_at(active_home(), None), []\n"
        "os.environ['CHANGED'] = 'loaded at the start'\n"
        f"for password in {passwords!r}:\n"
        "    save_secret(profile, 'CHANGED', password)\n"
        "    result.append(profile.host.secret('CHANGED'))\n"
        "with open(profile.home / '.env', 'a') as file:\n"
        "    file.write('CHANGED=by-hand # since May\\n')\n"
        "result.append(profile.host.secret('CHANGED'))\n"
        "save_secret(profile, 'CHANGED', None)"
    ) == [*passwords, "by-hand"]
