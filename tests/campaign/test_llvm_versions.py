"""A campaign gives each LLVM floats in a form that it reads."""
import re

import pytest

from campaign_support import command_for, fuzz, script
from support import LLVM_VERSION, ROOT, files_in, llvm, llvm_rejection

pytestmark = pytest.mark.skipif(LLVM_VERSION != 22, reason="LLVM 22 is the last with only the old floats")


def keeping_cases(directory):
    """A line of shell that copies the case into this directory."""
    directory.mkdir()
    return f'[ ! -f case.ll ] || cp case.ll "$(mktemp {directory}/XXXXXX.ll)"'


def test_output_of_clang_23_is_a_seed_for_llvm_22(tmp_path):
    tool = script(tmp_path / "tool", f"#!/bin/sh\n{keeping_cases(tmp_path / 'seen')}\n")
    fuzz(tmp_path / "out", ROOT / "tests/data/text/llvm23/clang-23-output.ll", *command_for(tool), "--cases", 12)
    from_seed = [path for path in files_in(tmp_path / "seen") if "@smallest" in path.read_text()]
    assert from_seed and {llvm_rejection(path) for path in from_seed} == {""}


def test_llvm_23_is_given_the_floats_that_it_does_not_deprecate(tmp_path):
    """Its tools are stand-ins that only describe themselves, by way of LLVM 22's."""
    tools = tmp_path / "bin"
    tools.mkdir()
    keep = keeping_cases(tmp_path / "seen")
    for name in ("opt", "llc", "llvm-as"):
        script(tools / name, f"""#!/bin/sh
case $1 in --version | --print-passes | --help-list-hidden) {llvm(name)} "$1" | sed 's/version 22/version 23/'; esac
{keep if name == "opt" else ""}
""")
    fuzz(tmp_path / "out", "--llvm", tools, "--target", "opt", "--with", "half,floats", "--cases", 12)
    seen = "".join(path.read_text() for path in files_in(tmp_path / "seen"))
    assert "half f0x" in seen and not re.search(r" 0x[0-9A-FHRKL]", seen)
