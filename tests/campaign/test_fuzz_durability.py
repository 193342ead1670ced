"""Nothing is lost and nothing is left behind, however a campaign ends."""
import contextlib
import os
import pty
import select
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from campaign_support import FAULTS, command_for, faulty_tool, findings, fuzz, progress, repro_status, trigger_seeds
from support import PHISTRESS, run, wait_until


def processes_under(scratch):
    """Those that were started with this TMPDIR, or that work in it."""
    found = []
    for entry in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if os.fsencode(scratch) in (entry / "environ").read_bytes() + os.fsencode((entry / "cwd").readlink()):
                found.append(int(entry.name))
    return found


class Campaign:
    """One that finds a planted crash at once and runs until it is stopped."""

    def __init__(self, directory):
        self.out, self.scratch = directory / "out", directory / "scratch"
        self.scratch.mkdir()
        self.arguments = [trigger_seeds(directory), *command_for(faulty_tool(directory, FAULTS["crash"]))]
        self.process = None

    def start(self, *more, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        self.process = subprocess.Popen([PHISTRESS, "fuzz", "-j", "2", "-o", self.out, *self.arguments, *more],
                                        text=True, start_new_session=True, stdin=subprocess.DEVNULL,
                                        env={**os.environ, "TMPDIR": str(self.scratch), "TERM": "xterm"}, **options)
        wait_until(lambda: list(self.out.glob("findings/crash-*")), seconds=200)

    def finish(self):
        """Its standard output and error, once it has ended."""
        return self.process.communicate(timeout=200)

    def check_nothing_is_left(self):
        wait_until(lambda: not processes_under(self.scratch) and not list(self.scratch.iterdir()), seconds=200)

    def check_it_resumes(self):
        before = {finding["signature"]: finding["count"] for finding in findings(self.out)}
        fuzz(self.out, *self.arguments, "--cases", 1)
        [finding] = findings(self.out)
        assert finding["reduction_done"] and finding["count"] > before.get(finding["signature"], 0)
        assert repro_status(finding["path"]) == 1
        assert not list(self.out.rglob(".phistress-*")) and not list(self.out.rglob(".update"))


@pytest.fixture
def campaign(tmp_path):
    campaign = Campaign(tmp_path)
    yield campaign
    if campaign.process and campaign.process.poll() is None:
        campaign.process.kill()
        campaign.process.communicate()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_ends_cleanly_with_a_summary(campaign, number):
    campaign.start()
    campaign.process.send_signal(number)
    os.killpg(campaign.process.pid, number)
    summary, log = campaign.finish()
    assert campaign.process.returncode == 0 and "1 new finding" in summary
    assert "\033" not in log and "died" not in log
    assert "still running" not in (campaign.out / "report.html").read_text()
    campaign.check_nothing_is_left()


@pytest.mark.parametrize("kill", [os.kill, pytest.param(os.killpg, marks=pytest.mark.extended)])
def test_after_kill_9_nothing_is_left_and_the_same_command_resumes(campaign, kill):
    campaign.start()
    kill(campaign.process.pid, signal.SIGKILL)
    campaign.finish()
    campaign.check_nothing_is_left()
    campaign.check_it_resumes()


def test_a_second_campaign_on_the_directory_is_refused(campaign):
    campaign.start()
    assert "in use" in fuzz(campaign.out, *campaign.arguments, "--cases", 1, status=2).stderr
    assert campaign.process.poll() is None


def test_a_worker_that_dies_is_replaced(campaign):
    campaign.start("--reduce-share", "0")
    pid = campaign.process.pid

    def workers():
        found = set()
        for child in map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split()):
            with contextlib.suppress(ProcessLookupError):
                if os.getpgid(child) == pid:
                    found.add(child)
        return found

    wait_until(lambda: len(workers()) == 2)
    victim = max(workers())
    os.kill(victim, signal.SIGSEGV)
    wait_until(lambda: len(workers() - {victim}) == 2)
    campaign.process.terminate()
    assert "a worker died" in campaign.finish()[1]
    assert campaign.process.returncode == 0 and len(findings(campaign.out)) == 1
    campaign.check_nothing_is_left()


def test_what_a_kill_left_half_done_is_finished_or_cleared(campaign):
    fuzz(campaign.out, *campaign.arguments, "--cases", 1)
    [finding] = findings(campaign.out)
    path, reduced = finding["path"], (finding["path"] / "reduced.ll").read_text()
    (path / ".update").mkdir()
    shutil.move(path / "reduced.ll", path / ".update")
    (campaign.out / "findings/.phistress-1.new").mkdir()
    (campaign.out / "findings/.phistress-1.new/case.ll").write_text("define")
    (campaign.out / "corpus/.phistress-1.tmp").write_text("define")
    (campaign.out / "progress.json").write_text('{"cases": ')
    (campaign.out / "coverage").write_text("damaged")
    campaign.check_it_resumes()
    assert (path / "reduced.ll").read_text() == reduced


def test_a_write_that_fails_stops_the_campaign_and_the_same_command_resumes(campaign):
    """A limit on the size of files stands in for a full disk: the report does not fit."""
    result = run("sh", "-c", 'ulimit -S -f 8; exec "$@"', "sh", PHISTRESS, "fuzz", "-j", 1, "--cases", 1, "-o",
                 campaign.out, *campaign.arguments, status=2, memory=None)
    assert "cannot write" in result.stderr.splitlines()[-1]
    campaign.check_it_resumes()


def test_a_timed_run_ends_by_itself(campaign):
    assert "Summary" in fuzz(campaign.out, *campaign.arguments, "--time", 1).stdout
    assert progress(campaign.out)["seconds"] > 0


def test_a_terminal_gets_a_panel_that_is_redrawn(campaign):
    screen, terminal = pty.openpty()
    campaign.start(stderr=terminal)
    shown = bytearray()

    def was_redrawn():
        while select.select([screen], [], [], 0)[0]:
            shown.extend(os.read(screen, 65536))
        return shown.count(b"\033[J") >= 2 and b"1 finding" in shown

    wait_until(was_redrawn)
    campaign.process.terminate()
    os.close(terminal)
    os.close(screen)
    assert "1 new finding" in campaign.finish()[0]
