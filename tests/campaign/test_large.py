"""The share of a campaign that goes to large cases and growth probes."""
import signal
import subprocess

import pytest

from campaign_support import command_for, findings, fuzz, progress, repro_status, script, trigger_seeds
from support import PHISTRESS, llvm, llvm_rejection, phistress, wait_until
from test_baseline import build as build_llvm
from test_scale import build, measures_memory

ONLY_LARGE = ["--large-share", 100, "--reduce-share", 0]


def opt_that(directory, condition, action):
    """The real opt, but for doing `action` on a case of over 100 KB if `condition` holds."""
    return script(directory / "opt", f"""#!/bin/sh
if [ -f case.ll ] && [ "$(wc -c <case.ll)" -gt 100000 ] && {condition}; then {action}; fi
exec {llvm('opt')} "$@"
""")


def planted(directory, *options, status=0):
    return fuzz(directory / "out", *command_for(directory / "opt-planted"), "--shape", "wide-join", *ONLY_LARGE,
                *options, status=status)


def turns(out):
    return {name: row["cases"] for name, row in progress(out)["large_share"].items()}


def test_a_long_chain_of_phis_overflows_the_stack_of_indvars(tmp_path):
    # With a small stack, a chain need not be as long.
    opt = script(tmp_path / "opt", f'#!/bin/sh\nulimit -s 512\nexec {llvm("opt")} "$@"\n')
    result = fuzz(tmp_path / "out", "--target", "refine", "--passes", "indvars", "--tool", f"opt={opt}", "--shape",
                  "rotation", "--without", "floats", *ONLY_LARGE, "--cases", 2)
    finding = next(each for each in findings(tmp_path / "out") if "stack overflow" in each["signature"])
    assert finding["pass"] == "indvars" and finding["signature"] in result.stdout
    assert "--shape rotation" in finding["regenerate"] and "floats" in finding["regenerate"].split("--without")[1]
    assert phistress(*finding["regenerate"].split()[1:]).stdout == (finding["path"] / "case.ll").read_text()
    assert llvm_rejection(finding["path"] / "case.ll") == ""
    assert repro_status(finding["path"]) == 1
    assert sum(turns(tmp_path / "out").values()) == progress(tmp_path / "out")["cases"] == 2
    assert "long chains" in result.stdout and "growth probes" in result.stdout


@pytest.mark.parametrize("condition, is_theirs", [("true", False), ('echo "$*" | grep -q passes=adce', True)])
def test_a_crash_at_scale_is_reported_only_if_it_needs_the_users_passes(tmp_path, condition, is_theirs):
    opt = opt_that(tmp_path, condition, "kill -SEGV $$")
    result = fuzz(tmp_path / "out", "--target", "opt", "--passes", "adce", "--tool", f"opt={opt}", "--fan-in", 3,
                  *ONLY_LARGE, "--cases", 1)
    assert ("without the passes under test" in result.stdout) != is_theirs
    assert [(each["from_large_share"], "--fan-in 3 " in each["regenerate"] + " ")
            for each in findings(tmp_path / "out")] == [(True, True)] * is_theirs


@measures_memory
def test_quadratic_time_and_memory_are_one_finding_over_resumed_runs(tmp_path):
    build(tmp_path, "0.05 * n * n", "40 * n * n")
    options = ["--memory-limit", 300, "--cases", 2, "--fail-on-new"]
    assert "super-linear memory" in planted(tmp_path, *options, status=1).stdout
    planted(tmp_path, *options)
    [finding] = findings(tmp_path / "out")
    assert (finding["kind"], finding["count"]) == ("slow", 2)
    assert repro_status(finding["path"]) == 1
    assert progress(tmp_path / "out")["large_share"]["growth probes"]["failures"] == 2


@pytest.mark.extended
@pytest.mark.parametrize("passes, baseline_swells, marks", [("*", False, []), ("*=adce*", False, ["regression"]),
                                                            ("*=adce*", True, ["also-fails"])])
def test_growth_is_held_against_no_passes_and_the_baseline(tmp_path, passes, baseline_swells, marks):
    build(tmp_path, "0", "60 + 20 * n * n")
    swell = f'case "$*" in {passes}) [ ! -f case.ll ] || {tmp_path}/opt-planted case.ll || exit ;; esac'
    patched = build_llvm(tmp_path / "patched", swell, idle=())
    baseline = build_llvm(tmp_path / "baseline", swell if baseline_swells else "", idle=())
    result = fuzz(tmp_path / "out", "--target", "opt", "--passes", "adce", "--llvm", patched, "--baseline", baseline,
                  "--shape", "wide-join", *ONLY_LARGE, "--memory-limit", 600, "--cases", 2, "--fail-on-new",
                  status=int(marks == ["regression"]))
    assert [each["baseline_mark"] for each in findings(tmp_path / "out") if "memory" in each["signature"]] == marks
    assert ("without the passes under test" in result.stdout) == (not marks)


@pytest.mark.parametrize("seconds, megabytes, limit", [("0", "60 * n", ["--memory-limit", 100]),
                                                       ("n / 2", "0", ["--timeout", 1])])
def test_cost_in_proportion_is_no_finding_at_any_limit(tmp_path, seconds, megabytes, limit):
    build(tmp_path, seconds, megabytes)
    planted(tmp_path, *limit, "--cases", 2)
    assert findings(tmp_path / "out") == []
    assert turns(tmp_path / "out") == {"wide joins": 1, "growth probes": 1}


def test_a_cliff_is_a_finding(tmp_path):
    build(tmp_path, "0", "n > 1 ? 1000 : 0")
    planted(tmp_path, "--memory-limit", 64, "--cases", 1)
    [finding] = findings(tmp_path / "out")
    assert finding["kind"] == "memory" and 2e5 < (finding["path"] / "case.ll").stat().st_size < 4e5


@pytest.mark.parametrize("options", [[], ["--large-share", 0], ["--large-share", 100, "--seeds-only"],
                                     ["--large-share", 100, "--shape", "state-machine", "--fan-in", 3]])
def test_no_large_case_runs_where_none_is_wanted(tmp_path, options):
    fuzz(tmp_path / "out", trigger_seeds(tmp_path), "--cmd", "true {}", "--cases", 8, *options)
    assert turns(tmp_path / "out") == {} and progress(tmp_path / "out")["cases"] >= 8


def test_an_interrupted_turn_ends_the_campaign_and_finds_nothing(tmp_path):
    opt = opt_that(tmp_path, "true", f"touch {tmp_path}/reached; exec sleep 1000")
    command = [PHISTRESS, "fuzz", "-j", 1, "--seed", 1, "-o", tmp_path / "out", "--target", "opt", "--passes", "adce",
               "--tool", f"opt={opt}", *ONLY_LARGE]
    with subprocess.Popen(map(str, command), stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as campaign:
        try:
            wait_until((tmp_path / "reached").exists)
        finally:
            campaign.send_signal(signal.SIGINT)
        assert "large share" in campaign.communicate(timeout=60)[0]
    assert campaign.returncode == 0 and findings(tmp_path / "out") == []
