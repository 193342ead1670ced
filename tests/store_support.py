"""What the tests of the campaign directory share: quick campaigns, a disk that fails, and comparing directories."""
import json
import os
import shutil

import pytest

from campaign_support import TRIGGER, command_for, findings, fuzz, progress, script
from support import ROOT, phistress, run, tool

OLD = ROOT / "tests/data/release-0.1.0"


def crashing(directory, variant=""):
    """The arguments of a campaign whose every case is one seed, on which its compiler crashes."""
    compiler, seed = directory / "tool", directory / f"seed{variant}.ll"
    if not compiler.exists():
        script(compiler, '#!/bin/sh\ngrep -qs " switch i" "$1" && kill -SEGV $$\nexit 0\n')
    seed.write_text(TRIGGER.replace("unrelated", f"unrelated{variant}"))
    return [seed, *command_for(compiler), "--seeds-only", "--reduce-share", 0]


def crash(out, variant="", cases=1, **options):
    return fuzz(out, *crashing(out.parent, variant), "--cases", cases, **options)


def merge(*sources, into, **options):
    return phistress("corpus", "merge", *sources, "-o", into, **options)


def old_copy(name, directory):
    return shutil.copytree(OLD / name, directory / name)


def edit(finding, **fields):
    path = finding / "finding.json"
    path.write_text(json.dumps({**json.loads(path.read_text()), **fields}))


def snapshot(directory):
    return {path.relative_to(directory): path.read_bytes() for path in directory.rglob("*") if path.is_file()}


def cases_in(*directories):
    """The text of every case and reduced case, wherever it lies."""
    return sorted(path.read_text() for directory in directories for stem in ("case", "reduced")
                  for path in directory.glob(f"findings/**/{stem}.ll"))


def totals(out):
    """The cases that were run, and how often each signature was met."""
    return progress(out)["cases"], {finding["signature"]: finding["count"] for finding in findings(out)}


@pytest.fixture(scope="session", name="disk")
def disk_fixture(tmp_path_factory):
    """Gives the environment for running on the disk of tests/tools/disk.c."""
    library = tmp_path_factory.mktemp("disk") / "disk.so"
    run(tool("gcc"), "-D_GNU_SOURCE", "-shared", "-fPIC", ROOT / "tests/tools/disk.c", "-o", library)
    return lambda **faults: {**os.environ, "LD_PRELOAD": str(library), "ASAN_OPTIONS": "verify_asan_link_order=0",
                             **{f"DISK_{name.upper()}": str(value) for name, value in faults.items()}}
