"""plugin.yaml says what the code does."""

import re
import tomllib
from dataclasses import fields, is_dataclass
from importlib import metadata

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from hermes_attune import __version__
from hermes_attune.actions.host_checks import FEATURES_BY_HOOK, FEATURES_BY_MIDDLEWARE
from hermes_attune.plugin.register import HOOKS, MIDDLEWARE
from hermes_attune.settings import Settings, parse_settings
from hermes_attune.text import yaml
from rig.hermes import REPOSITORY

MANIFEST = yaml.load((REPOSITORY / "plugin.yaml").read_text(encoding="utf-8"))
PROJECT = tomllib.loads((REPOSITORY / "pyproject.toml").read_text(encoding="utf-8"))["project"]
FORM = MANIFEST["config_schema"]
SCHEMA = {key: each for key, each in FORM.items() if each["type"] != "secret"}


def test_the_manifest_and_doctor_know_every_hook_and_middleware():
    assert set(HOOKS) == set(MANIFEST["provides_hooks"]) == set(FEATURES_BY_HOOK)
    assert set(MIDDLEWARE) == set(MANIFEST["provides_middleware"]) == set(FEATURES_BY_MIDDLEWARE)


def test_the_settings_form_has_every_setting_with_its_type_and_default():
    expected = {}
    for field in fields(Settings):
        default = getattr(Settings(), field.name)
        default = list(default) if isinstance(default, tuple) else default
        if is_dataclass(default):
            expected[field.name] = ("dict", None)
        elif "parse" in field.metadata:
            expected[field.name] = (type(default).__name__, default)
    assert {key: (each["type"], each.get("default")) for key, each in SCHEMA.items()} == expected


def test_the_settings_form_has_every_password_and_token():
    source = "".join(path.read_text("utf-8") for path in (REPOSITORY / "src").rglob("*.py"))
    used = set(re.findall(r'"(ATTUNE_\w+_(?:PASSWORD|TOKEN))"', source))
    assert {each["env"] for each in FORM.values() if each["type"] == "secret"} == used


def test_the_forms_examples_are_valid_settings():
    examples = {
        key: yaml.load(each["description"].partition(", as in ")[2].rstrip("."))
        for key, each in SCHEMA.items()
        if each["type"] in ("dict", "list")
    }
    assert all(examples.values())
    assert parse_settings(examples).problems == ()


def test_the_version_is_the_same_everywhere():
    assert MANIFEST["version"] == PROJECT["version"] == __version__


def test_every_package_that_the_source_imports_is_declared():
    """PyYAML comes with Hermes 0.19.0, so nothing else here would notice an import of it."""
    extras = PROJECT["optional-dependencies"]
    written = [*PROJECT["dependencies"], *extras["calendar"], *extras["train"]]
    declared = {canonicalize_name(Requirement(each).name) for each in written}
    providers = metadata.packages_distributions()
    undeclared = {
        name
        for path in (REPOSITORY / "src").rglob("*.py")
        for name in re.findall(r"(?m)^ *(?:from|import) (\w+)", path.read_text(encoding="utf-8"))
        if name in providers and declared.isdisjoint(map(canonicalize_name, providers[name]))
    }
    assert undeclared <= {"fastapi", "hermes_attune"}  # the dashboard runs inside Hermes' server
