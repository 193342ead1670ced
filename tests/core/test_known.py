"""The interpreter runs only the attributes, conventions, layouts and names that it knows, and all of those."""
import re
from pathlib import Path

import pytest

from support import SHARED, llvm, llvm_rejection, phistress, run

MAIN = "define i32 @main() {\nret i32 0\n}\n"


def verdict(text, *options):
    result = phistress("run", "--every-target", "-", *options, input=text, status=None)
    assert result.returncode in (0, 1), result.stderr
    return result.stdout.splitlines()[-1]


def main(body):
    return "define i32 @main() {\n" + body.replace("; ", "\n") + "\nret i32 0\n}\n"


def calling(header, call, rest=""):
    """@main calls @f, which it may also find in %p."""
    return f"@fp = global ptr @f\ndefine {header} {{\nret i8 0\n}}\n" + main(f"%p = load ptr, ptr @fp; {call}") + rest


def field_at(fields, field, offset, access):
    """Reads at a byte offset from one field of a struct."""
    return f"@s = global {{ {fields} }} zeroinitializer, align 16\n" + main(
        f"%a = getelementptr {{ {fields} }}, ptr @s, i32 0, i32 {field}; %b = getelementptr i8, ptr %a, i32 {offset}; "
        f"%v = load {access}")


def bfloat_routine(header="bfloat @__truncsfbf2(float %f)", count=16):
    return (f"define {header} {{\n%a = bitcast float %f to i32\n%b = lshr i32 %a, {count}\n%c = trunc i32 %b to i16\n"
            f"%d = bitcast i16 %c to bfloat\nret bfloat %d\n}}\n" + MAIN)


def idle(header):
    """A function that nothing calls."""
    return f"define {header} {{\nret void\n}}\n" + MAIN


UNSUPPORTED = {
    "thread_local": "@t = thread_local(localexec) global i32 0\n" + MAIN,
    "section": "@t = global ptr null, section \".init_array\", align 8\n" + MAIN,
    "externally_initialized": "@t = externally_initialized global i32 0\n" + MAIN,
    "addrspace": "@t = addrspace(256) global i32 0\n" + MAIN,
    "!absolute_symbol": "@t = global i32 0, !absolute_symbol !0\n!0 = !{i64 0, i64 9}\n" + MAIN,
    "ifunc": "@i = ifunc void (), ptr @r\ndefine ptr @r() {\nret ptr null\n}\n" + MAIN,
    "an alias": "@a = alias void (), ptr @f\ndefine void @f() {\nret void\n}\n" + main("call void @a()"),
    "constructors": "@llvm.global_ctors = appending global [0 x { i32, ptr, ptr }] []\n" + MAIN,
    "module asm": "module asm \"nop\"\n" + MAIN,
    "inline assembly": "define void @f() {\ncall void asm \".set main, 0\", \"\"()\nret void\n}\n" + MAIN,
    "override-stack-alignment":
        "!llvm.module.flags = !{!0}\n!0 = !{i32 1, !\"override-stack-alignment\", i32 4}\n" + MAIN,
    "!llvm.dependent-libraries": "!llvm.dependent-libraries = !{}\n" + MAIN,
    "p:16:16": "target datalayout = \"e-p:16:16\"\n" + MAIN,
    "i32:64": "target datalayout = \"e-i32:64\"\n" + MAIN,
    "msp430": "target triple = \"msp430\"\n" + MAIN,
    "@f: section": idle("void @f() section \".init\""),
    "prefix": idle("void @f() prefix i32 1"),
    "gc": idle("void @f() gc \"shadow-stack\""),
    "speculatable": idle("void @f() speculatable"),
    "safestack": idle("void @f() #0") + "attributes #0 = { nounwind safestack }\n",
    "instrument-function-entry": idle("void @f() \"instrument-function-entry\"=\"mcount\""),
    "@main: the C library": MAIN.replace("define", "define fastcc"),
    "@memset": idle("void @memset()"),
    "@__udivti3": idle("internal void @__udivti3()"),
    "@fmodf": idle("void @fmodf()"),
    "memcpy:": idle("void @\"\\01memcpy\"()"),
    "@memmove": "@memmove = internal global i32 0\n" + MAIN,
    "@labs": "@labs = alias void (), ptr @f\n" + idle("void @f()"),
    "@__truncsfbf2": bfloat_routine(count=15),
    "@__truncsfbf2: a": bfloat_routine("fastcc bfloat @__truncsfbf2(float %f)"),
    "not name an alloca": "define void @f(ptr %p) {\ncall void @llvm.lifetime.end.p0(i64 4, ptr %p)\nret void\n}\n"
                          + MAIN,
    "ghccc": calling("ghccc i8 @f()", "call ghccc i8 @f()"),
    "cc is": calling("cc 10 i8 @f()", "call cc 10 i8 @f()"),
    "nest": calling("i8 @f(ptr nest %x)", "call i8 @f(ptr nest null)"),
    "alignstack": calling("i8 @f()", "call i8 @f() alignstack(8)"),
    "bundles": calling("i8 @f()", "call i8 @f() [ \"deopt\"() ]"),
    "fastcc is": main("call fastcc void @llvm.donothing()"),
    "!fpmath": main("%x = fdiv float 1.0, 3.0, !fpmath !{float 2.5}"),
    "!made.up": main("%x = add i32 1, 3, !made.up !{}"),
}

DISAGREEING = [
    ("i8 @f(i8 zeroext %x)", "call i8 @f(i8 1)"),
    ("i8 @f(i8 %x)", "call i8 %p(i8 signext 1)"),
    ("i8 @f(i8 zeroext %x)", "call i8 %p(i8 signext 1)"),
    ("i8 @f(i8 inreg %x, i8 %y)", "call i8 %p(i8 1, i8 inreg 1)"),
    ("i8 @f()", "call zeroext i8 %p()"),
    ("i8 @f()", "call fastcc i8 %p()"),
    ("coldcc i8 @f()", "call fastcc i8 @f()"),
    ("i8 @f(<8 x i32> %x) \"target-features\"=\"+avx2\"", "call i8 @f(<8 x i32> zeroinitializer)"),
]

RETURNING = {
    "agreeing": calling("fastcc signext i8 @f({ i8, i8 } %s, i8 noundef zeroext %x)",
                        "tail call fastcc signext i8 %p({ i8, i8 } { i8 1, i8 2 }, i8 zeroext 1) #0",
                        "attributes #0 = { nounwind }\n"),
    "C's convention by name": calling("ccc i8 @f()", "call i8 %p()"),
    "integers between processors": calling("i8 @f(i8 %x) \"target-features\"=\"+avx2\"", "call i8 @f(i8 1)"),
    "noundef on another parameter": calling("i8 @f(<2 x i8> %x, i8 noundef %y)", "call i8 @f(<2 x i8> undef, i8 1)"),
    "noundef on the result": calling("noundef i8 @f(i8 %x)", "call noundef i8 @f(i8 poison)"),
    "byval that is not called": idle("void @f(ptr byval(i32) %p)"),
    "a library's name with other parameters": idle("void @read()"),
    "a variable with a function's name": "@times = global i32 0\n@__const.a = private constant i8 0\n" + MAIN,
    "the bfloat routine": bfloat_routine(),
    "a field of each width": field_at("ptr, i32, i64, i128, <4 x i32>", 3, 0, "i128, ptr %b, align 4"),
}


@pytest.mark.parametrize("reason", UNSUPPORTED)
def test_what_is_not_modelled_is_named(reason):
    options = [] if reason == "speculatable" else ["--trust-promises"]
    line = verdict(UNSUPPORTED[reason], *options)
    assert line.startswith("unsupported: ") and reason in line


@pytest.mark.parametrize("header, call", DISAGREEING)
def test_a_call_must_agree_with_its_callee(header, call):
    assert "expects another convention" in verdict(calling(header, call), "--trust-promises")


@pytest.mark.parametrize("name", RETURNING)
def test_what_is_modelled_runs(name, tmp_path):
    (tmp_path / "case.ll").write_text(RETURNING[name])
    assert llvm_rejection(tmp_path / "case.ll") == ""
    assert verdict(RETURNING[name]) == "returned 0"


def test_noundef_holds_for_its_own_parameter():
    text = calling("i8 @f(<2 x i8> %x, i8 %y)", "call i8 @f(<2 x i8> zeroinitializer, i8 noundef undef)")
    assert verdict(text).startswith("undefined")


@pytest.mark.parametrize("fields, field, offset, access", [
    ("ptr, i32, i32, i64", 1, 8, "i64, ptr %b, align 4"),
    ("ptr, i32, i32, double", 1, 8, "double, ptr %b, align 4"),
    ("ptr, i64, i128", 1, 8, "i128, ptr %b, align 4"),
    ("ptr, [8 x i8]", 1, 0, "i64, ptr %b"),
])
def test_a_layout_between_the_extremes_counts_too(fields, field, offset, access):
    assert "sizes and alignments" in verdict(field_at(fields, field, offset, access))


def test_a_lifetime_starts_only_when_its_marker_runs():
    text = main("%a = alloca i32; br i1 false, label %x, label %y; x:; fence seq_cst; "
                "call void @llvm.lifetime.start.p0(i64 4, ptr %a); br label %y; y:; store i32 0, ptr %a")
    assert "outside its lifetime" in verdict(text)


@pytest.mark.skipif(not (SHARED / "faults").is_dir(), reason="needs the shared files")
def test_the_known_false_alarms_do_not_return():
    paths = list((SHARED / "faults/false-alarms").glob("*.ll"))
    assert paths and not [path for path in paths if verdict(path.read_text()).startswith("returned")]
    assert verdict((SHARED / "faults/noundef-is-defined.ll").read_text()) == "returned 0"


def test_every_function_that_llvm_knows_is_left_alone():
    """By the mutator, which shares the interpreter's table and shows all of it in one run."""
    headers = Path(llvm("opt")).resolve().parent.parent / "include/llvm"
    tables = [headers / "Analysis/TargetLibraryInfo.td", headers / "IR/RuntimeLibcalls.inc"]
    if not all(table.exists() for table in tables):
        pytest.skip("needs the headers of LLVM 22 or later")
    counts = dict.fromkeys(re.findall(r'^\s*"([^"\\]+)\\0"', tables[1].read_text(), re.M), 0)
    for name, parameters in re.findall(r'TargetLibCall<\s*"([^"]+)",\s*\w+,\s*\[([^]]*)]', tables[0].read_text()):
        counts[name] = len(re.findall(r"\w+", parameters))
    library = "".join(f'define i32 @"{name}"({", ".join(["i32"] * count)}) {{\nret i32 7\n}}\n'
                      for name, count in counts.items())
    mutant = phistress("mutate", "-", "--steps", 50, "--only", "fragment", "--seed", 1,
                       input=library + "define void @own() naked {\nunreachable\n}\n", status=None)
    assert len(counts) > 1000 and "nothing to mutate" in mutant.stderr, mutant.stdout[:500]


C_PROGRAM = """
struct point { char tag; short x; };
static signed char narrow(unsigned char c, _Bool b) { return c + b; }
static inline int twice(int x) { return 2 * x; }
__attribute__((used)) static int kept = 1;
int main(void) {
    struct point points[2] = {{1, 2}, {3, 4}};
    signed char (*volatile function)(unsigned char, _Bool) = narrow;
    return twice(function(points[1].tag, 1)) - 8;
}
"""


@pytest.mark.parametrize("flags", ["-x c -O0 -g", "-x c -O2 -fstack-protector-all", "-x c++ -O2 -D_Bool=bool",
                                   "-x c -O1 --target=armv7a-linux-gnueabihf", "-x c -O1 --target=riscv64-linux-gnu",
                                   "-x c -O1 --target=s390x-linux-gnu", "-x c -O1 --target=i686-linux-gnu"])
def test_ordinary_output_of_clang_runs(flags):
    text = run(llvm("clang"), *flags.split(), "-S", "-emit-llvm", "-", "-o", "-",
               input=C_PROGRAM).stdout
    assert verdict(text, "--trust-promises") == "returned 0"
