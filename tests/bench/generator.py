"""The generator: how its costs grow with the size of a case, and how many of its cases each pass changes."""
import re
import subprocess
from pathlib import Path

from common import PHISTRESS, Bench, cost, llvm, run

GROWN = [("loop-nest", "--depth"), ("mesh", "--fan-in"), ("induction", "--depth"), ("induction", "--phis"),
         ("state-machine", "--fan-in"), ("wide-join", "--fan-in"), ("wide-join", "--phis"), ("rotation", "--phis"),
         ("ladder", "--blocks"), ("random", "--blocks")]
PASSES = ["instcombine<no-verify-fixpoint>", "simplifycfg", "jump-threading", "dfa-jump-threading", "sccp", "gvn",
          "newgvn", "correlated-propagation", "loop(indvars)", "loop(loop-reduce)", "loop(loop-rotate)",
          "loop-mssa(licm)", "loop-unroll", "loop-vectorize", "slp-vectorizer"]


def generate(directory: Path, count: int, *options: object, seed: int = 1) -> list[Path]:
    run(PHISTRESS, "gen", "--seed", seed, "--count", count, "-o", directory, *options)
    return sorted(directory.iterdir())


def costs(path: Path, *options: object) -> list[float]:
    """Bytes, then time and memory for gen, check and run."""
    steps = [cost(PHISTRESS, "gen", "--seed", 1, *options, "-o", path), cost(PHISTRESS, "check", path),
             cost(PHISTRESS, "run", path)]
    return [path.stat().st_size, *(figure for step in steps for figure in step)]


def measure_growth(bench: Bench) -> None:
    path, size = bench.scratch / "grown.ll", bench.size(4000, 2000, long=10000)
    bench.report("cost of ten times the bytes (time/memory)", "gen  check  run")
    for shape, option in GROWN:
        small, large = (costs(path, "--shape", shape, option, each) for each in (size, 10 * size))
        ratios = [10 * (after / before) / (large[0] / small[0]) for before, after in zip(small[1:], large[1:])]
        bench.report(f"  {shape} {option} {size}, then {10 * size}",
                     "  ".join(f"{time:.1f}/{memory:.1f}" for time, memory in zip(ratios[::2], ratios[1::2])))
    fan_in = bench.size(1000000, 100000)
    seconds, memory = cost(PHISTRESS, "gen", "--shape", "wide-join", "--phis", 4, "--fan-in", fan_in, "-o", path)
    bench.report(f"gen --shape wide-join --phis 4 --fan-in {fan_in}", f"{seconds:.1f} s, {memory / 1e6:.0f} MB")


def optimised(path: Path, *options: str) -> str:
    """Empty if opt crashes or hangs, which is a matter for a campaign."""
    try:
        return run(llvm("opt"), "-S", "-mtriple=x86_64-linux-gnu", *options, path, check=False, timeout=60).stdout
    except subprocess.TimeoutExpired:
        return ""


def measure_passes(bench: Bench) -> None:
    paths = generate(bench.scratch / "passes", bench.size(100, 10))
    outputs = [optimised(path, "-O2") for path in paths]
    checking_code = re.compile(r"^define [^\n]*@(main|hash_results)\(.*?^}", re.M | re.S)
    for what, sign in (("a phi outside the checking code", " = phi "), ("a vectorized loop", "vector.body")):
        share = sum(sign in checking_code.sub("", output) for output in outputs) / len(paths)
        bench.report(f"mixed cases with {what} after opt -O2", f"{share:.0%}")
    prepare = "loop-simplify,lcssa"  # what loop passes would do first, which must not count as their change
    before = [optimised(path, f"-passes=function({prepare})") for path in paths]
    for name in PASSES:
        changed = sum(optimised(path, f"-passes=function({prepare},{name})") not in (text, "")
                      for path, text in zip(paths, before))
        bench.report(f"mixed cases that {name} changes", f"{changed / len(paths):.0%}")


def measure(bench: Bench) -> None:
    measure_growth(bench)
    measure_passes(bench)
