"""Functions that the targets which run programs check in a CPU second."""
from campaign import NO_REDUCTION, fuzz
from common import Bench


def measure(bench: Bench) -> None:
    for target in ("gcc", "gcc-gimple", "exec"):
        progress = fuzz(bench, target, bench.size(90, 10, long=600), "--target", target, "-j", 1, "--seed", 1,
                        *NO_REDUCTION)
        bench.report(f"{target}: functions a CPU second, a whole program counting as one",
                     f"{progress['cases'] / progress['cpu']:.0f}")
