"""What the kernel lets a campaign's processes do: their memory and number, and the system calls of a case."""
import ctypes
import os
import platform
import re
import subprocess
from pathlib import Path

import pytest

from campaign_support import findings, fuzz, progress, script, trigger_seeds
from support import BUILD, PHISTRESS, ROOT, llvm, run, tool, wait_until

LANDLOCK = ctypes.CDLL(None).syscall(444, None, 0, 1)
x86_only = pytest.mark.skipif(platform.machine() != "x86_64", reason="needs x86-64")
needs_landlock = pytest.mark.skipif(LANDLOCK < 1, reason="the kernel has no Landlock")
ONE_CASE = ["--cases", 1, "--reduce-share", 0]


def build(path, *flags):
    run("gcc", "-w", "-pthread", ROOT / "tests/tools/greedy.c", "-o", path, *flags)
    return path


@pytest.fixture(scope="module")
def greedy(tmp_path_factory):
    return build(tmp_path_factory.mktemp("greedy") / "greedy")


@pytest.fixture(scope="module")
def sanitized(tmp_path_factory):
    return build(tmp_path_factory.mktemp("sanitized") / "greedy", "-fsanitize=address")


@pytest.fixture
def bystander():
    process = subprocess.Popen(["sleep", "300"])
    yield process
    process.kill()
    process.wait()


def kinds_from_compiler(directory, command, *options):
    """Runs a shell command as the compiler of a case with a phi, and returns the kinds of the findings."""
    compiler = script(directory / "compiler", f'#!/bin/sh\ngrep -q phi "$1" || exit 0\n{command}\n')
    fuzz(directory / "out", trigger_seeds(directory), "--seeds-only", "--cmd", f"{compiler} {{}}", *ONE_CASE,
         *(options or ["--memory-limit", 100]))
    return kinds(directory)


def kinds(directory):
    """Every case must have passed or failed: one that was set aside shows nothing."""
    for counts in progress(directory / "out")["targets"].values():
        assert counts["cases"] and not counts["rejected"] and not counts["unsupported"]
    return [finding["kind"] for finding in findings(directory / "out")]


@pytest.mark.parametrize("act", ["one-huge", "untouched", "fast", "growing", "polite"])
def test_a_compiler_that_is_refused_memory_is_a_memory_finding(tmp_path, greedy, act):
    assert kinds_from_compiler(tmp_path, f"{greedy} {act}") == ["memory"]


def test_the_ceiling_is_the_kernels_and_near_the_limit(tmp_path):
    assert kinds_from_compiler(tmp_path, f"ulimit -d >{tmp_path}/limit") == []
    assert 100 << 10 < int((tmp_path / "limit").read_text()) < 200 << 10


@pytest.mark.parametrize("act, expected", [("reserve", []), ("threads", []), ("crash", ["crash"])])
def test_address_space_that_is_only_reserved_does_not_count(tmp_path, greedy, act, expected):
    assert kinds_from_compiler(tmp_path, f"{greedy} reserve && {greedy} {act}") == expected


@pytest.mark.parametrize("act, expected", [("modest", []), ("one-huge", ["memory"])])
def test_a_sanitizers_build_behind_a_script_works_and_has_a_ceiling(tmp_path, sanitized, act, expected):
    assert kinds_from_compiler(tmp_path, f"{sanitized} {act}") == expected


@pytest.mark.parametrize("name, words", [
    ("node", "-e 'new WebAssembly.Memory({initial: 1})'"),
    ("java", "-Xms900m -version"),
    (f"qemu-{platform.machine()}", "/bin/true"),
])
def test_virtual_machines_work_under_a_small_limit(tmp_path, name, words):
    assert kinds_from_compiler(tmp_path, f"{tool(name)} {words}", "--memory-limit", 128) == []


def test_a_crowd_of_processes_is_stopped_and_a_queue_of_them_is_not(tmp_path, greedy):
    for act, expected in ("crowd", ["memory"]), ("queue", []):
        (tmp_path / act).mkdir()
        assert kinds_from_compiler(tmp_path / act, f"{greedy} {act} {tmp_path}/{act}/born", "--timeout", 30) == expected
    assert (tmp_path / "crowd/born").stat().st_size <= 256 and (tmp_path / "queue/born").stat().st_size == 400


def descendants(pid):
    with open(f"/proc/{pid}/task/{pid}/children") as children:
        for child in children.read().split():
            yield child
            yield from descendants(child)


def test_every_process_of_a_campaign_has_a_ceiling_and_is_the_kernels_first_choice(tmp_path):
    names = {"phistress", "llvm-as"} | ({"fuzz-parser"} if (BUILD / "fuzz-parser").exists() else set())
    bounded = set()

    def look():
        try:
            for pid in descendants(campaign.pid):
                name, limits, score = (Path("/proc", pid, file).read_text()
                                       for file in ("comm", "limits", "oom_score_adj"))
                if re.search(r"Max data size +\d", limits) and int(score) >= 500:
                    bounded.add(name.strip())
        except OSError:
            pass
        return bounded >= names

    campaign = subprocess.Popen([PHISTRESS, "fuzz", "-j", "1", "--target", "parser", "-o", tmp_path / "out"],
                                stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    try:
        wait_until(look)
    finally:
        campaign.terminate()
        campaign.communicate()


def test_jobs_that_do_not_fit_get_a_warning(tmp_path):
    said = fuzz(tmp_path / "out", "--cmd", "true {}", *ONE_CASE, "--memory-limit", 1 << 24).stderr
    assert re.search(r"warning: -j 1 with --memory-limit 16777216 may take \d+ MB", said)


@x86_only
@pytest.mark.parametrize("limit, covered", [("--fsize=2000000000", True), ("--fsize=400000000", True),
                                            ("--fsize=10000000", False)])
def test_coverage_works_under_a_limit_on_file_size(tmp_path, limit, covered):
    said = run("prlimit", limit, PHISTRESS, "fuzz", trigger_seeds(tmp_path), "--seeds-only", "--target", "opt", "-j", 1,
               "-o", tmp_path / "out", *ONE_CASE, memory=None).stderr
    assert bool(progress(tmp_path / "out")["targets"]["opt"]["blocks"]) == covered
    assert ("without coverage" in said) != covered and kinds(tmp_path) == []


def kinds_from_case(directory, act, argument="", command="{out}", flags=(), more=(), **options):
    """Has a compiler turn a case into greedy.c, and the trivial programs into what they mean."""
    stray = build(directory / "stray", f'-DACT="{act}"', f'-DARGUMENT="{argument}"', *flags)
    compiler = script(directory / "compiler", f"""#!/bin/sh
if grep -q phi "$1"; then exec cp {stray} "$2"; fi
{llvm("llc")} -filetype=obj "$1" -o trivial.o && gcc -no-pie trivial.o -o "$2"
""")
    (directory / "mine.ini").write_text(f"[mine]\ncompile = {compiler} {{}} {{out}}\nrun = {command}\n")
    fuzz(directory / "out", "--targets", directory / "mine.ini", "--regions", 1, *ONE_CASE, *more, **options)
    return kinds(directory)


@pytest.mark.parametrize("act, command", [
    ("kill", "{out}"),
    ("tgkill", "{out}"),
    pytest.param("kill-i386", "{out}", marks=x86_only),
    pytest.param("kill-x32", "{out}", marks=x86_only),
    ("kill", f"qemu-{platform.machine()} {{out}}"),
    ("fork", "{out}"),
    ("socket", "{out}"),
])
def test_a_forbidden_call_is_a_wrong_result_and_does_nothing(tmp_path, bystander, act, command):
    assert kinds_from_case(tmp_path, act, bystander.pid, command) == ["wrong-result"]
    assert bystander.poll() is None


@pytest.mark.parametrize("act", ["write", "unlink"])
@pytest.mark.parametrize("command, expected", [
    ("{out}", ["wrong-result"]),
    pytest.param("timeout 60 {out}", [], marks=needs_landlock),
])
def test_a_case_cannot_change_a_file_outside_its_directory(tmp_path, act, command, expected):
    (tmp_path / "precious").write_text("kept")
    assert kinds_from_case(tmp_path, act, tmp_path / "precious", command) == expected
    assert (tmp_path / "precious").read_text() == "kept"


def test_a_case_behind_a_wrapper_cannot_signal_others(tmp_path, bystander):
    kinds_from_case(tmp_path, "kill", bystander.pid, "timeout 60 {out}")
    assert bystander.poll() is None


@pytest.mark.parametrize("act, flags", [
    ("powerless", []),
    ("signal-self", []),
    ("threads", []),
    ("modest", ["-fsanitize=address"]),
    pytest.param("write", [], marks=needs_landlock),
])
def test_a_case_may_do_what_harms_nothing(tmp_path, act, flags):
    assert kinds_from_case(tmp_path, act, "profile", flags=flags) == []


@needs_landlock
def test_a_hidden_file_of_one_case_does_not_convict_the_next(tmp_path):
    assert kinds_from_case(tmp_path, "write", ".profile", more=["--cases", 3]) == []
    assert progress(tmp_path / "out")["cases"] == 3


@x86_only
def test_a_32_bit_program_runs(tmp_path):
    (tmp_path / "exit.s").write_text(".globl _start\n_start: movl $1, %eax; movl $0, %ebx; int $0x80\n")
    run("gcc", "-m32", "-nostdlib", "-static", tmp_path / "exit.s", "-o", tmp_path / "narrow")
    assert kinds_from_case(tmp_path, "", command=f"sh -c '{tmp_path}/narrow && exec \"$0\"' {{out}}") == []


def test_confinement_can_be_switched_off(tmp_path):
    assert kinds_from_case(tmp_path, "write", tmp_path / "made", env=os.environ | {"PHISTRESS_CONFINE": "no"}) == []
    assert (tmp_path / "made").exists()
