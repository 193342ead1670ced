"""Our reducer beside llvm-reduce, on the findings of a short campaign, each from the case as it was found."""
import json
import re
import shlex
import shutil
import statistics
import time
from pathlib import Path
from typing import Any

from common import PHISTRESS, Bench, cpu_seconds, llvm, run
from comparison import Measure

PEER_SECONDS = 120


def function_lines(text: str) -> int:
    """Of the longest function, from `define` to its closing brace, without blank lines and comments."""
    bodies = re.findall(r"^define .*?^}", text, re.M | re.S)
    return max((sum(bool(line.split(";")[0].strip()) for line in body.splitlines()) for body in bodies), default=0)


def suits_the_peer(finding: dict[str, Any]) -> bool:
    """llvm-reduce cannot keep an answer, so it gets the failures of a single command."""
    return finding["kind"] in ("crash", "verifier") and len(finding["recipe"]["steps"]) == 1


def peer_test(directory: Path, finding: dict[str, Any]) -> Path:
    """The script that a user would write: the command fails, in the same pass and with the same message."""
    tool, *words = finding["recipe"]["steps"][0]["words"]
    command = " ".join('"$1"' if word == "{}" else shlex.quote(word) for word in [llvm(tool), *words])
    log = (directory / "log").read_text(errors="replace")
    marks = re.findall(r"Running pass ['\"][^'\"<(]+", log)[-1:]
    marks += re.findall(r"Bad machine code: [A-Za-z ]+|LLVM ERROR: [A-Za-z ]+", log)[:1]
    script = directory / "test.sh"
    script.write_text(f"#!/bin/sh\nulimit -t 10\nLLVM_DISABLE_SYMBOLIZATION=1 {command} >peer.log 2>&1 && exit 1\n"
                      + "".join(f"grep -qF {shlex.quote(mark)} peer.log || exit 1\n" for mark in marks))
    script.chmod(0o755)
    return script


def timed(*command: object, **options: Any) -> tuple[float, float]:
    start = time.monotonic()
    return cpu_seconds(*command, **options), time.monotonic() - start


def reduce_both_ways(directory: Path, finding: dict[str, Any]) -> dict[str, tuple[float, float, int]]:
    """CPU seconds, wall seconds and lines, by reducer. llvm-reduce is left out if it gives no result."""
    peer = timed("timeout", PEER_SECONDS, llvm("llvm-reduce"), f"--test={peer_test(directory, finding)}", "case.ll",
                 "-o", "peer.ll", cwd=directory, check=False)
    results = {"phistress": (*timed(PHISTRESS, "reduce", directory),
                             function_lines((directory / "reduced.ll").read_text()))}
    if (directory / "peer.ll").exists():
        results["llvm-reduce"] = (*peer, function_lines((directory / "peer.ll").read_text()))
    return results


def compare(bench: Bench, campaign: Path) -> None:
    rows = []
    for found in sorted(campaign.glob("findings/*")):
        finding = json.loads((found / "finding.json").read_text())
        if not suits_the_peer(finding) or finding.get("intermittent") or len(rows) == bench.size(6, 2, long=30):
            continue
        results = reduce_both_ways(Path(shutil.copytree(found, bench.scratch / found.name)), finding)
        bench.report(found.name, "; ".join(f"{who} {row[2]} lines in {row[0]:.1f} s" for who, row in results.items()))
        if len(results) == 2:
            rows.append(results)
    bench.report("findings that both reduced", str(len(rows)))
    for who in rows[0] if rows else ():
        cpu, wall, lines = zip(*(row[who] for row in rows))
        bench.compare(Measure("median lines of a reduced function", "g", min), who, statistics.median(lines))
        bench.compare(Measure("median CPU seconds to reduce a finding", ".1f", min), who, statistics.median(cpu))
        bench.report(f"seconds for them all: {who}", f"{sum(cpu):.0f} CPU, {sum(wall):.0f} wall")


def measure(bench: Bench) -> None:
    campaign = bench.scratch / "campaign"
    run(PHISTRESS, "fuzz", "--target", "opt", "--target", "llc", "--llvm", Path(llvm("opt")).parent, "--seed", 1,
        "--reduce-share", 0, "--time", bench.size(40, 20, long=120), "-o", campaign, memory=None)
    compare(bench, campaign)
