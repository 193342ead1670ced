"""How many blocks of libLLVM a few cases reach, from phistress and from each of its peers."""
import statistics
from pathlib import Path

from common import BUILD, Bench, Unavailable, llvm, run, tool
from comparison import Measure
from peers import GEN_ALONE, GENERATORS, generate, megabytes

CPU_SECONDS, MEMORY, FILE_SIZE = 20, 4 << 30, 1 << 30  # the limits of one run


def blocks_reached(cases: list[Path], scratch: Path) -> int:
    """By `opt -O2` and `llc -O2` together. A run that crashes or hangs counts as far as it got."""
    script: list[list[object]] = [["limit", CPU_SECONDS, MEMORY, FILE_SIZE]]
    for program in llvm("opt"), llvm("llc"):
        script.append(["start", program, "covered"])
        script += [["run", "log", program, "-O2", "-mtriple=x86_64-linux-gnu", case, "-o", "out"] for case in cases]
    script.append(["count"])
    answers = run(tool(BUILD / "test-serve"), input="".join("\t".join(map(str, line)) + "\n" for line in script),
                  cwd=scratch, memory=None, timeout=3600).stdout.splitlines()
    for (verb, *_), answer in zip(script, answers):
        if answer == "failed" or (verb == "start" and answer != "ok"):
            raise Unavailable(f"the fork server cannot count blocks: {answer}")
    return int(answers[-1])


def measure_generator(bench: Bench, who: str) -> None:
    count = bench.size(50, 5)
    sets = [generate(bench, who, 10000 * (index + 1), count)[0] for index in range(bench.size(1, 1, long=5))]
    blocks = [blocks_reached(sorted(directory.iterdir()), bench.scratch) for directory in sets]
    bench.compare(Measure(f"blocks of libLLVM that {count} cases reach at -O2 on x86-64"), who,
                  statistics.median(blocks))
    bench.compare(Measure("MB of IR in those cases", ".1f", None), who, statistics.median(map(megabytes, sets)))


def measure(bench: Bench) -> None:
    for who in GENERATORS:
        try:
            if who != GEN_ALONE:
                measure_generator(bench, who)
        except Unavailable as reason:
            bench.report(f"skipped for {who}", str(reason))
