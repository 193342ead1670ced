"""The scripts in examples/cluster, under the real GNU parallel and the real Slurm."""
import contextlib
import getpass
import json
import os
import secrets
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest

from support import PHISTRESS, ROOT, run, tool, wait_until

SLURM_CONF = """\
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket={home}/munge.socket
SlurmUser={user}
SlurmdUser={user}
StateSaveLocation={home}/state
SlurmdSpoolDir={home}/spool
SlurmctldPidFile={home}/slurmctld.pid
SlurmdPidFile={home}/slurmd.pid
ProctrackType=proctrack/pgid
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=sched_interval=1,batch_sched_delay=0
NodeName=node NodeHostname={host} NodeAddr=127.0.0.1 CPUs=2
PartitionName=all Nodes=node Default=YES State=UP
"""


def free_ports(count):
    with contextlib.ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


def listening_addresses(port):
    rows = [row.split() for table in Path("/proc/net").glob("tcp*") for row in table.read_text().splitlines()[1:]]
    return {row[1].split(":")[0] for row in rows if row[3] == "0A" and int(row[1].split(":")[1], 16) == port}


@contextlib.contextmanager
def daemon(home, environment, *command):
    with open(home / f"{Path(command[0]).name}.out", "w") as log:
        process = subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
    try:
        yield
    finally:
        process.terminate()
        try:
            process.wait(30)
        finally:
            process.kill()


@pytest.fixture
def slurm(monkeypatch):
    """The environment of a one-node cluster with a key of its own, which listens on 127.0.0.1 alone."""
    monkeypatch.setenv("PATH", os.environ["PATH"] + ":/usr/sbin")
    munged, slurmctld, slurmd = tool("munged"), tool("slurmctld"), tool("slurmd")
    host, ports = socket.gethostname(), free_ports(2)
    if socket.gethostbyname(host) != "127.0.0.1":
        pytest.skip("Slurm binds to the address of the host's name, which is not 127.0.0.1")
    with tempfile.TemporaryDirectory(prefix="slurm-") as directory, contextlib.ExitStack() as stack:
        home = Path(directory)
        home.chmod(0o755)
        (home / "key").touch(0o600)
        (home / "key").write_bytes(secrets.token_bytes(128))
        (home / "state").mkdir()
        (home / "spool").mkdir()
        (home / "slurm.conf").write_text(
            SLURM_CONF.format(host=host.split(".")[0], ports=ports, home=home, user=getpass.getuser()))
        environment = {**os.environ, "SLURM_CONF": str(home / "slurm.conf"), "PHISTRESS": str(PHISTRESS)}
        stack.enter_context(daemon(home, environment, munged, "--foreground", f"--socket={home}/munge.socket",
                                   f"--key-file={home}/key", f"--pid-file={home}/munged.pid",
                                   f"--seed-file={home}/seed"))
        wait_until((home / "munge.socket").exists, seconds=180)
        stack.enter_context(daemon(home, environment, slurmctld, "-D"))
        stack.enter_context(daemon(home, environment, slurmd, "-D", "-N", "node"))
        wait_until(lambda: all(listening_addresses(port) for port in ports), seconds=180)
        assert [listening_addresses(port) for port in ports] == [{"0100007F"}] * 2
        wait_until(lambda: run("sinfo", "-h", "-o", "%t", env=environment, status=None).stdout.strip() == "idle",
                   seconds=180)
        yield environment
        run("scancel", "--partition=all", env=environment)
        wait_until(lambda: not run("squeue", "-h", env=environment).stdout, seconds=180)


def planted_options(directory):
    """A tool that crashes on a switch, under a name that needs quoting."""
    path = directory / "the tool's name"
    path.write_text('#!/bin/sh\ngrep -q "switch i" "$1" && kill -SEGV $$\nexit 0\n')
    path.chmod(0o755)
    return "--cases", 4, "--reduce-share", 0, "--shape", "state-machine", "--cmd", f'"{path}" {{}}'


def check_merged(directory, shards):
    found = [json.loads(path.read_text()) for path in directory.glob("shard-*/findings/*/finding.json")]
    merged, = directory.glob("merged/findings/*")
    assert len({finding["regenerate"] for finding in found}) == len(found) == shards
    assert json.loads((merged / "finding.json").read_text())["count"] == sum(finding["count"] for finding in found)
    run(merged / "repro.sh", status=1)


def test_gnu_parallel_runs_the_shards_and_merges_their_findings(tmp_path):
    tool("parallel")
    environment = {**os.environ, "PHISTRESS": str(PHISTRESS), "PARALLEL_HOME": str(tmp_path)}
    run(ROOT / "examples/cluster/fuzz-parallel", 2, tmp_path / "a {} b", *planted_options(tmp_path), env=environment,
        memory=None)
    check_merged(tmp_path / "a {} b", 2)


@pytest.mark.extended
def test_a_slurm_job_array_runs_the_shards_and_merges_their_findings(tmp_path, slurm):
    jobs = run(ROOT / "examples/cluster/fuzz-slurm", 3, tmp_path / "100%a b", *planted_options(tmp_path), env=slurm,
               memory=None, cwd=tmp_path).stdout.split()
    wait_until(lambda: not run("squeue", "-h", env=slurm).stdout, seconds=180)
    states = run("squeue", "-h", "--states=all", "--array", "--jobs", ",".join(jobs), "-o", "%T", env=slurm).stdout
    assert states.split() == ["COMPLETED"] * 4
    check_merged(tmp_path / "100%a b", 3)


@pytest.mark.parametrize("script", ["fuzz-parallel", "fuzz-slurm"])
@pytest.mark.parametrize("arguments", [[], ["2"], ["0", "out"], ["two", "out"]])
def test_bad_usage_starts_nothing(tmp_path, script, arguments):
    assert "usage" in run(ROOT / "examples/cluster" / script, *arguments, cwd=tmp_path, status=2).stderr
    assert list(tmp_path.iterdir()) == []
