"""Reducing a user's own bug: reduce --passes and reduce --test."""
import json
import re
import shutil

import pytest

from campaign_support import TRIGGER, code_lines, script
from support import BUILD, LLVM_VERSION, llvm, llvm_rejection, phistress, run

pytestmark = pytest.mark.skipif(LLVM_VERSION < 19, reason="the cases are in the syntax of LLVM 19")

PLUGIN = ["--plugin", BUILD / "tests/faulty_plugin.so"]
BOUNDARY = """\
target triple = "aarch64-unknown-linux-gnu"
define i64 @count(i64 %n, i64 %limit) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add i64 %i, 1
  %more = icmp ne i64 %next, 5
  br i1 %more, label %loop, label %out
out:
  %product = mul i64 1234567, 89
  %sum = add i64 %n, %product
  %fits = icmp ule i64 %sum, %limit
  %result = select i1 %fits, i64 %next, i64 987654321
  ret i64 %result
}
"""


def instructions(path):
    return [line for line in code_lines(path) if line.startswith("  ")]


def reduce(tmp_path, text, *options, name="case.ll", **keywords):
    (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return phistress("reduce", name, "-o", "small.ll", *options, cwd=tmp_path, **keywords)


@pytest.mark.parametrize("jobs", [pytest.param(1, marks=pytest.mark.extended), 3])
def test_a_buried_miscompile_stays_one_and_ends_bare_and_narrow(tmp_path, jobs):
    buried = phistress("mutate", "-", "--mode", "preserve", "--steps", 12, "--seed", 2, input=BOUNDARY + TRIGGER).stdout
    passes = [*PLUGIN, "--passes", "swap-operands,wrong-value,dce"]
    notes = reduce(tmp_path, buried, *passes, "-j", jobs).stderr
    assert "wrong-result: wrong-value" in notes and re.search("one pass is enough: .* -passes=wrong-value ", notes)
    phistress("compare", tmp_path / "small.ll", *passes, status=1)
    small = (tmp_path / "small.ll").read_text()
    assert len(instructions(tmp_path / "small.ll")) <= 4 and not re.search(r"triple|i64|\d{3}", small), small


def test_a_crash_is_reduced_and_the_command_too_if_that_is_asked(tmp_path):
    options = [*PLUGIN, "--passes", "sroa,crash,dce", "--opt-flags", "-mtriple=riscv64 -unroll-count=2"]
    notes = reduce(tmp_path, TRIGGER, *options, "--shorten-cmd").stderr
    assert re.search(r"fails with: opt -passes=crash -load-pass-plugin=\S+ -S small.ll", notes), notes
    assert [line.split()[2] for line in instructions(tmp_path / "small.ll") if "=" in line] == ["xor"]


def test_a_profile_and_an_adaptor_that_the_failure_does_not_need_go(tmp_path):
    text = BOUNDARY.replace("%limit) {", "%limit) !prof !0 {") + '!0 = !{!"function_entry_count", i64 9}\n' + TRIGGER
    notes = reduce(tmp_path, text, *PLUGIN, "--passes", "function(wrong-value)", "--shorten-cmd").stderr
    assert "!" not in (tmp_path / "small.ll").read_text() and " -passes=wrong-value " in notes.splitlines()[-1]


@pytest.mark.skipif(LLVM_VERSION != 22, reason="the bug is LLVM 22's")
def test_a_pass_is_blamed_though_only_a_later_one_makes_its_fault_easy_to_hit(tmp_path):
    text = """\
define void @f(ptr align 8 %p, i8 %limit, i8 %x) {
entry:
  br label %head
head:
  %i = phi i8 [ 0, %entry ], [ %next, %body ]
  %old = load i8, ptr %p
  %next = add i8 %i, 1
  %past = icmp sgt i8 %next, %limit
  br i1 %past, label %trap, label %body
trap:
  call void @raise(i32 0)
  unreachable
body:
  store i8 %x, ptr %p
  %more = icmp slt i8 %next, 4
  br i1 %more, label %head, label %out
out:
  ret void
}
declare void @raise(i32) memory(inaccessiblemem: readwrite)
"""
    assert "wrong-result: indvars" in reduce(tmp_path, text, "--passes", "default<O3>").stderr


@pytest.mark.skipif(LLVM_VERSION != 22, reason="the bug is LLVM 22's")
def test_the_reduction_of_a_miscompile_of_codegenprepare_ends(tmp_path):
    text = """\
target triple = "x86_64-unknown-linux-gnu"
define i1 @f(i8 %x) {
  %y = add i8 %x, 3
  %c = icmp samesign eq i8 %y, 0
  %frozen = freeze i1 %c
  ret i1 %frozen
}
"""
    notes = reduce(tmp_path, text, "--passes", "sroa,codegenprepare", "--shorten-cmd", "-j", 1).stderr
    assert "wrong-result: codegenprepare" in notes and "add" not in (tmp_path / "small.ll").read_text()
    assert "profile-summary" in notes.splitlines()[-1] and "sroa" not in notes.splitlines()[-1]


def test_a_file_as_people_save_it_reduces_alike(tmp_path):
    results = set()
    for text in TRIGGER.encode(), TRIGGER.replace("\n", "\r\n").encode("utf-16"):
        reduce(tmp_path, text, *PLUGIN, "--passes", "crash", "-j", 1)
        results.add((tmp_path / "small.ll").read_text())
    assert len(results) == 1


@pytest.mark.parametrize("text, options, status, message", [
    (TRIGGER, ["--passes", "gvn"], 1, "does not fail"),
    (TRIGGER, ["--passes", "no-such-pass"], 2, "unknown pass name"),
    (TRIGGER.replace("ret i32 %y", "ret i8 %y"), ["--passes", "gvn"], 2, "case.ll:3:"),
    (TRIGGER, ["--passes", "gvn", "--test", "true"], 2, "one of --cmd, --passes and --test"),
    (TRIGGER, ["--test", "false"], 1, "not interesting: the test exits 1"),
    (TRIGGER, ["--test", "case.ll"], 2, "not executable"),
    (TRIGGER, ["--test", "missing.sh"], 2, "does not exist")])
def test_what_cannot_be_reduced_gets_its_reason_and_no_output(tmp_path, text, options, status, message):
    assert message in reduce(tmp_path, text, *options, status=status).stderr
    assert not (tmp_path / "small.ll").exists()


SCRIPTS = {
    "llvm-reduce": ('#!/bin/sh\ngrep -q "= xor" "$1"\n', []),
    "llvm-reduce with arguments": ('#!/bin/sh\ngrep -q "= $1" "$2"\n', ["--test-arg", "xor"]),
    "llvm-reduce with a tool in this directory": ('#!/bin/sh\n./bin/grep -q "= xor" "$1"\n', []),
    "llvm-reduce that takes a missing tool for a failure": (
        '#!/bin/sh\ngrep -q define "$1" && ! ./bin/grep -c "= xor" "$1" 2>&1 | grep -qx 0\n', []),
    "llvm-reduce that wants symbols": ('#!/bin/sh\n[ -z "$LLVM_DISABLE_SYMBOLIZATION" ] && grep -q "= xor" $1\n', []),
    "C-Vise": ('#!/bin/sh\necho >notes.txt\ngrep -q "= xor" "my case.ll"\n', []),
    "C-Vise with no first line": ('grep -q "= xor" my*.ll\n', []),
}


@pytest.mark.parametrize("name", SCRIPTS)
def test_scripts_for_other_reducers_work_unchanged(tmp_path, name):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/grep").symlink_to(shutil.which("grep"))
    (tmp_path / "notes.txt").write_text("mine")
    script(tmp_path / "test.sh", SCRIPTS[name][0])
    reduce(tmp_path, TRIGGER, "--test", "test.sh", *SCRIPTS[name][1], name="my case.ll")
    assert len(instructions(tmp_path / "small.ll")) == 2 and "= xor" in (tmp_path / "small.ll").read_text()
    assert llvm_rejection(tmp_path / "small.ll") == ""
    assert (tmp_path / "my case.ll").read_text() == TRIGGER and (tmp_path / "notes.txt").read_text() == "mine"


def test_a_c_vise_script_that_fails_never_runs_among_the_users_files(tmp_path):
    script(tmp_path / "test.sh", '#!/bin/sh\nclean() { rm -f "$1"; }\nclean case.ll\nexit 1\n')
    reduce(tmp_path, TRIGGER, "--test", "./test.sh", status=1)
    assert (tmp_path / "case.ll").read_text() == TRIGGER


def test_candidates_run_side_by_side(tmp_path):
    script(tmp_path / "test.sh", f'#!/bin/sh\nmkdir {tmp_path}/busy || : >{tmp_path}/overlap\n'
                                 f'[ -e {tmp_path}/overlap ] || sleep 0.05\nrmdir {tmp_path}/busy\n'
                                 'grep -q "= xor" "$1" && grep -q "= phi" "$1"\n')
    reduce(tmp_path, TRIGGER, "--test", "test.sh", "-j", 2)
    assert (tmp_path / "overlap").exists() and len(instructions(tmp_path / "small.ll")) <= 5


def test_debug_information_that_the_failure_needs_loses_what_it_does_not(tmp_path):
    source = "enum E { A, B }; struct S { int x; } global; enum E e; int f(int n) { return n * 7; }"
    text = run(llvm("clang"), "-xc", "-O1", "-g", "-S", "-emit-llvm", "-", "-o", "-", input=source).stdout
    script(tmp_path / "test.sh", f'#!/bin/sh\n{llvm("opt")} -S "$1" 2>&1 | grep -q "mul .*!dbg"\n')
    reduce(tmp_path, text, "--test", "test.sh")
    small = (tmp_path / "small.ll").read_text()
    assert "DIEnumerator" in text and not re.search("DIEnumerator|DIGlobalVariable", small)


@pytest.mark.skipif(LLVM_VERSION != 22, reason="the fault is one of LLVM 22")
def test_a_program_that_opt_miscompiles_ends_as_a_bare_function(tmp_path):
    finding = tmp_path / "finding"
    finding.mkdir()
    (finding / "case.ll").write_text("""define i32 @main() {
  %a = add i16 1, 0
  %m = mul i16 1, 37
  %s = add i16 %m, %a
  %checksum = zext i16 %s to i32
  %checksum.ok = icmp eq i32 %checksum, 38
  %status = select i1 %checksum.ok, i32 0, i32 42
  ret i32 %status
}
""")
    knobs = ["-slp-threshold=-1000", "-passes=slp-vectorizer"]
    steps = [["opt", "-mtriple=x86_64-pc-linux-gnu", *knobs, "-S", "{}", "-o", "opt.ll"],
             ["llc", "-filetype=obj", "opt.ll", "-o", "case.o"], ["gcc", "-no-pie", "case.o", "-o", "case.exe"],
             ["./case.exe"]]
    recipe = {"target": "exec", "language": "llvm", "triple": "x86_64-pc-linux-gnu",
              "steps": [{"role": role, "words": words, "optional": [word for word in words if word in knobs]}
                        for role, words in zip(["compile", "reread", "link", "run"], steps)]}
    (finding / "finding.json").write_text(json.dumps({"kind": "wrong-result", "pass": "slp-vectorizer",
                                                      "signature": "wrong-result: slp-vectorizer", "recipe": recipe}))
    phistress("reduce", finding)
    reduced = json.loads((finding / "finding.json").read_text())
    assert reduced["signature"] == "wrong-result: slp-vectorizer: different value: with mul"
    assert reduced["command"] == f"opt {' '.join(knobs)} -S reduced.ll -o opt.ll && phistress compare reduced.ll opt.ll"
    assert not re.search("main|checksum", (finding / "reduced.ll").read_text())
    assert reduced["known_as"].startswith("wrong-result-slp-vectorizer") and reduced["needs_phi"] is False


def test_a_case_that_is_slow_now_in_one_pass_and_now_in_another_is_reduced(tmp_path):
    script(tmp_path / "cc", f"""#!/bin/sh
grep -q " xor " "$1" || exit 0
echo >>{tmp_path}/runs
printf 'Stack dump:\\n1.\\tRunning pass "pass%s" on function "f"\\n' "$(wc -l <{tmp_path}/runs | tr 0-9 a-j)"
kill -XCPU $$
""")
    assert "hang: pass" in reduce(tmp_path, TRIGGER, "--cmd", "./cc {}").stderr
    assert len(instructions(tmp_path / "small.ll")) == 2


def test_a_script_for_bitcode_is_given_bitcode(tmp_path):
    bitcode = run(llvm("llvm-as"), "-o", "-", input=TRIGGER.encode(), text=False).stdout
    script(tmp_path / "test.sh", f'#!/bin/sh\n{llvm("llvm-dis")} "$1" -o - | grep -q "= xor"\n')
    reduce(tmp_path, bitcode, "--test", "test.sh", name="case.bc")
    assert len(instructions(tmp_path / "small.ll")) == 2


def test_the_function_that_a_crash_names_is_tried_alone_first(tmp_path):
    script(tmp_path / "cc", f"""#!/bin/sh
grep -c ^define "$1" >>{tmp_path}/sizes
grep -q "define.*@f7(" "$1" || exit 0
echo "Running pass 'X' on function '@f7'" >&2 && kill -SEGV $$
""")
    reduce(tmp_path, "".join(f"; {n}\ndefine void @f{n}() {{\n  ret void\n}}\n" for n in range(16)), "--cmd", "./cc {}")
    assert (tmp_path / "sizes").read_text().split()[:3] == ["16", "16", "1"]


def test_a_long_float_gives_way_to_an_argument(tmp_path):
    script(tmp_path / "test.sh", "grep -q 'fneg fp128 %' $1")
    reduce(tmp_path, """define i32 @f(i32 %n) {
  %wide = sitofp i32 %n to fp128
  %negated = fneg fp128 %wide
  %result = fptosi fp128 %negated to i32
  ret i32 %result
}
""", "--test", "test.sh")
    assert instructions(tmp_path / "small.ll") == ["  %fneg = fneg fp128 %arg", "  ret fp128 %fneg"]


def test_a_loop_that_only_keeps_a_value_alive_gives_way_to_returning_it(tmp_path):
    script(tmp_path / "test.sh", f"{llvm('opt')} -passes=adce -S $1 | grep -q 'call.*ctpop.i64.i64 %'")
    reduce(tmp_path, """define i32 @main() {
entry:
  br label %loop
loop:
  %phi = phi i64 [ 1, %entry ], [ %bits, %loop ]
  %bits = call i64 @llvm.ctpop.i64(i64 %phi)
  %low = trunc i64 %bits to i1
  br i1 %low, label %loop, label %out
out:
  ret i32 0
}
declare i64 @llvm.ctpop.i64(i64)
""", "--test", "test.sh")
    assert instructions(tmp_path / "small.ll") == ["  %call = call i64 @llvm.ctpop.i64(i64 %arg)", "  ret i64 %call"]
