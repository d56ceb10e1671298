import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from elmolex.errors import ElmolexError
from elmolex.experiments.config.external import filled_command, resolve_external


@settings(max_examples=25)
@given(st.text(" '\"\\$`;&|<>(){}*~#!\nañह", min_size=1))
def test_a_path_reaches_the_program_unchanged_however_its_placeholder_is_quoted(path):
    template = (
        r"""printf '%s\0' {text} "{text}" '{text}' "it's {text}/a" \"{text} '\'{text} '{print}'"""
    )
    command = filled_command(template, {"text": path})
    printed = subprocess.run(["bash", "-c", command], capture_output=True, check=True).stdout
    expected = [path, path, path, f"it's {path}/a", f'"{path}', f"\\{path}", "{print}", ""]
    assert printed.decode().split("\0") == expected


def test_a_shell_variable_is_no_placeholder():
    assert filled_command("${model} {model}", {"model": "m"}) == "${model} m"


@pytest.mark.parametrize(
    ("external", "message"),
    [
        ({}, "give parse, with or without train; or else predictions"),
        ({"train": "t", "predictions": "p"}, "give parse"),
        ({"parse": "p {text}"}, "needs {output}"),
        ({"parse": "p {text} {words} {output}"}, "either {text} or {words}"),
        ({"parse": "p {model} {text} {output}"}, "no train to make one"),
        ({"parse": "p {txt} {output}"}, "parse cannot hold {txt}"),
        ({"train": "t {text}", "parse": "p {text} {output}"}, "train cannot hold {text}"),
        ({"parse": "p {text} {output}", "input": "words"}, "does not hold {words}"),
        ({"prediction": "p"}, "did you mean 'predictions'"),
    ],
)
def test_a_mistake_is_named(external, message):
    with pytest.raises(ElmolexError) as caught:
        resolve_external("theirs", {"theirs": {"external": external}})
    assert "settings.theirs.external" in str(caught.value) and message in str(caught.value)
