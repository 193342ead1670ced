"""reduce --test beside llvm-reduce, with one script, on shipped crashes that are buried in larger modules."""
import json
import shutil
import statistics
from pathlib import Path

from common import PHISTRESS, ROOT, Bench, llvm, run
from reducing import peer_test, suits_the_peer, timed

CRASHES = 20
CXX = """
#include <algorithm>
#include <string>
#include <vector>
struct Entry { std::string name; long count; };
long total(std::vector<Entry> entries) {
    std::sort(entries.begin(), entries.end(), [](auto &a, auto &b) { return a.count < b.count; });
    long sum = 0;
    for (auto &entry : entries) sum += entry.count * entry.name.size();
    return sum;
}
"""


def make_hosts(bench: Bench) -> dict[str, Path]:
    hosts = {"C++ with -g": bench.scratch / "cxx.ll", "a generated program": bench.scratch / "generated.ll"}
    run(llvm("clang"), "-xc++", "-O1", "-g", "-S", "-emit-llvm", "-", "-o", hosts["C++ with -g"], input=CXX)
    run(PHISTRESS, "gen", "--shape", "loop-nest", "--seed", 1, "-o", hosts["a generated program"])
    return hosts


def bury(directory: Path, host: Path, script: Path) -> bool:
    """Writes case.ll. False if that no longer fails."""
    steps = [[PHISTRESS, "mutate", "reduced.ll", "--mode", "preserve", "--steps", 10, "--seed", 1, "-o", "mutant.ll"],
             [llvm("llvm-link"), "-S", host, "mutant.ll", "-o", "case.ll"], [script, "case.ll"]]
    return all(run(*step, cwd=directory, check=False).returncode == 0 for step in steps)


def lines_of(path: Path, scratch: Path) -> int:
    """As opt prints it, without blank lines and comments, so that layout does not count."""
    run(llvm("opt"), "-S", "-disable-verify", path, "-o", scratch / "printed.ll")
    lines = (scratch / "printed.ll").read_text().splitlines()
    return sum(bool(line.strip()) and not line.startswith((";", "source_filename")) for line in lines)


def measure(bench: Bench) -> None:
    hosts = list(make_hosts(bench).items())
    rows: list[list[tuple[float, float, int]]] = []
    for shipped in sorted((ROOT / "corpus/regressions").glob("crash-*")):
        finding = json.loads((shipped / "finding.json").read_text())
        if (not suits_the_peer(finding) or finding.get("intermittent") or finding["target"] == "parser"
                or "regenerate" in finding or len(rows) == bench.size(CRASHES, 2)):
            continue
        directory = Path(shutil.copytree(shipped, bench.scratch / shipped.name))
        script, (kind, host) = peer_test(directory, finding), hosts[len(rows) % len(hosts)]
        if not bury(directory, host, script):
            continue
        rows.append([(*timed(*command, "case.ll", f"--test={script}", "-o", "out.ll", cwd=directory, memory=None),
                      lines_of(directory / "out.ll", bench.scratch))
                     for command in ([PHISTRESS, "reduce", "-j", 1], [llvm("llvm-reduce")])])
        bench.report(f"{shipped.name[:44]} in {kind}",
                     "; ".join(f"{lines} lines in {cpu:.1f} s" for cpu, _, lines in rows[-1]))
    for index, who in enumerate(("phistress", "llvm-reduce")):
        cpu, wall, lines = zip(*(row[index] for row in rows))
        bench.report(f"{who}: lines, CPU and wall seconds of all {len(rows)}",
                     f"{sum(lines)}, {sum(cpu):.0f}, {sum(wall):.0f}")
    bench.report("within 10% of llvm-reduce's lines", str(sum(ours[2] <= 1.1 * peer[2] for ours, peer in rows)))
    ratios = [ours[0] / peer[0] for ours, peer in rows]
    bench.report("in at most half of its CPU time; the median share",
                 f"{sum(ratio <= 0.5 for ratio in ratios)}; {statistics.median(ratios):.2f}")
