"""Campaigns: where their time goes, how they scale, what guidance gains, and what they find."""
import json
import statistics
from typing import Any

from common import PHISTRESS, Bench, cpu_seconds, llvm_config, run
from reducing import function_lines

LLVM_TARGETS = ["--target", "opt", "--target", "llc", "--target", "exec"]
NO_REDUCTION = ["--reduce-share", 0]


def fuzz(bench: Bench, name: str, seconds: int, *options: object) -> dict[str, Any]:
    """Its progress.json, with the processor time of all its processes under "cpu"."""
    out = bench.scratch / name
    cpu = cpu_seconds(PHISTRESS, "fuzz", "--llvm", llvm_config("--bindir"), "-o", out, "--time", seconds, *options,
                      timeout=seconds + 600, memory=None)
    return {**json.loads((out / "progress.json").read_text()), "cpu": cpu}


def measure_overhead(bench: Bench) -> None:
    progress = fuzz(bench, "share", bench.size(60, 20, long=300), "--seed", 1, *NO_REDUCTION)
    in_compilers = sum(row["seconds"] for row in progress["targets"].values())
    bench.report("share of a default campaign's CPU time in the compilers, without reduction",
                 f"{in_compilers / progress['cpu']:.1%}")


def measure_scaling(bench: Bench) -> None:
    seconds = bench.size(30, 10, long=120)
    one, two = (fuzz(bench, f"jobs{jobs}", seconds, "-j", jobs, "--seed", 1, *LLVM_TARGETS, *NO_REDUCTION)["cases"]
                for jobs in (1, 2))
    bench.report(f"cases in {seconds} s, -j 2 against -j 1", f"{two:,} / {one:,} = {two / one:.2f}")


def measure_guidance(bench: Bench) -> None:
    seconds, seeds = bench.size(90, 20, long=300), range(bench.size(1, 1, long=3))
    guided, unguided = (
        statistics.median(fuzz(bench, f"guidance{seed}-{len(mode)}", seconds, "-j", 2, "--seed", seed, *LLVM_TARGETS,
                               *NO_REDUCTION, *mode)["blocks"] for seed in seeds)
        for mode in ([], ["--unguided"]))
    bench.report(f"blocks of LLVM in {seconds} s, guided against unguided (median of {len(seeds)})",
                 f"{guided:,.0f} / {unguided:,.0f} = {guided / unguided:.2f}")


def measure_findings(bench: Bench) -> None:
    seconds = bench.size(120, 30, long=600)
    fuzz(bench, "findings", seconds, "-j", 2, "--seed", 1, "--target", "parser", *LLVM_TARGETS)
    paths = sorted((bench.scratch / "findings/findings").iterdir())
    fields = {path: json.loads((path / "finding.json").read_text()) for path in paths}
    steady = [path for path in paths if not fields[path]["intermittent"]]
    reproduced = sum(run(path / "repro.sh", check=False, memory=None).returncode == 1 for path in steady)
    smallest = [path / "reduced.ll" if (path / "reduced.ll").exists() else path / "case.ll" for path in paths]
    sizes = [size for path in smallest if (size := function_lines(path.read_text(errors="replace")))]
    bench.report(f"distinct signatures in {seconds} s on two cores", str(len(paths)))
    bench.report("of those, fully reduced", str(sum(fields[path]["reduction_done"] for path in paths)))
    bench.report("repro.sh reproduces, of those not marked intermittent", f"{reproduced} / {len(steady)}")
    bench.report("median lines of the longest function left", f"{statistics.median(sizes):g}" if sizes else "none")


def measure_parser(bench: Bench) -> None:
    seconds, counts = bench.size(60, 20, long=600), []
    for seed in range(1, bench.size(1, 1, long=3) + 1):
        fuzz(bench, f"parser{seed}", seconds, "-j", 1, "--seed", seed, "--target", "parser", *NO_REDUCTION)
        counts.append(len(list(bench.scratch.glob(f"parser{seed}/findings/crash-*"))))
    bench.report(f"crash signatures of the parser in {seconds} s on one core", f"{statistics.median(counts)} {counts}")


def measure(bench: Bench) -> None:
    measure_overhead(bench)
    measure_scaling(bench)
    measure_guidance(bench)
    measure_parser(bench)
    measure_findings(bench)
