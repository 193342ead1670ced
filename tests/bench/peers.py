"""phistress beside llvm-stress, FuzzMutate and Csmith: their speed, and what a campaign on each finds."""
import json
import os
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Callable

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


def by_fuzzmutate(directory: Path, first: int, count: int) -> float:
    """300 mutations of an empty module."""
    return cpu_seconds(build_fuzzmutate(), "grow", directory, first, count, 300)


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


def megabytes(directory: Path) -> float:
    return sum(path.stat().st_size for path in directory.iterdir()) / 1e6


def generate(bench: Bench, who: str, first: int, count: int) -> tuple[Path, float]:
    directory = bench.scratch / f"{who}-{first}-{count}"
    directory.mkdir()
    return directory, GENERATORS[who][0](directory, first, count)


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
    return cpu_seconds(PHISTRESS, "fuzz", *options, "--llvm", llvm_config("--bindir"), "--target", "opt", "--target",
                       "llc", "-j", 1, "--seed", 1, "--time", max(1, round(seconds)), "-o", campaign,
                       timeout=2 * seconds + 600, memory=None)


def measure_findings(bench: Bench, who: str) -> Figures:
    """A peer's files run under the same random commands as a campaign's cases, and the time to generate them counts.
    phistress is measured as users run it, and again like a peer. Reduction, which merges duplicates, comes afterwards.
    """
    seconds, campaign = bench.size(600, 20), bench.scratch / f"{who}-campaign"
    spent, options = 0.0, []
    if who != OURS:
        cases, spent = generate(bench, who, 1, GENERATORS[who][1] * seconds // 600)
        options = [str(cases), "--seeds-only", "--unguided"]
    spent += fuzz(campaign, seconds - spent, *options, "--reduce-share", 0)
    progress = json.loads((campaign / "progress.json").read_text())
    fuzz(campaign, seconds / 2, *options, "--cases", 1)
    return [(Measure(f"signatures from opt and llc in {seconds} s on one core"), progress["findings"]),
            (Measure("the same once reduction has merged duplicates"), len(list(campaign.glob("findings/*")))),
            (Measure("blocks of libLLVM that the run reached"), progress["blocks"]),
            (Measure("cases a second in the run", ".1f"), progress["cases"] / seconds),
            (Measure("CPU seconds that the run used", best=None), spent)]


def measure(bench: Bench) -> None:
    """Each measurement has a process of its own, so that it counts only the CPU time of its own children."""
    build_fuzzmutate()
    tasks = [(piece, who) for piece in (measure_findings, measure_speed) for who in GENERATORS
             if who != GEN_ALONE or piece is measure_findings]
    with ProcessPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for who, result in [(who, pool.submit(piece, bench, who)) for piece, who in tasks]:
            try:
                for row, figure in result.result():
                    bench.compare(row, who, figure)
            except Unavailable as reason:
                bench.report(f"skipped for {who}", str(reason))
