"""The Makefile's promises, and those of the command line as a whole."""
import os
import re
import shutil

from support import ROOT, phistress, run

CLEAN_ENVIRONMENT = {name: value for name, value in os.environ.items()
                     if name not in ("MAKEFLAGS", "MFLAGS", "MAKELEVEL", "LLVM_CONFIG")}


def test_every_command_is_in_the_overview_and_has_help():
    overview = phistress("--help").stdout
    for command in "gen mutate convert check run stats fuzz reduce scale corpus report list".split():
        assert f"\n  {command} " in overview
        assert phistress(command, "--help").stdout.startswith(f"usage: phistress {command}")
        assert "--no-such-flag" in phistress(command, "--no-such-flag", status=2).stderr
    assert "unknown command 'frob'" in phistress("frob", status=2).stderr


def test_make_help_names_the_targets():
    text = run("make", "-C", ROOT, "help", env=CLEAN_ENVIRONMENT).stdout
    for name in "deps deps-all fuzz test test-all lint bench install LLVM_CONFIG TIME".split():
        assert f"\n  {name} " in text


def test_deps_finishes_before_the_other_goals_are_planned(tmp_path):
    shutil.copy(ROOT / "Makefile", tmp_path)
    (tmp_path / "scripts").mkdir()
    (tmp_path / "scripts/deps").write_text("#!/bin/sh\nsleep 1\necho present >installed\n")
    (tmp_path / "scripts/deps").chmod(0o755)
    (tmp_path / "scripts/make").mkdir()
    (tmp_path / "scripts/make/core.mk").write_text("FOUND := $(shell cat installed)\nfuzz:\n\t@echo tools $(FOUND)\n")
    assert run("make", "-j4", "-C", tmp_path, "fuzz", "deps", env=CLEAN_ENVIRONMENT).stdout.count("tools present") == 1


def test_without_apt_deps_lists_what_is_needed(tmp_path):
    for name in ("dirname", "awk", "sed"):
        (tmp_path / name).symlink_to(shutil.which(name))
    text = run(ROOT / "scripts/deps", "base", env={"PATH": str(tmp_path)}).stdout
    assert "no apt" in text and "llvm-22-dev" in text and "libxxhash-dev" in text


def test_the_include_check_catches_a_layer_that_looks_ahead(tmp_path):
    (tmp_path / "core/ir").mkdir(parents=True)
    (tmp_path / "core/ir/a.c").write_text('#include "core/base/span.h"\n')
    run(ROOT / "scripts/check-includes", cwd=tmp_path)
    (tmp_path / "core/ir/a.c").write_text('#include "gen/gen.h"\n')
    assert "gen/gen.h" in run(ROOT / "scripts/check-includes", cwd=tmp_path, status=1).stdout


def test_deps_all_installs_every_package_that_a_tools_row_names():
    named = set(re.findall(r'\.package = "([^"]+)"', (ROOT / "harness/catalog/tools.c").read_text()))
    listed = re.findall(r"^(?:base|all) +(\S+)", (ROOT / "scripts/packages").read_text(), re.M)
    listed += re.search(r"scripts/deps-conda (.*)", (ROOT / "Makefile").read_text())[1].split()
    assert named and named <= {package.replace("@LLVM@", "@") for package in listed}
