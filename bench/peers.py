"""phistress beside llvm-stress, FuzzMutate and Csmith: how much of LLVM they reach, and the bugs they find."""
import json
import statistics
from pathlib import Path
from typing import Callable

from common import PHISTRESS, SHARED, Bench, cpu_seconds, llvm, run, tool
from mutants import build_fuzzmutate

# Each writes `count` files of IR into a directory, from the seed `first` on, and returns the CPU seconds that it took.
Generator = Callable[[Path, int, int], float]


def by_phistress(directory: Path, first: int, count: int) -> float:
    return cpu_seconds(PHISTRESS, "gen", "--seed", first, "--count", count, "-o", directory)


def by_llvm_stress(directory: Path, first: int, count: int) -> float:
    return sum(cpu_seconds(llvm("llvm-stress"), "-size", 300, "-seed", seed, "-o", directory / f"{seed}.ll")
               for seed in range(first, first + count))


def by_fuzzmutate(directory: Path, first: int, count: int) -> float:
    """300 mutations of an empty module. The driver chooses its own seeds."""
    return cpu_seconds(build_fuzzmutate(), "grow", directory, count, 300)


def by_csmith(directory: Path, first: int, count: int) -> float:
    """Through clang's front end alone, so that opt gets unoptimised IR that it is free to optimise."""
    source, seconds = directory.parent / "csmith.c", 0.0
    for seed in range(first, first + count):
        seconds += cpu_seconds(tool("csmith"), "--seed", seed, "-o", source, cwd=directory.parent)
        seconds += cpu_seconds(llvm("clang"), "-w", "-O2", "-Xclang", "-disable-llvm-passes", "-I/usr/include/csmith",
                               "-S", "-emit-llvm", source, "-o", directory / f"{seed}.ll")
    return seconds


# With how many files of each to fill ten minutes.
GENERATORS: dict[str, tuple[Generator, int]] = {
    "phistress": (by_phistress, 3000), "llvm-stress": (by_llvm_stress, 2000),
    "FuzzMutate": (by_fuzzmutate, 1000), "Csmith": (by_csmith, 200)}


def generate(bench: Bench, who: str, first: int, count: int) -> tuple[Path, float]:
    directory = bench.scratch / f"{who}-{first}-{count}"
    directory.mkdir()
    return directory, GENERATORS[who][0](directory, first, count)


def count_findings(campaign: Path, seconds: float, *options: object) -> str:
    run(PHISTRESS, "fuzz", *options, "--target", "opt", "--target", "llc", "-j", 1, "--reduce-share", 0, "--seed", 1,
        "--time", max(1, round(seconds)), "-o", campaign, timeout=2 * seconds + 600, memory=None)
    return str(len({json.loads(path.read_text())["signature"] for path in campaign.glob("findings/*/finding.json")}))


def measure_findings(bench: Bench, who: str) -> None:
    """A peer's files run under commands drawn as a campaign's are, and the time to generate them counts. phistress is
    measured as users run it, and again like a peer: without its mutator and its guidance."""
    seconds = bench.size(600, 30)
    what = f"distinct signatures from opt and llc in {seconds} s on one core"
    if who == "phistress":
        bench.compare(what, who, count_findings(bench.scratch / "whole", seconds))
        what = "the same from generated cases alone"
    cases, spent = generate(bench, who, 1, GENERATORS[who][1] * seconds // 600)
    bench.compare(what, who, count_findings(bench.scratch / who, seconds - spent, cases, "--seeds-only", "--unguided"))


def measure_reach(bench: Bench, who: str) -> None:
    reach, count = tool(SHARED / "tools/reach"), bench.size(50, 5)
    sets = [list(generate(bench, who, 1000 * (index + 1), count)[0].iterdir())
            for index in range(bench.size(5, 1) if who == "phistress" else 1)]
    blocks = [int(run(reach, *paths, timeout=3600).stdout) for paths in sets]
    sizes = [sum(path.stat().st_size for path in paths) for paths in sets]
    bench.compare(f"blocks of libLLVM that {count} cases reach", who, f"{statistics.median(blocks):,.0f}")
    bench.compare("MB of IR in those cases", who, f"{statistics.median(sizes) / 1e6:.1f}")


def measure(bench: Bench) -> None:
    for who in GENERATORS:
        measure_findings(bench, who)
    for who in GENERATORS:
        measure_reach(bench, who)
