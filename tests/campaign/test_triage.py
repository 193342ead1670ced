"""No bug is lost: not for its wording, not behind another bug, and not behind one that has been fixed."""
import json
import re
import shlex
import shutil
import sys

import pytest

from campaign_support import command_for, findings, fuzz, lit, repro_status, script, takes_seconds, trigger_seeds
from support import LLVM_BIN, LLVM_VERSION, ROOT, llvm, phistress, run, tool

DATA = ROOT / "tests/data/triage"
REGRESSIONS = ROOT / "corpus/regressions"
OPCODES = ["udiv", "urem", "sdiv", "srem", "ashr"]

needs_llvm_22 = pytest.mark.skipif(LLVM_VERSION != 22, reason="the bugs are those of LLVM 22")


def signatures(out):
    return sorted(finding["signature"] for finding in findings(out))


def run_seeds(out, seeds, *arguments, status=1, cases=None):
    """Gives each seed to the compiler once."""
    cases = cases or len(list(seeds.iterdir()))
    return fuzz(out, seeds, "--seeds-only", "--cases", cases, "--fail-on-new", *arguments, status=status)


def fake(fault):
    return ["--cmd", shlex.join([str(DATA / "fake-compiler"), str(fault)]) + " {}"]


def opcode_seeds(directory, opcodes=OPCODES):
    seeds = directory / "seeds"
    seeds.mkdir()
    for opcode in opcodes:
        (seeds / f"{opcode}.ll").write_text(
            f"define i32 @f(i32 %x, i32 %y) {{\n  %z = {opcode} i32 %x, %y\n  ret i32 %z\n}}\n")
    return seeds


def compile_c(path, source, *flags, compiler="gcc"):
    path.with_suffix(".c").write_text(source)
    run(tool(compiler), "-g", *flags, path.with_suffix(".c"), "-o", path)
    return path


@pytest.mark.parametrize("fault, signature", [
    ("cannot", "crash: register-coalescer: Cannot find the incoming value of a phi"),
    ("must", "crash: register-coalescer: Loops must remain in LCSSA form"),
    ("warning", "crash: fake-compiler: SIGSEGV"),
    ("assert-1", "crash: register-coalescer: Assertion `VNI' failed in join at Coalescer.cpp:100"),
    ("assert-2", "crash: register-coalescer: Assertion `isValid()' failed in split at Interval.cpp:900"),
    ("unreachable-1", "crash: register-coalescer: UNREACHABLE: No subrange to join at Coalescer.cpp:3610"),
    ("unreachable-2", "crash: register-coalescer: UNREACHABLE: unknown argument type at Lowering.cpp:219"),
    ("ubsan-1", "crash: fake-compiler: runtime error: signed integer overflow at A.cpp:3"),
    ("ubsan-2", "crash: fake-compiler: runtime error: shift exponent _ is too large at B.cpp:9"),
    ("panic-1", "crash: fake-compiler: panic: index out of bounds at parser.rs:12"),
    ("panic-2", "crash: fake-compiler: panic: no free register at regalloc.rs:900"),
])
def test_a_crash_is_a_finding_whatever_its_words_and_its_script_agrees(tmp_path, fault, signature):
    run_seeds(tmp_path / "out", trigger_seeds(tmp_path), *fake(fault), "--reduce-share", 0)
    [finding] = findings(tmp_path / "out")
    assert finding["signature"] == signature and repro_status(finding["path"]) == 1


@pytest.mark.parametrize("first, second", [("assert-1", "assert-2"), ("old", "new"),
                                           pytest.param("panic-1", "panic-2", marks=pytest.mark.extended)])
def test_a_new_bug_does_not_hide_behind_a_fixed_one(tmp_path, first, second):
    seeds, fault, out = trigger_seeds(tmp_path), tmp_path / "fault.txt", tmp_path / "out"
    fault.write_text(first)
    run_seeds(out, seeds, *fake(fault))
    [old] = findings(out)
    run_seeds(out, seeds, *fake(fault), status=0)
    fault.write_text(second)
    run_seeds(tmp_path / "other", seeds, *fake(fault), "--ignore-from", out)
    run_seeds(out, seeds, *fake(fault))
    assert len(findings(out)) == 2
    assert [finding["path"] for finding in findings(out) if "fixed_in" in finding] == [old["path"]]
    assert all((finding["path"] / "case.ll").exists() for finding in findings(out))
    fault.write_text(first)
    run_seeds(out, seeds, *fake(fault), status=0)
    assert "fixed_in" not in json.loads((old["path"] / "finding.json").read_text())


def test_a_fixed_bug_does_not_cover_a_failure_with_its_very_signature(tmp_path):
    seeds, out, compiler = opcode_seeds(tmp_path, ["udiv", "urem"]), tmp_path / "out", tmp_path / "cc"
    for opcode in "udiv", "urem":
        script(compiler, f'#!/bin/sh\ngrep -q {opcode} "$1" && kill -SEGV $$\nexit 0\n')
        run_seeds(out, seeds, *command_for(compiler))
    assert signatures(out) == ["crash: cc: SIGSEGV", "crash: cc: SIGSEGV (2)"]


@pytest.mark.parametrize("text", ["crash: register-coalescer: failed", "Coalescer.cpp:100"])
def test_ignore_matches_the_bucket_as_well_as_the_signature(tmp_path, text):
    run_seeds(tmp_path / "out", trigger_seeds(tmp_path), *fake("assert-1"), "--ignore", text, status=0)
    assert findings(tmp_path / "out") == []


@pytest.mark.parametrize("flags", [pytest.param(["-O2", "-g"], marks=pytest.mark.extended), ["-O2", "-s"]],
                         ids=["symbols", "stripped"])
def test_five_faults_of_one_pass_are_five_findings_and_the_fifth_is_new(tmp_path, flags):
    seeds, out, compiler = opcode_seeds(tmp_path), tmp_path / "out", tmp_path / "cc"

    def build(faults):
        run(tool("gcc"), *flags, f'-DFAULTS="{faults}"', ROOT / "tests/tools/faulty_pass.c", "-o", compiler)

    build("1234")
    run_seeds(out, seeds, *command_for(compiler))
    assert len(findings(out)) == 4
    run_seeds(out, seeds, *command_for(compiler), status=0)
    build("12345")
    run_seeds(tmp_path / "other", seeds, *command_for(compiler), "--ignore-from", out)
    [fifth] = findings(tmp_path / "other")
    assert "ashr" in (fifth["path"] / "reduced.ll").read_text()
    run_seeds(out, seeds, *command_for(compiler))
    needed = [re.search(r"= (\w+)", (finding["path"] / "reduced.ll").read_text())[1] for finding in findings(out)]
    assert sorted(needed) == sorted(OPCODES) and not any("fixed_in" in finding for finding in findings(out))
    assert "-s" in flags or signatures(out)[2:4] == ["crash: cc: SIGSEGV in simplify",
                                                     "crash: cc: SIGSEGV in simplify (2)"]


READS_CASE = """#include <stdio.h>
#include <stdlib.h>
#include <string.h>
static char text[4096];
static int has(const char *opcode) { return strstr(text, opcode) != NULL; }
%s
int main(int count, char **words) {
    FILE *file = fopen(words[count - 1], "r");
    if (!file || !fread(text, 1, sizeof text - 1, file) || fclose(file)) return 1;
    if (has("udiv")) first(count);
    if (has("urem")) second(count);
    return 0;
}
"""


@pytest.mark.parametrize("flags, functions, expected", [
    (["-fsanitize=address"],
     "void first(int n) { char *p = malloc(1); free(p); p[0] = 1; }\n"
     "void second(int n) { char *p = malloc(1); free(p); p[0] = 2; }",
     ["AddressSanitizer: heap-use-after-free in first at cc.c:6",
      "AddressSanitizer: heap-use-after-free in second at cc.c:7"]),
    (["-fsanitize=undefined"],
     "int first(int n) { return n + 2147483647; }\nint second(int n) { return n * 2147483647; }",
     ["runtime error: signed integer overflow at cc.c:6", "runtime error: signed integer overflow at cc.c:7"]),
    ([],
     'static void die(const char *why) { fprintf(stderr, "%s\\n", why); abort(); }\n'
     'void first(int n) { die("unknown argument kind"); }\nvoid second(int n) { die("cannot spill"); }',
     ["SIGABRT: cannot spill in die", "SIGABRT: unknown argument kind in die"]),
    ([],
     "int first(int n) { return first(n + 1) + 1; }\nint second(int n) { return second(n + 1) + 1; }",
     ["SIGSEGV by a stack overflow in first", "SIGSEGV by a stack overflow in second"]),
    ([],
     "int *none; int first(int n) { return n < 500 ? first(n + 1) + 1 : *none; }\n"
     "int second(int n) { return n < 500 ? second(n + 1) + 1 : none[1]; }",
     ["SIGSEGV in first", "SIGSEGV in second"]),
    (["-fsanitize=undefined,address"],
     "void first(int n) { char *p = malloc(1); n += 2147483647; free(p); p[0] = 1; }\n"
     "int second(int n) { return n * 2147483647; }",
     ["AddressSanitizer: heap-use-after-free in first at cc.c:6", "runtime error: signed integer overflow at cc.c:7"]),
    ([],
     '#include <assert.h>\n#line 9 "check.h"\nvoid check(int n) { assert(n == 0); }\n#line 20 "cc.c"\n'
     "void first(int n) { check(n); }\nvoid second(int n) { check(n); }",
     ["Assertion `n == 0' failed in first at check.h:9", "Assertion `n == 0' failed in second at check.h:9"]),
], ids=["address", "undefined", "abort", "overflow", "deep", "after a report", "header"])
def test_two_faults_of_a_c_program_are_told_apart(tmp_path, flags, functions, expected):
    compiler = compile_c(tmp_path / "cc", READS_CASE % functions, *flags)
    run_seeds(tmp_path / "out", opcode_seeds(tmp_path, ["udiv", "urem"]), *command_for(compiler), "--reduce-share", 0)
    assert signatures(tmp_path / "out") == [f"crash: cc: {detail}" for detail in expected]
    assert [repro_status(finding["path"]) for finding in findings(tmp_path / "out")] == [1, 1]


@pytest.mark.parametrize("wrapper", [
    '#!/bin/sh\n{compiler} "$1" || exit 1\n',
    "#!{python} -IS\nimport subprocess, sys\nsys.exit(subprocess.run(['{compiler}', sys.argv[1]]).returncode)\n",
    "#!{python} -IS\nimport subprocess, sys\nsubprocess.run(['{compiler}', sys.argv[1]], check=True)\n",
], ids=["shell", "status", "exception"])
def test_a_wrapper_hides_neither_a_crash_nor_its_place(tmp_path, wrapper):
    compiler = compile_c(tmp_path / "cc", READS_CASE % "int *none; int first(int n) { return *none; }\n"
                                                       "int second(int n) { return none[1]; }")
    wrapped = script(tmp_path / "wrapper", wrapper.format(compiler=compiler, python=sys.executable))
    run_seeds(tmp_path / "out", opcode_seeds(tmp_path, ["udiv", "urem"]), *command_for(wrapped), "--reduce-share", 0)
    assert [signature.split()[-1] for signature in signatures(tmp_path / "out")] == ["first", "second"]
    assert [repro_status(finding["path"]) for finding in findings(tmp_path / "out")] == [1, 1]


def test_a_name_from_the_case_does_not_split_one_exception(tmp_path):
    compiler = script(tmp_path / "cc.py", f"""#!{sys.executable} -IS
import re, sys
for name in re.findall(r"= ([su]\\w+) i32 %x", open(sys.argv[1]).read()):
    raise ValueError("cannot place the value " + name)
""")
    seeds = opcode_seeds(tmp_path)
    run_seeds(tmp_path / "out", seeds, *command_for(compiler), "--reduce-share", 0)
    (seeds / "sdiv.ll").unlink()
    run_seeds(tmp_path / "out", seeds, *command_for(compiler), "--reduce-share", 0, status=0)
    assert [finding["count"] for finding in findings(tmp_path / "out")] == [7]


def test_uncaught_python_exceptions_are_findings_in_the_campaign_and_in_lit(tmp_path):
    compiler = script(tmp_path / "cc.py", f"""#!{sys.executable} -IS
import sys
text = open(sys.argv[1]).read()
if "udiv" in text:
    raise NotImplementedError("unsupported operation")
if "urem" in text:
    raise NotImplementedError("unsupported operation")
if "sdiv" in text:
    sys.exit("error: unsupported operation")
""")
    run_seeds(tmp_path / "out", opcode_seeds(tmp_path), *command_for(compiler), "--reduce-share", 0)
    assert signatures(tmp_path / "out") == [f"crash: cc.py: NotImplementedError: unsupported operation at cc.py:{line}"
                                            for line in (5, 7)]
    phistress("corpus", "export", tmp_path / "out", "-o", tmp_path / "lit")
    assert re.search(r"Failed *: 2", lit(tmp_path / "lit", LLVM_BIN, 1))


@pytest.mark.extended
def test_an_uncaught_java_exception_is_a_finding(tmp_path):
    (tmp_path / "Cc.java").write_text("""public class Cc {
    public static void main(String[] words) throws Exception {
        if (java.nio.file.Files.readString(java.nio.file.Path.of(words[0])).contains("udiv"))
            java.util.Objects.requireNonNull(null, "cannot lower");
    }
}
""")
    run(tool("javac"), tmp_path / "Cc.java", memory=None)
    run_seeds(tmp_path / "out", opcode_seeds(tmp_path, ["udiv"]), "--cmd", f"{tool('java')} -cp {tmp_path} Cc {{}}",
              "--reduce-share", 0)
    assert signatures(tmp_path / "out") == ["crash: java: java.lang.NullPointerException: cannot lower at Cc.java:4"]


def test_whatever_is_dismissed_keeps_a_sample_that_the_report_shows(tmp_path):
    compiler = script(tmp_path / "cc", """#!/bin/sh
grep -q udiv "$1" && echo 'LLVM ERROR: Unsupported calling convention' && kill -ABRT $$
grep -q urem "$1" && echo 'error: remainders are beyond me' && exit 1
grep -q sdiv "$1" && kill -SEGV $$
exit 0
""")
    out = tmp_path / "out"
    run_seeds(out, opcode_seeds(tmp_path), *command_for(compiler), "--ignore", "SIGSEGV", status=0, cases=10)
    samples = {(path / "reason").read_text().strip(): path for path in out.glob("dismissed/*")}
    assert set(samples) == set(json.loads((out / "progress.json").read_text())["not_findings"])
    cases = "".join((path / "case.ll").read_text() for path in samples.values())
    assert sorted(re.findall(r"= (\w+) i32", cases)) == ["sdiv", "udiv", "urem"]
    assert "error: remainders are beyond me" in (out / "report.html").read_text()


def checking(name, opcode, left, right, answer):
    return (f"define i32 @{name}(i32 %x, i32 %y) noinline {{\n  %z = {opcode} i32 %x, %y\n  ret i32 %z\n}}\n"
            f"define i32 @main() {{\n  %sum = call i32 @{name}(i32 {left}, i32 {right})\n"
            f"  %checksum.ok = icmp eq i32 %sum, {answer}\n  %status = select i1 %checksum.ok, i32 0, i32 42\n"
            "  ret i32 %status\n}\n")


@pytest.mark.extended
def test_two_miscompiles_of_one_compiler_are_two_findings_and_a_repeat_is_not_a_third(tmp_path):
    seeds = tmp_path / "seeds"
    seeds.mkdir()
    (seeds / "a.ll").write_text(checking("a", "ashr", -8, 1, -4))
    (seeds / "b.ll").write_text(checking("b", "ashr", -64, 2, -16))
    compiler = script(tmp_path / "cc", f"""#!/bin/sh
sed -e 's/ ashr / lshr /' -e 's/ sdiv / udiv /' "$1" >changed.ll && exec {llvm("clang")} -w changed.ll -o "$2"
""")
    (tmp_path / "mine.ini").write_text(f"[mine]\ncompile = {compiler} {{}} {{out}}\nrun = {{out}}\n")
    common = ["--targets", tmp_path / "mine.ini", "--target", "mine"]
    out = tmp_path / "out"
    run_seeds(out, seeds, *common)
    assert signatures(out) == ["wrong-result: mine: with ashr"]
    assert len(list(out.glob("findings/*/duplicates/*/case.ll"))) == 1
    run_seeds(tmp_path / "same", seeds, *common, "--ignore-from", out, status=0, cases=1)
    (seeds / "a.ll").unlink()
    (seeds / "b.ll").write_text(checking("c", "sdiv", -8, 2, -4))
    run_seeds(out, seeds, *common)
    assert signatures(out) == ["wrong-result: mine: with ashr", "wrong-result: mine: with sdiv"]


@needs_llvm_22
@pytest.mark.extended
def test_a_second_silent_crash_of_instcombine_is_new_and_the_shipped_one_is_not(tmp_path):
    seeds = tmp_path / "seeds"
    seeds.mkdir()
    [shipped] = REGRESSIONS.glob("crash-instcombine-*")
    common = ["--cmd", "opt -passes=instcombine -disable-output {}", "--llvm", LLVM_BIN, "--ignore-from", REGRESSIONS,
              "--reduce-share", 0]
    shutil.copy(shipped / "reduced.ll", seeds / "seed.ll")
    run_seeds(tmp_path / "known", seeds, *common, status=0)
    shutil.copy(DATA / "second-instcombine-crash.ll", seeds / "seed.ll")
    run_seeds(tmp_path / "new", seeds, *common)
    assert [signature.startswith("crash: instcombine: ") for signature in signatures(tmp_path / "new")] == [True]


def test_a_crash_on_invalid_ir_is_blamed_on_the_pass_that_made_it(tmp_path):
    optimiser = script(tmp_path / "opt", f"""#!/bin/sh
for word; do grep -qs udiv -- "$word" && broken=yes; done
[ "$broken" ] || exec {llvm("opt")} "$@"
case "$*" in *-verify-each*)
    echo 'Intrinsic has incorrect return type!'
    echo 'LLVM ERROR: Broken function found after pass "InstCombinePass", compilation aborted!'; kill -ABRT $$
esac
printf 'Stack dump:\\n0.\\tRunning pass "loop-rotate" on function "f"\\n'; kill -SEGV $$
""")
    run_seeds(tmp_path / "out", opcode_seeds(tmp_path, ["udiv"]), "--target", "opt", "--tool", f"opt={optimiser}",
              "--reduce-share", 0, cases=8)
    assert signatures(tmp_path / "out") == ["verifier: instcombine: Intrinsic has incorrect return type"]


def seed_of(directory, path):
    (directory / "seeds").mkdir()
    shutil.copy(path, directory / "seeds/seed.ll")
    return directory / "seeds"


@needs_llvm_22
def test_the_cost_models_crash_on_what_instcombine_broke_is_instcombines_bug(tmp_path):
    seeds = seed_of(tmp_path, DATA / "invalid-after-instcombine.ll")
    common = ["--cmd", "opt -mtriple=aarch64_be -passes=default<Oz> -disable-output {}", "--llvm", LLVM_BIN,
              "--reduce-share", 0]
    run_seeds(tmp_path / "out", seeds, *common)
    assert signatures(tmp_path / "out") == ["verifier: instcombine: Intrinsic has incorrect return type"]
    run_seeds(tmp_path / "out", seeds, *common, status=0)


@needs_llvm_22
def test_a_crash_on_what_the_back_end_does_not_support_is_no_finding(tmp_path):
    run_seeds(tmp_path / "out", seed_of(tmp_path, DATA / "needs-sse.ll"), "--llvm", LLVM_BIN, "--cmd",
              "llc -mtriple=i686-linux-gnu -filetype=obj {} -o case.o", status=0)
    assert "Stack dump" in next(tmp_path.glob("out/dismissed/*/log")).read_text()
    replayed = phistress("corpus", "replay", DATA / "forced-shrink-wrap", status=2)
    assert "an option forces what the back end lacks" in replayed.stdout


def test_a_hang_is_replayed_under_the_limit_that_it_was_found_with(tmp_path):
    slow = takes_seconds(8, tmp_path / "runs")
    compiler = script(tmp_path / "cc", f'#!/bin/sh\ngrep -q udiv "$1" && {slow}\nexit 0\n')
    run_seeds(tmp_path / "out", opcode_seeds(tmp_path, ["udiv"]), *command_for(compiler), "--timeout", 1,
              "--reduce-share", 0)
    phistress("corpus", "replay", tmp_path / "out", status=1)
    phistress("corpus", "replay", tmp_path / "out", "--timeout", 10, status=0)


def test_the_reduction_of_a_parser_crash_in_a_function_comes_to_an_end(tmp_path):
    (tmp_path / "case.ll").write_text("define void @f() {\n  ret void, !noalias !{null}\n}\n")
    parser = script(tmp_path / "llvm-as", """#!/bin/sh
for word; do tr -d ' \\n' <"$word" | grep -q '^definevoid@f(){.*retvoid,!noalias!{null}}$' && kill -SEGV $$; done
exit 1
""")
    said = phistress("reduce", tmp_path / "case.ll", *command_for(parser), "--tool", f"llvm-as={parser}", "--time", 60)
    assert "phistress: reduced from" in said.stderr
