"""The libFuzzer harnesses draw from the campaign's tables of passes and back ends, and judge by its verdict rules."""
import json
import re

import pytest

from harness_support import fuzz
from support import LLVM_VERSION, ROOT, llvm, run

TRIVIAL = "define i32 @f(i32 %x) {\n  ret i32 %x\n}\n"


@pytest.mark.parametrize("name", ["opt", "codegen"])
@pytest.mark.extended
def test_llvm_knows_every_pass_and_target_that_is_drawn(tmp_path, name):
    """A setting that LLVM refuses counts as a parse error. The length limit leaves little room for anything else."""
    (tmp_path / "in").mkdir()
    (tmp_path / "in/seed.ll").write_text(TRIVIAL)
    result = fuzz(name, "-runs=3000", "-seed=1", "-max_len=250", tmp_path / "in", crashes=tmp_path / "crashes")
    assert re.search(r"from \d+ inputs: valid \d{4}, parse error 0,", result.stderr), result.stderr[-2000:]
    assert "not a recognized" not in result.stderr


def selection_failure():
    """A shipped case that a mature back end cannot select, with the `; target:` setting for its command."""
    for path in sorted((ROOT / "corpus/regressions").glob("*-cannot-select-*/finding.json")):
        finding = json.loads(path.read_text())
        [step, *others] = finding["recipe"]["steps"]
        options = [word for word in step["words"][1:] if word.startswith("-") and word != "-o"]
        settings = [word.split("=")[1] for word in options if re.match("-m(triple|cpu|attr)=", word)]
        text = (path.parent / "reduced.ll").read_text()
        if "cannot select" in finding["signature"] and not others and settings and "vscale" not in text and \
                len(settings) == len([word for word in options if not word.startswith("-filetype")]):
            return f"; target: {' '.join(settings)}\n{text}"
    pytest.fail("no such finding is shipped")


@pytest.mark.skipif(LLVM_VERSION != 22, reason="the shipped findings are LLVM 22's")
def test_a_fatal_error_that_a_campaign_would_report_is_a_crash(tmp_path):
    (tmp_path / "case.ll").write_text(selection_failure())
    result = fuzz("codegen", tmp_path / "case.ll", status=77)
    assert "phistress: Cannot select" in result.stderr


def test_a_fatal_error_on_what_the_back_end_lacks_is_not(tmp_path):
    (tmp_path / "case.ll").write_text("; target: x86_64-linux-gnu\ndeclare void @llvm.aarch64.hint(i32)\n"
                                      "define void @f() {\n  call void @llvm.aarch64.hint(i32 1)\n  ret void\n}\n")
    assert "Cannot select" in run(llvm("llc"), "-mtriple=x86_64", tmp_path / "case.ll", "-o", tmp_path / "case.s",
                                  status=-6).stderr
    assert "verdict: fatal error" in fuzz("codegen", tmp_path / "case.ll").stdout
