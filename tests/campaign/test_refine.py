"""The refine target and --passes, against real opt with a plugin whose passes have planted faults."""
import json
import os
import re
import shutil

import pytest

from campaign_support import code_lines, findings, fuzz, lit, progress, repro_status, script, trigger_seeds
from support import BUILD, LLVM_BIN, LLVM_VERSION, PHISTRESS, llvm, phistress, run

pytestmark = pytest.mark.skipif(LLVM_VERSION < 15, reason="compare needs opaque pointers")

PLUGIN = BUILD / "tests/faulty_plugin.so"


def aimed(out, passes, *arguments, plugin=PLUGIN, **options):
    assert plugin.exists(), f"make {PLUGIN} first"
    return fuzz(out, "--target", "refine", "--plugin", plugin, "--passes", passes, *arguments, **options)


def seed(directory, text):
    (directory / "seed.ll").write_text(text)
    return directory / "seed.ll"


def instructions(path):
    return [line for line in code_lines(path) if line.startswith("  ")]


def compare_after(passes, path, scratch, *flags):
    """compare's verdicts on what opt makes of the file, with neither run by a campaign."""
    run(llvm("opt"), f"-load-pass-plugin={PLUGIN}", *flags, f"-passes={passes}", "-S", path, "-o", scratch / "after.ll")
    lines = phistress("compare", path, scratch / "after.ll", "--json", status=None).stdout.splitlines()
    return {json.loads(line)["verdict"] for line in lines}


# Each pass, the functions that it takes to meet its fault several times, what goes wrong in one of its findings, what
# that one's reduced case must hold, and its most instructions.
FAULTS = [("wrong-value", 48, "different", r"icmp (samesign )?[su][lg]e", 7),
          ("kept-flag", 128, "nuw on sub", r"add nuw", 5),
          ("hoisted-division", 768, "new undefined behaviour", r"[su](div|rem)", 6),
          ("inferred-attribute", 256, "new undefined behaviour: .*memory", r"store", 5),
          ("lost-store", 256, "different memory", r"store", 5)]


@pytest.mark.parametrize("name, cases, symptom, needed, size", FAULTS, ids=[row[0] for row in FAULTS])
def test_a_planted_miscompile_is_found_blamed_and_reduced_with_no_seeds(tmp_path, name, cases, symptom, needed, size):
    aimed(tmp_path / "out", f"swap-operands,{name},swap-operands", "--cases", cases, "--fail-on-new", status=1)
    found = findings(tmp_path / "out")
    assert {(each["kind"], each["pass"], each["reduction_done"]) for each in found} == {("wrong-result", name, True)}
    best = min((each for each in found if re.search(symptom, " ".join([each["signature"], *each.get("aliases", [])]))),
               key=lambda each: len(instructions(each["path"] / "reduced.ll")))
    reduced = best["path"] / "reduced.ll"
    assert re.search(needed, reduced.read_text()) and len(instructions(reduced)) <= size
    assert f" -passes={name} " in best["command"] and "-mtriple" not in best["command"]
    assert "undef" not in reduced.read_text() and compare_after(name, reduced, tmp_path) == {"wrong"}
    assert repro_status(best["path"]) == 1


def test_one_fault_with_two_symptoms_is_one_finding_and_another_fault_is_not_merged_with_it(tmp_path):
    text = """\
define i1 @value(i8 %x) {
  %c = icmp ule i8 %x, 7
  ret i1 %c
}
define void @undefined(i8 %x) {
  %c = icmp ule i8 %x, 7
  call void @llvm.assume(i1 %c)
  ret void
}
define i8 @poison(i8 %x) {
  %y = add nuw i8 %x, 1
  ret i8 %y
}
declare void @llvm.assume(i1)
"""
    aimed(tmp_path / "out", "two-faults", seed(tmp_path, text), "--seeds-only", "--cases", 3)
    assert {each["signature"]: each["count"] for each in findings(tmp_path / "out")} == {
        "wrong-result: two-faults: different value: with icmp": 2,
        "wrong-result: two-faults: more poison: nuw on sub: with nuw": 1}
    aimed(tmp_path / "out", "two-faults", tmp_path / "seed.ll", "--seeds-only", "--cases", 3, "--reduce-share", 0,
          "--fail-on-new")


def test_a_correct_pass_gives_no_finding_and_each_function_is_a_case(tmp_path):
    summary = aimed(tmp_path / "out", "swap-operands", "--cases", 1000, "--fail-on-new").stdout
    counts = progress(tmp_path / "out")
    row = counts["targets"]["refine"]
    assert counts["cases"] == row["cases"] == row["functions"] == 1000
    assert row["judged"] + sum(reason["cases"] for reason in counts["not_judged"].values()) == row["changed"]
    assert 500 < row["judged"] <= row["changed"] <= 1000
    assert f"1,000 functions in batches, opt changed {row['changed']:,}, and compare judged {row['judged']}" in summary
    assert f"<b>{row['judged']:,}</b>" in (tmp_path / "out/report.html").read_text()


def test_functions_that_a_pass_leaves_alone_are_not_counted_as_judged(tmp_path):
    aimed(tmp_path / "out", "wrong-value", "--opt-flags", "-planted-fixed", "--cases", 300, "--fail-on-new")
    assert progress(tmp_path / "out")["targets"]["refine"]["changed"] < 15  # opt respells a few as it reads them


def plain(name, opcode="add"):
    return f"define i8 @{name}(i8 %x) {{\n  %y = {opcode} i8 %x, 3\n  ret i8 %y\n}}\n"


BOUNDARY = """\
define i8 @boundary(i8 %x, i8 %noise) {
entry:
  %within = icmp ule i8 %x, 77
  br i1 %within, label %inside, label %join
inside:
  %scaled = mul i8 %noise, 5
  br label %join
join:
  %result = phi i8 [ 1, %entry ], [ %scaled, %inside ]
  ret i8 %result
}
"""


@pytest.mark.parametrize("name, kind", [("crash", "crash"), ("broken-ir", "verifier"), ("hang", "hang")])
def test_a_failure_in_a_batch_costs_only_its_function(tmp_path, name, kind):
    functions = [plain(f"f{index}", "xor" if index in (3, 4, 17) else "add") for index in range(30)]
    path = seed(tmp_path, "".join(functions[:20]) + BOUNDARY + "".join(functions[20:]))
    aimed(tmp_path / "out", f"{name},wrong-value", path, "--seeds-only", "--cases", 31, "--timeout", 1,
          "--reduce-share", 0)
    by_kind = {each["kind"]: each for each in findings(tmp_path / "out")}
    assert sorted(by_kind) == sorted([kind, "wrong-result"])
    case = (by_kind[kind]["path"] / "case.ll").read_text()
    assert case.count("define") == 1 and "xor" in case
    assert "phistress" not in by_kind[kind]["command"] and repro_status(by_kind[kind]["path"]) == 1
    row = progress(tmp_path / "out")["targets"]["refine"]
    assert (row["cases"], row["functions"]) == (31, 28)


def test_a_known_crash_is_counted_without_being_run_alone_again(tmp_path):
    path = seed(tmp_path, "".join(plain(f"f{index}", "xor") for index in range(20)))
    aimed(tmp_path / "out", "crash", path, "--seeds-only", "--cases", 20, "--reduce-share", 0)
    [finding] = findings(tmp_path / "out")
    assert finding["count"] == 20


def test_a_function_that_cannot_be_judged_costs_only_itself(tmp_path):
    unknown = 'define i8 @odd(i8 %x) {\n  %y = call i8 asm "nop", "=r,0"(i8 %x)\n  %c = icmp ule i8 %y, 1\n' \
              '  %z = zext i1 %c to i8\n  ret i8 %z\n}\n'
    result = aimed(tmp_path / "out", "wrong-value", seed(tmp_path, unknown + BOUNDARY), "--seeds-only", "--cases", 2,
                   "--reduce-share", 0)
    [finding] = findings(tmp_path / "out")
    assert "@boundary" in finding["counterexample"]
    [(reason, count)] = progress(tmp_path / "out")["not_judged"].items()
    assert count == {"cases": 1} and reason in result.stdout


def test_mutants_of_a_seed_show_what_the_seed_does_not(tmp_path):
    text = "$f = comdat any\ndefine linkonce_odr i8 @f(i8 %x) comdat {\n  %y = add i8 %x, 3\n  ret i8 %y\n}\n"
    path = seed(tmp_path, text)
    assert compare_after("kept-flag", path, tmp_path) == {"agrees"}
    aimed(tmp_path / "out", "kept-flag", path, "--cases", 200, "--reduce-share", 0)
    parents = [(each["path"] / "parent.ll").read_text() for each in findings(tmp_path / "out")
               if "seed.ll" in each["regenerate"]]
    assert parents and "%y = add i8 %x, 3" in parents[0]
    assert progress(tmp_path / "out")["targets"]["refine"]["rejected"] == 0


@pytest.fixture
def boundary(tmp_path):
    """A campaign's one finding, reduced."""
    aimed(tmp_path / "out", "wrong-value", seed(tmp_path, BOUNDARY), "--seeds-only", "--cases", 1)
    [finding] = findings(tmp_path / "out")
    return finding


def test_the_counterexample_is_that_of_the_reduced_case(tmp_path, boundary):
    compare_after("wrong-value", boundary["path"] / "reduced.ll", tmp_path)
    printed = phistress("compare", boundary["path"] / "reduced.ll", tmp_path / "after.ll", status=1).stdout
    details = boundary["counterexample"].splitlines()[1:]
    assert details and all(line.strip() in printed for line in details)
    assert "%noise" not in boundary["counterexample"]
    assert "<h4>Counterexample</h4>" in (tmp_path / "out/report.html").read_text()


@pytest.mark.extended
def test_a_known_miscompile_is_not_new_even_from_a_rebuilt_plugin(tmp_path, boundary):
    again = [tmp_path / "seed.ll", "--seeds-only", "--cases", 1, "--fail-on-new"]
    aimed(tmp_path / "out", "wrong-value", *again)
    assert [each["count"] for each in findings(tmp_path / "out")] == [2]
    rebuilt = tmp_path / "with space.so"
    shutil.copy(PLUGIN, rebuilt)
    aimed(tmp_path / "other", "wrong-value", *again, "--ignore-from", tmp_path / "out", plugin=rebuilt)
    aimed(tmp_path / "third", "wrong-value", *again, plugin=rebuilt, status=1)
    phistress("corpus", "merge", tmp_path / "out", tmp_path / "third", "-o", tmp_path / "both")
    assert [each["count"] for each in findings(tmp_path / "both")] == [3]


def test_replay_repro_and_lit_fail_until_the_pass_is_fixed(tmp_path, boundary):
    fixed = tmp_path / "fixed"
    fixed.mkdir()
    (fixed / "opt").write_text(f'#!/bin/sh\nexec {llvm("opt")} "$@" -planted-fixed\n')
    (fixed / "opt").chmod(0o755)
    assert "FAILS " in phistress("corpus", "replay", tmp_path / "out", status=1).stdout
    assert "passes " in phistress("corpus", "replay", tmp_path / "out", "--tool", f"opt={fixed}/opt").stdout
    assert repro_status(boundary["path"]) == 1 and repro_status(boundary["path"], LLVM_BIN=str(fixed)) == 0
    assert repro_status(boundary["path"], TOOL_PHISTRESS=str(tmp_path / "missing")) == 125
    phistress("corpus", "export", tmp_path / "out", "-o", tmp_path / "tests")
    assert "FAIL: phistress" in lit(tmp_path / "tests", LLVM_BIN, 1)
    assert "PASS: phistress" in lit(tmp_path / "tests", fixed, 0)
    [test], [report] = (list(tmp_path.glob(f"tests/*.{ending}")) for ending in ("ll", "md"))
    assert "| not FileCheck" in test.read_text()
    for path in (report, boundary["path"] / "repro.sh"):
        assert "needs phistress" in path.read_text()
    assert boundary["counterexample"] in report.read_text()


def test_reduce_finishes_a_finding_that_the_campaign_left(tmp_path):
    aimed(tmp_path / "out", "sroa,wrong-value", seed(tmp_path, BOUNDARY), "--seeds-only", "--cases", 1,
          "--reduce-share", 0)
    [before] = findings(tmp_path / "out")
    phistress("reduce", before["path"])
    [after] = findings(tmp_path / "out")
    assert after["reduction_done"] and "sroa" not in after["command"]
    assert len(instructions(after["path"] / "reduced.ll")) <= 4
    assert after["counterexample"] != before["counterexample"]


def test_another_user_must_approve_a_plugin(tmp_path, boundary):
    stranger = {"env": os.environ | {"XDG_STATE_HOME": str(tmp_path / "stranger")}}
    assert "needs your approval" in phistress("corpus", "replay", tmp_path / "out", status=2, **stranger).stderr
    phistress("corpus", "approve", tmp_path / "out", **stranger)
    phistress("corpus", "replay", tmp_path / "out", status=1, **stranger)


def test_exec_sees_poison_that_running_the_program_cannot(tmp_path):
    program = """\
define i32 @next(i32 %x) noinline {
  %y = add nuw i32 %x, 1
  ret i32 %y
}
define i32 @main() {
  %y = call i32 @next(i32 4)
  %status = xor i32 %y, 5
  ret i32 %status
}
"""
    fuzz(tmp_path / "out", seed(tmp_path, program), "--target", "exec", "--plugin", PLUGIN, "--passes", "kept-flag",
         "--seeds-only", "--cases", 1)
    [finding] = findings(tmp_path / "out")
    assert (finding["target"], finding["pass"]) == ("exec", "kept-flag") and "nuw on sub" in finding["signature"]
    assert "llc" not in finding["command"] and "@main" not in (finding["path"] / "reduced.ll").read_text()


def test_passes_selects_the_targets_that_test_opt(tmp_path):
    fuzz(tmp_path / "out", "--passes", "instcombine", "--cases", 12, "--reduce-share", 0)
    rows = progress(tmp_path / "out")["targets"]
    assert sorted(rows) == ["exec", "opt", "refine"]
    assert all(row["cases"] and not row["unsupported"] for row in rows.values())


@pytest.mark.parametrize("passes", ["codegenprepare", "sroa,codegenprepare", "globaldce,function(codegenprepare)"])
def test_a_pass_of_the_code_generator_gets_its_machine_and_its_analysis(tmp_path, passes):
    fuzz(tmp_path / "out", "--passes", passes, "--target", "refine", "--cases", 60, "--reduce-share", 0)
    row = progress(tmp_path / "out")["targets"]["refine"]
    assert row["judged"] and not row["rejected"] and not row["unsupported"]
    assert not [each for each in findings(tmp_path / "out") if each["kind"] == "crash"]


@pytest.mark.parametrize("name", ["msan", "dfsan"])
def test_a_system_that_a_sanitizer_lacks_is_no_finding(tmp_path, name):
    fuzz(tmp_path / "out", "--passes", name, "--target", "opt", "--cases", 25, "--reduce-share", 0)
    row = progress(tmp_path / "out")["targets"]["opt"]
    assert row["unsupported"] < row["cases"]
    assert not [each for each in findings(tmp_path / "out") if "unsupported" in each["signature"]]


@pytest.mark.parametrize("arguments, message", [
    (["--passes", "licm,no-such-pass"], "opt cannot run --passes 'licm,no-such-pass': .*no-such-pass"),
    (["--passes", ""], "--passes names no pass"),
    (["--plugin", "missing.so"], "cannot read the plugin missing.so"),
    (["--plugin", PHISTRESS], f"opt cannot load the plugin {PHISTRESS.resolve()}"),
    (["--opt-flags", "-no-such-flag"], "opt does not take these --opt-flags: .*no-such-flag"),
    (["--opt-flags", "-O2"], "name passes with --passes"),
    (["--passes", "licm", "--target", "parser"], "need a target that runs opt"),
    (["--passes", "lower-invoke", "--target", "refine"], "meant to change what a function does")])
def test_a_bad_aim_is_one_error_before_the_start(tmp_path, arguments, message):
    [line] = fuzz(tmp_path / "out", *arguments, "--cases", 1, status=2).stderr.splitlines()
    assert re.search(message, line) and not (tmp_path / "out").exists()


@pytest.mark.parametrize("aim", [["--passes", "gvn"], ["--plugin", PLUGIN, "--opt-flags", "-planted-on mul"]])
def test_a_failure_that_does_not_need_the_users_passes_is_not_reported(tmp_path, aim):
    reader = script(tmp_path / "opt", f"""#!/bin/sh
case "$*" in *-planted-on*) case "$*" in *-load-pass-plugin*) ;; *) exec {llvm("opt")} "$@" ;; esac ;; esac
grep -qs 12345 case.ll && kill -SEGV $$
exec {llvm("opt")} "$@"
""")
    fuzz(tmp_path / "out", trigger_seeds(tmp_path), "--target", "opt", "--tool", f"opt={reader}", *aim, "--cases", 2)
    assert not findings(tmp_path / "out")
    assert any("without the passes under test" in reason for reason in progress(tmp_path / "out")["not_findings"])
