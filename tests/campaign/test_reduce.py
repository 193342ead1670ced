"""The reducer, against tools with planted faults whose smallest triggers are known."""
import fcntl
import json
import re
import shlex
import signal
import subprocess

import pytest

from campaign_support import FAULTS, LONG_TIMEOUT, TRIGGER, command_for, count_runs, faulty_tool, script, takes_seconds
from support import LLVM_VERSION, MISMATCH, PHISTRESS, llvm, llvm_rejection, phistress, run, tool, wait_until

SWAP = """\
; A loop whose phis trade places, among things that do not matter.
source_filename = "swap.c"
%pair = type { i32, i64 }
@unused = internal global %pair zeroinitializer
@sink = global i32 0

declare void @log(i32)

define internal i32 @helper(i32 %x) #0 {
  %1 = mul nsw i32 %x, 77777
  ret i32 %1
}

define dso_local i32 @f(i32 noundef %n, ptr %p, i64 %wide) #0 !dbg !3 {
entry:
  %narrow = trunc i64 %wide to i32, !dbg !4
  switch i32 %n, label %loop [
    i32 1, label %side
    i32 2, label %side
    i32 3, label %exit
  ], !prof !5
side:
  %h = call i32 @helper(i32 %narrow), !dbg !4
  store i32 %h, ptr @sink
  br label %loop
loop:
  %a = phi i32 [ %narrow, %entry ], [ %h, %side ], [ %b, %latch ]
  %b = phi i32 [ undef, %entry ], [ 7, %side ], [ %a, %latch ]
  %i = phi i32 [ 0, %entry ], [ 0, %side ], [ %next, %latch ]
  %q = sdiv i32 %a, %n
  call void @log(i32 %q)
  br label %latch
latch:
  %next = add nuw i32 %i, 1
  %loaded = load volatile i32, ptr %p
  %more = icmp slt i32 %next, %loaded
  br i1 %more, label %loop, label %exit
exit:
  %r = phi i32 [ 0, %entry ], [ %b, %latch ]
  ret i32 %r
}

attributes #0 = { noinline nounwind "frame-pointer"="all" }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1)
!1 = !DIFile(filename: "swap.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocation(line: 1, scope: !3)
!5 = !{!"branch_weights", i32 1, i32 2, i32 3, i32 4}
"""

needs_opaque_pointers = pytest.mark.skipif(LLVM_VERSION < 15, reason="the cases use opaque pointers")


def planted(directory, body):
    """A command whose tool is this shell script, with the case as $1."""
    path = script(directory / "tool", f"#!/bin/sh\n{body}\nexit 0\n")
    return f"{path} {{}}"


def crashes_on(*patterns):
    return " && ".join(f"grep -Eq -- '{pattern}' \"$1\"" for pattern in patterns) + " && kill -SEGV $$"


def reduce(directory, text, command, *options):
    """The reduced text, and what was said about it."""
    case, reduced = directory / "case.ll", directory / "reduced.ll"
    case.write_text(text)
    result = phistress("reduce", case, "--cmd", command, "-o", reduced, *options)
    assert case.read_text() == text
    return reduced.read_text(), result.stderr


def lines(text):
    return [line for line in text.splitlines() if line.strip()]


@needs_opaque_pointers
def test_only_the_faulty_instruction_is_left(tmp_path):
    reduced, _ = reduce(tmp_path, SWAP, planted(tmp_path, crashes_on("= sdiv")))
    assert llvm_rejection(tmp_path / "reduced.ll") == ""
    assert [line.split()[0] for line in lines(reduced)] == ["define", "entry:", "%sdiv", "ret", "}"]
    assert not re.search(r"undef|poison|[!#;]|sdiv i32 \S+, 0", reduced)


@needs_opaque_pointers
def test_every_candidate_that_the_tool_sees_is_valid(tmp_path):
    seen = tmp_path / "seen"
    seen.mkdir()
    reduce(tmp_path, SWAP, planted(tmp_path, f'cp "$1" {seen}/$$.ll\n' + crashes_on(r"phi .*\], \[.*\], \[", "switch")))
    bodies = [path for path in seen.iterdir() if "!dbg" not in path.read_text()]
    assert len(bodies) > 20
    assert [path for path in bodies if llvm_rejection(path)] == []


@needs_opaque_pointers
def test_a_crash_is_not_traded_for_another(tmp_path):
    body = crashes_on("= sdiv", "load volatile") + '\ngrep -q sdiv "$1" && kill -ILL $$'
    reduced, said = reduce(tmp_path, SWAP, planted(tmp_path, body))
    assert "load volatile" in reduced and "sdiv" in reduced and len(lines(reduced)) == 6
    assert "SIGSEGV" in said or "egmentation" in said


@needs_opaque_pointers
def test_a_variable_does_not_become_a_callee(tmp_path):
    text = "@hook = global ptr null\ndefine void @f() {\n  %g = load ptr, ptr @hook\n  call void %g()\n  ret void\n}\n"
    reduced, _ = reduce(tmp_path, text, planted(tmp_path, crashes_on("call void", "@hook = ")))
    assert "call void %" in reduced


def test_only_the_attribute_that_matters_is_left(tmp_path):
    text = 'define void @f() sspreq "probe-stack"="inline-asm" vscale_range(2,2) "backchain" {\n  ret void\n}\n'
    reduced, _ = reduce(tmp_path, text, planted(tmp_path, crashes_on("probe-stack")))
    assert lines(reduced)[0] == 'define void @f() "probe-stack"="inline-asm" {'


@needs_opaque_pointers
def test_types_become_plain(tmp_path):
    text = "define <3 x i17> @f(<3 x i17> %x, <3 x i17> %y) {\n  %z = xor <3 x i17> %x, %y\n  ret <3 x i17> %z\n}\n"
    reduced, _ = reduce(tmp_path, text, planted(tmp_path, crashes_on("= xor")))
    assert "xor i32" in reduced and llvm_rejection(tmp_path / "reduced.ll") == ""


@needs_opaque_pointers
@pytest.mark.parametrize("feature, trigger", [("invoke", "= landingpad"), ("indirectbr", "indirectbr ptr"),
                                              ("irreducible,vectors,aggregates", r"phi .*\], \[")])
def test_generated_cases_shrink_to_a_few_valid_lines(tmp_path, feature, trigger):
    cases = (phistress("gen", "--shape", "random", "--with", feature, "--seed", seed).stdout for seed in range(50))
    text = next(case for case in cases if re.search(trigger, case))
    reduced, _ = reduce(tmp_path, text, planted(tmp_path, crashes_on(trigger)))
    assert re.search(trigger, reduced) and len(lines(reduced)) <= 15
    assert llvm_rejection(tmp_path / "reduced.ll") == ""


def test_text_that_does_not_parse_shrinks_to_tokens(tmp_path):
    text = SWAP.replace("%next = add nuw", "} ) \"%next = = bogus nuw\" ( bogus2").replace("define dso_local", "defin")
    reduced, _ = reduce(tmp_path, text, planted(tmp_path, crashes_on("bogus2", "sdiv")))
    assert reduced.split() == ["sdiv", "bogus2"]


@needs_opaque_pointers
def test_a_hang_is_reduced_without_waiting_out_each_run(tmp_path):
    body = f'grep -q sdiv "$1" && {takes_seconds(10 * LONG_TIMEOUT, tmp_path / "runs")}'
    reduced, said = reduce(tmp_path, SWAP, planted(tmp_path, body), "--timeout", LONG_TIMEOUT)
    short, whole = count_runs(tmp_path / "runs")
    assert "hang" in said and len(lines(reduced)) == 5
    assert short >= 8 and whole <= 3


@needs_opaque_pointers
def test_a_slow_run_is_not_taken_for_the_hang(tmp_path):
    """Without the load the tool is slow enough to overrun the reducer's shortened limit, but it does finish."""
    body = f"""grep -q sdiv "$1" || exit 0
grep -q 'load volatile' "$1" && {takes_seconds(10 * LONG_TIMEOUT, tmp_path / "hangs")}
{takes_seconds(LONG_TIMEOUT // 2, tmp_path / "slow")}"""
    text = "define void @f(ptr %p) {\n  %a = load volatile i32, ptr %p\n  %b = sdiv i32 %a, 3\n  ret void\n}\n"
    reduced, _ = reduce(tmp_path, text, planted(tmp_path, body), "--timeout", LONG_TIMEOUT)
    assert count_runs(tmp_path / "slow")[0] > 0, "no slow run was mistaken for the hang, even for a while"
    assert "load volatile" in reduced and "sdiv" in reduced


@needs_opaque_pointers
def test_an_interrupted_reduction_leaves_a_failing_case(tmp_path):
    """The tool's ninth run waits for the interrupt, so the reduction can neither end before it nor outlast it."""
    (tmp_path / "case.ll").write_text(SWAP)
    runs, waiting = tmp_path / "runs", tmp_path / "waiting"
    command = planted(tmp_path, f"echo >>{runs}; [ $(wc -l <{runs}) = 9 ] && touch {waiting} && sleep 600\n"
                      + crashes_on("= sdiv"))
    process = subprocess.Popen([PHISTRESS, "reduce", "case.ll", "--cmd", command, "--timeout", "600", "-o", "out.ll"],
                               cwd=tmp_path)
    try:
        wait_until(waiting.exists)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0
    finally:
        process.kill()
    left = (tmp_path / "out.ll").read_text()
    assert "= sdiv" in left and len(lines(left)) > 5 and llvm_rejection(tmp_path / "out.ll") == ""


def test_a_case_that_does_not_fail_is_a_failed_check(tmp_path):
    (tmp_path / "case.ll").write_text(SWAP)
    result = phistress("reduce", "case.ll", "--cmd", planted(tmp_path, ":"), "-o", "out", cwd=tmp_path, status=1)
    assert "does not fail" in result.stderr and not (tmp_path / "out").exists()


@pytest.mark.parametrize("arguments, message", [
    ([], "name one"),
    (["case.ll"], "must say how it fails"),
    (["missing"], "No such file"),
    (["missing.ll", "--cmd", "true {}"], "missing.ll"),
    (["empty.ll", "--cmd", "true {}"], "empty"),
    (["case.ll", "--cmd", "no-such-tool {}"], "no-such-tool"),
    (["."], "finding.json"),
    ([".", "--cmd", "true {}"], "knows its own command"),
])
def test_bad_usage_is_explained(tmp_path, arguments, message):
    (tmp_path / "case.ll").write_text(SWAP)
    (tmp_path / "empty.ll").write_text("")
    assert message in phistress("reduce", *arguments, cwd=tmp_path, status=2).stderr


def campaign_finding(directory, *options):
    """The one finding of a campaign that leaves the reducing to us."""
    phistress("fuzz", *options, "--reduce-share", 0, "--seed", 1, "-j", 1, "-o", directory / "out")
    finding, = (directory / "out/findings").iterdir()
    return finding


def test_a_crash_that_comes_and_goes_is_not_traded_for_a_rarer_one(tmp_path):
    """With the xor it fails on each run, and with only the switch on one in five."""
    fault = f"""grep -q " switch " "$1" || exit 0
grep -q " xor " "$1" && kill -SEGV $$
echo >>{tmp_path}/runs; [ $(($(wc -l <{tmp_path}/runs) % 5)) = 0 ] && kill -SEGV $$"""
    reduced, _ = reduce(tmp_path, TRIGGER, planted(tmp_path, fault))
    assert " xor " in reduced and " mul " not in reduced and " phi " not in reduced


def test_a_crash_that_is_a_memory_hog_on_every_other_run_is_reduced(tmp_path):
    fault = f"""grep -q " xor " "$1" || exit 0
echo >>{tmp_path}/runs; [ $(($(wc -l <{tmp_path}/runs) % 2)) = 1 ] && kill -SEGV $$
{FAULTS["memory"]}"""
    reduced, said = reduce(tmp_path, TRIGGER, planted(tmp_path, fault), "--memory-limit", 64)
    assert " xor " in reduced and len(lines(reduced)) == 5 and "crash" in said


# Looks enough like LLVM to be served, and crashes on an xor unless it is.
SHY_TOOL = r"""
#include <signal.h>
#include <stdio.h>
#include <string.h>
void LLVMContextCreate(void) {}
static int holds(const char *path, const char *word) {
    static char text[1 << 16];
    FILE *file = fopen(path, "r");
    text[file ? fread(text, 1, sizeof text - 1, file) : 0] = 0;
    return strstr(text, word) != NULL;
}
int main(int count, char **words) {
    return count > 1 && holds(words[1], " xor ") && !holds("/proc/self/maps", "phistress-server") ? raise(SIGSEGV) : 0;
}
"""


def test_a_crash_that_the_fork_server_hides_is_still_reduced(tmp_path):
    (tmp_path / "shy.c").write_text(SHY_TOOL)
    run(tool("gcc"), "-rdynamic", tmp_path / "shy.c", "-o", tmp_path / "opt")
    reduced, _ = reduce(tmp_path, TRIGGER, f"{tmp_path}/opt {{}}")
    assert " xor " in reduced and " switch " not in reduced


def switch_crash(directory):
    (directory / "seed.ll").write_text(TRIGGER)
    compiler = faulty_tool(directory, FAULTS["crash"])
    return compiler, campaign_finding(directory, directory / "seed.ll", *command_for(compiler), "--cases", 1)


def test_a_finding_is_left_alone_while_its_campaign_runs(tmp_path):
    _, finding = switch_crash(tmp_path)
    with open(tmp_path / "out/.lock") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "in use" in phistress("reduce", finding, status=2).stderr
        assert not (finding / "reduced.ll").exists()
        fcntl.flock(lock, fcntl.LOCK_SH)  # as the reduction of another finding does
        phistress("reduce", finding, "--time", 1)
    assert "whole campaign" in phistress("reduce", tmp_path / "out", status=2).stderr


def test_a_missing_compiler_is_not_taken_for_a_fixed_bug(tmp_path):
    compiler, finding = switch_crash(tmp_path)
    compiler.unlink()
    assert str(compiler) in phistress("reduce", finding, status=2).stderr


def test_the_result_is_printed_if_it_cannot_be_saved(tmp_path):
    (tmp_path / "case.ll").write_text(TRIGGER)
    command = planted(tmp_path, 'grep -q " xor " "$1" && kill -SEGV $$')
    assert " xor " in phistress("reduce", "case.ll", "--cmd", command, "-o", "no/out", cwd=tmp_path, status=2).stdout


# Copies a block's phis one after another: an entry that names an earlier phi of the block gets that phi's new value.
SEQUENTIAL_PHIS = r"""
function entry_of(line, label,    found) {
    found = match(line, "\\[ [^],[]*, " label " \\]")
    return found ? substr(line, RSTART + 2, RLENGTH - length(label) - 6) : ""
}
!/ = phi / { split("", earlier) }
/ = phi / {
    for (i = 1; i < NF; i++)
        if ($(i - 1) == "[" && (name = substr($i, 1, length($i) - 1)) in earlier &&
            (new = entry_of(earlier[name], $(i + 1))) != "")
            $i = new ","
    earlier[$1] = $0
}
{ print }
"""


@needs_opaque_pointers
def test_a_wrong_result_keeps_a_true_answer_and_loses_its_inputs(tmp_path):
    (tmp_path / "spoil.awk").write_text(SEQUENTIAL_PHIS)
    command = planted(tmp_path, f'awk -f {tmp_path}/spoil.awk "$1" >spoilt.ll; {PHISTRESS} run spoilt.ll || exit 42')
    (tmp_path / "targets.ini").write_text(f"[spoilt]\nrun = {command}\n")
    finding = campaign_finding(tmp_path, "--targets", tmp_path / "targets.ini", "--shape", "rotation", "--cases", 5)
    reduced = phistress("reduce", finding).stdout
    assert reduced == (finding / "reduced.ll").read_text()
    assert len(lines(reduced)) <= 25 and "@inputs" not in reduced
    for level in "-O0", "-O2":
        run(llvm("lli"), level, finding / "reduced.ll")
    (tmp_path / "spoilt.ll").write_text(run("awk", "-f", tmp_path / "spoil.awk", finding / "reduced.ll").stdout)
    run(llvm("lli"), tmp_path / "spoilt.ll", status=MISMATCH)
    run(finding / "repro.sh", status=1)
    assert json.loads((finding / "finding.json").read_text())["reduction_done"]


# A real opt, which crashes if the IR that reaches instsimplify has a udiv. Only instcombine brings one in.
LATE_CRASH = """{opt} "$@" -print-before=instsimplify -print-module-scope 2>dump
cat dump >&2
case "$*" in *print-pipeline*) exit 0 ;; esac
grep -A1 'udiv.* i32 %' dump | grep -q 'ret i32 %' || exit 0
printf 'Stack dump:\\n1.\\tRunning pass "instsimplify" on function "f"\\n' >&2 && kill -SEGV $$"""
SIGNED_DIVISION = "define i32 @f(i32 %x) {\n  %a = lshr i32 %x, 1\n  %b = sdiv i32 %a, 7\n  ret i32 %b\n}\n"


def late_crash(directory, *options, spared="nothing"):
    opt = script(directory / "opt", f"""#!/bin/sh
case "$*" in *"{spared}"*) exit 0 ;; esac
{LATE_CRASH.format(opt=llvm("opt"))}
exit 0
""")
    return shlex.join([str(opt), *options, "-disable-output", "{}"])


@needs_opaque_pointers
def test_a_late_crash_restarts_from_the_ir_before_its_pass(tmp_path):
    command = late_crash(tmp_path, "-passes=dce,instcombine,instsimplify,adce")
    reduced, said = reduce(tmp_path, SIGNED_DIVISION, command, "--shorten-cmd")
    assert "udiv" in reduced and "-passes=instsimplify " in said
    reduced, said = reduce(tmp_path, SIGNED_DIVISION, command)
    assert "div" in reduced and "-passes=dce,instcombine,instsimplify,adce " in said


@needs_opaque_pointers
@pytest.mark.parametrize("passes, spared, non_default", [
    ("default<O2>", "<O3>", False),
    pytest.param("instcombine,instsimplify", "<O2>", False, marks=pytest.mark.extended),
    ("instcombine,instsimplify", "<O3>", False),
    ("instcombine,instsimplify", "default<", True),
])
def test_a_fault_of_a_default_pipeline_is_filed_as_one_however_it_was_found(tmp_path, passes, spared, non_default):
    options = ["-enable-gvn-hoist", f"-passes={passes}"]
    (tmp_path / "seed.ll").write_text(SIGNED_DIVISION)
    command = late_crash(tmp_path, *options, spared=spared)
    found = campaign_finding(tmp_path, tmp_path / "seed.ll", "--cmd", command, "--cases", 1)
    finding = json.loads((found / "finding.json").read_text())
    finding["recipe"]["steps"][0]["optional"] = options
    (found / "finding.json").write_text(json.dumps({**finding, "non_default": True}))
    phistress("corpus", "approve", found)
    phistress("reduce", found)
    finding = json.loads((found / "finding.json").read_text())
    assert "-passes=instsimplify " in finding["command"] and finding["non_default"] == non_default
