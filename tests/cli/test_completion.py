import os
import subprocess
import sys

import pytest

LITETOP = [sys.executable, "-m", "litetop.cli"]


@pytest.mark.parametrize("shell", ["zsh", "fish", "powershell"])
def test_each_shell_gets_a_script_that_calls_back(shell):
    assert f"{shell}_complete" in subprocess.check_output([*LITETOP, "completion", shell], text=True)


@pytest.mark.parametrize(
    ("typed", "offered"), [("rec", "record"), ("record a --sec", "--seconds"), ("completion f", "fish")]
)
def test_tab_completes_commands_options_and_choices(typed, offered):
    words = {"COMP_WORDS": f"litetop {typed}", "COMP_CWORD": str(len(typed.split()))}
    environment = os.environ | words | {"_LITETOP_COMPLETE": "bash_complete"}
    assert subprocess.check_output(LITETOP, env=environment, text=True).split() == [f"plain,{offered}"]
