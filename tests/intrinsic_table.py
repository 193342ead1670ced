"""The rows of core/ir/intrinsics.def, and the text of a call to each."""
import re
from dataclasses import dataclass

from support import ROOT

FLOAT_SUFFIXES = {"half": "f16", "bfloat": "bf16", "float": "f32", "double": "f64"}
VECTOR = re.compile(r"<((?:vscale x )?)(\d+) x (\w+)>")


def lane_of(t):
    vector = VECTOR.fullmatch(t)
    return vector[3] if vector else t


def shaped_like(t, lane, times=1):
    vector = VECTOR.fullmatch(t)
    return f"<{vector[1]}{int(vector[2]) * times} x {lane}>" if vector else lane


def suffix(t):
    vector = VECTOR.fullmatch(t)
    if vector:
        return f"{'nxv' if vector[1] else 'v'}{vector[2]}{suffix(vector[3])}"
    return {**FLOAT_SUFFIXES, "ptr": "p0"}.get(t, t)


@dataclass
class Call:
    name: str
    results: list
    parameters: list

    @property
    def result(self):
        return f"{{ {', '.join(self.results)} }}" if len(self.results) > 1 else "".join(self.results) or "void"

    def declaration(self):
        return f"declare {self.result} {self.name}({', '.join(self.parameters)})"

    def instruction(self, arguments):
        return f"call {self.result} {self.name}({', '.join(map(' '.join, zip(self.parameters, arguments)))})"


@dataclass
class Row:
    kind: str
    name: str
    suffixes: str
    signature: str
    types: set
    facts: str

    @property
    def results(self):
        return self.signature.partition("(")[0]

    @property
    def parameters(self):
        return re.search(r"\((\w*)", self.signature)[1]

    def at(self, t, any_bits=32):
        """The call where T is `t`."""
        lanes = {"M": "i1", "W": "i32", "N": f"i{any_bits}", "Q": "ptr"}
        types = {"T": t, "E": lane_of(t), "D": shaped_like(t, lane_of(t), 2), "P": "ptr", "B": "i8",
                 **{letter: shaped_like(t, lane) for letter, lane in lanes.items()},
                 **dict.fromkeys("bf", "i1"), **dict.fromkeys("AIlacsnkoir", "i32"), **dict.fromkeys("Lyz", "i64")}
        return Call(".".join(["@llvm", self.name, *(suffix(types[letter]) for letter in self.suffixes)]),
                    [types[letter] for letter in self.results], [types[letter] for letter in self.parameters])

    def computes_with(self, t):
        """Whether the row claims a meaning where T is `t`."""
        if lane_of(t) in FLOAT_SUFFIXES:
            return self.kind == "FLOAT"
        if lane_of(t) != t and not self.types & {"FIXED", "VECTORS", "UNSCALED", "SHAPES"}:
            return False
        if "BYTE_PAIRS" in self.types and int(lane_of(t)[1:]) % 16:
            return False
        return self.kind == "INTEGER" or (self.kind == "REDUCTION" and lane_of(t) != t)


def read_rows():
    text = (ROOT / "core/ir/intrinsics.def").read_text().replace(",\n", ",")
    lines = [line for line in text.splitlines() if re.match(r"\w", line)]
    fields = [re.fullmatch(r'(\w+)\(\w+, *"(.*?)", *"(.*?)", *"(.*?)", *(.*?),(.*)\)', line).groups() for line in lines]
    return [Row(*row[:4], set(re.findall(r"\w+", row[4])), row[5]) for row in fields]


ROWS = read_rows()
