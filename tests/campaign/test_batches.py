"""Batches of wrapped functions: one compilation checks many, and one that fails is split."""
import re
import shlex

from campaign_support import findings, fuzz, progress, repro_status, script
from support import llvm, phistress

WRAPPED = re.compile(r"^define .* @f\d+\(", re.M)


def campaign(directory, before):
    """Runs 48 cases, so that a batch has 12 functions. `before` is run ahead of llc, on batches alone."""
    (directory / "t.ini").write_text("[a]\ncompile = llc -O0 -filetype=obj {} -o case.o\n"
                                     "link = gcc -no-pie case.o -lm -o {out}\nrun = {out}\n")
    llc = script(directory / "llc", f"#!/bin/sh\nif grep -qs '^define.* @f[0-9]' case.ll; then {before}; fi\n"
                                    f'exec {shlex.quote(llvm("llc"))} "$@"\n')
    fuzz(directory / "out", "--targets", directory / "t.ini", "--tool", f"llc={llc}", "--cases", 48, "--unguided",
         "--reduce-share", 0)
    return findings(directory / "out")


def test_one_compilation_checks_many_functions_and_each_counts(tmp_path):
    log = tmp_path / "sizes.txt"
    assert campaign(tmp_path, f"grep -c '^define.* @f[0-9]' case.ll >>{log}") == []
    sizes = [int(size) for size in log.read_text().split()]
    assert sizes[0] == 12 and sum(sizes) <= progress(tmp_path / "out")["cases"] == 48


def test_a_wrong_result_is_narrowed_to_its_function(tmp_path):
    victim = tmp_path / "victim.txt"
    [finding] = campaign(tmp_path, f"""
        [ -f {victim} ] || grep -o '@f[0-9][0-9]*(' case.ll | sed -n 7p >{victim}
        ! grep -qFf {victim} case.ll || sed -i 's/i32 0, i32 42/i32 42, i32 0/' case.ll""")
    case = (finding["path"] / "case.ll").read_text()
    assert finding["kind"] == "wrong-result" and repro_status(finding["path"]) == 1
    assert len(WRAPPED.findall(case)) == 1 and victim.read_text().strip() in case
    again = phistress(*shlex.split(finding["regenerate"])[1:]).stdout
    assert again == case


def test_a_crash_that_takes_several_functions_is_kept_whole(tmp_path):
    [finding] = campaign(tmp_path, "[ $(grep -c '^define.* @f[0-9]' case.ll) -lt 5 ] || kill -SEGV $$")
    assert finding["kind"] == "crash" and len(WRAPPED.findall((finding["path"] / "case.ll").read_text())) == 6
