"""The instruments of the benchmarks of compare. No test depends on the figures that they measure."""
import json
import sys

import pytest

from support import ROOT, llvm, run

CALL = """
import importlib, json, sys
from pathlib import Path
print(json.dumps(eval(sys.argv[2], vars(importlib.import_module(sys.argv[1])), {"Path": Path})))
"""


def evaluate(module, expression):
    return json.loads(run(sys.executable, "-B", "-c", CALL, module, expression, cwd=ROOT / "tests/bench",
                          memory=None).stdout)


@pytest.mark.parametrize("lines, commands", [
    (["opt < %s -passes=gvn -S | FileCheck %s -check-prefix=A"], [["-passes=gvn"]]),
    (["opt -S -p gvn --mtriple aarch64 %s -o - 2>&1|FileCheck %s"], [["-p=gvn", "-mtriple=aarch64"]]),
    (["opt -passes='loop-unroll<O3>,print<loops>' <%s >%t 2> /dev/null"], [["-passes=loop-unroll<O3>,print<loops>"]]),
    (["opt -passes=sroa<modify-cfg> -unroll-count=2 < %s"], [["-passes=sroa<modify-cfg>", "-unroll-count=2"]]),
    (["opt %s -O2 \\", " -unroll-runtime \\", " | FileCheck %s"], [["-O2", "-unroll-runtime"]]),
    (["opt %s -O1 -disable-output -debug-only=licm -pass-remarks-output=%t -print-after=licm -stats",
      "opt %s -O1 -o %t", "opt %s -O2"], [["-O1"], ["-O2"]]),
    (["llc < %s", "not opt %s -O2", "rm %s; opt %s", "opt %t -O2", "opt %s -profile-file=%S/Inputs/a.prof"], []),
])
def test_a_run_line_gives_the_options_that_change_code(lines, commands):
    test = "".join(f"; RUN: {line}\n" for line in lines)
    assert evaluate("run_lines", f"opt_options({test!r})") == commands


def test_reasons_that_differ_only_in_names_are_counted_together():
    reasons = ["line 7: call of @f with %x.1", 'line 80: call of @"g h" with %0',
               "@llvm.vp.add.v4i32", "@llvm.vp.or.v2i8", "@llvm.coro.end"]
    kinds = evaluate("verdicts", f"list(map(kind_of_reason, {reasons!r}))")
    assert kinds[0] == kinds[1] != kinds[2] == kinds[3] != kinds[4]


TWO_FUNCTIONS = """; RUN: opt %s -passes=verify
; RUN: opt %s -passes=instsimplify -an-option-that-is-gone -mtriple=aarch64
; RUN: opt %s -passes=instcombine
define i32 @folds(i32 %x) {
  %r = add i32 %x, 0
  ret i32 %r
}
define i32 @only_upgraded(ptr nocapture %p) {
  %r = load i32, ptr %p
  ret i32 %r
}
"""


@pytest.fixture
def before(tmp_path):
    test = tmp_path / "test.ll"
    test.write_text(TWO_FUNCTIONS)
    evaluate("pass_tests", f"write_pairs('{llvm('opt')}', Path('{tmp_path}'), False, Path('{test}'))")
    path, = tmp_path.glob("*.before.ll")
    return path


def test_only_what_the_first_effective_run_line_changes_is_counted(before):
    assert before.name == "test.2.before.ll"
    verdicts = evaluate("pass_tests", f"judge(Path('{before}'))")
    assert [(verdict["function"], verdict["verdict"]) for verdict in verdicts] == [("folds", "agrees")]


def test_the_changed_functions_of_a_file_that_compare_cannot_read_count_against_it(before):
    before.write_text(before.read_text() + '\0 "')
    verdicts = evaluate("pass_tests", f"judge(Path('{before}'))")
    assert [(verdict["function"], verdict["verdict"]) for verdict in verdicts] == [("folds", "inconclusive")]


@pytest.mark.parametrize("shape", ["straight_line", "wide_join", "loops", "memory_accesses", "calls"])
def test_a_grown_pair_is_valid_and_ten_times_as_large(shape, tmp_path):
    small, large = tmp_path / "small.ll", tmp_path / "large.ll"
    for path, size in ((small, 100), (large, 1000)):
        evaluate("compare_growth", f"write_pair(Path('{path}'), {shape}, {size})")
    run(llvm("opt"), "-passes=verify", "-disable-output", large)
    assert 8 < large.stat().st_size / small.stat().st_size < 12
