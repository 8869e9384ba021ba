import re

from harness import lapilli, refusal


def test_version():
    assert re.fullmatch(r"lapilli \d+\.\d+\.\d+\n", lapilli("--version").stdout)


def test_no_command_is_a_wrong_call_that_shows_the_help():
    assert "Usage" in refusal()


def test_unknown_command_is_named():
    assert "erupt" in refusal("erupt")
