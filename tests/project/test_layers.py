"""Imports point one way. Those inside functions and under TYPE_CHECKING count too."""

import ast

import pytest

from rig.hermes import REPOSITORY

PACKAGE = REPOSITORY / "src" / "hermes_attune"
LAYERS = [
    "text",
    "core",
    "formats settings store",
    "services",
    "signals rules markers clock sources recall skills proactive routing",
    "hermes engine",
    "actions",
    "cli",
    "plugin",
]
LAYER_OF = {folder: layer for layer, folders in enumerate(LAYERS) for folder in folders.split()}
HERMES = {"agent", "cron", "gateway", "model_tools", "providers", "run_agent", "tools", "toolsets"}
MODULES = sorted(path.relative_to(PACKAGE) for path in PACKAGE.glob("*/**/*.py"))


def imports_of(source, module):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = ["hermes_attune", *module.parts][: -node.level] if node.level else []
            base += node.module.split(".") if node.module else []
            yield from ([*base, alias.name] for alias in node.names)


def breaches(source, module):
    own = module.parts[0]
    for top, *rest in imports_of(source, module):
        if top == "hermes_attune":
            if rest[0] != own and LAYER_OF.get(rest[0], -1) >= LAYER_OF[own]:
                yield rest[0]
        elif own != "hermes" and (top in HERMES or top.startswith("hermes_")):
            yield top


@pytest.mark.parametrize("folder", sorted({module.parts[0] for module in MODULES}))
def test_a_folder_imports_only_itself_and_lower_layers(folder):
    found = [
        f"{module} imports {name}"
        for module in MODULES
        if module.parts[0] == folder
        for name in breaches((PACKAGE / module).read_text("utf-8"), module)
    ]
    assert folder in LAYER_OF
    assert found == []


@pytest.mark.parametrize(
    ("line", "breach"),
    [
        ("from ..engine.prepare import Engine", "engine"),
        ("from .. import routing", "routing"),
        ("import hermes_cli.config", "hermes_cli"),
    ],
)
def test_a_late_import_is_seen(line, breach):
    module = (PACKAGE / "signals" / "any.py").relative_to(PACKAGE)
    assert list(breaches(f"def late():\n    {line}", module)) == [breach]


def test_few_modules_lie_at_the_top():
    assert len(list(PACKAGE.glob("*.py"))) <= 3
