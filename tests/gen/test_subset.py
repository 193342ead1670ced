"""--types and --ops: cases, mutants and reductions hold nothing else."""
import re

import pytest

from campaign_support import WIDE_PHI, command_for, faulty_tool, findings, fuzz, progress, script
from support import files_in, llvm, llvm_rejection, phistress, run

SMALLEST = ("i1,i32", "phi,br,ret,call,icmp,add,and,xor,lshr")
INTEGERS = ("i1,i32,i64", "phi,br,ret,call,icmp,select,add,sub,mul,and,or,xor,shl,lshr,zext,trunc")
MEMORY = ("i1,i8,i32,ptr", SMALLEST[1] + ",switch,alloca,load,store,getelementptr,zext,sext,trunc,sdiv")
FLOATS = ("i1,i32,double", SMALLEST[1] + ",select,fadd,fmul,fcmp,sitofp,fptosi")

TYPE = re.compile(r"(?<![-\w.%@!$])(i\d+|half|bfloat|float|double|ptr)\b(?![:.])")
OP = re.compile(r"^  (?:%\S+ = )?(?:tail |musttail |notail )?([a-z]\w*)", re.M)


def options(subset):
    return ["--types", subset[0], "--ops", subset[1]]


def strangers(text, subset):
    """What the text has beyond the subset, found without phistress's own reader."""
    code = re.sub(r"^(!|attributes).*|;.*|\"[^\"\n]*\"", "", text, flags=re.M)
    found = set(TYPE.findall(code)) | set(OP.findall(code))
    patterns = {"vector": r"<\d+ x ", "intrinsic": r"@llvm\.", "struct": r"\{ \w"}
    if "getelementptr" not in subset[1]:
        patterns["array"] = r"\[\d+ x "
    found |= {name for name, pattern in patterns.items() if re.search(pattern, code)}
    return found - set(",".join(subset).split(","))


def test_the_check_of_these_tests_sees_other_types_and_ops():
    text = phistress("gen", "--seed", 1, "--regions", 20, "--with", "vectors,intrinsics").stdout
    assert {"i16", "switch", "ptr", "vector", "intrinsic"} <= strangers(text, INTEGERS)


@pytest.mark.parametrize("subset", [SMALLEST, INTEGERS, MEMORY, FLOATS], ids=lambda subset: subset[0])
def test_cases_check_themselves_with_nothing_else_in_them(subset, tmp_path):
    phistress("gen", *options(subset), "--seed", 1, "--count", 30, "-o", tmp_path)
    for path in files_in(tmp_path):
        assert not strangers(path.read_text(), subset), path.name
        assert phistress("run", "--every-target", path).stdout.endswith("returned 0\n")
    for path in files_in(tmp_path)[:5]:
        run(llvm("lli"), "-O0", path, memory=None)
        assert " phi " in path.read_text()


@pytest.mark.parametrize("shape", ["mesh", "state-machine", "wide-join", "rotation", "ladder", "random"])
def test_shapes_that_need_no_memory_have_a_form_in_the_smallest_subset(shape, tmp_path):
    phistress("gen", *options(SMALLEST), "--shape", shape, "--seed", 1, "-o", tmp_path / "case.ll")
    assert not strangers((tmp_path / "case.ll").read_text(), SMALLEST) and not llvm_rejection(tmp_path / "case.ll")


@pytest.mark.parametrize("arguments, message", [
    (["--types", "i1,i64"], "every case needs i32 in --types"),
    (["--ops", "phi,br,ret,call,icmp,add,and"], "every case needs xor, lshr in --ops"),
    (["--types", "i1,i32,int"], "unknown type 'int'"),
    (["--ops", "plus"], "unknown op 'plus'"),
    ([*options(INTEGERS), "--with", "vectors"], "the feature vectors needs vector in --types"),
    ([*options(INTEGERS), "--phis", 2], "--phis needs ptr in --types"),
])
@pytest.mark.parametrize("command", ["gen", "fuzz"])
def test_a_set_that_cannot_express_a_case_is_told_what_it_lacks(command, arguments, message, tmp_path):
    assert message in phistress(command, *arguments, "-o", tmp_path / "out", status=2).stderr
    assert not (tmp_path / "out").exists()


FOREIGN_SEED = "define i8 @narrow(i8 %x) {\n  %y = sdiv i8 %x, 3\n  ret i8 %y\n}\n"


@pytest.mark.parametrize("in_file", [False, pytest.param(True, marks=pytest.mark.extended)])
def test_a_campaign_sends_nothing_else_even_while_it_reduces(in_file, tmp_path):
    sent = tmp_path / "sent.txt"
    crasher = faulty_tool(tmp_path, "kill -SEGV $$", pattern=WIDE_PHI + r", .*\], .*\], .*\]")
    compiler = script(tmp_path / "compiler", f'#!/bin/sh\ncat "$1" >>{sent}\nexec {crasher} "$1"\n')
    (tmp_path / "seed.ll").write_text(FOREIGN_SEED)
    (tmp_path / "t.ini").write_text(f"[mine]\ncompile = {compiler} {{}}\ntypes = {INTEGERS[0]}\nops = {INTEGERS[1]}\n")
    target = ["--targets", tmp_path / "t.ini"] if in_file else [*command_for(compiler), *options(INTEGERS)]
    fuzz(tmp_path / "out", tmp_path / "seed.ll", *target, "--cases", 40, "--regions", 2, "--reduce-share", 0)
    [finding] = findings(tmp_path / "out")
    phistress("reduce", finding["path"])
    assert progress(tmp_path / "out")["cases"] >= 40 and (finding["path"] / "reduced.ll").exists()
    assert not strangers(sent.read_text(), INTEGERS)


def test_a_target_that_rejects_most_cases_is_reported_with_its_reason(tmp_path):
    picky = script(tmp_path / "picky", '#!/bin/sh\n! grep -qw i8 "$1" || { echo "error: no bytes" >&2; exit 1; }\n')
    arguments = [*command_for(picky), "--cases", 40]
    assert re.search(r"has rejected \d+ of its first \d+ cases, most often with:.*no bytes",
                     fuzz(tmp_path / "all", *arguments).stderr)
    assert "has rejected" not in fuzz(tmp_path / "subset", *arguments, *options(INTEGERS)).stderr
