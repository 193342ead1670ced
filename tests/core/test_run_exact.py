"""`phistress run` where no answer holds on every target: the exact mode, under the file's own data layout."""
import pytest

from support import SHARED, llvm, phistress, run, tool
from test_known import DISAGREEING, UNSUPPORTED, calling
from test_run import UNDEFINED, program

LIBRARY = """
@format = constant [7 x i8] c"%d %s\\0A\\00"
@text = constant [3 x i8] c"hi\\00"
declare i32 @printf(ptr, ...)
declare i32 @puts(ptr)
declare i32 @putchar(i32)
declare void @exit(i32)
declare void @abort()
"""
PRINT = "%printed = call i32 @puts(ptr @text); "


def outcome(text, *options):
    result = phistress("run", "-", *options, input=text, status=None)
    assert result.returncode == (0 if result.stdout.endswith("returned 0\n") else 1), result.stderr
    assert ("data layout, and other" in result.stderr) <= result.stdout.splitlines()[-1].startswith("returned")
    return result


def last_line(text, *options):
    return outcome(text, *options).stdout.splitlines()[-1]


def test_an_answer_for_every_target_comes_without_a_note():
    result = outcome(program("%r = add i32 1, 2"))
    assert (result.stdout, result.stderr) == ("returned 3\n", "")


@pytest.mark.parametrize("layout, status, note", [("e", 2, "file's own"), ("E", 0, "file's own"), ("", 2, "default")])
def test_any_other_answer_says_whose_layout_it_holds_under(layout, status, note):
    text = f'target datalayout = "{layout}"\n' + program("%b = load i8, ptr @word; %r = zext i8 %b to i32")
    result = outcome(text)
    assert result.stdout == f"returned {status}\n" and note in result.stderr
    assert last_line(text, "--every-target").startswith("unsupported")


@pytest.mark.parametrize("layout, ending", [("p:64:64", "returned 258"), ("p:32:32", "undefined"), ("", "unsupported")])
def test_only_a_stated_layout_settles_sizes(layout, ending):
    body = "%p = getelementptr i8, ptr @pointers, i32 8; %q = load ptr, ptr %p; %r = load i32, ptr @word"
    assert last_line(f'target datalayout = "{layout}"\n' + program(body)).startswith(ending)


@pytest.mark.parametrize("body, printed", [
    ("%r = call i32 (ptr, ...) @printf(ptr @format, i32 -7, ptr @text)", "-7 hi\nreturned 6\n"),
    ("call i32 @putchar(i32 65)", "A\nreturned 0\n"),
    (PRINT + "call void @exit(i32 3)", "hi\nreturned 3\n"),
    (PRINT + "call void @abort()", "hi\nstopped: "),
    (PRINT + "%x = udiv i32 1, 0", "hi\nundefined: @main: %x = udiv: "),
    (PRINT + "%x = call i32 @library()", "hi\nunsupported: "),
    (PRINT + "br label %x; x:; br label %x; y:", "hi\nout of fuel: "),
])
def test_what_the_program_prints_comes_before_its_ending(body, printed):
    assert outcome(program(body) + LIBRARY, "--fuel", 100000).stdout.startswith(printed)


# The every-target mode stops at these as undefined, but they need not be.
LEGAL = {"branch on a freeze", "frozen status", "undef checksum", "shift by undef", "misaligned object", "padding"}
NOT_MODELLED = {"call of data", "call of another type", "nuw, going back"}


@pytest.mark.parametrize("name", UNDEFINED)
def test_only_what_is_surely_undefined_is_called_so(name):
    endings = ("unsupported", "returned") if name in LEGAL else ("undefined",)
    assert last_line(program(UNDEFINED[name][0])).startswith(endings + ("unsupported",) * (name in NOT_MODELLED))


def test_a_divisor_that_cannot_be_zero_is_not_undefined():
    assert not last_line(program("%d = or i32 undef, 1; %x = udiv i32 1, %d")).startswith("undefined")


@pytest.mark.parametrize("body, ending", [
    ("%r = load i32, ptr @word, !range !{i32 0, i32 259}", "returned 258"),
    ("%r = load i32, ptr @word, !range !{i32 0, i32 258}", "undefined"),
    ("%r = call i32 @read(ptr nonnull align 4 @word)", "returned 258"),
    ("%r = call i32 @pure()", "undefined"),
])
def test_promises_are_checked(body, ending):
    assert last_line(program(body)).startswith(ending)


# These are matters of layout, or of code that runs, and so are for the exact mode to judge.
MODELLED = {"p:16:16", "i32:64", "msp430", "ghccc", "cc is", "fastcc is", "nest", "alignstack", "!fpmath", "!made.up"}


@pytest.mark.parametrize("reason", sorted(UNSUPPORTED.keys() - MODELLED))
def test_what_acts_without_being_executed_is_still_unsupported(reason):
    assert last_line(UNSUPPORTED[reason]).startswith("unsupported")


@pytest.mark.parametrize("header, call", DISAGREEING)
def test_a_call_that_disagrees_with_its_callee_never_returns(header, call):
    assert last_line(calling(header, call)).startswith(("unsupported", "undefined"))


@pytest.mark.skipif(not (SHARED / "faults").is_dir(), reason="needs the shared files")
def test_the_known_false_alarms_do_not_return():
    paths = list((SHARED / "faults/false-alarms").glob("*.ll"))
    assert paths and not [path for path in paths if last_line(path.read_text()).startswith("returned")]


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("seed", [1, 2, 3, 4])
def test_a_csmith_program_prints_what_it_does_natively(seed, level, tmp_path):
    run(tool("csmith"), "--seed", seed, "--max-funcs", 4, "-o", "program.c", cwd=tmp_path)
    run(llvm("clang"), "-w", level, "-I/usr/include/csmith", "-S", "-emit-llvm", "program.c", cwd=tmp_path)
    run(llvm("clang"), "-w", "program.ll", "-o", "native", cwd=tmp_path)
    native = run(tmp_path / "native", timeout=60).stdout
    assert native.startswith("checksum = ")
    assert phistress("run", tmp_path / "program.ll").stdout == native + "returned 0\n"
