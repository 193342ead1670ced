"""Reading and writing .ll: losslessness, the verifier and the statistics, each held against LLVM."""
import json
import random
import re
import struct

import pytest

from support import (BUILD, LLVM_VERSION, ROOT, SHARED, files_in, llvm, llvm_rejection, needs_shared, phistress, run,
                     tool)

SYNTAX = ROOT / "tests/data/text/syntax.ll"
needs_new_llvm = pytest.mark.skipif(LLVM_VERSION < 19, reason="the syntax is newer than this LLVM")

EXCEPTIONS = """
struct Guard { Guard(); ~Guard(); };
struct Big { long words[9]; };
int risky(int); Big make(Big);
int retry(int n, long double scale, _Atomic int *count) {
    int total = 0;
    for (int i = 0; i < n; i++) {
        Guard guard;
        try { total += risky(i) * scale + make(Big{{i}}).words[1]; }
        catch (int code) { total -= risky(code); ++*count; }
        catch (...) { throw; }
    }
    return total;
}
int interpret(unsigned char *code) {
    static void *labels[] = {&&add, &&scale, &&stop};
    int value = 0;
    goto *labels[*code++];
    add: value++; goto *labels[*code++];
    scale: value *= 3; goto *labels[*code++];
    stop: return value;
}
"""


def reprint(mode, path):
    return run(BUILD / "tests/reprint", mode, path, memory=None, errors="surrogateescape").stdout


def as_llvm_sees_it(text):
    """The order of predecessors in a comment follows use lists, which an edit does not keep."""
    printed = run(llvm("opt"), "-S", input=text, errors="surrogateescape").stdout
    return re.sub(r" *; preds = .*", "", printed)


def stats(*paths):
    return [json.loads(line) for line in phistress("stats", "--json", *paths).stdout.splitlines()]


def assert_read_faithfully(path, modes=("edited", "model")):
    assert phistress("convert", path, text=False).stdout == path.read_bytes()
    assert phistress("check", path).stderr == ""
    text = path.read_text(errors="surrogateescape")
    changed = {reprint(mode, path) for mode in modes} - {text}
    assert {as_llvm_sees_it(each) for each in changed} <= {as_llvm_sees_it(text)}, path


@needs_new_llvm
def test_awkward_syntax_is_the_same_module_by_every_path():
    assert_read_faithfully(SYNTAX)
    assert "unknown type" not in reprint("opaque", SYNTAX)


def test_an_edited_function_keeps_the_bytes_of_what_is_untouched():
    assert reprint("edited", SYNTAX) == SYNTAX.read_text()


@needs_new_llvm
def test_a_blockaddress_follows_its_block_when_numbers_move(tmp_path):
    shifted = tmp_path / "shifted.ll"
    shifted.write_text(reprint("shifted", SYNTAX))
    assert "blockaddress(@jump, %2)" in shifted.read_text()
    assert llvm_rejection(shifted) == ""


@pytest.mark.parametrize("options", ["-O0", "-O2 -g", "-O0 -g --target=x86_64-pc-windows-msvc"])
def test_compiler_output_is_the_same_module_by_every_path(options, tmp_path):
    path = tmp_path / "out.ll"
    run(llvm("clang"), "-xc++", "-", *options.split(), "-S", "-emit-llvm", "-o", path, input=EXCEPTIONS)
    assert_read_faithfully(path)


@pytest.mark.extended
@pytest.mark.parametrize("options", ["-Copt-level=0 -g", "-Copt-level=2"])
def test_rustc_output_is_read_whole(options, tmp_path):
    source = 'fn main() { let mut a: Vec<_> = std::env::args().collect(); a.sort(); println!("{:?}", a); }'
    path = tmp_path / "out.ll"
    run(tool("rustc"), "-", *options.split(), "--emit=llvm-ir", "-o", path, input=source, memory=None)
    assert_read_faithfully(path)


@needs_shared
@needs_new_llvm
def test_public_files_are_read_whole_and_keep_their_bytes():
    modern = files_in(SHARED / "ll/modern") + [SHARED / "ll/hazards.ll"]
    assert phistress("check", *modern).stderr == ""
    everything = modern + files_in(SHARED / "ll/legacy") + files_in(SHARED / "ll/shapes", "**/*.ll")
    counts = stats(*everything)
    assert 100 * sum(each["frozen_functions"] for each in counts) <= sum(each["functions"] for each in counts)
    for path in everything:
        assert phistress("convert", path, text=False).stdout == path.read_bytes(), path


@needs_shared
@needs_new_llvm
@pytest.mark.parametrize("step", [8, pytest.param(1, marks=pytest.mark.extended)])
def test_public_files_are_the_same_module_by_every_path(step):
    for path in files_in(SHARED / "ll/modern")[::step]:
        assert_read_faithfully(path)


@needs_shared
def test_check_rejects_every_public_invalid_file():
    for path in files_in(SHARED / "ll/invalid"):
        assert re.search(rf"{re.escape(path.name)}:\d+: in @", phistress("check", path, status=1).stderr)


def test_generated_cases_read_back_fully_modelled(tmp_path):
    phistress("gen", "--seed", 1, "--count", 40, "-o", tmp_path / "cases")
    for path in files_in(tmp_path / "cases"):
        assert reprint("opaque", path) == ""
        assert reprint("model", path) == path.read_text()


def test_floats_are_written_as_llvm_writes_them(tmp_path):
    numbers = [0.0, -0.0, 1.0, 0.1, -2.5, 123456.0, 1234567.0, 999999.0, 1e6, 1e15, 0.125, 0.333333, 1 / 3, 2.0 ** -10]
    path = tmp_path / "floats.ll"
    path.write_text("".join(f"@g{index} = global double 0x{struct.pack('>d', number).hex().upper()}\n"
                            for index, number in enumerate(numbers)))
    expected = [line for line in as_llvm_sees_it(path.read_text()).splitlines() if line.startswith("@")]
    assert reprint("model", path).splitlines() == expected


def test_floats_keep_their_bits_through_the_model(tmp_path):
    choice = random.Random(1)
    doubles = [float(f"{choice.randrange(10 ** 7)}e{choice.randrange(-30, 30)}") for _ in range(2000)]
    singles = [struct.unpack("f", struct.pack("I", choice.getrandbits(31) % 0x7F800000 >> choice.randrange(20)))[0]
               for _ in range(500)]
    path = tmp_path / "floats.ll"
    path.write_text("".join(f"@{kind}{index} = global {kind} {number:.17e}\n" for kind, numbers in
                            (("double", doubles), ("float", singles)) for index, number in enumerate(numbers)))
    assert "00000000000e" not in reprint("model", path)
    assert_read_faithfully(path)


FAULTS = {
    "vector of vectors": ("%v = freeze <2 x <2 x i32>> undef ;!\nret void", "a vector's elements"),
    "entry missing": ("br i1 %c, label %j, label %b\nb: br label %j\nj: %p = phi i32 [ 0, %b ] ;!\nret void",
                      "0 entries for %a"),
    "entry repeated": ("br label %j\nj: %p = phi i32 [ 0, %a ], [ 0, %a ] ;!\nret void", "2 entries for %a"),
    "not a predecessor": ("br label %j\nj: %p = phi i32 [ 0, %a ], [ 0, %j ] ;!\nret void", "does not branch"),
    "unequal duplicates": ("br i1 %c, label %j, label %j\nj: %p = phi i32 [ 0, %a ], [ undef, %a ] ;!\nret void",
                           "differ"),
    "phi after non-phi": ("br label %j\nj: %x = add i32 1, 1\n%p = phi i32 [ 0, %a ] ;!\nret void", "non-phi"),
    "entry of another type": ("br label %j\nj: %p = phi i32 [ %c, %a ] ;!\nret void", "two different types"),
    "constant of another type": ("br label %j\nj: %p = phi i32 [ null, %a ] ;!\nret void", "not a pointer"),
    "use not dominated": ("br i1 %c, label %j, label %b\nb: %x = add i32 1, 1 br label %j\n"
                          "j: %y = add i32 %x, 1 ;!\nret void", "%x does not dominate"),
    "entry not dominated": ("br label %j\nj: %p = phi i32 [ %x, %a ] ;!\n%x = add i32 1, 1 ret void", "from %a"),
    "own value": ("%x = add i32 %x, 1 ;!\nret void", "its own value"),
    "branch to entry": ("br label %a ;!", "entry block"),
    "numbers going back": ("%0 = add i32 1, 1\n%0 = add i32 1, 1 ;!\nret void", "out of order"),
    "name defined twice": ("%c = add i32 1, 1 ;!\nret void", "defined twice"),
    "undefined label": ("br label %nowhere ;!", "never defined"),
    "no terminator": ("%x = add i32 1, 1 ;!\nb: ret void", "terminator"),
    "duplicate case": ("switch i1 %c, label %j [ i1 1, label %j i1 true, label %j ] ;!\nj: ret void", "two cases"),
    "wrong result": ("ret i32 0 ;!", "operands of a ret"),
    "stray comma": ("%x = add i32 1,, 1 ;!\nret void", "expected a value"),
    "unwinding to no pad": ("invoke i32 @g() to label %j unwind label %b ;!\nj: ret void\nb: ret void", "no pad"),
    "branch to a pad": ("br label %b ;!\nb: %e = landingpad i8 cleanup ret void", "may not enter"),
    "result on the unwind edge": ("%x = invoke i32 @g() to label %j unwind label %b\nj: ret void\n"
                                  "b: %p = phi i32 [ %x, %a ] ;!\n%e = landingpad i8 cleanup ret void", "dominate"),
}


@needs_new_llvm
@pytest.mark.parametrize("name", FAULTS)
def test_check_names_the_line_and_cause_of_what_llvm_rejects(name, tmp_path):
    body, cause = FAULTS[name]
    text = f"declare i32 @g()\n\ndefine void @f(i1 %c) personality ptr @g {{\na:\n{body}\n}}\n"
    path = tmp_path / "bad.ll"
    path.write_text(text)
    assert llvm_rejection(path)
    line = text[:text.index(";!")].count("\n") + 1
    message = phistress("check", path, status=1).stderr
    assert f"bad.ll:{line}: in @f: " in message and cause in message


@pytest.mark.parametrize("parameter", ["void", "void noundef", "i32 (i8) %f"])
def test_a_parameter_must_have_a_type_that_a_value_can(tmp_path, parameter):
    (tmp_path / "bad.ll").write_text(f"\ndefine void @f({parameter}) {{\n  ret void\n}}\n")
    assert llvm_rejection(tmp_path / "bad.ll")
    assert "bad.ll:2: in @f: a parameter cannot" in phistress("check", tmp_path / "bad.ll", status=1).stderr


def test_a_function_that_is_defined_twice_is_invalid_and_is_not_compared_with_its_namesake(tmp_path):
    path = tmp_path / "twice.ll"
    path.write_text("define i8 @f() {\n  ret i8 0\n}\ndefine i8 @f() {\n  ret i8 1\n}\n")
    assert llvm_rejection(path)
    assert "twice.ll:1: in @f: its name is declared again" in phistress("check", path, status=1).stderr
    assert ": wrong" not in phistress("compare", path, path, status=None).stdout


def test_an_intrinsic_cannot_be_defined(tmp_path):
    (tmp_path / "bad.ll").write_text("\ndefine void @llvm.made.up() {\n  ret void\n}\n")
    assert llvm_rejection(tmp_path / "bad.ll")
    message = phistress("check", tmp_path / "bad.ll", status=1).stderr
    assert "bad.ll:2: in @llvm.made.up: an intrinsic cannot be defined" in message


def test_a_function_with_an_unknown_instruction_is_frozen_and_the_rest_is_read(tmp_path):
    path = tmp_path / "future.ll"
    path.write_text("define void @new() {\n  teleport i32 1\n  ret void\n}\ndefine void @old() {\n  ret void\n}\n")
    counts, = stats(path)
    assert (counts["functions"], counts["frozen_functions"], counts["blocks"]) == (2, 1, 1)
    assert counts["frozen"] == [{"function": "new", "line": 2, "invalid": False,
                                 "reason": "expected an instruction, found 'teleport'"}]
    assert "@new was not checked" in phistress("check", path).stderr
    assert reprint("edited", path) == path.read_text()


def test_nesting_past_the_limit_freezes_a_function(tmp_path):
    path = tmp_path / "deep.ll"
    path.write_text("define void @f() {\n  %x = alloca " + "[1 x " * 100000 + "i8" + "]" * 100000 + "\n  ret void\n}\n")
    assert "nest more than 256 deep" in phistress("stats", path).stdout


@needs_shared
@pytest.mark.parametrize("name, blocks, phis, widest, fullest", [
    ("loop-nest", 39, 6, 2, 1), ("mesh", 158, 377, 34, 18), ("induction", 51, 37, 2, 5),
    ("state-machine", 74, 16, 12, 4), ("wide-join", 6, 32, 4, 32)])
def test_stats_of_the_reference_shapes(name, blocks, phis, widest, fullest):
    counts, = stats(SHARED / f"ll/shapes/{name}.ll")
    assert [counts[key] for key in ("blocks", "phis", "max_fan_in", "max_phis_per_block")] == [
        blocks, phis, widest, fullest]
    assert counts["irreducible"] == (name == "mesh")


@needs_new_llvm
def test_loops_are_counted_as_llvm_counts_them(tmp_path):
    for shape in ("random", "mixed"):
        phistress("gen", "--shape", shape, "--seed", 7, "--count", 12, "-o", tmp_path / shape)
    paths = files_in(tmp_path, "*/*.ll")
    for path, counts in zip(paths, stats(*paths), strict=True):
        printed = run(llvm("opt"), "-passes=print<loops>,print<cycles>", "-disable-output", path).stderr
        depths = [int(depth) for depth in re.findall(r"Loop at depth (\d+)", printed)]
        assert (counts["loops"], counts["max_loop_depth"]) == (len(depths), max(depths, default=0)), path
        assert counts["irreducible"] == bool(re.search(r"entries\([^ )]+ ", printed)), path


def test_a_nest_deeper_than_any_stack_is_measured(tmp_path):
    depth = 100000
    path = tmp_path / "nest.ll"
    heads = "".join(f"h{i}: br label %h{i + 1}\n" for i in range(depth))
    tails = "".join(f"t{i + 1}: br i1 %c, label %h{i}, label %t{i}\n" for i in range(depth))
    path.write_text(f"define void @f(i1 %c) {{ br label %h0\n{heads}h{depth}: br label %t{depth}\n"
                    f"{tails}t0: ret void }}")
    assert stats(path)[0]["max_loop_depth"] == depth
    phistress("check", path)
