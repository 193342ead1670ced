"""Functions that the targets which run programs check in a CPU second, beside release 0.1.0."""
import json
import re
import shlex
from pathlib import Path

from common import PHISTRESS, Bench, cpu_seconds, first_release, llvm_config, tool

DEFINITION = re.compile(r"^(?:define .*?@([\w.]+)\(|\w.* (\w+)_f\d+\().*\{$", re.M)
CHECKING = ("main", "start", "personality", "hash_results", "may_throw", "__")


def fuzz(bench: Bench, program: Path, name: str, target: str, *options: object) -> tuple[int, float]:
    """The cases of a campaign, and the CPU seconds of all its processes."""
    out, seconds = bench.scratch / f"{name}-{target}", bench.size(90, 10, long=600)
    cpu = cpu_seconds(program, "fuzz", "--llvm", llvm_config("--bindir"), "--target", target, "-o", out, "-j", 1,
                      "--time", seconds, "--seed", 1, "--reduce-share", 0, *options, timeout=seconds + 600, memory=None)
    return json.loads((out / "progress.json").read_text())["cases"], cpu


def old_rate(bench: Bench, target: str) -> float:
    """Its cases hold several functions each. A wrapper around gcc, which all three targets run, keeps their heads."""
    heads, wrapper = bench.scratch / f"{target}.txt", bench.scratch / "gcc"
    source = "case.ll" if target == "exec" else "case.c"
    skipped = "" if target == "exec" else 'case "$*" in *case.exe*) ;; *) false ;; esac || '
    wrapper.write_text(f"#!/bin/sh\n{skipped}grep '^[a-z].*{{$' {source} >>{shlex.quote(str(heads))}\n"
                       f'exec {shlex.quote(tool("gcc"))} "$@"\n')
    wrapper.chmod(0o755)
    _, cpu = fuzz(bench, first_release(bench), "old", target, "--tool", f"gcc={wrapper}")
    return sum(not "".join(name).startswith(CHECKING) for name in DEFINITION.findall(heads.read_text())) / cpu


def measure(bench: Bench) -> None:
    bench.report("functions a CPU second; today's whole programs count as one each:", "0.1.0; now; ratio")
    for target in ("gcc", "gcc-gimple", "exec"):
        old = old_rate(bench, target)
        cases, cpu = fuzz(bench, PHISTRESS, "new", target)
        bench.report(target, f"{old:.1f}; {cases / cpu:.0f}; {cases / cpu / old:.1f}")
