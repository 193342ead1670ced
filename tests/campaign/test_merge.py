"""corpus merge deletes no case, and counts nothing twice."""
import itertools
import shutil

import pytest

from campaign_support import findings, progress
from store_support import (OLD, cases_in, crash, disk_fixture, edit, merge, old_copy, snapshot,  # noqa: F401
                           totals)

FLAGS, NVVM = "crash: llvm-as: llvm::UpgradeModuleFlags", "crash: llvm-as: llvm::UpgradeNVVMAnnotations"


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    directory = tmp_path_factory.mktemp("shards")
    for name, cases in ("a", 2), ("b", 3), ("c", 1):
        crash(directory / name, name, cases)
    return directory


@pytest.fixture
def shards(made, tmp_path):
    """Three campaigns with one signature and three cases, which met it 2, 3 and 1 times."""
    return [shutil.copytree(made / name, tmp_path / name) for name in "abc"]


def only(out):
    [finding] = findings(out)
    return finding


def counts(out):
    return progress(out)["cases"], only(out)["count"]


def test_every_case_survives_once_and_merging_again_changes_nothing(shards, tmp_path):
    out = tmp_path / "all"
    merge(*shards, into=out)
    assert cases_in(out) == cases_in(*shards) and counts(out) == (6, 6)
    assert "2 duplicates" in (out / "report.html").read_text()
    before = snapshot(out)
    merge(*reversed(shards), shutil.copytree(out, tmp_path / "copy"), into=out)
    assert snapshot(out) == before


def test_a_resumed_campaign_adds_only_what_is_new(tmp_path):
    first, twin, out = tmp_path / "first", tmp_path / "twin", tmp_path / "all"
    crash(first, cases=2)
    shutil.copytree(first, twin)
    merge(first, into=out)
    for directory in first, twin, out:
        crash(directory, cases=1)
    merge(first, twin, into=out)
    assert counts(out) == (5, 5) and len(cases_in(out)) == 1
    merge(out, into=first)
    assert counts(first) == (5, 5)


def test_merges_of_merges_count_what_they_share_once(shards, tmp_path):
    a, b, c = shards
    merge(a, b, into=tmp_path / "ab")
    merge(b, c, into=tmp_path / "bc")
    merge(tmp_path / "ab", tmp_path / "bc", a, into=tmp_path / "all")
    assert counts(tmp_path / "all") == (6, 6) and cases_in(tmp_path / "all") == cases_in(*shards)


def test_a_merge_that_is_cut_off_at_any_step_is_finished_by_merging_again(shards, tmp_path, disk):
    a, b, _ = shards
    edit(only(b)["path"], reduction_done=True)
    for step in itertools.count(1):
        out = shutil.copytree(a, tmp_path / f"cut-{step}")
        if merge(b, into=out, env=disk(cut=step), status=None).returncode == 0:
            break
        assert set(cases_in(a)) <= set(cases_in(out))
        merge(b, into=out, env=disk())
        assert counts(out) == (5, 5) and cases_in(out) == cases_in(a, b) and only(out)["reduction_done"]
    assert step > 8


def test_a_case_that_still_fails_is_shown_before_one_that_is_fixed(shards):
    a, b, _ = shards
    edit(only(a)["path"], fixed_in="tool 2", reduction_done=True, upstream="reported")
    merge(b, into=a)
    assert (only(a)["path"] / "case.ll").read_text() == cases_in(b)[0]
    assert "fixed_in" not in only(a) and only(a)["upstream"] == "reported" and len(cases_in(a)) == 2


def test_a_fix_reaches_the_merged_directory_and_an_older_copy_does_not_undo_it(shards, tmp_path):
    older, out = shutil.copytree(shards[0], tmp_path / "older"), tmp_path / "all"
    edit(only(shards[0])["path"], fixed_in="tool 2")
    merge(older, shards[0], older, into=out)
    assert only(out)["fixed_in"] == "tool 2"
    page = (out / "report.html").read_text()
    assert page.count(">fixed<") == 2 and "passes on tool 2" in page


def test_sites_tell_bugs_of_one_signature_apart_whatever_their_numbers(shards, tmp_path):
    a, b, c = (only(shard)["path"] for shard in shards)
    edit(a, signature="crash: x", site="1")
    edit(b, signature="crash: x", site="2")
    edit(c, signature="crash: x (2)", site="1")
    for _ in range(2):
        merge(*shards, into=tmp_path / "all")
        found = {(f["signature"], f["site"], f["count"], *f["aliases"]) for f in findings(tmp_path / "all")}
        assert found == {("crash: x", "1", 3), ("crash: x (2)", "2", 3)}


def test_findings_that_their_campaign_has_since_merged_are_merged_here_too(shards, tmp_path):
    a, b, _ = shards
    edit(only(b)["path"], signature="crash: other")
    merge(a, b, into=tmp_path / "all")
    assert len(findings(tmp_path / "all")) == 2
    edit(only(a)["path"], aliases=["crash: other"])
    merge(b, into=a)
    merge(a, into=tmp_path / "all")
    assert counts(tmp_path / "all") == (5, 5) and cases_in(tmp_path / "all") == cases_in(a)


def test_samples_of_dismissed_failures_are_carried_along_and_shown(shards, tmp_path):
    for shard, reason in zip(shards, ["no <vectors>", "no <vectors>", "no floats"]):
        sample = shard / "dismissed/sample"
        sample.mkdir(parents=True)
        for name in "log", "command", "case.ll":
            (sample / name).write_text(f"{name} of {shard.name}")
        (sample / "reason").write_text(reason + "\n")
    merge(*shards, into=tmp_path / "all")
    page = (tmp_path / "all/report.html").read_text()
    assert page.count("no &lt;vectors&gt;") == 1 and "log of b" not in page
    assert all(f"{name} of {shard}" in page for name in ("log", "command", "case.ll") for shard in "ac")


@pytest.mark.parametrize("order", [*itertools.permutations(["shard-0", "shard-1", "merged"])], ids=" ".join)
def test_what_the_first_release_merged_is_not_counted_again(tmp_path, order):
    out = old_copy(order[0], tmp_path)
    merge(OLD / order[1], into=out)
    merge(OLD / order[2], *(OLD / name for name in order), into=out)
    assert totals(out) == totals(OLD / "merged") == (9, {FLAGS: 4, NVVM: 2})
    assert cases_in(out) == cases_in(OLD / "shard-0", OLD / "shard-1")


def test_a_shard_of_the_first_release_can_be_resumed_and_merged_again(tmp_path):
    shard, out = old_copy("shard-1", tmp_path), old_copy("merged", tmp_path)
    crash(shard, cases=3)
    merge(shard, into=out)
    cases, met = totals(out)
    assert cases == 9 + 3 and sorted(met.values()) == [2, 3, 4]
