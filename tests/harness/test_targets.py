"""Targets as a user meets them: readiness, target files, planted faults, blame and repro.sh."""
import os
import re
import shlex

import pytest

from campaign_support import findings, progress, repro_status, script
from support import LLVM_VERSION, ROOT, llvm, phistress, tool

extended = pytest.mark.extended

# It sums 1234567, 1, 2, 3 and 4. The first term is a phi's entry, and is the only place where that number is written.
SUM = """\
@rounds = global i32 4

define i32 @main() {
entry:
  %rounds = load volatile i32, ptr @rounds
  br label %loop

loop:
  %sum = phi i32 [ 1234567, %entry ], [ %checksum, %loop ]
  %i = phi i32 [ 1, %entry ], [ %next, %loop ]
  %checksum = add i32 %sum, %i
  %next = add i32 %i, 1
  %more = icmp ule i32 %next, %rounds
  br i1 %more, label %loop, label %exit

exit:
  %checksum.ok = icmp eq i32 %checksum, 1234577
  %status = select i1 %checksum.ok, i32 0, i32 42
  ret i32 %status
}
"""
SPOIL = 'for file in case.ll case.c case.mlir case.go; do [ ! -f $file ] || sed -i s/1234567/1234560/ $file; done'
CROSS = ["aarch64", "aarch64-be", "arm", "thumb", "riscv32", "riscv64", "ppc", "ppc64le", "s390x", "mips", "mipsel",
         "mips64el", "loongarch64", "i686"]


def listing(*arguments, **options):
    lines = phistress("list", "targets", *arguments, **options).stdout.splitlines()
    return {line.split()[0]: line for line in lines}


def require(target):
    line = listing()[target]
    if line.split()[1] != "ready":
        pytest.skip(line)


def real(name):
    return llvm(name) if name in ("opt", "llc", "clang", "mlir-opt") else tool(name)


def wrapper(directory, name, before):
    """The options that put `before` in front of every run of a tool."""
    path = script(directory / name, f'#!/bin/sh\n{before}\nexec {shlex.quote(real(name))} "$@"')
    return ["--tool", f"{name}={path}"]


def campaign(directory, *arguments, cases=1):
    """Runs the seed SUM, then generated cases up to `cases`, and returns the findings."""
    (directory / "seeds").mkdir(exist_ok=True)
    (directory / "seeds/sum.ll").write_text(SUM)
    phistress("fuzz", directory / "seeds", "-o", directory / "out", "-j", 1, "--seed", 1, "--cases", cases,
              "--unguided", "--reduce-share", 0, *arguments, timeout=1800)
    return findings(directory / "out")


def test_a_missing_compiler_is_listed_with_its_package(tmp_path):
    targets = listing(env={"PATH": str(tmp_path)})
    assert "missing" in targets["go"] and "golang-go" in targets["go"]
    assert "missing" in targets["cross-arm"] and "qemu-user" in targets["cross-arm"]


def test_no_mutant_has_what_a_target_is_said_to_lack(tmp_path):
    (tmp_path / "narrow.ini").write_text("[narrow]\nlanguage = c\nwithout = wide-ints\n"
                                         "compile = sh -c '! grep -v typedef $0 | grep -q u128 || kill -SEGV $$' {}\n")
    options = ["--targets", tmp_path / "narrow.ini", "--target", "narrow", "--regions", 1]
    assert campaign(tmp_path, *options, cases=150) == []


def test_the_oldest_llvm_passes_the_self_tests():
    prefix = os.path.dirname(os.path.dirname(os.path.realpath(llvm("opt", 14))))
    result = phistress("list", "targets", "--llvm", prefix, "--target", "parser,opt,llc,exec")
    assert "LLVM 14" in result.stderr and result.stdout.count("ready") == 4


@pytest.mark.parametrize("arguments, message", [
    (["--cmd", "false {}"], "misconfigured"),
    (["--cmd", "no-such-compiler {}"], "needs the program no-such-compiler"),
    (["--cmd", "true"], "needs {}"),
    (["--cmd", "true '{}"], "quote is not closed"),
    (["--cmd", "true {} | cat"], "no shell"),
    (["--target", "nothing"], "unknown target 'nothing'"),
    (["--tool", "opt=/no/where"], "no program '/no/where'"),
    (["--llvm", "/no/where"], "/no/where is not an LLVM"),
    (["--targets", "/no/where"], "/no/where"),
])
def test_a_bad_choice_of_target_is_refused(arguments, message):
    assert message in phistress("list", "targets", *arguments, status=2).stderr


@pytest.mark.parametrize("text, message", [
    ("", "defines no target"),
    ("compile = cc {}\n", ":1: a [name] line"),
    ("[a]\n\ncompiler = cc {}\n", ":3: unknown key 'compiler'"),
    ("[a]\nlanguage = cobol\n", ":2: unknown language 'cobol'"),
    ("[a]\ncompile = cc {}\nwithout = wings\n", ":3: "),
    ("[a]\n[b]\ncompile = cc {}\n", ":1: target 'a': it has no command"),
    ("[a]\ncompile = cc {}\nnonsense\n", ":3: expected"),
    ("[opt]\ncompile = cc {}\n", ":1: there is a target 'opt' already"),
    ("[a]\nlike = gcc\ncompile = cc {}\n", ":3: a target that is like another"),
    ("[a]\ncompile = cc -O{flags} {}\n", ":2: {flags} must be an argument of its own"),
    ("[a]\nrun = lli {}\ncompile = cc {}\n", ":3: 'run' must be the last"),
])
def test_a_bad_target_file_is_refused_with_its_line(tmp_path, text, message):
    (tmp_path / "t.ini").write_text(text)
    assert message in phistress("list", "targets", "--targets", tmp_path / "t.ini", status=2).stderr


def test_a_target_file_keeps_long_indented_lines_and_finds_programs_beside_it(tmp_path):
    word = "x" * 500
    script(tmp_path / "my compiler", f'#!/bin/sh\n[ "$1" = "a ; b" ] && [ "$2" = {word} ] && [ -f "$3" ]')
    text = f"\ufeff# mine\r\n[a]\r\n  weight = 3\r\n  compile = './my compiler' 'a ; b' {word} {{}}\r\n"
    (tmp_path / "t.ini").write_bytes(text.encode())
    assert "ready" in listing("--targets", tmp_path / "t.ini", "--target", "a", cwd="/")["a"]


def test_a_run_command_that_loses_the_status_is_misconfigured(tmp_path):
    (tmp_path / "t.ini").write_text("[a]\nlanguage = c\ncompile = gcc {} -o {out}\nrun = sh -c '$0; true' {out}\n")
    result = phistress("list", "targets", "--targets", tmp_path / "t.ini", "--target", "a", status=2)
    assert "hides the program's exit status" in result.stderr


def test_the_manuals_own_compiler_example_runs(tmp_path):
    tool("clang-14")
    page = (ROOT / "docs/targets.md").read_text()
    (tmp_path / "mine.ini").write_text(re.search(r"```ini\n(.*?)```", page, re.S)[1])
    for line in re.search(r"```sh\n(.*?)```", page, re.S)[1].splitlines():
        phistress(*shlex.split(line.replace("--time 60", "--cases 4 -j 1 --seed 1 --blocks 10"))[1:], cwd=tmp_path)
    assert (tmp_path / "mine-out/report.html").exists()


@pytest.mark.parametrize("target, name", [
    ("exec", "llc"), ("gcc-gimple", "gcc"), ("gcc", "gcc"), ("clang", "clang"), ("cross-aarch64", "llc"),
    *[pytest.param(*row, marks=extended) for row in [
        ("tcc", "tcc"), ("mlir", "mlir-opt"), ("go", "go"), ("wasm", "llc"), ("cross", "llc"),
        *[(f"cross-{machine}", "llc") for machine in CROSS if machine != "aarch64"]]],
])
def test_a_wrong_phi_entry_is_a_wrong_result(tmp_path, target, name):
    require(target)
    spoil = f"{SPOIL}; [ ! -f opt.ll ] || cp case.ll opt.ll"
    [finding] = campaign(tmp_path, "--target", target, *wrapper(tmp_path, name, spoil))
    assert finding["kind"] == "wrong-result" and "phistress" not in finding["command"]
    assert repro_status(finding["path"]) == 1
    assert repro_status(finding["path"], **{f"TOOL_{name.upper().replace('-', '_')}": real(name)}) == 0


@extended
@pytest.mark.parametrize("machine", CROSS)
def test_each_cross_target_gives_the_known_answer_to_100_cases(tmp_path, machine):
    """A few more are run, since some meet LLVM's own bugs. A fault of our runtime would show without optimisation."""
    require(f"cross-{machine}")
    found = campaign(tmp_path, "--target", f"cross-{machine}", "--regions", 3, cases=120)
    counts = progress(tmp_path / "out")["targets"][f"cross-{machine}"]
    assert counts["cases"] - counts["failures"] - counts["rejected"] - counts["unsupported"] >= 100
    assert sum(finding["count"] for finding in found if "code generation" in finding["signature"]) <= 2


@pytest.mark.parametrize("target", ["gcc", "gcc-gimple", "clang",
                                    *[pytest.param(name, marks=extended) for name in ("tcc", "mlir")]])
def test_programs_and_batches_give_no_false_wrong_result(tmp_path, target):
    require(target)
    found = campaign(tmp_path, "--target", target, cases=24)
    assert progress(tmp_path / "out")["cases"] == 24
    assert sum(finding["count"] for finding in found if finding["kind"] == "wrong-result") <= 1


@pytest.mark.parametrize("fault, signature", [
    ("kill -SEGV $$", "crash: opt: SIGSEGV"),
    ("while :; do :; done", "hang: opt"),
    ("exec tail /dev/zero", "memory: opt"),
    ("exec yes", "hang: opt: output flood"),
])
def test_repro_tells_the_bug_from_its_fix_and_from_a_missing_tool(tmp_path, fault, signature):
    options = wrapper(tmp_path, "opt", f"! grep -qs 1234567 case.ll || {{ {fault}; }}")
    limits = {"hang: opt": ["--timeout", 1], "memory: opt": ["--memory-limit", 200]}.get(signature, [])
    [finding] = campaign(tmp_path, "--target", "opt", "--output-limit", 1, *limits, *options)
    assert finding["signature"] == signature
    assert repro_status(finding["path"]) == 1
    assert repro_status(finding["path"], TOOL_OPT=real("opt")) == 0
    assert repro_status(finding["path"], TOOL_OPT="/no/where") == 125


def test_words_of_a_command_stay_text_in_repro(tmp_path):
    word = f"$(touch {tmp_path}/made) `id` it's \"*\""
    compiler = script(tmp_path / "a $b",
                      f'#!/bin/sh\n[ "$1" = {shlex.quote(word)} ] && grep -q 1234567 $2 && kill -ABRT $$; :')
    [finding] = campaign(tmp_path, "--cmd", shlex.join([str(compiler), word, "{}"]))
    assert repro_status(finding["path"]) == 1
    assert not (tmp_path / "made").exists()


@pytest.mark.skipif(LLVM_VERSION < 19, reason="older passes have other names")
@pytest.mark.parametrize("name, guilty, signature", [
    ("opt", "(instsimplify|InstSimplifyPass)", "wrong-result: instsimplify"),
    ("llc", "(machine-cse|Machine Common Subexpression Elimination)", "wrong-result: machine-cse"),
])
def test_a_wrong_result_is_blamed_on_the_pass_that_causes_it(tmp_path, name, guilty, signature):
    # The wrapper asks the real tool whether that pass runs under the given options, and spoils the case only then.
    plant = f"""case "$*" in *bisect*) limit= ;; *) limit=-opt-bisect-limit=99999 ;; esac
        if {real(name)} $limit "$@" 2>&1 | grep -qE 'BISECT: running pass .* {guilty} on'; then
            sed -i s/1234567/1234560/ *.ll
        fi"""
    (tmp_path / "t.ini").write_text("[a]\ncompile = opt -passes=dce,sccp,instsimplify,adce -S {} -o opt.ll\n"
                                    "compile = llc -filetype=obj opt.ll -o case.o\n"
                                    "link = gcc -no-pie case.o -o {out}\nrun = {out}\n")
    [finding] = campaign(tmp_path, "--targets", tmp_path / "t.ini", "--llvm", os.path.dirname(real(name)),
                         *wrapper(tmp_path, name, plant))
    assert finding["signature"] == signature


def test_a_fault_of_the_emulators_optimiser_is_no_finding(tmp_path):
    require("cross-aarch64")
    plant = 'case "$*" in *-singlestep* | *-one-insn-per-tb*) ;; *) ! grep -q 1234567 case.ll || exit 42 ;; esac'
    assert campaign(tmp_path, "--target", "cross-aarch64", *wrapper(tmp_path, "qemu-aarch64", plant)) == []


@pytest.mark.skipif(LLVM_VERSION < 19, reason="older versions of opt cannot be made to fail on purpose")
@pytest.mark.parametrize("passes, signature", [
    ("trigger-crash-function", "crash: trigger-crash-function"),
    ("function(trigger-verifier-error)", "verifier: TriggerVerifierErrorPass: Terminator found in the middle of a "
                                         "basic block"),
])
def test_a_real_stack_dump_names_its_pass(tmp_path, passes, signature):
    plant = f"! grep -qs 1234567 case.ll || set -- -verify-each '-passes={passes}' -disable-output case.ll"
    [finding] = campaign(tmp_path, "--target", "opt", *wrapper(tmp_path, "opt", plant))
    assert finding["signature"].startswith(signature)
    assert repro_status(finding["path"]) == 1
