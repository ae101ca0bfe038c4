import pytest

from rig.services.bench import Bench

_AMBIENT = ("GITHUB_TOKEN", "GH_TOKEN", "HASS_URL", "HASS_TOKEN", "SKILL_DAEMON_ADDR")


@pytest.fixture
def bench(home, monkeypatch):
    """No token or address of the developer's may reach a source."""
    for name in _AMBIENT:
        monkeypatch.delenv(name, raising=False)
    for name in ("HOME", "USERPROFILE", "XDG_CONFIG_HOME", "APPDATA"):
        monkeypatch.setenv(name, str(home))
    made = Bench(home)
    yield made
    made.store.close()
