"""Wrapped functions: bare functions in a program that checks them."""
import re

import pytest

from programs import status_by_route
from support import llvm, llvm_rejection, phistress, run

PATTERNS = [line.split()[0] for line in phistress("list", "patterns").stdout.splitlines()]


def wrapped(path, count, *options):
    phistress("gen", "--functions", count, "--main", "--seed", 1, *options, "-o", path)
    return path


def test_llvm_gives_the_programs_answer_and_no_call_is_undefined(tmp_path):
    program = wrapped(tmp_path / "case.ll", 200)
    assert len(re.findall(r"^define .* @f\d+\(", program.read_text(), re.M)) == 200
    assert phistress("run", "--every-target", program).stdout.endswith("returned 0\n")
    run(llvm("lli"), "-O0", program, memory=None)


@pytest.mark.parametrize("route", ["gcc-sanitized", "gimple-O2", *[
    pytest.param(route, marks=pytest.mark.extended) for route in ("clang-sanitized", "clang", "gcc", "mlir")]])
def test_other_languages_give_it_too(route, tmp_path):
    assert status_by_route(route, wrapped(tmp_path / "case.ll", 100)) == 0


@pytest.mark.parametrize("old, new", [(" = add nsw ", " = sub "), (" = icmp slt ", " = icmp sge "),
                                      ("store i32 %", "store i32 0, ptr @trace\n;")])
def test_the_checksum_sees_results_and_memory(old, new, tmp_path):
    text = wrapped(tmp_path / "case.ll", 30).read_text()
    spoiled = re.sub(r"^define [^\n]* @f\d+\(.*?^}", lambda body: body[0].replace(old, new), text, flags=re.M | re.S)
    assert spoiled != text and phistress("run", "-", input=spoiled, status=None).stdout.split()[-1] != "0"


def test_a_function_is_the_same_alone_as_in_a_batch(tmp_path):
    """A finding's command to make its case again relies on it."""
    batch = wrapped(tmp_path / "batch.ll", 20, "--pattern", "final-values").read_text()
    body, seed = re.findall(r"^(define [^\n]* @f(\d+)\(.*?^})", batch, re.M | re.S)[-1]
    assert body in phistress("gen", "--functions", 1, "--main", "--pattern", "final-values", "--seed", seed).stdout


def test_the_typed_dialect_suits_llvm_14(tmp_path):
    program = wrapped(tmp_path / "case.ll", 100, "--llvm-version", 14, "--dialect", "typed")
    assert not llvm_rejection(program, 14)


def test_every_pattern_gives_a_program_or_says_that_it_cannot(tmp_path):
    made = 0
    for pattern in PATTERNS:
        result = phistress("gen", "--functions", 3, "--main", "--pattern", pattern, "--seed", 1, status=None)
        assert result.returncode == 0 or (result.returncode == 2 and result.stderr), pattern
        made += result.returncode == 0 and phistress("run", "-", input=result.stdout).stdout.endswith("returned 0\n")
    assert made > 0.8 * len(PATTERNS)
