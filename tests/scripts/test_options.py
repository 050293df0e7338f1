from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PATTERNS = ("run.sh", "path.sh", ".ci/run", "steps/*.sh", "utils/*.sh", "egs/**/*.sh", "local/*.sh")
SCRIPTS = sorted(str(path.relative_to(ROOT)) for pattern in PATTERNS for path in ROOT.glob(pattern))


@pytest.fixture
def script(shell):
    return shell.script(
        "a.sh",
        """# Shows its options.
# usage: a.sh [options] [--text FILE]... FIRST [SECOND]
#   --beam-width N, --quick

set -euo pipefail
beam_width=4 quick=false text=() secret=1
. "$NUTQ_ROOT/utils/parse_options.sh"
printf '%s|' "$beam_width" "$quick" "${text[@]}" "$@"
""",
    )


@pytest.mark.parametrize(
    ("arguments", "printed"),
    [
        (["a"], "4|false|a|"),
        (["--beam-width", "-1", "a", "--quick", "b"], "-1|true|a|b|"),
        (["--text=x=y", "--beam-width=9", "--text", "z z", "a"], "9|false|x=y|z z|a|"),
        (["--beam-width", "true", "--beam-width", "2", "-"], "2|false|-|"),
        (["--", "--quick"], "4|false|--quick|"),
        (["--beam-width", "$(echo 1)", "--text", "`ls`'\"", "*"], "$(echo 1)|false|`ls`'\"|*|"),
    ],
)
def test_options_set_variables(shell, script, arguments, printed):
    assert shell.run(script, *arguments) == printed


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--beam", "3", "a"], "there is no option --beam"),
        (["--secret", "3", "a"], "there is no option --secret"),
        (["--PATH", "3", "a"], "there is no option --PATH"),
        (["-q", "a"], "there is no option -q"),
        (["a", "--text"], "--text needs a value"),
        (["--text", "--quick", "a"], "--text needs a value"),
        (["--text", "", "a"], "--text needs a value"),
        (["--quick=no", "a"], "--quick takes no value"),
        ([], "too few arguments"),
        (["a", "b", "c"], "one argument too many: c"),
    ],
)
def test_a_mistake_is_named_with_the_usage(shell, script, arguments, message):
    assert f"a.sh: {message}\nusage: a.sh" in shell.run(script, *arguments, fails=True)


@pytest.mark.parametrize("name", [name for name in SCRIPTS if not name.endswith("/stages.sh")])
def test_every_script_has_help_that_needs_no_environment(shell, name):
    shell.environment["NUTQ_PYTHON"] = "/no/such/python"
    del shell.environment["NUTQ_ROOT"]
    assert "usage: " in shell.run(ROOT / name, "--help").lower()
    assert not shell.snapshot()
