"""Whether mixed cases give their known answer under LLVM: unoptimised in lli, and built by clang -O2."""
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from common import PHISTRESS, Bench, llvm, run


def failures(scratch: Path, seed: int, tools: list[str]) -> list[str]:
    case, program = scratch / f"{seed}.ll", scratch / str(seed)
    run(PHISTRESS, "gen", "--seed", seed, "-o", case)
    routes = {"llvm-as": [[tools[0], case, "-o", program]],
              "lli -O0": [[tools[1], "-O0", case]],
              "clang -O2": [[tools[2], "-w", "-O2", case, "-o", program], [program]]}
    failed = []
    for route, commands in routes.items():
        try:
            for command in commands:
                run("prlimit", "--cpu=30", *command)
        except subprocess.CalledProcessError as error:
            failed.append(f"{route}, seed {seed}: {Path(error.cmd[2]).name} ended with status {error.returncode}")
    case.unlink()
    program.unlink(missing_ok=True)
    return failed


def measure(bench: Bench) -> None:
    count, tools = bench.size(300, 50, long=10000), [llvm(name) for name in ("llvm-as", "lli", "clang")]
    failed = 0
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for lines in pool.map(lambda seed: failures(bench.scratch, seed, tools), range(1, count + 1)):
            failed += bool(lines)
            for line in lines:
                bench.report(f"  {line}", "")
    bench.report("mixed cases that llvm-as accepts and that exit 0 both ways", f"{count - failed:,} of {count:,}")
