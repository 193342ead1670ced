"""corpus/regressions, and the README's commands."""
import json
import os
import platform
import re
import shlex

import pytest

from campaign_support import code_lines, lit
from support import LLVM_BIN, LLVM_VERSION, PHISTRESS, ROOT, files_in, llvm_rejection, phistress, run, tool

REGRESSIONS = ROOT / "corpus/regressions"
FINDINGS = {path.parent: json.loads(path.read_text()) for path in sorted(REGRESSIONS.glob("*/finding.json"))}
# Another release of LLVM, or a build for another host, need not have the same bugs.
SAME_LLVM = LLVM_VERSION == 22 and platform.machine() == "x86_64"


def test_each_finding_is_whole_listed_and_distinct():
    page = (ROOT / "docs/regressions.md").read_text()
    for path in FINDINGS:
        assert {"repro.sh", "log"} <= {file.name for file in path.iterdir()} and path.name in page
        assert "regenerate" in FINDINGS[path] or ((path / "reduced.ll").exists() and FINDINGS[path]["reduction_done"])
    assert len({finding["signature"] for finding in FINDINGS.values()}) == len(FINDINGS) > 0


@pytest.mark.skipif(LLVM_VERSION < 22, reason="the findings are in LLVM 22's syntax")
def test_what_is_blamed_on_a_pass_is_valid_input(tmp_path):
    for path, finding in FINDINGS.items():
        if "regenerate" in finding:
            phistress(*finding["regenerate"].split()[1:], "-o", tmp_path / "case.ll")
            assert llvm_rejection(tmp_path / "case.ll") == "", path.name
        elif finding["target"] != "parser":
            assert llvm_rejection(path / "reduced.ll") == "", path.name
        if finding["kind"] == "wrong-result" and "counterexample" not in finding:
            phistress("run", "--every-target", path / "reduced.ll")


def replay(path):
    """The exit status and the verdict of `corpus replay`, and the exit status of repro.sh."""
    result = phistress("corpus", "replay", path, "--llvm", LLVM_BIN, status=None)
    verdict = result.stdout.splitlines()[1].removesuffix(path.name).strip()
    tools = {"LLVM_BIN": str(LLVM_BIN), "TOOL_PHISTRESS": str(PHISTRESS)}
    script = run(path / "repro.sh", status=None, errors="replace", env={**os.environ, **tools})
    return result.returncode, verdict, script.returncode


def as_parameter(path):
    """A short run has a third of them. A hang or a memory hog takes many seconds."""
    quick = FINDINGS[path]["kind"] not in ("hang", "memory") and list(FINDINGS).index(path) % 3 == 0
    return pytest.param(path, id=path.name, marks=[] if quick else [pytest.mark.extended])


@pytest.mark.skipif(not SAME_LLVM, reason="the findings are those of LLVM 22 on x86-64")
@pytest.mark.parametrize("path", [as_parameter(path) for path, finding in FINDINGS.items()
                                  if not finding["intermittent"] and finding["kind"] != "slow"])
def test_a_finding_still_fails_both_in_replay_and_by_its_script(path):
    finding = FINDINGS[path]
    for program in {step["words"][0] for step in finding["recipe"]["steps"]} - {"phistress"}:
        if not program.startswith("./") and not (LLVM_BIN / program).exists():
            tool(program)
    # Another build may have inlined the function that a crash is signed by.
    verdicts = ["FAILS", "FAILS*"] if "site" in finding else ["FAILS"]
    assert replay(path) in [(1, verdict, 1) for verdict in verdicts]


@pytest.mark.skipif(SAME_LLVM, reason="on this LLVM, both are required to fail")
def test_on_another_llvm_a_script_fails_wherever_replay_does():
    for path, finding in FINDINGS.items():
        if finding["kind"] == "verifier":
            _, verdict, script_status = replay(path)
            assert script_status == {"FAILS": 1, "passes": 0}.get(verdict, script_status), path.name


def test_every_finding_exports_as_a_lit_test(tmp_path):
    notes = phistress("corpus", "export", REGRESSIONS, "--no-replay", "-o", tmp_path / "lit").stderr
    assert len(files_in(tmp_path / "lit", "*.md")) == len(FINDINGS) and "0 new," in notes
    for path in files_in(tmp_path / "lit", "*.md"):
        assert not re.search(r"(?<![\w:/])/(usr|tmp|home|lib)/", path.read_text()), path.name
    for path in files_in(tmp_path / "lit"):
        assert path.read_text().count(" RUN: ") < 10, path.name


@pytest.mark.skipif(not SAME_LLVM, reason="the findings are those of LLVM 22 on x86-64")
def test_each_miscompile_of_opt_exports_as_a_short_test_that_fails(tmp_path):
    paths = [path for path, finding in FINDINGS.items()
             if finding["kind"] == "wrong-result" and finding["command"].startswith("opt ")]
    phistress("corpus", "export", *paths, "--no-replay", "-o", tmp_path)
    assert re.search(rf"Failed *: {len(paths)} ", lit(tmp_path, LLVM_BIN, 1))
    for path in paths:
        test = tmp_path / f"{path.name}.ll"
        [line] = re.findall("RUN: .*", test.read_text())
        assert re.fullmatch(r"RUN: opt .* \| (not )?FileCheck .*", line) and len(code_lines(test)) < 40
        assert "@main" not in test.read_text() and "After, `opt.ll`" in test.with_suffix(".md").read_text()


def test_the_readmes_commands_work(tmp_path):
    commands = re.findall(r"^build/phistress (.*)", (ROOT / "README.md").read_text(), re.M)
    assert len(commands) > 5
    for command in commands:
        phistress(*shlex.split(re.sub(r"--time \d+", "--time 3", command), comments=True), cwd=tmp_path)


@pytest.mark.skipif(not SAME_LLVM, reason="the bug is LLVM 22's")
def test_the_readmes_miscompile_is_shipped_and_shown_as_compare_prints_it(tmp_path):
    case, command, output = re.search(r"```llvm\n(.*?)```\s+```\n\$ phistress (.*?)\n(.*?)```",
                                      (ROOT / "README.md").read_text(), re.S).groups()
    (tmp_path / "bug.ll").write_text(case)
    assert phistress(*command.split(), cwd=tmp_path, status=1).stdout == output
    assert any(path.read_text().split() == case.split() for path in REGRESSIONS.glob("wrong-*/reduced.ll"))


def test_make_fuzz_ends_with_a_summary(tmp_path):
    result = run("make", "-C", ROOT, "fuzz", f"BUILD={os.path.relpath(PHISTRESS.parent, ROOT)}", "TIME=3",
                 f"FUZZ=-o {tmp_path}/out", memory=None, timeout=900)
    assert "report.html" in result.stdout and (tmp_path / "out/report.html").exists()
