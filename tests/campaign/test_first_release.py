"""Directories that release 0.1.0 wrote open whole."""
import json

import pytest

from campaign_support import fuzz, progress
from store_support import OLD, merge, old_copy, snapshot, totals
from support import LLVM_VERSION, phistress

needs_llvm_22 = pytest.mark.skipif(LLVM_VERSION != 22, reason="the findings are bugs of LLVM 22")


def stored(name):
    return sorted(path.parent for path in (OLD / name).rglob("finding.json"))


def smallest_case(finding):
    return max(finding.glob("[cr]*.ll")).read_text()


def check_nothing_is_lost(old, new):
    """Of one finding, but for its count."""
    files = snapshot(old)
    fields = json.loads(files.pop(next(name for name in files if name.name == "finding.json")))
    del fields["count"]
    assert files.items() <= snapshot(new).items()
    assert fields.items() <= json.loads((new / "finding.json").read_text()).items()


@needs_llvm_22
def test_a_campaign_resumes_and_knows_its_findings(tmp_path):
    out = old_copy("merged", tmp_path)
    seeds = [finding / "case.ll" for finding in stored("shard-1")]
    result = fuzz(out, *seeds, "--target", "parser", "--seeds-only", "--cases", 2, "--reduce-share", 0, "--fail-on-new")
    assert "resuming with 2 findings and 1 input" in result.stderr and "set aside" not in result.stderr
    cases, met = totals(OLD / "merged")
    assert totals(out) == (cases + 2, {signature: count + 1 for signature, count in met.items()})
    assert progress(out)["samples"][0] == progress(OLD / "merged")["samples"][0]
    for finding in stored("merged"):
        check_nothing_is_lost(finding, out / "findings" / finding.name)


@needs_llvm_22
@pytest.mark.parametrize("name", ["merged", "regressions"])
def test_every_finding_is_replayed(name):
    rows = [row.split() for row in phistress("corpus", "replay", OLD / name, status=1).stdout.splitlines()]
    assert all(["FAILS", finding.name] in rows for finding in stored(name))


@pytest.mark.parametrize("name", ["merged", "regressions"])
def test_every_finding_is_reported_exported_and_merged(tmp_path, name):
    directory = old_copy(name, tmp_path)
    page = phistress("report", directory, "-o", "-").stdout
    phistress("corpus", "export", directory, "-o", tmp_path / "tests")
    merge(directory, into=tmp_path / "new")
    for finding in stored(name):
        assert f'id="{finding.name}"' in page
        assert smallest_case(finding).strip() in (tmp_path / "tests" / f"{finding.name}.md").read_text()
        check_nothing_is_lost(finding, tmp_path / "new/findings" / finding.name)
    assert snapshot(OLD / name).items() <= snapshot(directory).items()
    for part in "corpus", "origins":
        assert snapshot(tmp_path / "new" / part) == snapshot(OLD / name / part)
