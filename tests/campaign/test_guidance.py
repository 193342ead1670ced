"""What an aimed campaign keeps, and what it reports of each pass."""
import json
import os
import re
import shlex

import pytest

from campaign_support import findings, fuzz, progress
from support import BUILD, LLVM_BIN, LLVM_VERSION, ROOT, phistress, run

pytestmark = pytest.mark.skipif(LLVM_VERSION < 15, reason="compare needs opaque pointers")

PLUGIN = BUILD / "tests/faulty_plugin.so"
REFINE = ["--target", "refine", "--reduce-share", 0]

LOOP = """\
define i8 @{name}(i8 %n, i8 %x) {{
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %step = mul i8 {factor}, 3
  %next = add i8 %i, %step
  %more = icmp ult i8 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i8 %next
}}
"""


def seed(directory, functions):
    (directory / "seed.ll").write_text("".join(functions))
    return directory / "seed.ll"


def kept_functions(out):
    return {name for path in (out / "corpus").iterdir() for name in re.findall(r"define .*@(\w+)", path.read_text())}


def test_only_the_function_that_reached_new_code_in_a_plugin_is_kept(tmp_path):
    """The pass acts on a comparison alone. Its first function reaches all that any other does."""
    plain = [f"define i8 @f{index}(i8 %x) {{\n  %y = add i8 %x, 3\n  ret i8 %y\n}}\n" for index in range(40)]
    plain[23] = "define i1 @f23(i8 %x) {\n  %y = icmp ult i8 %x, 3\n  ret i1 %y\n}\n"
    options = [seed(tmp_path, plain), *REFINE, "--plugin", PLUGIN, "--passes", "swap-operands", "--cases", 40]
    fuzz(tmp_path / "out", *options)
    # Tables that grow, and those that are hashed by address, may give a few others a block.
    assert {"f0", "f23"} <= kept_functions(tmp_path / "out") and len(kept_functions(tmp_path / "out")) < 12
    reach = json.loads((tmp_path / "out/reached.json").read_text())[PLUGIN.name]
    assert {"swap_operands", "PlantedPass::run"} <= set(reach["reached"]) and "kept_flag" in reach["not_reached"]
    assert not any("std::" in name for name in reach["reached"] + reach["not_reached"])
    assert re.search("Not reached</h4>.*kept_flag", (tmp_path / "out/report.html").read_text(), re.S)
    fuzz(tmp_path / "unguided", *options, "--unguided")
    assert not kept_functions(tmp_path / "unguided") and not (tmp_path / "unguided/coverage").exists()


def test_each_pass_of_a_list_is_credited_with_its_own_changes(tmp_path):
    """Three loops have something to hoist. All five lack LCSSA form, and none has dead code."""
    loops = [LOOP.format(name=f"f{index}", factor="%x" if index < 3 else "%i") for index in range(5)]
    result = fuzz(tmp_path / "out", seed(tmp_path, loops), *REFINE, "--passes", "dce,loop-mssa(licm)", "--cases", 5)
    rows = progress(tmp_path / "out")["passes"]
    assert {name: (row["cases"], row["functions"], row["changed"]) for name, row in rows.items()} == {
        "dce": (5, 5, 0), "licm": (5, 5, 3)}
    assert "licm ran on 5 cases, and changed 3 of 5 measured" in result.stdout
    assert "3 (60.0%)" in (tmp_path / "out/report.html").read_text()


def test_the_report_names_the_functions_of_a_pass_that_were_not_reached(tmp_path):
    path = seed(tmp_path, [LOOP.format(name="f", factor="%x")])
    fuzz(tmp_path / "out", path, *REFINE, "--passes", "jump-threading", "--cases", 1)
    reach = json.loads((tmp_path / "out/reached.json").read_text())["jump-threading"]
    assert "llvm::JumpThreadingPass::processBlock" in reach["reached"]
    assert "llvm::JumpThreadingPass::threadEdge" in reach["not_reached"]
    (tmp_path / "out/report.html").unlink()
    phistress("report", tmp_path / "out")
    assert "JumpThreadingPass::threadEdge" in (tmp_path / "out/report.html").read_text()


def test_kept_functions_are_mutated_again_under_a_plugin_and_in_a_later_run(tmp_path):
    options = ["--target", "refine,opt", "--plugin", PLUGIN, "--passes", "swap-operands", "--cases", 60]
    for _ in range(2):
        fuzz(tmp_path / "out", *options)
    assert not any("approval" in reason for reason in progress(tmp_path / "out")["not_findings"])
    for origin in (tmp_path / "out/origins").iterdir():
        if json.loads(origin.read_text())["target"] != "refine":
            (tmp_path / f"out/corpus/{origin.stem}.ll").unlink()
    # About one run in three starts from a kept input and finds the fault there.
    for number in range(1, 41):
        phistress("fuzz", "-j", 1, "--seed", number, "-o", tmp_path / "out", *REFINE, "--plugin", PLUGIN,
                  "--passes", "wrong-value", "--cases", 30)
        if any("the corpus's" in each["regenerate"] for each in findings(tmp_path / "out")):
            return
        for each in findings(tmp_path / "out"):
            run("rm", "-r", each["path"])
    pytest.fail("no finding came from a kept input")


@pytest.mark.skipif(LLVM_VERSION != 22, reason="the example plugin is for LLVM 22")
@pytest.mark.extended
def test_the_commands_of_the_manuals_page_run(tmp_path):
    """As they are written, but for a number of cases in place of each minute."""
    page = (ROOT / "docs/testing-a-pass.md").read_text()
    for name, target in (("examples", ROOT / "examples"), ("patched", LLVM_BIN), ("unpatched", LLVM_BIN)):
        (tmp_path / name).symlink_to(target)
    (tmp_path / "my-tests").mkdir()
    (tmp_path / "my-tests/hoist.ll").write_text("; RUN: opt -passes=licm -S %s\n" + LOOP.format(name="f", factor="%x"))
    environment = os.environ | {"PATH": f"{BUILD}:{os.environ['PATH']}"}
    for command in "".join(re.findall(r"```sh\n(.*?)```", page, re.S)).splitlines():
        out = shlex.split(command)[-1]
        size = "--target refine --cases 1500" if out == "buggy" else "--cases 12"
        run("sh", "-c", command.replace("--time 60", f"{size} -j 1 --seed 1"), cwd=tmp_path, env=environment,
            memory=None, status=int(out == "buggy"))
    assert {(each["kind"], each["pass"]) for each in findings(tmp_path / "buggy")} == {
        ("wrong-result", "merge-equal-phis")}
    assert progress(tmp_path / "one-pass")["passes"]["jump-threading"]["cases"]
    assert progress(tmp_path / "from-tests")["passes"]["licm"]["changed"]
