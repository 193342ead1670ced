"""What the benchmarks share.

A benchmark is a file in this directory with a function `measure(bench: Bench) -> None` that reports its figures.
`tests/bench/main.py` runs them.
"""
import os
import resource
import shutil
import subprocess
import tarfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from comparison import Comparison, Measure

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("PHISTRESS_BUILD", ROOT / "build"))
PHISTRESS = BUILD / "phistress"
SHARED = ROOT.parent / "shared"


class Unavailable(Exception):
    """Something that a benchmark needs is missing, so it is skipped."""


@dataclass
class Bench:
    scratch: Path  # an empty directory, removed afterwards
    quick: bool  # run at a fraction of the usual size, to try the benchmark out
    long: bool  # run for hours, with more cases and repeats
    comparison: Comparison
    keep: Path | None = None  # where to leave files that are worth a look, and to find them next time

    def size(self, usual: int, quick: int, long: int | None = None) -> int:
        return quick if self.quick else long if self.long and long else usual

    def report(self, what: str, figure: str) -> None:
        print(f"  {what:<72} {figure}", flush=True)

    def compare(self, measure: Measure, who: str, figure: float) -> None:
        """Reports a figure that also belongs in the closing table of phistress and its peers."""
        self.report(f"{measure.what}: {who}", format(figure, measure.style))
        self.comparison.add(measure, who, figure)


@cache
def is_sanitized() -> bool:
    """With AddressSanitizer our programs reserve terabytes, so they can have no memory limit."""
    return "-fsanitize=address" in (BUILD / "obj.flags").read_text()


def run(*command: object, timeout: float = 600, memory: int | None = 8 << 30,
        **options: Any) -> subprocess.CompletedProcess[str]:
    """Runs a command under limits of time and memory. A failure raises, unless check=False."""
    is_limited = not is_sanitized()

    def limit() -> None:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if memory and is_limited:
            resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))

    options = {"check": True, "capture_output": True, "text": True, "errors": "replace", **options}
    return subprocess.run([str(word) for word in command], timeout=timeout, preexec_fn=limit, **options)


def cpu_seconds(*command: object, **options: Any) -> float:
    """The user and system time of one run, with that of the children that it waited for."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run(*command, **options)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def cost(*command: object) -> tuple[float, int]:
    """The least CPU seconds of three runs, and the peak memory in bytes."""
    usages = []
    for _ in range(3):
        with subprocess.Popen([str(word) for word in command], stdout=subprocess.PIPE) as process:
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, str(command))
        usages.append((usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024))
    return min(usages)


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


def shared(name: str) -> Path:
    """Other projects' tests, which may not be copied into this one, lie beside the clone."""
    if not (SHARED / name).exists():
        raise Unavailable(f"../shared/{name} is missing")
    return SHARED / name


def unpack(archive: Path, directory: Path) -> list[Path]:
    """Its .ll files, in one directory, each named after its path below the archive's top folder."""
    directory.mkdir(parents=True, exist_ok=True)
    with tarfile.open(archive) as members:
        for member in members:
            if member.name.endswith(".ll") and member.isfile() and (text := members.extractfile(member)):
                (directory / ".".join(Path(member.name).parts[1:])).write_bytes(text.read())
    return sorted(directory.iterdir())
