import json
import os
import tempfile

import pytest
from hypothesis import HealthCheck, settings

from hermes_attune import cli
from hermes_attune.services.profile import Profile
from rig.conversing import Conversation
from rig.hermes import NEWER, Hermes

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# Some of Hermes' modules fill its home when they are imported, which is before any fixture runs.
_home_while_collecting = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
os.environ["HERMES_HOME"] = _home_while_collecting.name


def pytest_collection_modifyitems(config, items):
    elsewhere = [item for item in items if item.get_closest_marker("newer_hermes") and not NEWER]
    config.hook.pytest_deselected(items=elsewhere)
    items[:] = [item for item in items if item not in elsewhere]


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """An empty Hermes home, so that no test can reach the real one."""
    path = tmp_path / "home"
    path.mkdir()
    monkeypatch.setenv("HERMES_HOME", str(path))
    return path


@pytest.fixture
def configure(home):
    """Write the plugin's settings into the `home` fixture's config.yaml."""

    def write(**block):
        plugins = {"enabled": ["attune"], "entries": {"attune": {"settings": block}}}
        draft = home / "config.draft"
        draft.write_text(json.dumps({"plugins": plugins}), encoding="utf-8")
        draft.replace(home / "config.yaml")

    return write


@pytest.fixture
def command(home, capsys):
    """Run a command in this process, without Hermes. Returns its exit code and its output."""

    def run(*arguments):
        profile = Profile.at(home)
        try:
            code = cli.run(list(map(str, arguments)), "hermes attune", lambda: profile)
        except SystemExit as stop:
            code = stop.code
        profile.store.close()
        captured = capsys.readouterr()
        return code, captured.out + captured.err

    return run


@pytest.fixture(scope="session")
def _long_lived_hermes(tmp_path_factory):
    rig = Hermes(tmp_path_factory.mktemp("hermes"))
    yield rig
    rig.close()


@pytest.fixture
def hermes(_long_lived_hermes):
    """Real Hermes with the plugin. Its processes are shared between tests, so turns are cheap."""
    _long_lived_hermes.reset()
    return _long_lived_hermes


@pytest.fixture
def fresh_hermes(tmp_path):
    """A Hermes of this test's own, for restarts and settings that Hermes reads only at start."""
    rig = Hermes(tmp_path / "hermes")
    yield rig
    rig.close()


@pytest.fixture
def converse(home):
    """Begin a conversation with these source objects and `context_sources` settings."""
    opened = []

    def begin(*sources, **settings):
        opened.append(Conversation(home, sources, **settings))
        return opened[-1]

    yield begin
    for each in opened:
        each.engine.close()
