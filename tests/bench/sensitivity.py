"""How often a generated case notices that one entry of one of its phis is wrong."""
import shutil
import subprocess
from pathlib import Path

from common import BUILD, Bench, llvm, run, tool
from generator import generate

SHAPES = ["loop-nest", "mesh", "induction", "state-machine", "wide-join", "rotation", "ladder", "random", "mixed"]
FAULTS_PER_CASE = 20
MISMATCH = 42  # the exit status of a case that computed a wrong answer
CPU_SECONDS = 3  # a wrong loop counter may keep a case from ending


def status_of(lli: str, case: Path) -> int:
    """Negative for a signal, which is also how a case ends that runs out of time."""
    result = run("prlimit", f"--cpu={CPU_SECONDS}", lli, "-O0", case, check=False)
    if result.returncode > 0 and result.returncode != MISMATCH:
        raise subprocess.CalledProcessError(result.returncode, result.args, stderr=result.stderr)
    return result.returncode


def faults_noticed(case: Path, scratch: Path) -> list[bool]:
    """For each planted fault, whether the case then fails. Empty if lli fails on the case as it is."""
    lli, copies = llvm("lli"), scratch / "wrong-entries"
    if status_of(lli, case) != 0:
        return []
    run(tool(BUILD / "bench/wrong-entries"), case, FAULTS_PER_CASE, copies)
    noticed = [status_of(lli, copy) != 0 for copy in sorted(copies.iterdir())]
    shutil.rmtree(copies)
    return noticed


def measure(bench: Bench) -> None:
    for shape in SHAPES:
        cases = generate(bench.scratch / shape, bench.size(10, 1, long=50), "--shape", shape)
        noticed = [each for case in cases for each in faults_noticed(case, bench.scratch)]
        bench.report(f"share of wrong phi entries noticed: {shape}",
                     f"{sum(noticed) / len(noticed):.2f} of {len(noticed)}" if noticed else "none could be planted")
