"""The interpreter's exact mode against native code, on generated functions. `make bench BENCH=native` does more."""
import json
import platform
import sys

import pytest

from support import LLVM_VERSION, ROOT, run

CHECK = """
import json, pathlib, sys, native
tally, (scratch, old, new) = native.Tally(), sys.argv[1:]
native.check_batch(tally, 1, 600, pathlib.Path(scratch), lambda text: text.replace(old, new))
print(json.dumps([tally.endings, tally.disagreements]))
"""

pytestmark = pytest.mark.skipif(LLVM_VERSION < 15 or platform.machine() != "x86_64",
                                reason="needs opaque pointers, and a host with the default data layout's byte order")


def check(scratch, old="", new=""):
    return json.loads(run(sys.executable, "-B", "-c", CHECK, scratch, old, new, cwd=ROOT / "tests/bench",
                          memory=None).stdout)


def test_native_code_gives_each_defined_result_and_most_results_are_defined(tmp_path):
    endings, disagreements = check(tmp_path)
    assert not disagreements
    assert endings["defined"] > sum(endings.values()) / 2


def test_a_planted_difference_is_noticed(tmp_path):
    """The drivers have no ashr, so only the functions change."""
    assert check(tmp_path, " = fadd ", " = fsub ")[1]
