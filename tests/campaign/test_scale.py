"""`phistress scale`, against tools whose growth is planted."""
import json
import re
from xml.etree import ElementTree

import pytest

from support import IS_SANITIZED, phistress, run, tool

measures_memory = pytest.mark.skipif(IS_SANITIZED, reason="a child's peak starts at the sanitized parent's size")

# Spends what its file's size asks for by its own CPU clock, so that the machine's speed and load do not matter.
PLANTED = r"""
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

int main(int count, char **words) {
    struct stat file;
    if (stat(words[1], &file))
        return 1;
    double n = file.st_size / 2e5, seconds = SECONDS;
    size_t bytes = (size_t)((MEGABYTES) * (1 << 20)) + 1;
    volatile char *memory = malloc(bytes);
    for (size_t i = 0; i < bytes; i += 4096)
        memory[i] = 1;
    while (clock() < (0.02 + seconds) * CLOCKS_PER_SEC)
        continue;
    if (strcmp(words[count - 1], "-time-passes") == 0)
        fprintf(stderr, "   ---User Time---   ---Wall Time---  --- Name ---\n"
                "   %.4f ( 60.0%%)   0.1000 ( 60.0%%)  SteadyPass\n"
                "   %.4f ( 40.0%%)   0.1000 ( 40.0%%)  Swelling<Pass> #2\n"
                "   %.4f (100.0%%)   0.2000 (100.0%%)  Total\n", 9 * n, seconds, 9 * n + seconds);
    return 0;
}
"""


def build(directory, seconds, megabytes="0"):
    (directory / "planted.c").write_text(PLANTED)
    run(tool("gcc"), f"-DSECONDS={seconds}", f"-DMEGABYTES={megabytes}", "planted.c", "-o", "opt-planted",
        cwd=directory)


def scale(directory, *options):
    result = phistress("scale", "--shape", "wide-join", "--grow", "phis", "--seed", 1, "--until", 1,
                       "--cmd", f"{directory}/opt-planted {{}}", "-o", directory / "out", *options)
    return result.stdout, sorted((directory / "out/findings").iterdir())


def exponent(table, cost):
    return float(re.search(cost + r" grows as size\^([\d.]+)", table)[1])


@pytest.mark.extended
def test_quadratic_time_is_a_finding_that_reproduces_until_it_is_fixed(tmp_path):
    build(tmp_path, "n * n")
    table, (finding,) = scale(tmp_path)
    fields = json.loads((finding / "finding.json").read_text())
    assert (fields["kind"], fields["pass"]) == ("slow", "Swelling<Pass>")
    assert 1.8 <= exponent(table, "time") <= 2.2
    assert phistress(*fields["regenerate"].split()[1:]).stdout == (finding / "case.ll").read_text()
    graph = ElementTree.parse(tmp_path / "out/scale.svg")
    assert "super-linear, in Swelling<Pass>" in "".join(graph.getroot().itertext())
    run(finding / "repro.sh", status=1)
    build(tmp_path, "n / 2")
    run(finding / "repro.sh", status=0)
    (tmp_path / "opt-planted").unlink()
    run(finding / "repro.sh", status=125)


@measures_memory
def test_linear_growth_after_a_slow_start_is_no_finding(tmp_path):
    build(tmp_path, "0.1 + n", "100 * n")
    table, findings = scale(tmp_path)
    assert findings == [] and "super-linear" not in table
    assert 0.8 <= exponent(table, "time") <= 1.2 and 0.8 <= exponent(table, "memory") <= 1.2


# When a run takes --until, two sizes stand clear of the noise. The second limit leaves no room for a third above them.
@pytest.mark.parametrize("megabytes, limit", [pytest.param("100 * n * n", 2048, marks=pytest.mark.extended),
                                              ("300 * n * n", 400)])
@measures_memory
def test_quadratic_memory_is_a_finding_that_reproduces_until_it_is_fixed(tmp_path, megabytes, limit):
    build(tmp_path, "n", megabytes)
    table, findings = scale(tmp_path, "--memory-limit", limit)
    finding, = (path for path in findings if "super-linear memory" in (path / "finding.json").read_text())
    assert 1.8 <= exponent(table, "memory") <= 2.2
    run(finding / "repro.sh", status=1)
    build(tmp_path, "0", "20 * n")
    run(finding / "repro.sh", status=0)


def test_a_crash_at_a_large_size_is_a_finding(tmp_path):
    build(tmp_path, "n > 1 ? *(volatile int *)0 : 0")
    _, (finding,) = scale(tmp_path)
    assert json.loads((finding / "finding.json").read_text())["kind"] == "crash"
    run(finding / "repro.sh", status=1)


def test_a_finding_without_its_case_is_made_again_by_gen_and_by_nothing_else(tmp_path):
    build(tmp_path, "n > 1 ? *(volatile int *)0 : 0")
    _, (finding,) = scale(tmp_path, "--with", "lcssa", "--types", "i1,i32,i64,ptr")
    case, fields = (finding / "case.ll").read_text(), json.loads((finding / "finding.json").read_text())
    (finding / "case.ll").unlink()
    assert "FAILS" in phistress("corpus", "replay", finding, status=1).stdout
    phistress("corpus", "export", finding, "--no-replay", "-o", tmp_path / "lit")
    assert case in (tmp_path / "lit" / f"{finding.name}.ll").read_text()
    for command, cause in [(f"{fields['regenerate']} -o {tmp_path}/made", "does not describe a program"),
                           (f"touch {tmp_path}/made", "not a command of 'phistress gen'"),
                           ("phistress gen --shape wide-join --phis 999 --fan-in 999", "multiply to more than")]:
        (finding / "finding.json").write_text(json.dumps({**fields, "regenerate": command}))
        result = phistress("corpus", "replay", finding, status=2)
        assert cause in result.stdout + result.stderr and not (tmp_path / "made").exists()


@pytest.mark.parametrize("arguments, message", [
    (["--shape", "loop-nest", "--grow", "fan-in"], "cannot grow"),
    (["--grow", "height"], "cannot grow"),
    (["--shape", "blob"], "blob"),
    (["--target", "nothing"], "nothing"),
    (["stray"], "stray"),
])
def test_bad_usage_is_explained_and_makes_no_directory(tmp_path, arguments, message):
    assert message in phistress("scale", *arguments, cwd=tmp_path, status=2).stderr
    assert list(tmp_path.iterdir()) == []
