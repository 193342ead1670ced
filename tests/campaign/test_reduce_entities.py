"""What the reducer removes around the functions: metadata, globals, comdats and the paths in them."""
import re

import pytest

from campaign_support import script
from support import LLVM_VERSION, ROOT, llvm, llvm_rejection, phistress, run

ORPHANS = (ROOT / "tests/data/text/orphaned-metadata.ll").read_text()
pytestmark = pytest.mark.skipif(LLVM_VERSION < 16, reason="the cases have opaque pointers")

TEMPLATES = """
struct Oops {};
template <class T> struct Box { T v[4]; T at(int i) const { if (i > 3) throw Oops(); return v[i] / i; } };
Box<int> shelf;
int work(int n) { static int calls; try { return shelf.at(n) + calls++; } catch (Oops) { return 0; } }
"""


def reduced_keeping(directory, text, *needed):
    """The text reduced for a tool that crashes while all these strings are in it."""
    checks = "".join(f"grep -qF -- '{each}' \"$1\" && " for each in needed)
    tool = script(directory / "tool", f"#!/bin/sh\n{checks}kill -SEGV $$\nexit 0\n")
    (directory / "case.ll").write_text(text)
    phistress("reduce", directory / "case.ll", "--cmd", f"{tool} {{}}", "-o", directory / "reduced.ll")
    assert llvm_rejection(directory / "reduced.ll") == ""
    return (directory / "reduced.ll").read_text()


def test_cycles_of_unused_metadata_go_and_so_do_comdats(tmp_path):
    reduced = reduced_keeping(tmp_path, ORPHANS, "catch ptr @_ZTI4Oops")
    assert not re.search(r"!|/home|comdat", reduced)


def test_a_cycle_goes_although_the_failure_needs_other_unused_things(tmp_path):
    text = ORPHANS.replace("!9 = ", "@needed = global i32 7\n!21 = distinct !{!21, !\"needed too\"}\n!9 = ")
    reduced = reduced_keeping(tmp_path, text, "@needed", "needed too")
    assert [line.split()[0] for line in reduced.splitlines() if line] == ["@needed", "!21"]


def test_a_comdat_that_the_failure_needs_stays_alone(tmp_path):
    reduced = reduced_keeping(tmp_path, ORPHANS, '4Oops\\00", comdat')
    assert [line.split()[0] for line in reduced.splitlines() if line] == ["$_ZTS4Oops", "@_ZTS4Oops"]


@pytest.mark.parametrize("needed, gone", [(" sdiv ", r"!|comdat|^@"), ("!DIFile", "comdat")])
def test_a_front_ends_output_loses_its_paths_whether_or_not_debug_information_stays(tmp_path, needed, gone):
    (tmp_path / "box.cpp").write_text(TEMPLATES)
    (tmp_path / "build").mkdir()
    text = run(llvm("clang"), "-g", "-S", "-emit-llvm", "-o", "-", tmp_path / "box.cpp", cwd=tmp_path / "build").stdout
    assert str(tmp_path) in text and "comdat" in text
    reduced = reduced_keeping(tmp_path, text, needed)
    assert str(tmp_path) not in reduced and not re.search(gone, reduced, re.M)
