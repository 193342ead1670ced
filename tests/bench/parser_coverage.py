"""What breakpoints and phistress's mutator add to fuzz-parser, and the crashes of LLVM that it finds."""
import functools
import math
import os
import re
import resource
import statistics
from pathlib import Path

from common import BUILD, ROOT, Bench, Unavailable, llvm, run, tool

SEEDS = ROOT / "corpus/seeds"
llvm_as = functools.cache(lambda: llvm("llvm-as"))
CONFIGURATIONS = {
    "phistress": ({}, []),
    "guided, libFuzzer's mutations": ({"PHISTRESS_MUTATOR": "libfuzzer"}, []),
    "unguided, libFuzzer's mutations": ({"PHISTRESS_MUTATOR": "libfuzzer", "PHISTRESS_COVERAGE": "none"},
                                        ["-keep_seed=1"]),
}


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def fuzz(directory: Path, seconds: int, seed: int, variables: dict[str, str], flags: list[str]) -> set[str]:
    """The blocks reached in that much CPU time. A harness that dies is started again with what time is left."""
    (directory / "corpus").mkdir(parents=True)
    environment = {**os.environ, "PHISTRESS_BLOCKS": str(directory / "blocks"),
                   "PHISTRESS_CRASHES": str(directory / "crashes"), **variables}
    deadline = children_seconds() + seconds
    for attempt in range(100):
        left = math.floor(deadline - children_seconds() + 0.1)
        if left < 1 or (attempt and "-runs=0" in flags):
            break
        run("prlimit", f"--cpu={left}", tool(BUILD / "fuzz-parser"), f"-dict={BUILD}/llvm.dict", "-max_len=8192",
            f"-seed={100 * seed + attempt}", "-verbosity=0", "-timeout=20", *flags, "corpus", SEEDS, cwd=directory,
            env=environment, check=False, memory=None, timeout=60 + 20 * seconds)
    return set((directory / "blocks").read_text().split())


def crash_place(path: Path) -> str | None:
    """The two innermost named functions where llvm-as crashes; None if it does not, or gives up on purpose."""
    result = run("prlimit", "--cpu=5", llvm_as(), path, "-o", path.parent / ".out.bc", check=False,
                 memory=2 << 30, env={**os.environ, "LLVM_DISABLE_SYMBOLIZATION": "1"})
    if "Stack dump" not in result.stderr or "LLVM ERROR" in result.stderr:
        return None
    return " < ".join(re.findall(r"^\d+ +libLLVM\S* +0x\w+ (llvm::(?!sys::)[\w:]+)", result.stderr, re.M)[:2])


def measure(bench: Bench) -> None:
    seconds, repeats = bench.size(8, 5, long=60), bench.size(3, 1)
    base = fuzz(bench.scratch / "seeds", seconds, 1, {}, ["-runs=0"])
    if not base:
        raise Unavailable("breakpoints do not work here")
    bench.report("blocks that the seeds reach", f"{len(base):,}")
    medians = {}
    for index, (name, (variables, flags)) in enumerate(CONFIGURATIONS.items()):
        gains = [len(fuzz(bench.scratch / f"{index}-{seed}", seconds, seed, variables, flags) - base)
                 for seed in range(1, repeats + 1)]
        medians[name] = statistics.median(gains)
        ratio = "" if index == 0 else f"; phistress has {medians['phistress'] / medians[name]:.1f} times as many"
        bench.report(f"new blocks in {seconds} CPU seconds: {name}", f"{medians[name]:,.0f} {gains}{ratio}")
    places = [len({crash_place(path) for path in bench.scratch.glob(f"0-{seed}/crashes/crash-*-1")} - {None})
              for seed in range(1, repeats + 1)]
    bench.report("places where llvm-as crashes on the saved inputs", f"{statistics.median(places)} {places}")
