import dataclasses
import re

import pytest
import yaml

from hermes_attune import Briefing, Turn, cli
from hermes_attune.settings import Settings, parse_settings
from hermes_attune.settings.file import BLOCK, dig
from rig.hermes import REPOSITORY

PAGES = [
    REPOSITORY / "README.md",
    REPOSITORY / "CONTRIBUTING.md",
    *sorted((REPOSITORY / "docs").glob("*.md")),
]


def blocks(name, language):
    text = (REPOSITORY / "docs" / name).read_text(encoding="utf-8")
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def test_the_defaults_in_the_manual_are_the_defaults():
    (config,) = map(yaml.safe_load, blocks("settings.md", "yaml"))
    assert parse_settings(dig(config, *BLOCK)) == Settings()


@pytest.mark.parametrize("name", ["signals.md", "sources.md", "custom-sources.md"])
def test_the_settings_examples_are_valid(name):
    example = yaml.safe_load(blocks(name, "yaml")[0])
    assert parse_settings(example).problems == ()


def test_the_library_example_runs():
    (code,), names = blocks("library.md", "python"), {}
    exec(code, names)
    assert "[Context: " in names["prompt"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_page_and_its_heading(page):
    for target, anchor in re.findall(r"\]\(([\w./-]+)(?:#([\w-]+))?\)", page.read_text("utf-8")):
        assert (page.parent / target).is_file(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", (page.parent / target).read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


@pytest.mark.parametrize("name", cli.COMMANDS)
def test_a_command_is_listed_with_the_flags_of_its_help(name, capsys):
    with pytest.raises(SystemExit):
        cli.run([name, "--help"], "attune", None)
    usage = capsys.readouterr().out.partition("\n\n")[0]
    page = (REPOSITORY / "docs" / "commands.md").read_text("utf-8")
    row = re.search(rf"^\| `{name}\b([^`]*)`", page, re.M)[1]
    flags = r"(?<![\w-])--?[a-z][\w-]*"
    assert set(re.findall(flags, row)) == set(re.findall(flags, usage)) - {"-h"}


@pytest.mark.parametrize("public", [Turn, Briefing])
def test_the_library_page_has_every_field(public):
    page = (REPOSITORY / "docs" / "library.md").read_text("utf-8")
    assert [each.name for each in dataclasses.fields(public) if f"`{each.name}`" not in page] == []
