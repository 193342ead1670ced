"""What the tests share: where the build and LLVM are, and running a program under limits."""
import os
import resource
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("PHISTRESS_BUILD", ROOT / "build"))
PHISTRESS = BUILD / "phistress"
SHARED = ROOT.parent / "shared"
MISMATCH = 42
PRLIMIT = shutil.which("prlimit")

# With AddressSanitizer our programs reserve terabytes, and scripts and lit tests run them too.
IS_SANITIZED = "-fsanitize=address" in (BUILD / "obj.flags").read_text()

resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

needs_shared = pytest.mark.skipif(not (SHARED / "ll").is_dir(), reason="the public test files are not in ../shared")


def run(*command, status=0, timeout=300, memory=4 << 30, **options):
    """Runs a command under limits of time and memory, and checks its exit status unless that is None."""
    # A preexec_fn would have Python copy itself for each command, which costs more than most commands do.
    limit = [PRLIMIT, f"--data={memory}"] if memory and not IS_SANITIZED else []
    options = {"text": True, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    result = subprocess.run([str(word) for word in (*limit, *command)], timeout=timeout, **options)
    assert status is None or result.returncode == status, \
        f"{command} gave {result.returncode}:\n{result.stderr or result.stdout}"
    return result


def phistress(*arguments, **options):
    """Runs the program under test, which limits the compilers itself."""
    return run(PHISTRESS, *arguments, memory=None, **options)


def files_in(directory, pattern="*.ll"):
    """In order of their names. There must be some, or a loop over them would test nothing."""
    paths = sorted(directory.glob(pattern))
    assert paths, f"nothing in {directory} matches {pattern}"
    return paths


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)


def tool(name):
    """The path of a program; skips the test if it is not installed."""
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


def _llvm_config(option):
    config = os.environ.get("LLVM_CONFIG") or run(ROOT / "scripts/newest-llvm-config").stdout.strip()
    return run(config, option).stdout.strip() if config else ""


LLVM_BIN = Path(_llvm_config("--bindir"))
LLVM_VERSION = int(_llvm_config("--version").split(".")[0] or 0)


def llvm(name, version=None):
    """A tool of the LLVM under test, or of the given major version."""
    return tool(f"{name}-{version}" if version else str(LLVM_BIN / name))


def llvm_rejection(path, version=None):
    """What llvm-as has against a file; empty if it accepts it."""
    with tempfile.TemporaryDirectory() as scratch:
        result = run(llvm("llvm-as", version), path, "-o", f"{scratch}/out.bc", status=None, errors="replace")
    return "" if result.returncode == 0 else result.stderr or f"exit status {result.returncode}"


THEMES = [f"compute-{theme}" for theme in ("integers", "vectors", "floats", "masked", "scalable", "memory",
                                           "undefined", "aggregates", "calls", "x87")]
