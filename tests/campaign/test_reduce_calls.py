"""The reducer keeps calls and callees in agreement."""
import re

from campaign_support import command_for, faulty_tool
from support import phistress

CASE = """\
define internal fastcc signext i8 @callee(i8 zeroext %x, i8 signext %y) noinline {
  %sum = add i8 %x, %y
  ret i8 %sum
}
define i8 @caller(i8 %a) {
  %r = call fastcc signext i8 @callee(i8 zeroext %a, i8 signext 3)
  ret i8 %r
}
"""


def test_a_reduced_call_keeps_its_callees_convention_and_attributes(tmp_path):
    (tmp_path / "case.ll").write_text(CASE)
    tool = faulty_tool(tmp_path, "kill -SEGV $$", pattern="call fastcc signext i8 @callee(i8 zeroext")
    phistress("reduce", tmp_path / "case.ll", *command_for(tool), "-o", tmp_path / "small.ll")
    lines = [line for line in (tmp_path / "small.ll").read_text().splitlines() if "@callee" in line]
    header, call = (re.findall("fastcc|signext|zeroext", line) for line in lines)
    assert lines[0].startswith("declare") and header == call
