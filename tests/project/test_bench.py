"""The benchmarks' closing table. Their figures are no test's business."""
import sys

from support import ROOT, run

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
    assert run(sys.executable, "-B", "-c", TABLE, cwd=ROOT / "tests/bench").stdout.splitlines() == [
        "|  | phistress | peer | best |",
        "| --- | --- | --- | --- |",
        "| found | 1,200 | 3 | phistress |",
        "| seconds | 2.0 | 1.0 | peer |",
        "| size | 1 | 2 |  |",
        "| reach | 5 | 5 | peer, phistress |",
        "| alone | 7 |  |  |"]
