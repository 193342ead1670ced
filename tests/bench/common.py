"""What the benchmarks share.

A benchmark is a file in this directory with a function `measure(bench: Bench) -> None` that reports its figures.
`tests/bench/main.py` runs them.
"""
import os
import resource
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from comparison import Comparison, Measure

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("PHISTRESS_BUILD", ROOT / "build"))
PHISTRESS = BUILD / "phistress"


class Unavailable(Exception):
    """Something that a benchmark needs is missing, so it is skipped."""


@dataclass
class Bench:
    scratch: Path  # an empty directory, removed afterwards
    quick: bool  # run at a fraction of the usual size, to try the benchmark out
    long: bool  # run for hours, with more cases and repeats
    comparison: Comparison

    def size(self, usual: int, quick: int, long: int | None = None) -> int:
        return quick if self.quick else long if self.long and long else usual

    def report(self, what: str, figure: str) -> None:
        print(f"  {what:<72} {figure}", flush=True)

    def compare(self, measure: Measure, who: str, figure: float) -> None:
        """Reports a figure that also belongs in the closing table of phistress and its peers."""
        self.report(f"{measure.what}: {who}", format(figure, measure.style))
        self.comparison.add(measure, who, figure)


def run(*command: object, timeout: float = 600, memory: int | None = 8 << 30,
        **options: Any) -> subprocess.CompletedProcess[str]:
    """Runs a command under limits of time and memory. A failure raises, unless check=False."""
    def limit() -> None:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if memory:
            resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))

    options = {"check": True, "capture_output": True, "text": True, "errors": "replace", **options}
    return subprocess.run([str(word) for word in command], timeout=timeout, preexec_fn=limit, **options)


def cpu_seconds(*command: object, **options: Any) -> float:
    """The user and system time of one run, with that of the children that it waited for."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run(*command, **options)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def tool(name: object) -> str:
    path = shutil.which(str(name))
    if not path:
        raise Unavailable(f"{name} is missing")
    return path


def llvm_config(*options: str) -> str:
    config = os.environ.get("LLVM_CONFIG") or run(ROOT / "scripts/newest-llvm-config").stdout.strip()
    return run(tool(config or "llvm-config"), *options).stdout.strip()


def llvm(name: str) -> str:
    return tool(Path(llvm_config("--bindir")) / name)
