"""Lit tests as seeds: their RUN lines are followed as data, and their functions are counted."""
import json
import shlex

import pytest

from campaign_support import findings, fuzz, progress, script
from support import BUILD, LLVM_VERSION, llvm

pytestmark = pytest.mark.skipif(LLVM_VERSION < 19, reason="the tests name passes and options of LLVM 19")

PLUGIN = BUILD / "tests/faulty_plugin.so"
FUNCTION = "define i1 @f(i8 %x) {\n  %c = icmp ule i8 %x, 7\n  ret i1 %c\n}\n"


def write_tests(directory, *texts):
    (directory / "tests").mkdir()
    for index, text in enumerate(texts):
        (directory / f"tests/t{index}.ll").write_bytes(text.encode())
    return directory / "tests"


def first_commands(tmp_path, texts, *arguments):
    """The words that opt gets for each test as it is, and the campaign's summary."""
    log = tmp_path / "commands"
    spy = script(tmp_path / "opt", f"""#!/bin/sh
name=$(grep -so '@t[0-9]*' case.ll) && printf '%s\\n' "$name $*" >>{log}
exec {llvm("opt")} "$@"
""")
    functions = [text + FUNCTION.replace("@f", f"@t{index}") for index, text in enumerate(texts)]
    result = fuzz(tmp_path / "out", write_tests(tmp_path, *functions), "--target", "refine", "--tool", f"opt={spy}",
                  "--cases", len(texts), "--reduce-share", 0, *arguments)
    commands = dict(reversed([line.removesuffix(" -S case.ll -o opt.ll").split(" ", 1)
                              for line in log.read_text().splitlines()]))
    return [commands[f"@t{index}"] for index in range(len(texts))], result


FOLLOWED = [
    ("; RUN: opt -passes=gvn -S < %s | FileCheck %s\n", "-passes=gvn"),
    ("; RUN: opt <%s -S --passes 'function(gvn,dce)' 2>&1 > %t.ll\n", "-passes=function(gvn,dce)"),
    ("; RUN: opt %s -p sroa \\\r\n; RUN:   -mtriple aarch64 -mcpu=cortex-a57 -o %t && FileCheck %s < %t\r\n",
     "-mtriple=aarch64 -mcpu=cortex-a57 -passes=sroa"),
    ("; RUN: llvm-as < %s | opt -O2 -unroll-count 3 -S\n", "-unroll-count=3 -passes=default<O2>"),
    ("; RUN: opt -loop-reduce -replexitval=always %s\n", "-replexitval=always -passes=loop(loop-reduce)"),
    ("; RUN: opt -passes='print<loops>,loop(print),require<aa>,gvn,verify<domtree>' %s\n", "-passes=require<aa>,gvn"),
    ("; RUN: not opt -passes=dce %s\n; RUN: opt -passes=dse %t\n; RUN: opt -passes=asan %s\n"
     "; RUN: opt -passes=sccp %s\n", "-passes=sccp"),
    ("; RUN: opt -passes=loop-unroll -unroll-runtime -version -time-passes -polly -enable-double-float-shrink %s\n",
     "-unroll-runtime -passes=loop-unroll"),
    ("; RUN: opt -codegenprepare -mtriple=x86_64 %s\n",
     "-mtriple=x86_64 -passes=require<profile-summary>,function(codegenprepare)"),
    ("; RUN: opt -select-optimize -mtriple=aarch64 %s\n",
     "-mtriple=aarch64 -passes=require<profile-summary>,function(select-optimize)"),
    ('; RUN: opt -select-optimize %s\ntarget triple = "aarch64"\n',
     "-mtriple=aarch64 -passes=require<profile-summary>,function(select-optimize)"),
    ("; RUN: opt -passes=fix-irreducible %s\n", "-passes=lower-switch,fix-irreducible"),
    ("; RUN: opt -passes=gvn -no-such-option -debug-only=gvn -stats -print-after-all -enable-unsafe-fp-math %s \\\n"
     "; RUN: -pgo-kind=pgo-instr-gen-pipeline\n",
     "-passes=gvn"),
]


def test_passes_options_and_triple_come_from_the_run_lines(tmp_path):
    commands, result = first_commands(tmp_path, [text for text, _ in FOLLOWED])
    assert commands == [command for _, command in FOLLOWED]
    assert progress(tmp_path / "out")["seed_functions_used"] == {"under its RUN lines": {"cases": len(FOLLOWED)}}
    assert f"{len(FOLLOWED)} with RUN lines for opt" in result.stderr


def test_a_run_line_can_make_nothing_happen_but_a_pass(tmp_path):
    mark = shlex.quote(str(tmp_path / "mark"))
    commands, _ = first_commands(tmp_path, [
        f"; RUN: touch {mark} && opt -passes=gvn %s $(touch {mark}) > {mark}\n",
        f"; RUN: opt -passes=gvn %s -o {mark} -info-output-file={mark} -pass-remarks-output=mark @{mark}\n",
        f"; RUN: opt -passes=gvn %s -load-pass-plugin={PLUGIN} -load {PLUGIN} -exec-on-ir-change=true -view-bfi\n",
        "; RUN: opt -passes=gvn,dot-cfg %s\n; RUN: opt -passes='gvn %s\n; RUN: opt -passes=gvn %s\n"])
    assert commands == ["-passes=gvn"] * 4 and not (tmp_path / "mark").exists()


def test_with_passes_only_the_lines_that_run_them_give_their_options(tmp_path):
    text = "; RUN: opt -passes=gvn -unroll-count=2 %s\n; RUN: opt -passes='dce,loop-unroll<O3>' -unroll-count=5 %s\n"
    [command], _ = first_commands(tmp_path, [text], "--passes", "loop-unroll")
    assert command == "-unroll-count=5 -passes=loop-unroll"


def test_a_plugins_own_test_finds_its_bug_by_a_mutant(tmp_path):
    text = "; RUN: opt -load-pass-plugin=%shlibdir/Faulty%shlibext -passes=kept-flag -S %s | FileCheck %s\n" \
           "define i8 @f(i8 %x) {\n  %y = add i8 %x, 3\n  ret i8 %y\n}\n"
    fuzz(tmp_path / "out", write_tests(tmp_path, text), "--target", "refine", "--plugin", PLUGIN, "--cases", 1500,
         "--reduce-share", 0)
    assert "kept-flag" in {each["pass"] for each in findings(tmp_path / "out")}


def test_a_line_that_opt_refuses_is_tried_once(tmp_path):
    tests = write_tests(tmp_path, "; RUN: opt -passes='gvn<no-such-parameter>' %s\n" + FUNCTION)
    fuzz(tmp_path / "out", tests, "--target", "refine", "--cases", 1500, "--reduce-share", 0)
    counts = progress(tmp_path / "out")
    assert [row["cases"] for reason, row in counts["not_findings"].items() if "pass parameter" in reason] == [1]


def test_the_user_is_told_how_many_functions_can_be_used_and_why_not_the_others(tmp_path):
    line = "; RUN: opt -passes=gvn -S %s\n"
    tests = write_tests(
        tmp_path,
        line + FUNCTION + FUNCTION.replace("@f", "@g") + FUNCTION.replace("i1 @f", "internal i1 @h")
        + 'define void @odd() {\n  call void asm "nop", ""()\n  ret void\n}\n',
        line + FUNCTION.replace("ret i1 %c", "ret i8 %c"),
        "; RUN: opt -passes=msan -S %s\n" + FUNCTION, FUNCTION)
    for _ in range(2):
        result = fuzz(tmp_path / "out", tests, "--target", "refine", "--cases", 20, "--reduce-share", 0)
    assert "refine can use 4 of the 7 functions in your seeds" in result.stderr
    counts = progress(tmp_path / "out")
    used, unused = (json.dumps(counts[key]) for key in ("seed_functions_used", "seed_functions_not_used"))
    assert counts["seed_functions_used"]["under its RUN lines"] == {"cases": 2}
    assert "its pass msan" in used and "no RUN line" in used
    assert [row["cases"] for row in counts["seed_functions_not_used"].values()] == [1, 1, 1]
    assert "internal" in unused and "not valid IR" in unused and "assembly" in unused
    for reason in counts["seed_functions_not_used"]:
        assert reason in result.stdout and reason in (tmp_path / "out/report.html").read_text()
