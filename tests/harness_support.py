"""Running the libFuzzer harnesses."""
import os

import pytest

from support import BUILD, LLVM_BIN, run


def harness(name, directory=BUILD):
    """Skips the test only if this machine cannot build the harness. Where it can, a missing one is a failure."""
    prefix, path = LLVM_BIN.parent, directory / f"fuzz-{name}"
    buildable = (os.environ.get("FUZZ_CC") != "" and (prefix / "include/llvm-c/Core.h").exists()
                 and (LLVM_BIN / "clang").exists() and any(prefix.glob("lib/clang/*/lib/*/libclang_rt.fuzzer*.a")))
    if not path.exists() and not buildable:
        pytest.skip("the harnesses need LLVM's headers and a clang with libFuzzer")
    assert path.exists(), f"make left out {path.name}, though this machine has what it needs"
    return path


def fuzz(name, *arguments, directory=BUILD, preload=None, cwd=None, status=0, **variables):
    environment = {**os.environ, "ASAN_OPTIONS": "verify_asan_link_order=0", "UBSAN_OPTIONS": "symbolize=0"}
    environment |= {f"PHISTRESS_{key.upper()}": str(value) for key, value in variables.items()}
    if preload:
        environment["LD_PRELOAD"] = str(preload)
    return run(harness(name, directory), *arguments, env=environment, cwd=cwd, status=status, memory=None,
               errors="replace")
