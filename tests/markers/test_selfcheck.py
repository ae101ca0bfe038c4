import json
import threading

import pytest
import yaml

from hermes_attune.actions.selfcheck import doctor_checks
from hermes_attune.cli import selfcheck
from hermes_attune.core.host import Host
from hermes_attune.services.profile import Profile


@pytest.fixture
def check(home, capsys):
    def run(model=lambda messages, timeout: "WebSocket proxy", **config):
        config = {"plugins": {"enabled": ["attune"]}} | config
        (home / "config.yaml").write_text(json.dumps(config), encoding="utf-8")
        code = selfcheck.run(None, Profile.at(home, Host(home, model)))
        return code, capsys.readouterr().out

    return run


def plugins(**entry):
    return {"enabled": ["attune"], "entries": {"attune": entry}}


def refuse(messages, timeout):
    raise RuntimeError("no credit")


@pytest.mark.parametrize(
    ("options", "stage", "cause"),
    [
        ({"plugins": {}}, "settings", "plugins enable attune"),
        ({"plugins": plugins(settings={"markers": False})}, "settings", "markers are off"),
        ({"model": None}, "host", "not installed"),
        ({"model": refuse}, "probe", "no credit"),
        ({"model": lambda messages, timeout: "NONE"}, "probe", "found no term"),
    ],
)
def test_a_failure_names_its_stage(check, options, stage, cause):
    code, output = check(**options)
    assert code == 1
    assert cause in output
    assert output.endswith(f"Failed at the {stage} stage.\n")


def test_a_hung_probe_fails_at_the_deadline(check):
    release = threading.Event()
    code, output = check(
        lambda messages, timeout: release.wait(30),
        plugins=plugins(settings={"markers": {"timeout_s": 0.1}}),
    )
    release.set()
    assert code == 1
    assert "no answer in 0.1 s" in output


def test_the_probe_is_skipped_for_oauth(check):
    code, output = check(refuse, auxiliary={"attune": {"provider": "nous"}})
    assert code == 0
    assert "skipped: nous signs in with OAuth" in output


def test_the_trust_block_that_it_prints_is_the_one_that_works(check, home):
    (home / ".env").write_text("SUBPROMPT_LLM_MODEL=small\nSUBPROMPT_LLM_TIMEOUT=45\n")
    old = {"subprompt": {"llm": {"allow_model_override": True}}}
    _, output = check(plugins={"enabled": ["attune"], "entries": old})
    assert "will not be honoured" in output
    assert "SUBPROMPT_LLM_TIMEOUT=45 is cut short" in output

    block = yaml.safe_load(output.split("\n\n")[1])
    _, output = check(plugins={"enabled": ["attune"], **block["plugins"]})
    assert "model: small (SUBPROMPT_LLM_*)" in output


def test_an_allowlist_that_lacks_the_model_is_named(check):
    llm = {"model": "small", "allow_model_override": True, "allowed_models": ["other"]}
    assert "allowed_models lacks small" in check(plugins=plugins(llm=llm))[1]


@pytest.mark.parametrize(("disabled", "warnings"), [([], 1), (["subprompt"], 0)])
def test_doctor_warns_when_subprompt_is_on_too(home, disabled, warnings):
    config = {"plugins": {"enabled": ["attune", "subprompt"], "disabled": disabled}}
    (home / "config.yaml").write_text(json.dumps(config), encoding="utf-8")
    checks = doctor_checks(Profile.at(home))
    assert sum(each.status == "warn" and "SubPrompt" in each.detail for each in checks) == warnings
