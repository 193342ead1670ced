"""The interpreter: it agrees with lli, and gives a result only where every compiler and target must."""
import itertools
import math
import re

import pytest

from programs import PROGRAMS, edge_integers, with_answer
from support import MISMATCH, llvm, llvm_rejection, phistress, run

SYMBOLS = """
@word = global i32 258, align 4
@words = global [4 x i32] [i32 1, i32 2, i32 3, i32 4], align 16
@fixed = constant i32 1, align 4
@twin = unnamed_addr constant i32 1, align 4
@pair = global { i32, i64 } { i32 1, i64 2 }, align 8
@padded = global { i8, i32 } { i8 1, i32 2 }, align 4
@pointers = global [2 x ptr] [ptr @word, ptr @words]
@outside = external global i32
declare i32 @library()
define ptr @escape() {
  %slot = alloca i32
  store i32 1, ptr %slot
  ret ptr %slot
}
define i32 @read(ptr %p) {
  %x = load i32, ptr %p
  ret i32 %x
}
define i32 @forever(i32 %n) {
  %x = call i32 @forever(i32 %n)
  ret i32 %x
}
define i32 @strict(i32 noundef %x) {
  ret i32 0
}
define noundef i32 @vague() {
  ret i32 undef
}
define i32 @pure() #0 {
  store i32 0, ptr @word
  ret i32 0
}
define fastcc i32 @fast() {
  ret i32 0
}
attributes #0 = { nounwind memory(none) }
!0 = !{i32 0, i32 1}
"""


def program(body):
    """@main from lines joined by semicolons. It returns %r, or 0 if there is none."""
    result = "%r" if "%r =" in body else "0"
    return "define i32 @main() {\n" + body.replace("; ", "\n") + f"\nret i32 {result}\n}}\n" + SYMBOLS


def verdict(text, *options):
    result = phistress("run", "--every-target", "-", *options, input=text, status=None)
    assert result.returncode == (0 if result.stdout.endswith("returned 0\n") else 1), result.stderr
    return result.stdout.splitlines()[-1]


@pytest.mark.parametrize("name", PROGRAMS)
def test_agrees_with_lli_on_edge_cases(name, tmp_path):
    run(llvm("lli"), "-O0", with_answer(PROGRAMS[name](), tmp_path / "case.ll"))


def test_a_wrong_phi_entry_changes_the_checksum(tmp_path):
    path = with_answer(PROGRAMS["structures"](), tmp_path / "case.ll")
    right = phistress("run", path).stdout
    assert re.fullmatch(r"checksum \d+\nreturned 0\n", right) and right.split()[1] in path.read_text()
    path.write_text(path.read_text().replace("[ %d, %tail ]", "[ %c, %tail ]"))
    wrong = phistress("run", path, status=1).stdout
    assert wrong.endswith(f"returned {MISMATCH}\n") and wrong.split()[1] != right.split()[1]


BRANCH = "br i1 %c, label %x, label %x; x:"
SLOT = "%p = alloca i32; "
UNDEFINED = {
    "branch on poison": ("%c = xor i1 poison, true; " + BRANCH, "branched on is poison"),
    "branch on undef": ("%c = xor i1 undef, true; " + BRANCH, "undef"),
    "branch on a freeze": ("%c = freeze i1 poison; " + BRANCH, "freeze"),
    "switch on undef": ("switch i32 undef, label %x []; x:", "undef"),
    "indirectbr elsewhere": ("indirectbr ptr blockaddress(@main, %y), [label %x]; y:; br label %x; x:", "labels"),
    "unreachable": ("unreachable; x:", "unreachable"),
    "false assumption": ("call void @llvm.assume(i1 false)", "assumption"),
    "division by zero": ("%x = urem i32 1, 0", "by zero"),
    "division by zero in a lane": ("%x = sdiv <2 x i8> <i8 1, i8 1>, <i8 1, i8 0>", "by zero"),
    "division by undef": ("%x = udiv i32 1, undef", "may be zero"),
    "division overflow": ("%x = srem i7 -64, -1", "overflows"),
    "division of poison by -1": ("%x = sdiv i32 poison, -1", "may overflow"),
    "long shift": ("%r = lshr i32 1, 32", "poison"),
    "shift by undef": ("%x = shl i32 1, undef; %r = and i32 %x, 0", "poison"),
    "poison times zero": ("%r = mul i32 poison, 0", "poison"),
    "select on poison": ("%r = select i1 poison, i32 0, i32 0", "poison"),
    "float too large": ("%r = fptosi double 2147483648.0 to i32", "poison"),
    "negative float": ("%r = fptoui float -1.0 to i32", "poison"),
    "nnan": ("%x = fdiv nnan float 0.0, 0.0; %r = bitcast float %x to i32", "poison"),
    "ninf": ("%x = fdiv ninf float 1.0, 0.0; %r = bitcast float %x to i32", "poison"),
    "ninf on a phi": ("br label %x; x:; %f = phi ninf float [ 0x7FF0000000000000, %0 ]; %r = bitcast float %f to i32",
                      "poison"),
    "abs of the least": ("%r = call i32 @llvm.abs.i32(i32 -2147483648, i1 true)", "poison"),
    "cttz of zero": ("%r = call i32 @llvm.cttz.i32(i32 0, i1 true)", "poison"),
    "lane out of range": ("%r = extractelement <2 x i32> zeroinitializer, i32 2", "poison"),
    "insertion out of range": ("%v = insertelement <2 x i32> zeroinitializer, i32 0, i32 2; "
                               "%r = extractelement <2 x i32> %v, i32 0", "poison"),
    "poison lane of a mask": ("%v = shufflevector <1 x i32> <i32 0>, <1 x i32> <i32 0>, <1 x i32> poison; "
                              "%r = extractelement <1 x i32> %v, i32 0", "poison"),
    "frozen status": ("%r = freeze i32 undef", "status"),
    "undef checksum": ("%checksum.ok = icmp eq i32 undef, 0", "checksum"),
    "unwritten memory": (SLOT + "%r = load i32, ptr %p", "never written"),
    "one poison byte": ("store i8 poison, ptr @word; %r = load i32, ptr @word", "poison"),
    "padding": ("%p = getelementptr i8, ptr @padded, i32 1; %b = load i8, ptr %p; %r = zext i8 %b to i32", "undef"),
    "null": ("%x = load i32, ptr null", "null"),
    "past the end": ("%p = getelementptr i32, ptr @words, i32 4; store i32 0, ptr %p", "out of bounds"),
    "before the start": ("%p = getelementptr i8, ptr @words, i32 -1; store i8 0, ptr %p", "out of bounds"),
    "inbounds, out and back": ("%p = getelementptr inbounds i32, ptr @words, i32 5; "
                               "%q = getelementptr i32, ptr %p, i32 -5; %x = load i32, ptr %q", "poison"),
    "nuw, going back": ("%p = getelementptr i32, ptr @words, i32 1; "
                        "%q = getelementptr nuw i32, ptr %p, i32 -1; %x = load i32, ptr %q", "poison"),
    "misaligned offset": ("%p = getelementptr i8, ptr @words, i32 2; %x = load i32, ptr %p", "misaligned"),
    "misaligned object": ("%x = load i32, ptr @word, align 8", "misaligned"),
    "store to a constant": ("store i32 1, ptr @fixed", "constant"),
    "returned slot": ("%q = call ptr @escape(); " + SLOT + "%x = load i32, ptr %q", "lifetime"),
    "before its lifetime": (SLOT + "store i32 0, ptr %p; call void @llvm.lifetime.start.p0(i64 4, ptr %p)", "lifetime"),
    "after its lifetime": (SLOT + "call void @llvm.lifetime.end.p0(i64 4, ptr %p); store i32 0, ptr %p", "lifetime"),
    "long memset": ("call void @llvm.memset.p0.i32(ptr @word, i8 0, i32 5, i1 false)", "out of bounds"),
    "overlapping memcpy": ("%p = getelementptr i8, ptr @words, i32 4; "
                           "call void @llvm.memcpy.p0.p0.i32(ptr %p, ptr @words, i32 8, i1 false)", "overlap"),
    "tail call on the stack": (SLOT + "store i32 0, ptr %p; %x = tail call i32 @read(ptr %p)", "tail call"),
    "call of data": ("call void @word()", "not a function"),
    "call of another type": ("%x = call i32 @read(i32 0)", "another type"),
    "noundef parameter": ("%x = call i32 @strict(i32 undef)", "noundef"),
    "noundef result": ("%x = call i32 @vague()", "noundef"),
}

COMPARED = "; %r = zext i1 %c to i32"
UNSUPPORTED = {
    "address": ("%r = ptrtoint ptr @word to i32", "address"),
    "order of objects": ("%c = icmp ult ptr @word, @words" + COMPARED, "address"),
    "signed order": ("%p = getelementptr i8, ptr @word, i32 1; %c = icmp slt ptr @word, %p" + COMPARED, "address"),
    "just past an object": ("%p = getelementptr i8, ptr @word, i32 4; %c = icmp eq ptr %p, @words" + COMPARED,
                            "address"),
    "mergeable constants": ("%c = icmp eq ptr @fixed, @twin" + COMPARED, "address"),
    "distance between objects": ("%a = ptrtoint ptr @word to i32; %b = ptrtoint ptr @words to i32; %r = sub i32 %a, %b",
                                 "address"),
    "size of a pointer": ("%p = getelementptr ptr, ptr null, i32 1; %r = ptrtoint ptr %p to i32", "address"),
    "bytes of a pointer": ("%r = load i32, ptr @pointers", "address"),
    "byte offset of a pointer": ("%p = getelementptr i8, ptr @pointers, i32 8; %x = load ptr, ptr %p", "sizes"),
    "byte offset of an i64": ("%p = getelementptr i8, ptr @pair, i32 8; %x = load i32, ptr %p", "sizes"),
    "alignment of an i64": ("%p = getelementptr { i32, i64 }, ptr @pair, i32 0, i32 1; %x = load i64, ptr %p, align 8",
                            "sizes"),
    "byte order in memory": ("%b = load i8, ptr @word; %r = zext i8 %b to i32", "byte order"),
    "byte order of lanes": ("%r = bitcast <2 x i16> <i16 1, i16 2> to i32", "byte order"),
    "spare bits": (SLOT + "store i1 true, ptr %p; %b = load i8, ptr %p; %r = zext i8 %b to i32", "byte order"),
    "payload of a NaN": ("%f = fdiv float 0.0, 0.0; %r = bitcast float %f to i32", "NaN"),
    "payload through memory": ("store float 0x7FF8000000000000, ptr @word; %r = load i32, ptr @word", "NaN"),
    "sign of a NaN": ("%f = call float @llvm.copysign.f32(float 1.0, float 0x7FF8000000000000); "
                      "%r = bitcast float %f to i32", "NaN"),
    "subnormal float": ("%f = fmul float 0x3810000000000000, 0.5; %r = bitcast float %f to i32", "subnormal"),
    "fast-math": ("%f = fadd nsz float 0.0, 0.0", "fast-math"),
    "fast-math on a call": ("%f = call nnan float @library(float 0.0)", "fast-math"),
    "half arithmetic": ("%f = fadd half 0xH0000, 0xH0000", "half"),
    "very wide integer": ("%x = add i129 1, 1", "types"),
    "packed lanes in memory": ("store <8 x i1> zeroinitializer, ptr @word", "whole bytes"),
    "library function": ("%x = call i32 @library()", "@library is not defined"),
    "external global": ("%x = load i32, ptr @outside", "not known"),
    "assembly": ('call void asm "nop", ""()', "assembly"),
    "atomic": ("%x = load atomic i32, ptr @word seq_cst, align 4", "atomic accesses"),
    "byval": ("%x = call i32 @read(ptr byval(i32) @word)", "byval"),
    "endless recursion": ("%x = call i32 @forever(i32 0)", "deep"),
    "huge stack": ("%p = alloca i8, i32 100000000", "stack"),
    "promise in a group": ("%r = call i32 @pure()", "promise"),
    "promise at a call": ("%x = call i32 @read(ptr nonnull @word)", "promise"),
    "promise in metadata": ("%x = load i32, ptr @word, !range !0", "promise"),
    "another convention": ("%r = call i32 @fast()", "promise"),
}

RETURNED = {
    "unused poison": ("%x = shl i32 1, 99; %y = udiv i32 %x, 3", 0),
    "the other arm": ("%r = select i1 false, i32 poison, i32 7", 7),
    "the other lane": ("%v = shl <2 x i32> <i32 1, i32 1>, <i32 99, i32 3>; %r = extractelement <2 x i32> %v, i8 1", 8),
    "masked freeze": ("%x = freeze i32 poison; %r = and i32 %x, 0", 0),
    "the other byte": (SLOT + "store i8 5, ptr %p; %b = load i8, ptr %p; %r = zext i8 %b to i32", 5),
    "equal bytes": ("store i32 50529027, ptr @word; %b = load i16, ptr @word; %r = zext i16 %b to i32", 771),
    "float as its bits": ("store float 1.0, ptr @word; %r = load i32, ptr @word", 0x3F800000),
    "a NaN through memory": ("store float 0x7FF8000000000000, ptr @word; %f = load float, ptr @word; "
                             "%c = fcmp uno float %f, 0.0" + COMPARED, 1),
    "field by its index": ("%p = getelementptr { i32, i64 }, ptr @pair, i32 0, i32 1; %x = load i64, ptr %p, align 4; "
                           "%r = trunc i64 %x to i32", 2),
    "kept noundef": ("%r = call noundef i32 @strict(i32 noundef 1) nounwind", 0),
    "negative status": ("%r = sub i32 0, 1", -1),
}


@pytest.mark.parametrize("end, name", [*(("undefined", name) for name in UNDEFINED),
                                       *(("unsupported", name) for name in UNSUPPORTED)])
def test_stops_and_says_why(end, name):
    body, reason = {**UNDEFINED, **UNSUPPORTED}[name]
    line = verdict(program(body))
    assert line.startswith(end + ": @") and reason in line


def test_the_stopped_programs_are_valid(tmp_path):
    """Each is a function of one module, so that LLVM starts once."""
    bodies = [body for body, _ in [*UNDEFINED.values(), *UNSUPPORTED.values(), *RETURNED.values()]]
    functions = [program(body).removesuffix(SYMBOLS).replace("@main", f"@f{i}") for i, body in enumerate(bodies)]
    (tmp_path / "all.ll").write_text("".join(functions) + SYMBOLS)
    assert llvm_rejection(tmp_path / "all.ll") == ""


@pytest.mark.parametrize("name", RETURNED)
def test_doubt_that_never_reaches_the_result_is_harmless(name):
    body, status = RETURNED[name]
    assert verdict(program(body)) == f"returned {status}"


def signed(value, width):
    return value - (value >> (width - 1) << width)


def flag_holds(op, flag, a, b, width):
    """By Python's own arithmetic. None if the operation is undefined or poison whatever its flags."""
    x, y = (signed(a, width), signed(b, width)) if flag == "nsw" or op == "sdiv" else (a, b)
    if "sh" in op and b >= width or "div" in op and y in (0, -1):
        return None
    if flag in ("nsw", "nuw"):
        exact = x << b if op == "shl" else {"add": x + y, "sub": x - y, "mul": x * y}[op]
        return -2 ** (width - 1) <= exact < 2 ** (width - 1) if flag == "nsw" else 0 <= exact < 2 ** width
    if flag == "exact":
        return x % (y if "div" in op else 1 << b) == 0
    return a & b == 0 if flag == "disjoint" else a >> (width - 1) == b >> (width - 1)


FLAGS = [*itertools.product(["add", "sub", "mul", "shl"], ["nsw", "nuw"]), ("or", "disjoint"), ("icmp", "samesign"),
         *itertools.product(["udiv", "sdiv", "lshr", "ashr"], ["exact"])]


@pytest.mark.parametrize("op, flag", FLAGS)
def test_a_flag_makes_poison_exactly_when_it_is_broken(op, flag):
    for width in [5, 64, 128]:
        lines = {True: [], False: [], None: []}
        for i, (a, b) in enumerate(itertools.product(edge_integers(width), repeat=2)):
            result = "i1" if op == "icmp" else f"i{width}"
            lines[flag_holds(op, flag, a, b, width)].append(
                f"%v{i} = {op} {flag} {'ult' * (op == 'icmp')} i{width} {a}, {b}; "
                f"switch {result} %v{i}, label %b{i} []; b{i}:")
        assert verdict(program("; ".join(lines[True]))) == "returned 0"
        for line in lines[False][::max(1, len(lines[False]) // 6)]:
            assert verdict(program(line)).endswith("is poison"), line


@pytest.mark.parametrize("cast, holds, breaks", [("trunc nuw i16 {} to i8", 255, 256),
                                                 ("trunc nsw i16 {} to i8", -128, 128),
                                                 ("zext nneg i4 {} to i8", 7, -8)])
def test_a_cast_keeps_its_flag_up_to_the_edge(cast, holds, breaks):
    def ending(value):
        return verdict(program(f"%x = {cast.format(value)}; %r = zext i8 %x to i32"))
    assert ending(holds) == f"returned {holds % 256}" and ending(breaks).endswith("is poison")


def test_an_endless_loop_runs_out_of_fuel():
    assert verdict(program("br label %x; x:; br label %x; y:")).startswith("out of fuel: @main, block %x")
    assert verdict(PROGRAMS["i8"](), "--fuel", "1000").startswith("out of fuel")


def test_bulk_memory_work_burns_fuel():
    body = "%p = alloca i8, i32 1000000; br label %x; x:; "
    body += "call void @llvm.memset.p0.i32(ptr %p, i8 0, i32 1000000, i1 0)"
    assert verdict(program(body + "; br label %x; y:")).startswith("out of fuel")


def test_a_module_without_main_is_unsupported():
    assert verdict(SYMBOLS) == "unsupported: there is no @main"


def test_invalid_ir_is_refused_with_its_line():
    result = phistress("run", "-", input=program("%r = add i32 %x, 1; %x = add i32 1, 1"), status=2)
    assert ":2:" in result.stderr and not result.stdout


def test_a_type_that_contains_itself_is_unsupported():
    assert verdict("%t = type { %t }\n" + program("%p = alloca %t")).startswith("unsupported")


def test_a_call_does_not_cost_the_size_of_its_function():
    """100,000 calls of a function of 100,000 cases would take hours if it did."""
    count = 100000
    cases = "\n".join(f"i32 {i * 7919 % count * 3}, label %b{i}" for i in range(count))
    blocks = "\n".join(f"b{i}:\nbr label %join" for i in range(count))
    entries = ", ".join(f"[ {i}, %b{i} ]" for i in range(count))
    text = program(f"br label %x; x:; %i = phi i32 [ 0, %0 ], [ %j, %x ]; %sum = phi i32 [ 0, %0 ], [ %r, %x ]; "
                   f"%v = call i32 @wide(i32 %i); %r = add i32 %sum, %v; %j = add i32 %i, 3; "
                   f"%c = icmp ult i32 %j, {3 * count}; br i1 %c, label %x, label %y; y:")
    text += f"define i32 @wide(i32 %k) {{\nswitch i32 %k, label %b0 [\n{cases} ]\n{blocks}\n"
    text += f"join:\n%v = phi i32 {entries}\nret i32 %v\n}}\n"
    assert verdict(text) == f"returned {signed(sum(range(count)) % 2 ** 32, 32)}"


def test_the_phis_of_a_block_change_all_at_once():
    count, turns = 100000, 5
    phis = "; ".join(f"%p{i} = phi i32 [ {i}, %0 ], [ %p{(i - 1) % count}, %x ]" for i in range(count))
    text = program(f"br label %x; x:; {phis}; %i = phi i32 [ 0, %0 ], [ %j, %x ]; %j = add i32 %i, 1; "
                   f"%c = icmp ult i32 %i, {turns}; br i1 %c, label %x, label %y; y:; %r = add i32 %p2, 0")
    assert verdict(text) == f"returned {(2 - turns) % count}"


C_PROGRAM = """
static int table[16];
volatile int count = 12;
static int gcd(int a, int b) { while (b) { int rest = a % b; a = b; b = rest; } return a; }
__attribute__((noinline)) int sum(const int *items, int n) {
    int total = 0;
    for (int i = 0; i < n; i++) total += items[i] * (i & 3);
    return total;
}
int main(void) {
    for (int i = 0; i < 16; i++) table[i] = gcd(count + i, 18);
    return sum(table, count);
}
"""


def test_optimised_c_runs_once_its_promises_are_trusted(tmp_path):
    path = tmp_path / "program.ll"
    run(llvm("clang"), "-O2", "-g", "-S", "-emit-llvm", "-x", "c", "-", "-o", path, input=C_PROGRAM)
    refusal = phistress("run", "--every-target", path, status=1)
    assert refusal.stdout.startswith("unsupported") and "--trust-promises" in refusal.stderr
    status = sum(math.gcd(12 + i, 18) * (i & 3) for i in range(12))
    assert phistress("run", path, "--trust-promises", status=1).stdout == f"returned {status}\n"
