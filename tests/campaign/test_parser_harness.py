"""How a campaign looks after its fuzz-parser, for which a script stands in."""
import shutil
import subprocess

from campaign_support import script
from support import PHISTRESS, llvm, run, wait_until


def test_a_harness_that_sleeps_for_ever_is_started_again(tmp_path):
    program, starts = shutil.copy(PHISTRESS, tmp_path), tmp_path / "starts"
    version = run(llvm("llvm-config"), "--version").stdout.strip()
    script(tmp_path / "fuzz-parser",
           f'#!/bin/sh\n[ "$1" = --llvm-version ] && exec echo {version}\necho >>{starts}\nexec sleep 1000')
    process = subprocess.Popen([program, "fuzz", "-j", "1", "--seed", "1", "--target", "parser", "-o", "out"],
                               cwd=tmp_path, stdin=subprocess.DEVNULL)
    try:
        wait_until(lambda: starts.exists() and len(starts.read_text()) > 1, seconds=120)
    finally:
        process.terminate()
        process.wait(60)
