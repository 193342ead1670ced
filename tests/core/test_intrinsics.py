"""Every row of the table of intrinsics: LLVM and the writers agree with its meaning, or it has none and is refused."""
import re

import pytest

from intrinsic_table import ROWS
from programs import MIX, Body, add_intrinsics, edge_values, status_by_route, with_answer
from support import LLVM_VERSION, THEMES, llvm, phistress, run

TYPES = ["i1", "i13", "i32", "i64", "<3 x i16>", "half", "float", "double", "<2 x float>"]
WRITERS = ["gcc-sanitized", "gimple", *(pytest.param(route, marks=pytest.mark.extended) for route in ["mlir", "go"])]
UNMODELLED = [row for row in ROWS if row.kind == "UNMODELLED"]

# Each works on the 8 bytes at %p, which start as 1 to 8. They are hashed afterwards.
EFFECTS = {
    "memset": "call void @llvm.memset.p0.i32(ptr %p, i8 9, i32 3, i1 false)",
    "memcpy": "call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %fifth, i64 3, i1 false)",
    "memmove": "call void @llvm.memmove.p0.p0.i64(ptr %second, ptr %p, i64 5, i1 false)",
    "assume": "call void @llvm.assume(i1 true)",
    "donothing": "call void @llvm.donothing()",
    "lifetime.start": "call void @llvm.lifetime.start.p0(i64 8, ptr %spare)",
    "lifetime.end": "call void @llvm.lifetime.end.p0(i64 8, ptr %spare)",
}


def effects_program():
    body = Body()
    body.lines += ["%p = alloca [8 x i8]", "%spare = alloca i64", "%second = getelementptr i8, ptr %p, i32 1",
                   "%fifth = getelementptr i8, ptr %p, i32 4"]
    for row in ROWS:
        if row.kind == "EFFECT":
            body.lines += ["store <8 x i8> <" + ", ".join(f"i8 {i + 1}" for i in range(8)) + ">, ptr %p, align 1",
                           EFFECTS[row.name]]
            body.mix("<8 x i8>", body.value("load <8 x i8>, ptr %p, align 1"))
    return "define void @test() {\n" + "\n".join(body.lines) + "\nret void\n}\n" + MIX


def program(name):
    if name == "effects":
        return effects_program()
    body = Body()
    add_intrinsics(body, name)
    return body.over_pairs(name, edge_values(name))


def test_the_programs_here_call_every_modelled_row():
    text = "".join(map(program, [*TYPES, "effects"]))
    modelled = [row for row in ROWS if row.kind != "UNMODELLED"]
    assert len(modelled) > 40
    assert [row.name for row in modelled if not re.search(rf"call .*@llvm\.{row.name}[.(]", text)] == []
    assert [row.name for row in modelled if "SINCE" not in row.facts] == []


@pytest.mark.parametrize("name", [*TYPES, "effects"])
def test_lli_agrees_with_every_meaning(name, tmp_path):
    run(llvm("lli"), "-O0", with_answer(program(name), tmp_path / "case.ll"))


@pytest.mark.parametrize("name", [*TYPES, "effects"])
@pytest.mark.parametrize("route", WRITERS)
def test_the_writers_agree_with_every_meaning(route, name, tmp_path):
    assert status_by_route(route, with_answer(program(name), tmp_path / "case.ll")) == 0


def sample_call(row):
    """A declaration and a call, at a type that the row lists."""
    if not row.signature:
        return f"declare void @llvm.{row.name}()", f"call void @llvm.{row.name}()"
    lane = "i32" if row.types & {"INTS", "NUMBERS"} else "float" if "FLOATS" in row.types else "ptr"
    t = (lane if row.types & {"SCALAR", "UNSCALED", "SHAPES"} else
         f"<4 x {lane}>" if row.types & {"FIXED", "VECTORS"} else f"<vscale x 4 x {lane}>")
    call = row.at(t)
    arguments = ["@local" if row.name == "threadlocal.address" else "1" if letter in "ai" else "zeroinitializer"
                 for letter in row.parameters]
    return call.declaration(), call.instruction(arguments)


def module_calling(*rows):
    declarations, calls = zip(*map(sample_call, rows))
    return "\n".join(["define i32 @main() {", *calls, "ret i32 0\n}", *declarations,
                      "@local = thread_local global i32 0\n"])


@pytest.mark.parametrize("row", [row for row in UNMODELLED if row.name != "dbg"], ids=lambda row: row.name)
def test_a_row_without_a_meaning_is_refused(row):
    """Debug intrinsics are the exception: they have no effect, and are skipped."""
    text = module_calling(row)
    assert re.fullmatch(rf"unsupported: .*@llvm\.{row.name}.* not modelled\n",
                        phistress("run", "--every-target", "-", input=text, status=1).stdout)
    for language in ["c", "gimple", "mlir", "go"]:
        refusal = phistress("convert", "-", "--emit", language, input=text, status=2).stderr
        assert re.search(rf"cannot translate .*@llvm\.{row.name}.* not modelled", refusal)


@pytest.mark.parametrize("call", ["i32 @llvm.smin.i32(i32 1, i64 2)", "i32 @llvm.smin.i32(i32 1)",
                                  "i24 @llvm.bswap.i24(i24 1)", "float @llvm.abs.f32(float 1.0, i1 false)",
                                  "i32 @llvm.fabs.i32(i32 1)", "i32 @llvm.vector.reduce.add.i32(i32 1)",
                                  "i8 @llvm.sadd.with.overflow.i8(i8 1, i8 1)", "i1 @llvm.assume(i1 true)"])
def test_a_call_that_does_not_fit_its_row_is_refused(call):
    text = f"define i32 @main() {{\n%x = call {call}\nret i32 0\n}}\n"
    assert "not of the types that it takes" in phistress("run", "--every-target", "-", input=text, status=1).stdout
    phistress("convert", "-", "--emit", "c", input=text, status=2)


@pytest.mark.skipif(LLVM_VERSION < 22, reason="older versions lack some of the intrinsics")
def test_llvm_knows_every_row_by_its_name_and_signature():
    """It verifies a call to an intrinsic that it knows, and gives the declaration attributes."""
    rows = [row for row in ROWS if row.signature and not row.name.startswith("lifetime")]
    printed = run(llvm("opt"), "-S", "-passes=verify", input=module_calling(*rows)).stdout
    declarations = re.findall(r"^declare .*", printed, re.MULTILINE)
    assert len(declarations) == len(rows)
    assert [line for line in declarations if not re.search(r"#\d+$", line)] == []


def test_the_mutator_calls_every_row_that_is_in_a_pool(tmp_path):
    phistress("gen", "--shape", "ladder", "--blocks", 200, "--seed", 1, "-o", tmp_path / "parent.ll")
    phistress("mutate", tmp_path / "parent.ll", "--only", ",".join(THEMES), "--steps", 40, "--count", 300, "--seed", 1,
              "-o", tmp_path / "mutants")
    declared = {name for path in (tmp_path / "mutants").iterdir()
                for name in re.findall(r"^declare .*@llvm\.([\w.]+)", path.read_text(), re.MULTILINE)}
    stems = {re.sub(r"(\.(nxv\d+|v\d+)?(i|f|bf|p)\d+)*$", "", name) for name in declared}
    assert [row.name for row in ROWS if "MUTATE" in row.facts and row.name not in stems] == []
