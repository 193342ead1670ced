"""reduce --time, with tools that would outlast it. Each sleeps for longer than a test is allowed to run."""
import pytest

from campaign_support import TRIGGER, script
from support import phistress

FOREVER = "exec sleep 1000"


def reduce_in(seconds, directory, body, status=0):
    tool = script(directory / "tool", f"#!/bin/sh\n{body}\n")
    (directory / "case.ll").write_text(TRIGGER)
    return phistress("reduce", directory / "case.ll", "--cmd", f"{tool} {{}}", "--timeout", 900, "--time", seconds,
                     status=status)


def test_a_first_run_that_outlasts_the_time_is_ended(tmp_path):
    assert "the --time ran out before the first run ended" in reduce_in(1, tmp_path, FOREVER, status=2).stderr


def test_a_candidate_that_hangs_leaves_time_to_confirm_what_was_gained(tmp_path):
    result = reduce_in(8, tmp_path, f'grep -q " xor " "$1" || exit 0\ngrep -q " phi " "$1" || {FOREVER}\nkill -SEGV $$')
    assert "stopped early" in result.stderr and " phi " in result.stdout and " mul " not in result.stdout


@pytest.mark.parametrize("allowed", [pytest.param(1, marks=pytest.mark.extended), 2])
def test_a_confirmation_that_hangs_is_ended_and_the_last_confirmed_case_stands(tmp_path, allowed):
    """The tool hangs on a smaller case that it has already failed on, or on every smaller case."""
    body = f"""grep -q " phi " "$1" || exit 0
cmp -s "$1" {tmp_path}/case.ll && kill -SEGV $$
sum=$(cksum <"$1")
echo "$sum" >>{tmp_path}/seen
[ "$(grep -c "$sum" {tmp_path}/seen)" -ge {allowed} ] && {FOREVER}
kill -SEGV $$"""
    result = reduce_in(4, tmp_path, body)
    assert "stopped early" in result.stderr and result.stdout == TRIGGER
