"""The benchmarks' instruments and their closing table. No test depends on the figures that they measure."""
import json
import platform
import sys

import pytest

from support import ROOT, run


def in_bench(code, *arguments):
    return run(sys.executable, "-B", "-c", code, *arguments, cwd=ROOT / "tests/bench", memory=None).stdout


TABLE = """
from comparison import Comparison, Measure
table = Comparison()
for measure, ours, theirs in [(Measure("found"), 1200, 3), (Measure("seconds", ".1f", min), 2, 1),
                              (Measure("size", best=None), 1, 2), (Measure("reach"), 5, 5)]:
    table.add(measure, "peer", theirs)
    table.add(measure, "phistress", ours)
table.add(Measure("alone"), "phistress", 7)
print(table.table())
"""


def test_the_table_names_whoever_wins_a_row():
    assert in_bench(TABLE).splitlines() == [
        "|  | phistress | peer | best |",
        "| --- | --- | --- | --- |",
        "| found | 1,200 | 3 | phistress |",
        "| seconds | 2.0 | 1.0 | peer |",
        "| size | 1 | 2 |  |",
        "| reach | 5 | 5 | peer, phistress |",
        "| alone | 7 |  |  |"]


# Of the four entries outside @main that are defined, only %used's from %taken reaches the exit status.
ONE_LIVE_ENTRY = """
define i32 @f(i1 %c) {
entry:
  br i1 %c, label %taken, label %join
taken:
  br label %join
join:
  %used = phi i32 [ 1, %entry ], [ 2, %taken ]
  %idle = phi double [ 1.0, %entry ], [ 2.0, %taken ]
  %free = phi i32 [ undef, %entry ], [ undef, %taken ]
  ret i32 %used
}
define i32 @main() {
entry:
  br label %check
check:
  %wanted = phi i32 [ 2, %entry ]
  %got = call i32 @f(i1 true)
  %right = icmp eq i32 %got, %wanted
  %status = select i1 %right, i32 0, i32 42
  ret i32 %status
}
"""
NOTICED = """
import json, pathlib, sys, sensitivity
print(json.dumps(sensitivity.faults_noticed(*map(pathlib.Path, sys.argv[1:]))))
"""
REACHED = """
import pathlib, sys, reach
scratch, *cases = map(pathlib.Path, sys.argv[1:])
print(reach.blocks_reached(cases, scratch))
"""


def test_sensitivity_counts_only_the_faults_that_change_the_result(tmp_path):
    (tmp_path / "case.ll").write_text(ONE_LIVE_ENTRY)
    assert sorted(json.loads(in_bench(NOTICED, tmp_path / "case.ll", tmp_path))) == [False, False, False, True]


@pytest.mark.skipif(platform.machine() != "x86_64", reason="breakpoints need x86-64")
def test_reach_counts_a_block_once_however_many_cases_reach_it(tmp_path):
    empty, code = tmp_path / "empty.ll", tmp_path / "code.ll"
    empty.touch()
    code.write_text(ONE_LIVE_ENTRY)
    little, once, twice = (int(in_bench(REACHED, tmp_path, *cases)) for cases in ([empty], [code], [code, code]))
    assert 0 < 1.5 * little < once == pytest.approx(twice, rel=0.02)
