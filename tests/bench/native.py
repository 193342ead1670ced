"""An independent check of the interpreter's exact mode: where it gives a bare function a defined result with no poison
in it, native code from llc -O0 must give the same."""
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Callable

import drivers
from common import BUILD, PHISTRESS, Bench, llvm, llvm_config, run, tool

BATCH, INPUTS = 2000, 4


@dataclass
class Tally:
    endings: Counter[str] = field(default_factory=Counter)  # of every pair that was interpreted
    functions: set[str] = field(default_factory=set)  # with a pair that was compared
    disagreements: list[str] = field(default_factory=list)


def native_results(text: str, scratch: Path) -> list[str]:
    source, code, program = scratch / "native.ll", scratch / "native.o", scratch / "native"
    source.write_text(text)
    run(llvm("llc"), "-O0", "-filetype=obj", "-relocation-model=pic", source, "-o", code)
    run(tool("cc"), code, "-l:libstdc++.so.6", "-lm", "-o", program)
    return run(program, check=False, timeout=60).stdout.split()


def check_batch(tally: Tally, seed: int, count: int, scratch: Path, plant: Callable[[str], str] = str) -> None:
    """`plant` changes the text that llc gets, to show that a difference is noticed."""
    version = llvm_config("--version").split(".")[0]
    text = drivers.closed(run(PHISTRESS, "gen", "--functions", count, "--seed", seed, "--llvm-version", version).stdout)
    (scratch / "closed.ll").write_text(text)
    lines = run(tool(BUILD / "bench/call-drivers"), scratch / "closed.ll", INPUTS).stdout.splitlines()
    calls = [line.split()[:3] for line in lines]
    tally.endings.update("defined" if result.isdigit() else result for _, _, result in calls)
    known = [call for call in calls if call[2].isdigit()]
    results = native_results(plant(text) + drivers.main_calling([(name, number) for name, number, _ in known]), scratch)
    tally.functions.update(name for name, _, _ in known)
    for (name, number, ours), theirs in zip(known, results + ["no result"] * len(known)):
        if ours != theirs:
            tally.disagreements.append(f"@{name}({number}) gives {ours} in the interpreter and {theirs} natively")


def measure(bench: Bench) -> None:
    tally, seed = Tally(), 1
    while tally.endings["defined"] < bench.size(100_000, 4_000, 1_000_000):
        check_batch(tally, seed, BATCH, bench.scratch)
        seed += BATCH
    bench.report("pairs of function and input, compared with native code", f"{tally.endings['defined']:,}")
    bench.report("functions among them", f"{len(tally.functions):,} of {seed - 1:,}")
    for ending in ("undefined", "poison", "long", "unknown"):
        bench.report(f"pairs left out: {ending}", f"{tally.endings[ending]:,}")
    bench.report("disagreements", f"{len(tally.disagreements):,}")
    for line in tally.disagreements[:20]:
        print(f"    {line}")
