import pytest
import yaml as hermes_yaml  # Hermes 0.19.0's own reader

from hermes_attune.text import yaml


@pytest.mark.parametrize(
    "text",
    [
        "a: [off, On, yes, NO, true, ~, y, n, N]",
        "a: [22:00, 07:00, '22:00', 010, 0x1f, 1_000, 1.5, 1e3, 12e45, 1.0e3, 1.0e+3, .5, -100]",
        "a: 1\nb: 2\na: 3",
        "base: &b {x: 1, y: 2}\nmine: {<<: *b, y: 3}",
        "a: [{url: http://localhost:1/x}]",
        "a: 2026-12-25\nb: |\n  two\n  lines 😀\n",
        "a: &x 1\nb: *x",
        "",
    ],
)
def test_a_document_reads_as_it_does_in_hermes(text):
    assert yaml.load(text) == hermes_yaml.load(text, hermes_yaml.CSafeLoader)


@pytest.mark.parametrize(
    "text", ["a: [", "a: b: c", "a: 2026-13-45", "{[{a: b}]: c}", "a: !!python/name:os.getcwd"]
)
def test_a_bad_document_raises_a_known_error(text):
    with pytest.raises(yaml.ERRORS):
        yaml.load(text)


def test_what_is_written_reads_back_in_hermes():
    value = {"z": ["off", "22:00", "né"], "a": True}
    written = yaml.dump(value)
    assert hermes_yaml.safe_load(written) == value and written.startswith("z:")
