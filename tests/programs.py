"""Self-checking programs for the tests of the interpreter and the writers, and running one in each language.

A program here compares its checksum with EXPECTED, a placeholder that `with_answer` fills in.
"""
import os
import re
import struct

from intrinsic_table import ROWS, shaped_like
from support import ROOT, llvm, phistress, run, tool

EXPECTED = "123456789"
FLOAT_BITS = {"half": 16, "bfloat": 16, "float": 32, "double": 64}
INTEGER_WIDTHS = [1, 2, 7, 8, 16, 24, 32, 33, 48, 63, 64, 65, 96, 128]
INTEGER_PREDICATES = "eq ne ugt uge ult ule sgt sge slt sle".split()
FLOAT_PREDICATES = "false oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une true".split()

MIX = """
@hash = internal global i64 1, align 8
define internal void @mix(i64 %x) noinline {
  %old = load i64, ptr @hash, align 8
  %joined = xor i64 %old, %x
  %spread = mul i64 %joined, 6364136223846793005
  %high = lshr i64 %spread, 29
  %new = xor i64 %spread, %high
  store i64 %new, ptr @hash, align 8
  ret void
}
define i32 @main() {
  call void @test()
  %checksum = load i64, ptr @hash, align 8
  %checksum.ok = icmp eq i64 %checksum, """ + EXPECTED + """
  %status = select i1 %checksum.ok, i32 0, i32 42
  ret i32 %status
}
"""


class Body:
    """Straight-line code on %a, %b and %c that hashes each result."""

    def __init__(self, wide=False):
        """Unless it is `wide`, no intrinsic gives an integer of more than 64 bits from a narrower type."""
        self.lines, self.declarations, self.wide = [], set(), wide

    def value(self, text):
        self.lines.append(f"%v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}"

    def call(self, call, arguments):
        self.declarations.add(call.declaration())
        return self.value(call.instruction(arguments))

    def mix(self, type_name, value):
        vector = re.fullmatch(r"<(\d+) x (\w+)>", type_name)
        if vector:
            for lane in range(int(vector[1])):
                self.mix(vector[2], self.value(f"extractelement {type_name} {value}, i32 {lane}"))
        elif type_name in FLOAT_BITS:
            integer = f"i{FLOAT_BITS[type_name]}"
            is_nan = self.value(f"fcmp uno {type_name} {value}, {value}")
            bits = self.value(f"bitcast {type_name} {value} to {integer}")
            self.mix(integer, self.value(f"select i1 {is_nan}, {integer} 1, {integer} {bits}"))
        else:
            width = int(type_name[1:])
            if width > 64:
                high = self.value(f"lshr {type_name} {value}, 64")
                self.mix("i64", self.value(f"trunc {type_name} {high} to i64"))
            if width != 64:
                value = self.value(f"{'zext' if width < 64 else 'trunc'} {type_name} {value} to i64")
            self.lines.append(f"call void @mix(i64 {value})")

    def hash(self, type_name, text):
        self.mix(type_name, self.value(text))

    def over_pairs(self, type_name, constants):
        """The program that runs the code on every pair of the constants, with a third that varies too."""
        count = len(constants)
        loads = [f"%{name}.at = getelementptr {type_name}, ptr @table, i32 %{name}.index\n"
                 f"  %{name} = load volatile {type_name}, ptr %{name}.at" for name in "abc"]
        code = "\n  ".join(loads + self.lines)
        return f"""; Every operation on {type_name}.
@table = internal global [{count} x {type_name}] [{", ".join(f"{type_name} {c}" for c in constants)}]
define internal void @test() {{
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %a.index = udiv i32 %i, {count}
  %b.index = urem i32 %i, {count}
  %sum = add i32 %a.index, %i
  %c.index = urem i32 %sum, {count}
  {code}
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, {count * count}
  br i1 %more, label %loop, label %done
done:
  ret void
}}
""" + "\n".join(sorted(self.declarations)) + MIX


def edge_integers(width):
    top = 1 << (width - 1)
    values = [0, 1, 2, 3, -1, -2, top, top - 1, top + 1, width, width - 1, 1 << (width // 2), -(1 << (width // 2)),
              (1 << 24) + 1, (1 << 53) + 1, (1 << 62) + (1 << 38) + 1, 0x9E3779B97F4A7C15F39CC0605CEDC835]
    return sorted({value % (1 << width) for value in values})


def add_integer_operations(body, t, width, shaped, splat):
    """`shaped` gives a scalar type as many lanes as `t`, and `splat` makes a constant of `t`."""
    flag = shaped("i1")
    for op in ["add", "sub", "mul", "and", "or", "xor"]:
        body.hash(t, f"{op} {t} %a, %b")
    amount = body.value(f"urem {t} %b, {splat(width)}")
    for op in ["shl", "lshr", "ashr"]:
        body.hash(t, f"{op} {t} %a, {amount}")
        body.hash(t, f"{op} {t} %a, {splat(width - 1)}")
    is_zero = body.value(f"icmp eq {t} %b, zeroinitializer")
    divisor = body.value(f"select {flag} {is_zero}, {t} {splat(1)}, {t} %b")
    is_least = body.value(f"icmp eq {t} %a, {splat(1 << (width - 1))}")
    is_minus_one = body.value(f"icmp eq {t} {divisor}, {splat(-1)}")
    overflows = body.value(f"and {flag} {is_least}, {is_minus_one}")
    dividend = body.value(f"select {flag} {overflows}, {t} zeroinitializer, {t} %a")
    for op in ["udiv", "urem", "sdiv", "srem"]:
        body.hash(t, f"{op} {t} {dividend}, {divisor}")
    for predicate in INTEGER_PREDICATES:
        body.hash(flag, f"icmp {predicate} {t} %a, %b")
    for other in [1, 5, 8, 32, 40, 64] + [100, 128] * (width > 64):
        for op in ["trunc"] if other < width else ["zext", "sext"] if other > width else []:
            body.hash(shaped(f"i{other}"), f"{op} {t} %a to {shaped(f'i{other}')}")
    for op in ["uitofp", "sitofp"]:
        for result in map(shaped, ["float", "double"]):
            body.hash(result, f"{op} {t} %a to {result}")
    body.hash(t, f"freeze {t} %a")


def add_intrinsic(body, row, t):
    """Calls a row of the table on %a, %b and %c, with any poison flag false, and hashes its results."""
    for any_bits in ([2, 8, 17, 32, 64] + [65, 128] * body.wide) if "N" in row.results else [32]:
        call, operands = row.at(t, any_bits), iter("abc")
        arguments = ["false" if letter == "f" else f"%{next(operands)}" for letter in row.parameters]
        if row.kind == "FLOAT":  # the sign of a NaN differs between targets, and copysign would pass it on
            arguments[1:] = [without_nans(body, t, argument) for argument in arguments[1:]]
        result = body.call(call, arguments)
        for index, member in enumerate(call.results):
            body.mix(member, result if len(call.results) == 1 else
                     body.value(f"extractvalue {call.result} {result}, {index}"))


def without_nans(body, t, value):
    is_nan = body.value(f"fcmp uno {t} {value}, {value}")
    return body.value(f"select {shaped_like(t, 'i1')} {is_nan}, {t} zeroinitializer, {t} {value}")


def add_intrinsics(body, t):
    for row in ROWS:
        if row.computes_with(t):
            add_intrinsic(body, row, t)


def integer_program(width):
    body, t = Body(), f"i{width}"
    add_integer_operations(body, t, width, str, str)
    add_intrinsics(body, t)
    return body.over_pairs(t, edge_integers(width))


def vector_program():
    body, t = Body(), "<3 x i16>"

    def shaped(scalar):
        return f"<3 x {scalar}>"

    def vector(lanes):
        return "<" + ", ".join(f"i16 {lane}" for lane in lanes) + ">"

    add_integer_operations(body, t, 16, shaped, lambda lane: vector([lane] * 3))
    add_intrinsics(body, t)
    lane = body.value("urem i32 %i, 3")
    member = body.value(f"extractelement {t} %b, i32 {lane}")
    body.hash(t, f"insertelement {t} %a, i16 {member}, i32 {lane}")
    body.hash("<4 x i16>", f"shufflevector {t} %a, {t} %b, <4 x i32> <i32 5, i32 0, i32 3, i32 2>")
    same = body.value(f"shufflevector {t} %a, {t} poison, <4 x i32> zeroinitializer")
    body.hash("<2 x i32>", f"bitcast <4 x i16> {same} to <2 x i32>")
    return body.over_pairs(t, edge_values(t))


def add_conversions_to_integers(body, t, widths):
    double = "%a" if t == "double" else body.value(f"fpext {t} %a to double")
    body.mix("double", double)
    for width in widths:
        for op, least, limit in [("fptosi", -2 ** (width - 1), 2 ** (width - 1)), ("fptoui", 0, 2 ** width)]:
            above = body.value(f"fcmp ogt double {double}, {hexadecimal(least - 1)}")
            below = body.value(f"fcmp olt double {double}, {hexadecimal(limit)}")
            fits = body.value(f"and i1 {above}, {below}")
            converted = body.value(f"{op} {t} %a to i{width}")
            body.hash(f"i{width}", f"select i1 {fits}, i{width} {converted}, i{width} 0")


def hexadecimal(number):
    return "0x" + struct.pack(">d", number).hex().upper()


def edge_floats(t):
    if t == "half":
        return [f"0xH{bits:04X}" for bits in [0, 1, 0x3FF, 0x400, 0x3C00, 0x7BFF, 0x7C00, 0x7E00, 0x8000, 0x8001,
                                              0xD801, 0xFC00]]
    values = [0.0, -0.0, 1.0, -1.0, 0.75, -0.75, 3.0, 127.5, -128.5, 255.5, 2.0 ** 24 - 1, 2.0 ** 31, -2.0 ** 31,
              2.0 ** 32, 2.0 ** 63, -2.0 ** 63, 2.0 ** 64, 2.0 ** 100, float("inf"), float("-inf"), float("nan")]
    if t == "double":
        values += [0.1, 5e-324, 1.7976931348623157e308, 2.0 ** 31 - 0.5, -2.0 ** 31 - 0.5, 1 + 2.0 ** -24]
    return [hexadecimal(value) for value in values]


def edge_values(t):
    """Constants of a scalar or vector type."""
    vector = re.fullmatch(r"<(\d+) x (\w+)>", t)
    if not vector:
        return edge_floats(t) if t in FLOAT_BITS else edge_integers(int(t[1:]))
    lanes = [f"{vector[2]} {value}" for value in edge_values(vector[2])]
    return ["<" + ", ".join((lanes * 2)[i:i + int(vector[1])]) + ">" for i in range(len(lanes))]


def float_program(t, widths):
    body = Body(wide=max(widths) > 64)
    for predicate in FLOAT_PREDICATES:
        body.hash("i1", f"fcmp {predicate} {t} %a, %b")
    add_conversions_to_integers(body, t, widths)
    add_intrinsics(body, t)
    if t != "half":
        for op in ["fadd", "fsub", "fmul", "fdiv", "frem"]:
            body.hash(t, f"{op} {t} %a, %b")
        body.hash(t, f"fneg {t} %a")
    if t == "double":
        body.hash("float", "fptrunc double %a to float")
    return body.over_pairs(t, edge_floats(t))


def structure_program():
    return (ROOT / "tests/data/structures.ll").read_text() + MIX


NARROW_PROGRAMS = {
    **{f"i{width}": lambda width=width: integer_program(width) for width in INTEGER_WIDTHS if width <= 64},
    **{t: lambda t=t: float_program(t, [1, 8, 17, 32, 64]) for t in ["half", "float", "double"]},
    "vector": vector_program,
    "structures": structure_program,
}
PROGRAMS = {
    **NARROW_PROGRAMS,
    **{f"i{width}": lambda width=width: integer_program(width) for width in INTEGER_WIDTHS if width > 64},
    **{f"{t}-to-wide": lambda t=t: float_program(t, [65, 128]) for t in ["float", "double"]},
}


def with_answer(text, path):
    """Writes the program with the checksum that the interpreter gives it."""
    lines = phistress("run", "--every-target", "-", input=text, status=1).stdout.splitlines()
    assert lines[-1] == "returned 42", lines
    path.write_text(text.replace(EXPECTED, lines[0].removeprefix("checksum ")))
    return path


def build_and_run(source, *compiler, **options):
    program = source.with_suffix(".exe")
    run(*compiler, "-o", program, source, cwd=source.parent, **options)
    return run(program, status=None, timeout=60, memory=None)


def run_mlir(source, *passes):
    lowered = source.with_suffix(".lowered")
    run(llvm("mlir-opt"), *passes, "--convert-to-llvm", "--reconcile-unrealized-casts", source, "-o", lowered)
    result = run(llvm("mlir-runner"), "-e", "main", "--entry-point-result=i32", lowered, timeout=60)
    result.returncode = int(result.stdout)
    return result


def run_go(source, flags="-d=ssa/check/on"):
    cache = os.environ.get("GOCACHE", source.parent.parent / "go-cache")
    environment = {**os.environ, "GOCACHE": str(cache), "GOPROXY": "off", "GOTOOLCHAIN": "local", "CGO_ENABLED": "0"}
    return build_and_run(source, tool("go"), "build", f"-gcflags={flags}", env=environment)


def run_jvm(source, *options):
    return run(tool("java"), "-XX:-UsePerfData", *options, "-cp", source.parent, "case", status=None, memory=None)


def run_gimple(source, *options):
    return build_and_run(source, tool("gcc"), "-fgimple", "-fchecking=2", *options)


SANITIZERS = ["-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all"]
STRICT_C = ["-std=c99", "-pedantic-errors"]

# For each way of running a program: its language, its file's extension, and the function that gives the result.
ROUTES = {
    "gcc": ("c", ".c", lambda source: build_and_run(source, tool("gcc"), "-O2", *STRICT_C)),
    "gcc-sanitized": ("c", ".c", lambda source: build_and_run(source, tool("gcc"), *SANITIZERS)),
    "clang": ("c", ".c", lambda source: build_and_run(source, llvm("clang"), "-O2", *STRICT_C)),
    "clang-sanitized": ("c", ".c", lambda source: build_and_run(source, llvm("clang"), *SANITIZERS)),
    "tcc": ("c", ".c", lambda source: build_and_run(source, tool("tcc"))),
    "gimple": ("gimple", ".c", run_gimple),
    "gimple-O2": ("gimple", ".c", lambda source: run_gimple(source, "-O2")),
    "gimple-late": ("gimple", ".c", lambda source: run_gimple(source, "-O2", '-DSTARTWITH="optimized"')),
    "mlir": ("mlir", ".mlir", run_mlir),
    "go": ("go", ".go", run_go),
    "jvm": ("jvm", ".class", lambda source: run_jvm(source, "-Xint")),
}


def status_by_route(route, module):
    """Converts an .ll file, and gives the exit status of the program that the route's compiler makes of it."""
    language, extension, execute = ROUTES[route]
    source = module.with_suffix(extension)
    phistress("convert", module, "--emit", language, "-o", source)
    result = execute(source)
    assert not result.stderr, result.stderr
    return result.returncode
