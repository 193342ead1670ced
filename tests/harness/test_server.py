"""The fork server and the coverage map, driven through tests/tools/serve.c."""
import os
import platform
import signal
import subprocess
from collections import namedtuple
from pathlib import Path

import pytest

from support import BUILD, ROOT, llvm, run, wait_until

SEEDS = sorted((ROOT / "corpus/seeds").glob("phi-*.ll"))
FOREVER = "define i32 @main() {\n  br label %1\n1:\n  br label %1\n}\n"
Result = namedtuple("Result", "status new_blocks microseconds kilobytes log")

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="breakpoints need x86-64")


class Driver:
    def __init__(self, directory):
        self.log = directory / "log"
        environment = {**os.environ, "LLVM_DISABLE_SYMBOLIZATION": "1"}
        self.process = subprocess.Popen([BUILD / "test-serve"], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                        text=True, cwd=directory, env=environment)

    def send(self, *words):
        print(*words, sep="\t", file=self.process.stdin, flush=True)

    def ask(self, *words):
        self.send(*words)
        return self.process.stdout.readline().strip()

    def start(self, name, *covered):
        assert self.ask("start", llvm(name), *covered) == "ok"

    def run(self, name, *words, how="run"):
        return Result(*map(int, self.ask(how, self.log, llvm(name), *words).split()), self.log.read_bytes())

    def children(self):
        pid = self.process.pid
        return [int(child) for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]


@pytest.fixture
def driver(tmp_path):
    started = Driver(tmp_path)
    yield started
    started.process.kill()
    started.process.communicate()


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "Z"
    except OSError:
        return True


@pytest.mark.parametrize("covered", [[], ["covered"]])
@pytest.mark.parametrize("name, flags", [("opt", ["-O2", "-S"]), ("llc", ["-O2", "-filetype=obj"])])
def test_output_is_identical_with_and_without_server_and_breakpoints(driver, tmp_path, name, flags, covered):
    driver.start(name, *covered)
    for seed in SEEDS:
        run(llvm(name), *flags, seed, "-o", tmp_path / "plain")
        assert driver.run(name, *flags, seed, "-o", "served").status == 0
        assert (tmp_path / "served").read_bytes() == (tmp_path / "plain").read_bytes()
    assert (int(driver.ask("count")) > 50000) == bool(covered)


def test_an_error_has_the_same_status_and_message(driver):
    driver.start("opt", "covered")
    served, spawned = (driver.run("opt", "missing é.ll", how=how) for how in ("run", "spawn"))
    assert (served.status, served.log) == (spawned.status, spawned.log) and served.status != 0


def test_a_real_trap_is_still_a_crash(driver, tmp_path):
    (tmp_path / "trap.ll").write_text("declare void @llvm.debugtrap()\n"
                                      "define i32 @main() {\n  call void @llvm.debugtrap()\n  ret i32 0\n}\n")
    driver.start("lli", "covered")
    served, spawned = (driver.run("lli", "trap.ll", how=how) for how in ("run", "spawn"))
    assert served.status & 0x7f == spawned.status & 0x7f
    assert b"Stack dump" in served.log and b"Stack dump" in spawned.log


def test_a_run_sees_the_callers_environment_and_none_of_the_servers(driver, tmp_path):
    (tmp_path / "env.ll").write_text('@c = constant [4 x i8] c"env\\00"\ndeclare i32 @system([4 x i8]*)\n'
                                     "define i32 @main() {\n  %r = call i32 @system([4 x i8]* @c)\n  ret i32 %r\n}\n")
    driver.start("lli", "covered")
    served, spawned = (driver.run("lli", "env.ll", how=how) for how in ("run", "spawn"))
    assert served.log == spawned.log and b"LLVM_DISABLE_SYMBOLIZATION=1" in served.log


def test_a_block_is_new_once_until_the_map_is_cleared(driver):
    driver.start("opt", "covered")
    first, again, other = (driver.run("opt", "-passes=" + passes, "-disable-output", SEEDS[0]).new_blocks
                           for passes in ("verify", "verify", "gvn"))
    # Blocks that handle collisions in tables keyed by address may differ between runs.
    assert again < first / 100 and other > 1000
    assert int(driver.ask("count")) == first + again + other
    assert driver.ask("clear") == "0"
    assert driver.run("opt", "-passes=verify", "-disable-output", SEEDS[0]).new_blocks == pytest.approx(first, rel=0.02)


def test_tools_share_a_map_and_a_saved_one_carries_over(driver, tmp_path):
    driver.start("opt", "covered")
    alone = driver.run("opt", "-passes=verify", "-disable-output", SEEDS[0]).new_blocks
    count = driver.ask("count")
    assert driver.ask("save", tmp_path / "map") == "ok"
    (tmp_path / "second").mkdir()
    second = Driver(tmp_path / "second")
    try:
        assert second.ask("load", tmp_path / "map") == "ok" and second.ask("count") == count
        second.start("llvm-as", "covered")
        assert 0 < second.run("llvm-as", SEEDS[0], "-disable-output").new_blocks < alone / 4
    finally:
        second.process.communicate()


def test_a_damaged_map_is_refused(driver, tmp_path):
    driver.start("opt", "covered")
    driver.run("opt", "--version")
    driver.ask("save", "map")
    saved = (tmp_path / "map").read_bytes()
    driver.ask("clear")
    for damaged in (b"", saved[:30], saved[:-4], saved[:99] + bytes([saved[99] ^ 1]) + saved[100:]):
        (tmp_path / "map").write_bytes(damaged)
        assert "damaged" in driver.ask("load", "map") and driver.ask("count") == "0"


@pytest.mark.parametrize("program", ["/bin/true", "/bin/sh", "missing"])
def test_it_says_when_it_cannot_attach(driver, program):
    assert driver.ask("start", program).startswith(f"cannot attach a fork server to {program}: ")
    assert driver.children() == []


def test_limits_end_a_run_and_not_the_server(driver, tmp_path):
    (tmp_path / "forever.ll").write_text(FOREVER)
    driver.start("lli")
    driver.ask("limit", 1, 0, 0)
    result = driver.run("lli", "forever.ll")
    assert result.status & 0x7f in (signal.SIGXCPU, signal.SIGKILL) and result.microseconds > 900000
    driver.ask("limit", 0, 0, 100)
    assert len(driver.run("lli", "--help").log) == 100
    driver.ask("limit", 5, 1, 0)
    starved = driver.run("lli", "forever.ll")
    assert starved.status != 0 and starved.microseconds < 4000000, "it was the CPU limit that ended the run"
    driver.ask("limit", 0, 0, 0)
    assert driver.run("lli", "--version").status == 0


def test_a_dead_server_is_reported(driver):
    driver.start("opt")
    [server] = driver.children()
    os.kill(server, signal.SIGKILL)
    wait_until(lambda: has_ended(server))
    assert driver.ask("run", driver.log, "opt", "--version") == "failed"


def test_neither_server_nor_run_outlives_a_killed_client(driver, tmp_path):
    (tmp_path / "forever.ll").write_text(FOREVER)
    driver.start("lli", "covered")
    driver.ask("limit", 100, 0, 0)
    driver.send("run", driver.log, "lli", "forever.ll")
    wait_until(lambda: len(driver.children()) == 2)
    children = driver.children()
    driver.process.kill()
    wait_until(lambda: all(map(has_ended, children)))
