"""What C and GIMPLE promise a compiler: signed arithmetic, typed memory and restrict, only where the run keeps them."""
import re
from collections import Counter

import pytest

from programs import build_and_run, status_by_route
from support import files_in, phistress, tool

SIGNED_SUM = re.compile(r"\bs32 (\w+)[;,].*\1 = [^;]* \+ ", re.S)


def program(function, body):
    return f"{function}\ndefine i32 @main() {{\n{body}\n}}\n"


def written(text, language="gimple"):
    """The function @f."""
    source = phistress("convert", "-", "--emit", language, input=text).stdout
    return re.search(r"\n[^\n]* f_f\d+\([^;]*?\{\n.*?\n}", source, re.S)[0]


def status(text, directory, route):
    (directory / "case.ll").write_text(text)
    return status_by_route(route, directory / "case.ll")


def sum_of(argument):
    """The sum is used only where it has not overflowed."""
    return program("define i32 @f(i32 %x) noinline {\n%sum = add nsw i32 %x, 100\n%small = icmp slt i32 %x, 1000\n"
                   "%result = select i1 %small, i32 %sum, i32 7\nret i32 %result\n}",
                   f"%status = call i32 @f(i32 {argument})\nret i32 %status")


def test_nsw_is_signed_arithmetic(tmp_path):
    assert SIGNED_SUM.search(written(sum_of(-93))) and status(sum_of(-93), tmp_path, "gcc-sanitized") == 7
    assert "arith.addi" in (text := phistress("convert", "-", "--emit", "mlir", input=sum_of(-93)).stdout)
    assert "overflow<nsw>" in text


def test_an_nsw_that_makes_harmless_poison_stays_unsigned(tmp_path):
    text = sum_of(2 ** 31 - 1)
    assert not SIGNED_SUM.search(written(text)) and status(text, tmp_path, "gcc-sanitized") == 7


def test_a_third_of_the_arithmetic_of_default_cases_is_signed(tmp_path):
    phistress("gen", "--seed", 1, "--count", 60, "--emit", "gimple", "-o", tmp_path)
    signs = Counter()
    for function in (text for path in files_in(tmp_path, "*.c") for text in path.read_text().split(" GIMPLE ")[1:]):
        types = {name: kind for kind, name in re.findall(r"^    (\w+) (_\d+);", function, re.M)}
        signs.update(types[name][0] for name in re.findall(r"(_\d+) = [^;=]*? [-+*] [^;]*;", function))
    assert signs["s"] >= signs["u"] / 2 > 1000


def stores(second_type, second_address):
    """@f stores through two pointers, and reads the first back."""
    return program("@a = global [4 x i32] zeroinitializer\n@b = global [4 x i32] zeroinitializer\n"
                   "define i32 @f(ptr %p, ptr %q) noinline {\nstore i32 1, ptr %p\n"
                   f"store {second_type} zeroinitializer, ptr %q\n%back = load i32, ptr %p\nret i32 %back\n}}",
                   f"%status = call i32 @f(ptr @a, ptr {second_address})\nret i32 %status")


@pytest.mark.parametrize("route", ["gcc", "gimple-O2", "clang"])
@pytest.mark.parametrize("second_type, second_address, answer", [("i32", "@b", 1), ("i32", "@a", 0), ("float", "@a", 0),
                                                                 ("i16", "@a", 0)])
def test_aliases_keep_their_meaning_under_optimisation(route, second_type, second_address, answer, tmp_path):
    assert status(stores(second_type, second_address), tmp_path, route) == answer


def test_only_pointers_that_never_meet_are_restrict():
    assert "restrict" in written(stores("i32", "@b"), "c") and "restrict" not in written(stores("i32", "@a"), "c")


def test_arrays_and_structs_are_declared_as_such(tmp_path):
    text = program("@pair = global { i16, i64 } { i16 3, i64 4 }\n@row = global [3 x i32] [i32 1, i32 2, i32 5]",
                   "%at = getelementptr { i16, i64 }, ptr @pair, i32 0, i32 1\n%four = load i64, ptr %at\n"
                   "%index = lshr i64 %four, 1\n%cell = getelementptr [3 x i32], ptr @row, i64 0, i64 %index\n"
                   "%status = load i32, ptr %cell\nret i32 %status")
    source = phistress("convert", "-", "--emit", "c", input=text).stdout
    assert re.search(r"struct[^;]*u16[^}]*u64", source) and re.search(r"u32 row\w*\[3\]", source)
    assert [status(text, tmp_path, route) for route in ("gcc", "gimple-O2")] == [5, 5]


@pytest.mark.parametrize("route", ["gcc", "gimple"])
def test_code_that_never_runs_may_store_to_a_constant(route, tmp_path):
    text = program("@k = constant [2 x i8] [i8 1, i8 2]\ndefine void @f() {\nstore i8 7, ptr @k\nret void\n}",
                   "ret i32 3")
    assert status(text, tmp_path, route) == 3


VECTORS = program("define <4 x i32> @f(<4 x i32> %x) noinline {\n%y = mul <4 x i32> %x, %x\nret <4 x i32> %y\n}",
                  "%squares = call <4 x i32> @f(<4 x i32> <i32 1, i32 2, i32 3, i32 4>)\n"
                  "%status = extractelement <4 x i32> %squares, i32 2\nret i32 %status")


@pytest.mark.parametrize("language, options", [("c", []), ("gimple", ["-fgimple"])])
def test_gcc_sees_a_vector_operation(language, options, tmp_path):
    source, dump = tmp_path / "case.c", tmp_path / "dump.txt"
    phistress("convert", "-", "--emit", language, "-o", source, input=VECTORS)
    assert build_and_run(source, tool("gcc"), *options, f"-fdump-tree-fixup_cfg1={dump}").returncode == 9
    vectors = re.findall(r"^  (?:vector\(4\) .*|\w*x4\w*|v4\w*) (\S+);", dump.read_text(), re.M)
    assert any(re.search(rf" = {re.escape(name)} \* ", dump.read_text(), re.M) for name in vectors)


@pytest.mark.extended
def test_tcc_takes_vectors_too(tmp_path):
    assert status(VECTORS, tmp_path, "tcc") == 9
