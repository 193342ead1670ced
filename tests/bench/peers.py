"""phistress beside llvm-stress, FuzzMutate and Csmith: their speed, and what a campaign on each finds."""
import json
import os
import shutil
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, Callable

from common import PHISTRESS, Bench, Unavailable, cpu_seconds, llvm, llvm_config, tool
from comparison import OURS, Measure
from mutants import build_fuzzmutate

# Each writes `count` files of IR into a directory, from the seed `first` on, and returns the CPU seconds that it took.
Generator = Callable[[Path, int, int], float]
Figures = list[tuple[Measure, float]]

GEN_ALONE = f"{OURS} gen alone"


def by_phistress(directory: Path, first: int, count: int) -> float:
    return cpu_seconds(PHISTRESS, "gen", "--seed", first, "--count", count, "-o", directory)


def by_llvm_stress(directory: Path, first: int, count: int, size: int = 300) -> float:
    program = llvm("llvm-stress")
    return sum(cpu_seconds(program, "-size", size, "-seed", seed, "-o", directory / f"{seed}.ll")
               for seed in range(first, first + count))


def by_fuzzmutate(directory: Path, first: int, count: int, size: int = 300) -> float:
    """So many mutations of an empty module."""
    return cpu_seconds(build_fuzzmutate(), "grow", directory, first, count, size)


def by_csmith(directory: Path, first: int, count: int) -> float:
    """Through clang's front end alone, so that opt gets unoptimised IR that it is free to optimise."""
    scratch, clang, seconds = directory.with_suffix(".c"), llvm("clang"), 0.0
    scratch.mkdir()
    for seed in range(first, first + count):
        seconds += cpu_seconds(tool("csmith"), "--seed", seed, "-o", "case.c", cwd=scratch)
        seconds += cpu_seconds(clang, "-w", "-O2", "-Xclang", "-disable-llvm-passes", "-I/usr/include/csmith",
                               "-S", "-emit-llvm", scratch / "case.c", "-o", directory / f"{seed}.ll")
    return seconds


# Each generator, and how many of its files keep a campaign busy for ten minutes.
GENERATORS: dict[str, tuple[Generator, int]] = {
    OURS: (by_phistress, 0), GEN_ALONE: (by_phistress, 3000), "llvm-stress": (by_llvm_stress, 2000),
    "FuzzMutate": (by_fuzzmutate, 1000), "Csmith": (by_csmith, 200)}

# The same for refine. A large random function is undefined on nearly every input, so the peers make small ones.
FOR_REFINE: dict[str, tuple[Generator, int]] = {
    "llvm-stress": (partial(by_llvm_stress, size=30), 5000), "FuzzMutate": (partial(by_fuzzmutate, size=40), 20000),
    "Csmith": (by_csmith, 200)}


def megabytes(directory: Path) -> float:
    return sum(path.stat().st_size for path in directory.iterdir()) / 1e6


def generate(bench: Bench, who: str, first: int, count: int, generator: Generator | None = None) -> tuple[Path, float]:
    directory = Path(tempfile.mkdtemp(prefix=who, dir=bench.scratch))
    return directory, (generator or GENERATORS[who][0])(directory, first, count)


def measure_speed(bench: Bench, who: str) -> Figures:
    """llvm-stress is asked for large cases; otherwise most of its time would go on starting up."""
    if who == "llvm-stress":
        directory = bench.scratch / "large"
        directory.mkdir()
        seconds = by_llvm_stress(directory, 1, bench.size(20, 3), size=10000)
    else:
        directory, seconds = generate(bench, who, 100000, bench.size(2000, 200) if who == OURS else bench.size(40, 4))
    return [(Measure("MB of IR written a CPU second", ".2f"), megabytes(directory) / seconds)]


def fuzz(campaign: Path, seconds: float, *options: object) -> float:
    return cpu_seconds(PHISTRESS, "fuzz", *options, "--llvm", llvm_config("--bindir"), "-j", 1, "--seed", 1, "--time",
                       max(1, round(seconds)), "-o", campaign, timeout=2 * seconds + 600, memory=None)


def hunt(bench: Bench, who: str, seconds: int, targets: list[str],
         supply: tuple[Generator, int] | None) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """Its progress, with its CPU seconds under "cpu", and its findings once reduction has had half as long again.

    A peer's files run under the same random commands as a campaign's cases, and the time to generate them counts."""
    campaign = (bench.keep or bench.scratch) / f"peers-{who}-{targets[0]}"
    shutil.rmtree(campaign, ignore_errors=True)
    spent, options = 0.0, [f"--target={target}" for target in targets]
    if supply:
        cases, spent = generate(bench, who, 1, supply[1] * seconds // 600, supply[0])
        options += [str(cases), "--seeds-only", "--unguided"]
    spent += fuzz(campaign, seconds - spent, *options, "--reduce-share", 0)
    progress = json.loads((campaign / "progress.json").read_text())
    fuzz(campaign, seconds / 2, *options, "--cases", 1)
    findings = [json.loads(path.read_text()) for path in campaign.glob("findings/*/finding.json")]
    return {**progress, "cpu": spent}, findings


def need_a_phi(findings: list[dict[str, Any]]) -> int:
    return sum(finding.get("needs_phi", False) for finding in findings)


def measure_findings(bench: Bench, who: str) -> Figures:
    """phistress is measured as users run it, and again like a peer."""
    seconds = bench.size(600, 20)
    progress, findings = hunt(bench, who, seconds, ["opt", "llc"], None if who == OURS else GENERATORS[who])
    return [(Measure(f"signatures from opt and llc in {seconds} s on one core"), progress["findings"]),
            (Measure("the same once reduction has merged duplicates"), len(findings)),
            (Measure("of those, findings that need a phi"), need_a_phi(findings)),
            (Measure("blocks of libLLVM that the run reached"), progress["blocks"]),
            (Measure("cases a second in the run", ".1f"), progress["cases"] / seconds),
            (Measure("CPU seconds that the run used", best=None), progress["cpu"])]


def measure_miscompiles(bench: Bench, who: str) -> Figures:
    """One fault often shows as several findings, so the passes are counted too."""
    seconds = bench.size(600, 20)
    progress, findings = hunt(bench, who, seconds, ["refine"], FOR_REFINE.get(who))
    wrong = [finding for finding in findings if finding["kind"] == "wrong-result"]
    return [(Measure(f"miscompiles from refine in {seconds} s on one core, after reduction"), len(wrong)),
            (Measure("of those, miscompiles that need a phi"), need_a_phi(wrong)),
            (Measure("passes that they are in"), len({finding.get("pass") for finding in wrong})),
            (Measure("functions that were changed and judged"), progress["targets"]["refine"].get("judged", 0)),
            (Measure("CPU seconds that refine's run used", best=None), progress["cpu"])]


def measure(bench: Bench) -> None:
    """Each measurement has a process of its own, so that it counts only the CPU time of its own children."""
    build_fuzzmutate()
    tasks = [(piece, who) for piece in (measure_findings, measure_miscompiles, measure_speed) for who in GENERATORS
             if who != GEN_ALONE or piece is measure_findings]
    with ProcessPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for who, result in [(who, pool.submit(piece, bench, who)) for piece, who in tasks]:
            try:
                for row, figure in result.result():
                    bench.compare(row, who, figure)
            except Unavailable as reason:
                bench.report(f"skipped for {who}", str(reason))
