"""Closing a module of bare functions, so that both our interpreter and native code can run it.

Each function gets a driver, `i64 @drive.NAME(i64 %input)`. It draws the arguments and the memory from its input, calls
the function, and returns a hash of the result, of the memory and of what the unknown functions were given.
"""
import re

TYPE = r"<\d+ x \w+>|\w+"
WORDS = 32  # of 64 bits, in each array
ARRAYS = ["@first", "@second", "@G", "@H"]
NUMBERS = [0, 0, 0, 1, 1, 1, 2, 2, 3, 3, 4, 5, 6, 7, 8, 9, -1, -1, -2, -3, 15, 16, 100, 127, 128, 255, 32767, 32768,
           2**31 - 1, 2**31, 2**63 - 1, -2**63]
REALS = ["0.0", "-0.0", "1.0", "-1.0", "2.0", "3.0", "0.5", "-2.5", "0.1", "7.0", "100.0", "16777217.0", "1.0e300",
         "0x7FF0000000000000", "0xFFF0000000000000", "0x7FF8000000000000"]

RUNTIME = f"""
@first = global [{WORDS} x i64] zeroinitializer, align 16
@second = global [{WORDS} x i64] zeroinitializer, align 16
@hash = global i64 0
@state = global i64 0
@numbers = constant [{len(NUMBERS)} x i64] [{", ".join(f"i64 {number}" for number in NUMBERS)}]
@reals = constant [{len(REALS)} x double] [{", ".join(f"double {real}" for real in REALS)}]

define i64 @scramble() {{
  %old = load i64, ptr @state
  %product = mul i64 %old, 6364136223846793005
  %new = add i64 %product, 1442695040888963407
  store i64 %new, ptr @state
  %high = lshr i64 %new, 31
  %mixed = xor i64 %new, %high
  %bits = mul i64 %mixed, -4658895280553007687
  ret i64 %bits
}}
define i64 @number() {{
  %bits = call i64 @scramble()
  %index = lshr i64 %bits, 59
  %place = getelementptr i64, ptr @numbers, i64 %index
  %number = load i64, ptr %place
  ret i64 %number
}}
define double @real() {{
  %bits = call i64 @scramble()
  %index = lshr i64 %bits, 60
  %place = getelementptr double, ptr @reals, i64 %index
  %real = load double, ptr %place
  ret double %real
}}
define ptr @pointer() {{
  %bits = call i64 @scramble()
  %low = icmp slt i64 %bits, 0
  %array = select i1 %low, ptr @first, ptr @second
  %high = lshr i64 %bits, 56
  %offset = and i64 %high, 48
  %pointer = getelementptr i8, ptr %array, i64 %offset
  ret ptr %pointer
}}
define void @mix(i64 %bits) {{
  %old = load i64, ptr @hash
  %product = mul i64 %old, 1099511628211
  %high = lshr i64 %product, 29
  %sum = add i64 %product, %bits
  %new = xor i64 %sum, %high
  store i64 %new, ptr @hash
  ret void
}}
define void @fill(ptr %array) {{
entry:
  %kind = call i64 @number()
  %wild = icmp slt i64 %kind, 0
  %mask = select i1 %wild, i64 -1, i64 12884901895
  br label %loop
loop:
  %index = phi i64 [ 0, %entry ], [ %next, %loop ]
  %bits = call i64 @scramble()
  %word = and i64 %bits, %mask
  %place = getelementptr i64, ptr %array, i64 %index
  store i64 %word, ptr %place
  %next = add i64 %index, 1
  %more = icmp ult i64 %next, {WORDS}
  br i1 %more, label %loop, label %done
done:
  ret void
}}
define void @fold(ptr %array) {{
entry:
  br label %loop
loop:
  %index = phi i64 [ 0, %entry ], [ %next, %loop ]
  %place = getelementptr i64, ptr %array, i64 %index
  %word = load i64, ptr %place
  call void @mix(i64 %word)
  %next = add i64 %index, 1
  %more = icmp ult i64 %next, {WORDS}
  br i1 %more, label %loop, label %done
done:
  ret void
}}
"""


class Body:
    """Straight-line code."""

    def __init__(self) -> None:
        self.lines: list[str] = []

    def do(self, instruction: str) -> None:
        self.lines.append(f"  {instruction}\n")

    def value(self, instruction: str) -> str:
        name = f"%t{len(self.lines)}"
        self.do(f"{name} = {instruction}")
        return name

    def draw(self, kind: str) -> str:
        if vector := re.fullmatch(r"<(\d+) x (\w+)>", kind):
            whole = "poison"
            for lane in range(int(vector[1])):
                whole = self.value(f"insertelement {kind} {whole}, {vector[2]} {self.draw(vector[2])}, i32 {lane}")
            return whole
        if kind == "ptr":
            return self.value("call ptr @pointer()")
        widest, maker, cast = ("i64", "number", "trunc") if kind[0] == "i" else ("double", "real", "fptrunc")
        cast = "sext" if kind[0] == "i" and int(kind[1:]) > 64 else cast
        drawn = self.value(f"call {widest} @{maker}()")
        return drawn if kind == widest else self.value(f"{cast} {widest} {drawn} to {kind}")

    def mix(self, kind: str, value: str) -> None:
        """Leaves out what may differ between right runs: addresses and the bits of a NaN."""
        if vector := re.fullmatch(r"<(\d+) x (\w+)>", kind):
            for lane in range(int(vector[1])):
                self.mix(vector[2], self.value(f"extractelement {kind} {value}, i32 {lane}"))
        elif kind == "ptr":
            self.mix("i1", self.value(f"icmp eq ptr {value}, null"))
        elif kind == "half":
            self.mix("float", self.value(f"fpext half {value} to float"))
        elif kind in ("float", "double"):
            is_number = self.value(f"fcmp ord {kind} {value}, 0.0")
            number = self.value(f"select i1 {is_number}, {kind} {value}, {kind} 42.0")
            bits = "i32" if kind == "float" else "i64"
            self.mix(bits, self.value(f"bitcast {kind} {number} to {bits}"))
        elif kind != "void" and int(kind[1:]) > 64:
            for part in value, self.value(f"lshr {kind} {value}, 64"):
                self.mix("i64", self.value(f"trunc {kind} {part} to i64"))
        elif kind != "void":
            self.do(f"call void @mix(i64 {value if kind == 'i64' else self.value(f'zext {kind} {value} to i64')})")

    def define(self, head: str) -> str:
        return f"define {head} {{\n{''.join(self.lines)}}}\n"


def unknown_function(declaration: re.Match[str]) -> str:
    """A body in place of the declaration, without its attributes, which the body would break."""
    result, name, parameter = declaration.groups()
    body = Body()
    body.mix(parameter, "%x")
    if parameter == "ptr" and ".poke." in name:
        body.do(f"store i8 {body.draw('i8')}, ptr %x")
    body.do("ret void" if result == "void" else f"ret {result} {body.draw(result)}")
    return body.define(f"{result} {name}({parameter} %x)")


def driver(result: str, seed: str, parameters: str, code: str) -> str:
    kinds = re.findall(rf"(?:^|, )({TYPE})[^%]*%[\w.]+", parameters)
    arrays = [array for array in ARRAYS if f"{array}," in code or f"{array})" in code or f"{array}\n" in code]
    arrays += ARRAYS[:2] * ("ptr" in kinds)
    body = Body()
    body.do(f"store i64 {body.value(f'add i64 %input, {int(seed) << 16}')}, ptr @state")
    body.do("store i64 0, ptr @hash")
    for array in arrays:
        body.do(f"call void @fill(ptr {array})")
    call = f"call {result} @f{seed}({', '.join([f'{kind} {body.draw(kind)}' for kind in kinds])})"
    if result == "void":
        body.do(call)
    else:
        body.mix(result, body.value(call))
    for array in arrays:
        body.do(f"call void @fold(ptr {array})")
    body.do(f"ret i64 {body.value('load i64, ptr @hash')}")
    return body.define(f"i64 @drive.f{seed}(i64 %input)")


def closed(functions: str) -> str:
    """The output of `phistress gen --functions`, with drivers and with bodies for its unknown functions."""
    drivers = []
    for head in re.finditer(rf"^define .*?({TYPE}) @f(\d+)\((.*%[\w.]+)?\).*\n", functions, re.M):
        code = functions[head.end():functions.index("\n}\n", head.end())]
        drivers.append(driver(head[1], head[2], head[3] or "", code + "@G, @H," * (".helper" in code)))
    missing = [f"{array} = global [{WORDS} x i64] zeroinitializer\n" for array in ARRAYS[2:]
               if f"\n{array} =" not in functions]
    bodies = re.sub(rf"^declare ({TYPE}) (@unknown\.[\w.]+)\(({TYPE})\).*\n", unknown_function, functions, flags=re.M)
    return "".join([bodies, RUNTIME, *missing, *drivers])


def main_calling(calls: list[tuple[str, str]]) -> str:
    """A main that prints the result of each driver on its input, as soon as it has it."""
    rows = ", ".join(f"{{ ptr, i64 }} {{ ptr @{name}, i64 {number} }}" for name, number in calls)
    return f"""
@calls = constant [{len(calls)} x {{ ptr, i64 }}] [{rows}]
@format = constant [6 x i8] c"%llu\\0A\\00"
declare i32 @dprintf(i32, ptr, ...)
define i32 @main() {{
entry:
  br label %loop
loop:
  %index = phi i64 [ 0, %entry ], [ %next, %loop ]
  %row = getelementptr {{ ptr, i64 }}, ptr @calls, i64 %index
  %driver = load ptr, ptr %row
  %second = getelementptr {{ ptr, i64 }}, ptr %row, i64 0, i32 1
  %input = load i64, ptr %second
  %result = call i64 %driver(i64 %input)
  %printed = call i32 (i32, ptr, ...) @dprintf(i32 1, ptr @format, i64 %result)
  %next = add i64 %index, 1
  %more = icmp ult i64 %next, {len(calls)}
  br i1 %more, label %loop, label %done
done:
  ret i32 0
}}
"""
