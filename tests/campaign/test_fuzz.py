"""phistress fuzz: faults planted in wrappers around the real tools, seeds, and the options."""
import os
import re
import subprocess

import pytest

from campaign_support import (FAULTS, LONG_TIMEOUT, WIDE_PHI, code_lines, command_for, count_runs, faulty_tool,
                              findings, fuzz, miscompiling, progress, repro_status, script, takes_seconds,
                              trigger_seeds)
from support import BUILD, PHISTRESS, SHARED, llvm, llvm_rejection, needs_shared, phistress, run, wait_until

SMALL = ["--shape", "wide-join", "--fan-in", 3, "--phis", 1]


@pytest.mark.parametrize("fault, kind, limits", [
    ("crash", "crash", []),
    ("hang", "hang", ["--timeout", 1]),
    ("memory", "memory", ["--memory-limit", 150]),
    ("flood", "hang", ["--output-limit", 1]),
])
def test_a_planted_fault_is_found_classed_reported_once_and_reduced(tmp_path, fault, kind, limits):
    tool = faulty_tool(tmp_path, FAULTS[fault])
    result = fuzz(tmp_path / "out", trigger_seeds(tmp_path), *command_for(tool), *SMALL, *limits, "--cases", 6)
    [finding] = findings(tmp_path / "out")
    assert finding["kind"] == kind and finding["count"] > 1 and finding["reduction_done"]
    assert not finding["intermittent"]
    reduced = finding["path"] / "reduced.ll"
    assert re.search(WIDE_PHI, reduced.read_text()) and "unrelated" not in reduced.read_text()
    assert len(code_lines(reduced)) < len(code_lines(finding["path"] / "case.ll"))
    assert llvm_rejection(reduced) == ""
    assert finding["signature"] in result.stdout
    assert repro_status(finding["path"]) == 1
    faulty_tool(tmp_path, ":")
    assert repro_status(finding["path"]) == 0


SWAP = """\
define i32 @main() {
entry:
  br label %loop
loop:
  %a = phi i32 [ 1, %entry ], [ %b, %loop ]
  %b = phi i32 [ 2, %entry ], [ %a, %loop ]
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, 2
  br i1 %again, label %loop, label %exit
exit:
  %padding = mul i32 %i, 77
  %checksum.ok = icmp eq i32 %b, 1
  %status = select i1 %checksum.ok, i32 0, i32 42
  ret i32 %status
}
"""


def check_reduced_wrong_result(out):
    [finding] = findings(out)
    assert finding["kind"] == "wrong-result" and finding["reduction_done"]
    reduced = finding["path"] / "reduced.ll"
    assert len(code_lines(reduced)) < min(40, len(code_lines(finding["path"] / "case.ll")))
    run(llvm("lli"), "-O0", reduced)
    assert repro_status(finding["path"]) == 1


@pytest.mark.parametrize("reduce", [False, pytest.param(True, marks=pytest.mark.extended)])
def test_generated_cases_catch_phis_copied_one_after_another(tmp_path, reduce):
    fuzz(tmp_path / "out", "--target", "exec", "--tool", f"opt={miscompiling('opt', tmp_path)}", "--shape", "rotation",
         "--phis", 8, "--cases", 12, "--reduce-share", 40 * reduce, "--ignore", "verifier: ", timeout=1200)
    found = findings(tmp_path / "out")
    assert {(finding["kind"], finding["pass"]) for finding in found} == {("wrong-result", "opt")}
    if reduce:
        assert min(len(code_lines(finding["path"] / "reduced.ll")) for finding in found) < 25
        assert all(repro_status(finding["path"]) == 1 for finding in found)


@pytest.mark.extended
def test_a_self_checking_seed_runs_as_it_is_and_its_wrong_result_is_reduced(tmp_path):
    (tmp_path / "swap.ll").write_text(SWAP)
    opt = script(tmp_path / "opt", f"""#!/bin/sh
case "$*" in *case.ll*) cp case.ll opt.ll ;; *) exec {llvm("opt")} "$@" ;; esac
""")
    fuzz(tmp_path / "out", tmp_path / "swap.ll", "--target", "exec", "--tool", f"opt={opt}", "--tool",
         f"llc={miscompiling('llc', tmp_path)}", "--seeds-only", "--cases", 1)
    check_reduced_wrong_result(tmp_path / "out")


def test_what_is_wrong_under_any_pass_is_one_finding_and_blames_none(tmp_path):
    (tmp_path / "swap.ll").write_text(SWAP)
    fuzz(tmp_path / "out", tmp_path / "swap.ll", "--target", "exec", "--tool", f"opt={miscompiling('opt', tmp_path)}",
         "--cases", 1, "--reduce-share", 0)
    [finding] = findings(tmp_path / "out")
    assert (finding["signature"], finding["count"]) == ("wrong-result: opt: different value", 3)


@pytest.mark.parametrize("addition", ["norecurse", 'section ".text.mine"'], ids=["a promise", "unknown"])
def test_opt_is_not_blamed_for_llc_because_it_added_an_attribute(tmp_path, addition):
    (tmp_path / "swap.ll").write_text(SWAP)
    opt = script(tmp_path / "opt", f"""#!/bin/sh
case "$*" in *case.ll*) sed 's/@main()/& {addition}/' case.ll >opt.ll ;; *) exec {llvm("opt")} "$@" ;; esac
""")
    fuzz(tmp_path / "out", tmp_path / "swap.ll", "--target", "exec", "--tool", f"opt={opt}", "--tool",
         f"llc={miscompiling('llc', tmp_path)}", "--cases", 1, "--reduce-share", 0)
    [finding] = findings(tmp_path / "out")
    assert finding["command"].startswith("opt ") and "code generation" in finding["signature"]


def test_seeds_only_runs_nothing_but_the_seeds(tmp_path):
    tool = script(tmp_path / "tool", f'#!/bin/sh\ngrep -qs "^;" "$1" || grep -s @choose "$1" >>{tmp_path}/seen\n:\n')
    fuzz(tmp_path / "out", trigger_seeds(tmp_path), *command_for(tool), "--seeds-only", "--cases", 9)
    assert len((tmp_path / "seen").read_text().splitlines()) == 9


def test_a_working_compiler_gives_no_finding(tmp_path):
    result = fuzz(tmp_path / "out", *command_for(faulty_tool(tmp_path, ":")), *SMALL, "--cases", 30, "--fail-on-new")
    assert findings(tmp_path / "out") == [] and "0 new findings" in result.stdout
    assert progress(tmp_path / "out")["cases"] == 30


def test_a_crash_on_a_case_that_llvm_rejects_is_not_a_finding(tmp_path):
    strict = script(tmp_path / "llvm-as",
                    f'#!/bin/sh\ngrep -qs " phi " -- "$@" && exit 1\nexec {llvm("llvm-as")} "$@"\n')
    result = fuzz(tmp_path / "out", *command_for(faulty_tool(tmp_path, FAULTS["crash"])), *SMALL, "--cases", 5,
                  "--tool", f"llvm-as={strict}")
    assert findings(tmp_path / "out") == [] and "not valid" in result.stdout


def test_a_failure_that_comes_and_goes_is_marked_intermittent(tmp_path):
    flag = tmp_path / "flag"
    tool = faulty_tool(tmp_path, f"rm {flag} 2>&1 || {{ touch {flag}; kill -SEGV $$; }}")
    fuzz(tmp_path / "out", trigger_seeds(tmp_path), *command_for(tool), "--cases", 1, "--reduce-share", 0)
    assert [finding["intermittent"] for finding in findings(tmp_path / "out")] == [True]


def test_a_failure_that_never_comes_again_is_not_a_finding(tmp_path):
    tool = faulty_tool(tmp_path, f"mkdir {tmp_path}/once && kill -SEGV $$")
    result = fuzz(tmp_path / "out", trigger_seeds(tmp_path), *command_for(tool), "--cases", 1)
    assert findings(tmp_path / "out") == [] and "not repeated" in result.stdout


def test_two_signatures_that_reduce_to_one_case_become_one_finding(tmp_path):
    """The tool words its one fault in two ways, by something that the reducer cannot take away."""
    seeds = tmp_path / "seeds"
    seeds.mkdir()
    for name in "first", "second":
        (seeds / f"{name}.ll").write_text(f"declare void @fault()\ndefine void @{name}() {{\n"
                                          "  call void @fault()\n  ret void\n}\n")
    tool = faulty_tool(tmp_path, 'grep -q @first "$1" && kill -SEGV $$; grep -q @second "$1" && kill -BUS $$',
                       pattern="call void @fault")
    fuzz(tmp_path / "out", seeds, *command_for(tool), "--cases", 2)
    [finding] = findings(tmp_path / "out")
    assert finding["count"] == 2 and len(finding["aliases"]) == 1
    fuzz(tmp_path / "out", seeds, *command_for(tool), "--cases", 2, "--fail-on-new")
    assert [finding["count"] for finding in findings(tmp_path / "out")] == [4]


@pytest.mark.parametrize("second, count", [("floor", 1), ("ceil", 2)])
def test_crashes_on_one_rare_intrinsic_are_merged_whatever_its_type(tmp_path, second, count):
    (tmp_path / "seeds").mkdir()
    for name, suffix, type_name in ("floor", "f32", "float"), (second, "f64", "double"):
        (tmp_path / f"seeds/{type_name}.ll").write_text(
            f"declare {type_name} @llvm.{name}.{suffix}({type_name})\ndefine {type_name} @f({type_name} %x) {{\n"
            f"  %y = call {type_name} @llvm.{name}.{suffix}({type_name} %x)\n  ret {type_name} %y\n}}\n")
    tool = faulty_tool(tmp_path, 'grep -q "call float" "$1" && kill -SEGV $$; kill -BUS $$', pattern="call .*@llvm")
    fuzz(tmp_path / "out", tmp_path / "seeds", *command_for(tool), "--cases", 2)
    assert len(findings(tmp_path / "out")) == count


def test_parser_crashes_on_retired_intrinsics_are_merged(tmp_path):
    (tmp_path / "seeds").mkdir()
    for name in "x86.sse2.pcmpeq.b", "nvvm.abs.i":
        (tmp_path / f"seeds/{name}.ll").write_text(f"declare void @llvm.{name}()\n")
    parser = script(tmp_path / "llvm-as", f"""#!/bin/sh
grep -qs @llvm.x86.sse2 -- "$1" && kill -SEGV $$
grep -qs @llvm.nvvm.abs -- "$1" && kill -BUS $$
exec {llvm("llvm-as")} "$@"
""")
    fuzz(tmp_path / "out", tmp_path / "seeds", "--target", "parser", "--tool", f"llvm-as={parser}", "--cases", 2)
    [finding] = findings(tmp_path / "out")
    assert len(finding["aliases"]) == 1


def test_a_known_hang_is_cut_short(tmp_path):
    tool = faulty_tool(tmp_path, takes_seconds(10 * LONG_TIMEOUT, tmp_path / "runs"))
    fuzz(tmp_path / "out", *command_for(tool), *SMALL, "--timeout", LONG_TIMEOUT, "--cases", 12, "--reduce-share", 0)
    short, whole = count_runs(tmp_path / "runs")
    assert progress(tmp_path / "out")["targets"]["cmd"]["failures"] >= 6 and short >= 5 and whole <= 3


def test_fail_on_new_fails_once_and_ignored_signatures_not_at_all(tmp_path):
    common = [trigger_seeds(tmp_path), *command_for(faulty_tool(tmp_path, FAULTS["crash"])), "--cases", 2,
              "--reduce-share", 0, "--fail-on-new"]
    fuzz(tmp_path / "out", *common, status=1)
    fuzz(tmp_path / "out", *common, status=0)
    [finding] = findings(tmp_path / "out")
    pasted = finding["signature"].replace(" ", "\u00a0")
    (tmp_path / "known").write_bytes(f"# known bugs\r\n\r\n{pasted}\r\n".encode("utf-16"))
    for index, option in enumerate([["--ignore", "SIGSEGV"], ["--ignore-from", tmp_path / "known"],
                                    ["--ignore-from", tmp_path / "out"]]):
        assert "ignored" in fuzz(tmp_path / f"other{index}", *common, *option).stdout
        assert findings(tmp_path / f"other{index}") == []
    fuzz(tmp_path / "unrelated", *common, "--ignore", "SIGBUS", status=1)
    record = finding["path"] / "finding.json"
    record.write_text(record.read_text().replace("SIGSEGV", "SIG"))
    fuzz(tmp_path / "longer", *common, "--ignore-from", tmp_path / "out", status=1)


@pytest.mark.parametrize("lanes, count", [(4, 1), (2147483648, 0)])
@pytest.mark.extended
def test_memory_spent_on_a_huge_type_is_not_the_parsers_fault(tmp_path, lanes, count):
    (tmp_path / "seed.ll").write_text(f"declare void @hog(<{lanes} x i64>)\n")
    hog = script(tmp_path / "llvm-as",
                 f'#!/bin/sh\ngrep -qs "@hog" "$1" && exec tail /dev/zero\nexec {llvm("llvm-as")} "$@"\n')
    fuzz(tmp_path / "out", tmp_path / "seed.ll", "--seeds-only", "--target", "parser", "--tool", f"llvm-as={hog}",
         "--memory-limit", 200, "--cases", 1, "--reduce-share", 0)
    assert [finding["kind"] for finding in findings(tmp_path / "out")] == ["memory"] * count


@pytest.mark.parametrize("pattern", ["phistress gen", "phistress mutate -", "phistress mutate parent.ll"])
def test_regenerate_prints_the_case_as_found(tmp_path, pattern):
    tool = faulty_tool(tmp_path, FAULTS["crash"], pattern=f"^;.*{pattern} ")
    fuzz(tmp_path / "out", trigger_seeds(tmp_path), *command_for(tool), *SMALL, "--cases", 60, "--reduce-share", 0)
    [finding] = findings(tmp_path / "out")
    made = run("sh", "-c", finding["regenerate"], cwd=finding["path"], memory=None,
               env={**os.environ, "PATH": f"{BUILD}:{os.environ['PATH']}"})
    assert made.stdout == (finding["path"] / "case.ll").read_text()


def seeds_used(tmp_path, out, *arguments):
    log = tmp_path / "seeds.log"
    tool = script(tmp_path / "tool", f'#!/bin/sh\ngrep -shE -m1 "^;.*phistress (gen|mutate)" "$1" >>{log}\nexit 0\n')
    log.write_text("")
    fuzz(tmp_path / out, *command_for(tool), *SMALL, "--cases", 30, *arguments)
    return {int(seed) for seed in re.findall(r"--seed (\d{6,})", log.read_text())}


def test_shards_and_resumed_runs_share_no_seed(tmp_path):
    runs = [seeds_used(tmp_path, f"shard{index}", "--shard", f"{index}/3") for index in (0, 1, 2, 2)]
    assert all(len(seeds) > 20 for seeds in runs)
    assert len(set().union(*runs)) == sum(len(seeds) for seeds in runs)


def test_a_guided_run_keeps_inputs_and_an_unguided_one_does_not(tmp_path):
    for name, options in ("guided", []), ("blind", ["--unguided"]):
        fuzz(tmp_path / name, "--target", "opt", *SMALL, "--cases", 15, "--reduce-share", 0, *options)
    assert progress(tmp_path / "guided")["blocks"] > 10000 and progress(tmp_path / "blind")["blocks"] > 10000
    assert list((tmp_path / "guided/corpus").iterdir()) and not list((tmp_path / "blind/corpus").iterdir())


def test_seed_directories_may_hold_old_syntax_subdirectories_and_junk(tmp_path):
    seeds = tmp_path / "my séeds"
    (seeds / "deeper").mkdir(parents=True)
    old = "define i32 @ancient(i32* %p) noinline optnone {\n  %x = load i32* %p\n  ret i32 %x\n}\n"
    (seeds / "deeper/old.txt").write_bytes(old.replace("\n", "\r\n").encode("utf-16"))
    (seeds / "README").write_text("These are my seeds.\n")
    (seeds / "picture.png").write_bytes(bytes(range(256)))
    (seeds / "empty.ll").touch()
    (seeds / "loop").symlink_to(seeds)
    (seeds / "dangling.ll").symlink_to("nowhere")
    os.mkfifo(seeds / "pipe.ll")
    tool = faulty_tool(tmp_path, FAULTS["crash"], pattern="@ancient")
    result = fuzz(tmp_path / "out", seeds, *command_for(tool), "--cases", 1, "--reduce-share", 0)
    assert "1 seed;" in result.stderr and "3 files skipped" in result.stderr
    case = findings(tmp_path / "out")[0]["path"] / "case.ll"
    assert llvm_rejection(case) == "" and "optnone" not in case.read_text()


@needs_shared
@pytest.mark.parametrize("name", [pytest.param("shapes", marks=pytest.mark.extended), "excerpts"])
def test_the_public_samples_work_as_seeds(tmp_path, name):
    result = fuzz(tmp_path / "out", SHARED / "ll" / name, "--target", "parser", "--cases", 40, "--reduce-share", 0)
    assert ("5 excerpts" in result.stderr) == (name == "excerpts")
    assert "skipping" not in result.stderr and "died" not in result.stderr
    assert progress(tmp_path / "out")["cases"] >= 40


@pytest.mark.extended
def test_the_parser_harness_runs_and_its_inputs_are_kept(tmp_path):
    out = tmp_path / "out"
    process = subprocess.Popen([PHISTRESS, "fuzz", "-j", "1", "--seed", "1", "--target", "parser", "-o", out])
    try:
        wait_until(lambda: any("fuzz-parser" in path.read_text() for path in out.glob("origins/[!.]*")), seconds=300)
        process.terminate()
        assert process.wait(60) == 0
    finally:
        process.kill()
    assert progress(out)["parser_blocks"] > 1000


@pytest.mark.parametrize("arguments, cause", [
    (["missing"], "missing"),
    (["junk"], "no LLVM IR"),
    (["junk/notes"], "not LLVM IR"),
    (["-o", "junk"], "not a campaign directory"),
    (["-o", "later"], "format 99"),
    (["--shard", "3/2"], "--shard"),
    (["--shard", "1"], "--shard"),
    (["--time", "0"], "--time"),
    (["--ignore", ""], "--ignore"),
    (["--triple", "bogus"], "--triple bogus"),
    (["--ignore-from", "missing"], "missing"),
    (["--shape", "ladder", "--depth", "3"], "depth"),
])
def test_bad_usage_gets_a_message_and_changes_nothing(tmp_path, arguments, cause):
    for name, text in ("junk/notes", "Remember the milk.\n"), ("later/format", "99\n"):
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(text)
    before = sorted(tmp_path.rglob("*"))
    result = phistress("fuzz", "--cmd", "true {}", "--cases", 1, *arguments, cwd=tmp_path, status=2)
    assert cause in result.stderr.splitlines()[-1] and result.stdout == ""
    assert sorted(tmp_path.rglob("*")) == before
