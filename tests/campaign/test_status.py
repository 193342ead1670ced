"""Triage over weeks: ranks, marks, known findings, and findings that are fixed or come back."""
import json
import re
import shutil
import subprocess

import pytest

from campaign_support import TRIGGER, command_for, findings, fuzz, script
from store_support import crash, crashing, edit, merge
from support import LLVM_VERSION, PHISTRESS, ROOT, llvm, phistress, run, wait_until


def only(out):
    [finding] = findings(out)
    return finding


def mark(finding, *options, **keywords):
    return phistress("corpus", "mark", finding["path"], *options, **keywords)


def test_a_mark_is_shown_and_outlasts_campaigns_and_reduction(tmp_path):
    out = tmp_path / "out"
    crash(out)
    mark(only(out), "--status", "reported", "--note", "see <b>1234</b>")
    assert all(text in (out / "report.html").read_text() for text in (">reported<", "see &lt;b&gt;1234"))
    crash(out, cases=2)
    phistress("reduce", only(out)["path"])
    mark(only(out), "--status", "wontfix")
    assert (only(out)["status"], only(out)["note"], only(out)["count"]) == ("wontfix", "see <b>1234</b>", 3)
    mark(only(out), "--note", "")
    assert only(out)["status"] == "wontfix" and "note" not in only(out)
    assert "must be new, reported" in mark(only(out), "--status", "done", status=2).stderr
    assert "is not a finding" in phistress("corpus", "mark", out, "--status", "new", status=2).stderr


def test_a_finding_can_be_marked_while_its_campaign_runs(tmp_path):
    out = tmp_path / "out"
    command = [str(word) for word in (PHISTRESS, "fuzz", "-j", 1, "-o", out, *crashing(tmp_path))]
    with (tmp_path / "log").open("w") as log, subprocess.Popen(command, stdout=log, stderr=log) as campaign:
        try:
            wait_until(lambda: findings(out))
            mark(only(out), "--status", "known")
            wait_until(lambda: only(out)["count"] > 1)
        finally:
            campaign.terminate()
    assert only(out)["status"] == "known"


def test_a_users_own_keys_of_those_names_are_kept(tmp_path):
    crash(tmp_path / "out")
    edit(only(tmp_path / "out")["path"], status="filed", note={"bug": 7})
    crash(tmp_path / "out")
    assert (only(tmp_path / "out")["status"], only(tmp_path / "out")["note"]) == ("filed", {"bug": 7})


@pytest.mark.parametrize("order", [1, -1])
def test_merging_keeps_the_later_status_and_both_notes(tmp_path, order):
    crash(tmp_path / "a")
    shutil.copytree(tmp_path / "a", tmp_path / "b")
    mark(only(tmp_path / "a"), "--status", "known")
    mark(only(tmp_path / "b"), "--status", "reported", "--note", "issue 12")
    mark(only(tmp_path / "a"), "--note", "issue 1")
    for _ in range(2):
        merge(*[tmp_path / "a", tmp_path / "b"][::order], into=tmp_path / "all")
    merged = only(tmp_path / "all")
    assert (merged["status"], sorted(merged["note"].split("\n"))) == ("reported", ["issue 1", "issue 12"])


def test_a_changed_compiler_shows_what_is_fixed_fails_otherwise_and_comes_back(tmp_path):
    out, compiler = tmp_path / "out", tmp_path / "cc"
    for opcode in "udiv", "urem":
        (tmp_path / f"{opcode}.ll").write_text(f"define i8 @f(i8 %x) {{\n  %y = {opcode} i8 %x, 3\n  ret i8 %y\n}}\n")
    (tmp_path / "other.ll").write_text(TRIGGER)

    def resume(on_udiv, on_urem, *seeds):
        script(compiler, f'#!/bin/sh\ngrep -q udiv "$1" && {on_udiv}\ngrep -q urem "$1" && {on_urem}\nexit 0\n')
        return fuzz(out, *seeds or [tmp_path / "other.ll"], *command_for(compiler), "--seeds-only", "--cases", 2,
                    "--timeout", 1, "--reduce-share", 0).stdout

    resume("kill -SEGV $$", "while :; do :; done", tmp_path / "udiv.ll", tmp_path / "urem.ll")
    assert re.search(r"2 findings now fixed:\n  crash.*\n  hang", resume(":", ":"))
    assert re.search(r"Summary.*\n\n1 finding came back:\n  crash", resume("kill -SEGV $$", ":"))
    assert ["came_back_in" in each for each in findings(out)] == [True, False]
    assert ">came back<" in (out / "report.html").read_text()
    mark(findings(out)[0], "--status", "wontfix")
    assert ">came back<" not in (out / "report.html").read_text()
    assert "now fixed" not in resume("kill -ILL $$", ":")
    assert "SIGILL" in findings(out)[0]["fails_as"] and "fails in another way" in (out / "report.html").read_text()


def test_a_phi_in_the_entry_block_can_be_needed(tmp_path):
    script(tmp_path / "cc", '#!/bin/sh\ngrep -q "= phi" "$1" && kill -SEGV $$\nexit 0\n')
    (tmp_path / "seed.ll").write_text("define i32 @f() {\n  %none = phi i32\n  ret i32 %none\n}\n")
    fuzz(tmp_path / "out", tmp_path / "seed.ll", *command_for(tmp_path / "cc"), "--seeds-only", "--cases", 1)
    assert only(tmp_path / "out")["needs_phi"] is True


@pytest.mark.parametrize("pattern, is_needed", [("= phi", True), ("switch", False)])
def test_whether_a_phi_is_needed_is_tried(tmp_path, pattern, is_needed):
    """Without the phi's entries, the compiler is content with their constant in memory."""
    script(tmp_path / "cc", f'#!/bin/sh\ngrep -q "{pattern}" "$1" && grep -Eq "\\[ 7,|store.* 7," "$1" '
                            '&& grep -Eq "= phi|= load" "$1" && kill -SEGV $$\nexit 0\n')
    (tmp_path / "seed.ll").write_text(TRIGGER)
    summary = fuzz(tmp_path / "out", tmp_path / "seed.ll", *command_for(tmp_path / "cc"), "--seeds-only", "--cases", 1)
    finding = only(tmp_path / "out")
    assert "= phi" in (finding["path"] / "reduced.ll").read_text()
    assert finding["needs_phi"] == is_needed == ("needs a phi" in summary.stdout)


@pytest.mark.skipif(LLVM_VERSION != 22, reason="the finding is one of LLVM 22")
def test_a_shipped_bug_is_labelled_known_and_a_new_one_is_not(tmp_path):
    shipped = ROOT / "corpus/regressions/wrong-result-loop-fusion-ca7edf54"
    summary = fuzz(tmp_path / "out", shipped / "reduced.ll", "--target", "refine", "--passes", "loop-fusion",
                   "--seeds-only", "--cases", 1).stdout
    assert only(tmp_path / "out")["known_as"] == shipped.name and ", known]" in summary
    assert ">known<" in (tmp_path / "out/report.html").read_text()
    assert "known" not in crash(tmp_path / "other").stdout and "known_as" not in only(tmp_path / "other")


def test_findings_are_ranked_as_a_maintainer_would(tmp_path):
    def recipe(tool, *optional):
        return {"target": tool, "language": "llvm",
                "steps": [{"role": "compile", "words": [tool, *optional, "{}"], "optional": optional}]}

    ranked = [("wrong-result", recipe("opt", "-passes=default<O2>"), {}),
              ("wrong-result", recipe("opt", "-passes=loop-mssa(licm)"), {"non_default": True}),
              ("wrong-result", recipe("opt", "-passes=newgvn"), {"non_default": True}),
              ("crash", recipe("llc", "-mtriple=aarch64"), {"needs_phi": True}),
              ("crash", recipe("llc", "-mtriple=aarch64"), {}),
              ("crash", recipe("opt", "-passes=gvn"), {"non_default": True}),
              ("crash", recipe("llc", "-mtriple=mips"), {}),
              ("crash", recipe("opt", "-passes=gvn", "-enable-pre=0"), {"non_default": True}),
              ("crash", recipe("llvm-as"), {}),
              ("wrong-result", recipe("opt"), {"status": "reported"}),
              ("wrong-result", recipe("opt"), {"status": "wontfix"}),
              ("wrong-result", recipe("opt"), {"fixed_in": "LLVM 23"})]
    names = [f"n{99 - index}" for index in range(len(ranked))]
    for name, (kind, commands, keys) in zip(names, ranked):
        (tmp_path / name).mkdir()
        (tmp_path / name / "finding.json").write_text(json.dumps({"kind": kind, "signature": name, "recipe": commands,
                                                                  **keys}))
    assert re.findall(r'<article id="(\w+)"', phistress("report", tmp_path, "-o", "-").stdout) == names


@pytest.mark.skipif(LLVM_VERSION != 22, reason="the list is that of LLVM 22")
def test_the_passes_that_rank_as_default_are_in_the_default_pipeline():
    table = (ROOT / "harness/catalog/passes.c").read_text()
    listed = set(re.findall(r"[-\w]+", re.search(r"default_passes\[\] =(.*?);", table, re.S)[1]))
    pipeline = run(llvm("opt"), "-O3", "-print-pipeline-passes", "-disable-output", input="").stdout
    assert listed - set(re.split("[,()<]", pipeline)) == {"loop-simplify", "lcssa", "loop-reduce", "codegenprepare",
                                                          "typepromotion"}


@pytest.mark.skipif(LLVM_VERSION != 22, reason="the finding is one of LLVM 22")
def test_a_common_message_on_another_back_end_is_not_known(tmp_path):
    shipped = next((ROOT / "corpus/regressions").glob("crash-isel-do-not-know-how-to-expand-the-*"))
    for name in "same", "other":
        shutil.copytree(shipped, tmp_path / name)
    (tmp_path / "other/reduced.ll").write_text(TRIGGER)
    page = phistress("report", tmp_path, "-o", "-").stdout
    labels = re.findall(r'<article id="(\w+)"><h3><span class="[^>]*>(\w+)', page)
    assert labels == [("other", "new"), ("same", "known")]
