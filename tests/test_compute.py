"""The compute-* mutations, and where a campaign sends their mutants."""
import re

import pytest

from campaign_support import FAULTS, command_for, faulty_tool, findings, fuzz, progress
from support import LLVM_VERSION, THEMES, llvm, llvm_rejection, phistress, run

ON_REQUEST = {"compute-floats": ["fp128", "bfloat", " fast ", "@llvm.fma"],
              "compute-masked": ["@llvm.masked.gather", "@llvm.vp."],
              "compute-scalable": [r"phi <vscale x"],
              "compute-undefined": [r"store \w+ (undef|poison)", r"%new\d* = .*, undef"],
              "compute-memory": ["atomicrmw", "cmpxchg", "load atomic", r"alloca [^,\n]*, i32 %"]}


def mutants(tmp_path, count, *options):
    phistress("gen", "--regions", 2, "--seed", 1, "--count", 5, "--without", "bfloat", "-o", tmp_path / "parents")
    phistress("mutate", *sorted((tmp_path / "parents").iterdir()), *options, "--seed", 1, "--count", count,
              "-o", tmp_path / "mutants")
    return sorted((tmp_path / "mutants").iterdir())


@pytest.mark.parametrize("theme", ON_REQUEST)
def test_a_theme_brings_in_what_it_names(theme, tmp_path):
    text = "".join(path.read_text() for path in mutants(tmp_path, 30, "--only", theme, "--steps", 10))
    assert [pattern for pattern in ["%new.phi = phi", *ON_REQUEST[theme]] if not re.search(pattern, text)] == []


def test_what_not_every_compiler_takes_comes_only_on_request(tmp_path):
    text = "".join(path.read_text() for path in mutants(tmp_path, 60, "--steps", 20))
    assert "compute-vectors" in text and "compute-integers" in text
    assert [word for word in [*ON_REQUEST, "fp128", "vscale", "atomic", "llvm.masked"] if word in text] == []


@pytest.mark.skipif(LLVM_VERSION < 19, reason="older versions lack some of the intrinsics")
def test_all_themes_mixed_with_other_mutations_stay_valid(tmp_path):
    only = ",".join([*THEMES, "retype-phi", "push-through-phi", "insert-code", "change-constant", "duplicate-block"])
    assert [llvm_rejection(path) for path in mutants(tmp_path, 40, "--only", only, "--steps", 30)] == [""] * 40


@pytest.mark.skipif(LLVM_VERSION < 19, reason="older versions lack some of the intrinsics")
def test_integer_mutants_mostly_stay_defined_and_lli_agrees(tmp_path):
    compared = 0
    for path in mutants(tmp_path, 20, "--only", "compute-integers", "--steps", 3):
        ours = re.search(r"returned (\d+)", phistress("run", path, status=None).stdout)
        if ours:
            assert run(llvm("lli"), "-O0", path, status=None, timeout=60).returncode == int(ours[1]), path.name
            compared += 1
    assert compared >= 5


def test_a_campaign_gives_rare_operations_to_opt_but_not_to_a_users_tool(tmp_path):
    rare = "new.*(atomicrmw|vscale|fp128|llvm.masked)"
    tool = faulty_tool(tmp_path, FAULTS["crash"], pattern=re.sub("([(|)])", r"\\\1", rare))
    fuzz(tmp_path / "out", "--target", "opt", *command_for(tool), "--regions", 1, "--cases", 250, "--reduce-share", 0)
    if not progress(tmp_path / "out").get("blocks"):
        pytest.skip("without coverage no input is kept")
    assert any(re.search(rare, path.read_text()) for path in (tmp_path / "out/corpus").iterdir())
    assert progress(tmp_path / "out")["targets"]["cmd"]["cases"] > 10
    assert [finding for finding in findings(tmp_path / "out") if finding["target"] == "cmd"] == []
