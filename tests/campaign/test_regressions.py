"""corpus/regressions, and the README's commands. A newer compiler may fix a finding, so none is required to fail."""
import json
import os
import re
import shlex

import pytest

from support import LLVM_VERSION, PHISTRESS, ROOT, llvm_rejection, phistress, run

REGRESSIONS = ROOT / "corpus/regressions"
FINDINGS = {path.parent: json.loads(path.read_text()) for path in sorted(REGRESSIONS.glob("*/finding.json"))}


def test_each_finding_is_whole_listed_and_distinct():
    page = (ROOT / "docs/regressions.md").read_text()
    for path in FINDINGS:
        assert {"reduced.ll", "repro.sh", "log"} <= {file.name for file in path.iterdir()} and path.name in page
    assert len({finding["signature"] for finding in FINDINGS.values()}) == len(FINDINGS) > 0


@pytest.mark.skipif(LLVM_VERSION < 22, reason="the findings are in LLVM 22's syntax")
def test_what_is_blamed_on_a_pass_is_valid_input():
    for path, finding in FINDINGS.items():
        if finding["target"] != "parser":
            assert llvm_rejection(path / "reduced.ll") == "", path.name
        if finding["kind"] == "wrong-result":
            phistress("run", path / "reduced.ll")


def test_replay_and_repro_agree():
    quick = [path for path, finding in FINDINGS.items()
             if finding["kind"] == "verifier" and finding["target"] in ("opt", "llc", "exec")]
    table = phistress("corpus", "replay", *quick, status=None).stdout
    for path in quick:
        [row] = [line for line in table.splitlines() if line.endswith(f"  {path.name}")]
        assert row.startswith("FAILS") == (run(path / "repro.sh", status=None, memory=None).returncode == 1), row


def test_every_finding_exports_as_a_lit_test(tmp_path):
    phistress("corpus", "export", REGRESSIONS, "-o", tmp_path / "lit")
    assert len(list((tmp_path / "lit").rglob("*.md"))) >= len(FINDINGS)


def test_the_readmes_commands_work(tmp_path):
    commands = re.findall(r"^build/phistress (.*)", (ROOT / "README.md").read_text(), re.M)
    assert len(commands) > 5
    for command in commands:
        phistress(*shlex.split(re.sub(r"--time \d+", "--time 3", command), comments=True), cwd=tmp_path)


def test_make_fuzz_ends_with_a_summary(tmp_path):
    result = run("make", "-C", ROOT, "fuzz", f"BUILD={os.path.relpath(PHISTRESS.parent, ROOT)}", "TIME=3",
                 f"FUZZ=-o {tmp_path}/out", memory=None, timeout=900)
    assert "report.html" in result.stdout and (tmp_path / "out/report.html").exists()
