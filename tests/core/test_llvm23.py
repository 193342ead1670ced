"""LLVM 23's text: reading, running and mutating it, and rewriting it for LLVM 22."""
import json
import os
import random
import re
import shutil
from fractions import Fraction
from pathlib import Path

import pytest

from support import BUILD, LLVM_VERSION, ROOT, files_in, llvm, llvm_rejection, phistress, run

DATA = ROOT / "tests/data/text"
SAMPLES = files_in(DATA / "llvm23")
needs_llvm_22 = pytest.mark.skipif(LLVM_VERSION != 22, reason="the text is rewritten for LLVM 22")

# Each type's bits of exponent and of precision.
FORMATS = {"half": (5, 11), "bfloat": (8, 8), "float": (8, 24), "double": (11, 53), "x86_fp80": (15, 64),
           "fp128": (15, 113)}
WIDTHS = {"half": 16, "bfloat": 16, "float": 32, "double": 64, "x86_fp80": 80, "fp128": 128}

EXCEPTIONS = """
struct Guard { Guard(); ~Guard(); };
template <class T> struct Scale { virtual T by(T x) { static T factor = x * 0.1; return x * factor; } };
Scale<float> scale;
asm("nop\\nnop");
float risky(int);
__attribute__((flatten)) float retry(int n) {
    float total = __builtin_inff();
    for (int i = 0; i < n; i++) {
        Guard guard;
        try { total = risky(i) + 0.3f * i; } catch (int) { total = __builtin_nanf(""); }
    }
    return total;
}
"""


@pytest.fixture(name="clang_23")
def find_clang_23():
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    names = [os.environ.get("CLANG_23", ""), "clang-23", str(cache / "phistress/clang-23/bin/clang-23")]
    return next(filter(shutil.which, names), None) or pytest.skip(
        "clang-23 is not installed: run scripts/deps-conda clang-23, or set CLANG_23")


def reprinted(clang, text):
    """The module as that clang prints it, once it has verified it."""
    return run(clang, "-cc1", "-x", "ir", "-", "-emit-llvm", "-disable-llvm-passes", "-w", "-o", "-", "-triple",
               (re.findall('target triple = "(.*)"', text) or ["x86_64-linux-gnu"])[0], input=text).stdout


def backported(path):
    return phistress("convert", path, "--dialect", "ptr").stdout


def assert_read_whole(path):
    assert phistress("check", path).stderr == ""
    assert json.loads(phistress("stats", "--json", path).stdout)["frozen"] == []
    assert phistress("convert", path, text=False).stdout == path.read_bytes()


def assert_llvm_22_takes(text):
    assert run(llvm("llvm-as"), input=text.encode(), text=False).stderr == b""


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.stem)
def test_samples_are_read_and_mutated_and_keep_their_bytes(path):
    assert_read_whole(path)
    mutant = phistress("mutate", path, "--seed", 1, "--steps", 3, "--mode", "preserve")
    assert mutant.stderr == "" and phistress("check", "-", input=mutant.stdout).stderr == ""
    for literal in re.findall(r"f0x\w+|0x1\.8p\+3|[-+](?:inf|qnan|nan\(\w+\))|1\.000000e-01", path.read_text()):
        assert literal in mutant.stdout


@needs_llvm_22
@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.stem)
def test_samples_are_converted_to_what_llvm_22_reads(path):
    assert llvm_rejection(path)
    text = backported(path)
    assert_llvm_22_takes(text)
    assert phistress("convert", "-", "--dialect", "ptr", input=text).stdout == text


def test_converting_gives_each_float_its_own_type_and_names_what_is_lost():
    result = phistress("convert", DATA / "llvm23/attributes.ll", "--dialect", "ptr")
    for expected in ("uitofp nneg i32", "fadd double 1.000000e-01, 0x7FF0000000000000", "%real 0x3FB99999A0000000",
                     "double 3.000000e-01, float noundef nofpclass(nan inf) 0x3FD3333340000000", "half %b, 0xH2E66",
                     "[ 0x3FB99999A0000000, %other ]", "!{float 0x4004CCCCC0000000}",
                     '"denormal-fp-math"="preserve-sign,ieee" "denormal-fp-math-f32"="dynamic,dynamic"'):
        assert expected in result.stdout
    assert len(re.findall(r'atomicrmw volatile fadd ptr %\w+, float %\w+ syncscope\("one"\) acquire\n',
                          result.stdout)) == 2
    assert "fast-math flags" in result.stderr and "attributes that are new" in result.stderr


def test_an_older_dialect_gets_the_older_floats():
    typed = phistress("convert", DATA / "llvm23/clang-23-output.ll", "--dialect", "typed").stdout
    assert "0x7FF0000000000000" in typed and not re.search(r"f0x|\+inf|1\.000000e-01", typed)


def nearest(number, kind):
    """The bits of a positive fraction in this type; None if it is out of range."""
    exponent_bits, precision = FORMATS[kind]
    least = 3 - 2 ** (exponent_bits - 1) - precision
    power = number.numerator.bit_length() - number.denominator.bit_length()
    power = max(least, power - (number < Fraction(2) ** power) + 1 - precision)
    significand = round(number / Fraction(2) ** power)
    bits = (power - least << precision - 1) + significand
    exponent, fraction = divmod(bits, 2 ** (precision - 1))
    if not bits or exponent >= 2 ** exponent_bits - 1:
        return None
    return exponent << 64 | bool(exponent) << 63 | fraction if kind == "x86_fp80" else bits


def literals(kind):
    """Pairs of a literal and its bits: anywhere in the range, among the denormals, and next to a tie."""
    choice = random.Random(kind)
    exponent_bits, precision = FORMATS[kind]
    reach = 2 ** (exponent_bits - 1)
    for _ in range(40):
        tie = choice.getrandbits(precision) | 1 << precision | 1
        decade = choice.choice([choice.randint(-reach, reach), -reach - choice.randrange(precision)]) * 30103 // 100000
        for text in ("0.1", f"{choice.randrange(1, 10)}.{choice.randrange(10 ** 6):06}e{decade:+03}",
                     f"{tie * 5 ** precision * 10 ** 40 + choice.randint(-1, 1)}.0e-{precision + 40}"):
            yield text, nearest(Fraction(text), kind)
        power = choice.choice([0, -reach - precision - choice.randrange(precision)])
        yield f"0x{tie:x}.0p{power:+}", nearest(tie * Fraction(2) ** power, kind)
    stored = WIDTHS[kind] - 1 - exponent_bits
    infinity, sign = (2 ** exponent_bits - 1 << stored) | (kind == "x86_fp80") << 63, 1 << WIDTHS[kind] - 1
    quiet = 1 << precision - 2
    yield from {"+inf": infinity, "-inf": sign | infinity, "-qnan": sign | infinity | quiet, "-0.0": sign,
                "+nan(0x5)": infinity | quiet | 5, "+snan(0x5)": infinity | 5,
                "-0x1.8p+3": sign | nearest(Fraction(12), kind),
                f"f0x{1:0{WIDTHS[kind] // 4}}": 1}.items()


@pytest.mark.parametrize("kind", FORMATS)
def test_converted_floats_have_the_nearest_bits(kind):
    pairs = [(text, bits) for text, bits in literals(kind) if bits]
    width = WIDTHS[kind]
    text = "".join(f"@g{index} = global i{width} bitcast ({kind} {literal} to i{width})\n"
                   for index, (literal, _) in enumerate(pairs))
    converted = phistress("convert", "-", "--dialect", "ptr", input=text).stdout
    folded = re.findall(r"global i\d+ (-?\d+)", run(llvm("opt"), "-S", input=converted).stdout)
    assert [(literal, int(number) % 2 ** width) for (literal, _), number in zip(pairs, folded, strict=True)] == pairs


@pytest.mark.parametrize("kind", ["float", "double"])
def test_the_interpreter_reads_the_same_bits(kind):
    width = WIDTHS[kind]
    pairs = [(text, bits) for text, bits in literals(kind) if bits and "nan" not in text]
    steps = "".join(f"%b{i} = bitcast {kind} {literal} to i{width}\n%c{i} = icmp ne i{width} %b{i}, {bits}\n"
                    f"%w{i + 1} = or i1 %w{i}, %c{i}\n" for i, (literal, bits) in enumerate(pairs))
    program = f"define i32 @main() {{\n%w0 = or i1 0, 0\n{steps}%r = zext i1 %w{len(pairs)} to i32\nret i32 %r\n}}\n"
    assert phistress("run", "--every-target", "-", input=program).stdout == "returned 0\n"


@pytest.mark.parametrize("literal", ["1.0e39", "1.0e-46", "1.0e99999", "f0x3F80", "0x1.8", "+nan(1)"])
def test_a_float_that_no_llvm_takes_is_given_no_value(literal):
    program = f"define i32 @main() {{\n  %x = bitcast float {literal} to i32\n  ret i32 %x\n}}\n"
    assert phistress("run", "--every-target", "-", input=program, status=1).stdout.startswith("unsupported")
    assert phistress("convert", "-", "--dialect", "ptr", input=program).stdout == program


def test_new_floats_are_written_in_the_syntax_of_their_file(tmp_path):
    for infinity, third in (("+inf", "f0x3555"), ("0xH7C00", "0xH3555")):
        (tmp_path / "in.ll").write_text(f"@a = global half {infinity}\n@b = global half 0xH3555\n")
        assert f"@b = global half {third}\n" in run(BUILD / "tests/reprint", "model", tmp_path / "in.ll",
                                                    memory=None).stdout


@pytest.mark.parametrize("language, options", [
    ("c", "-O0"), ("c", "-O2 -g"), ("c", "-O2 -ffast-math -fdenormal-fp-math=preserve-sign"),
    ("c++", "-O0 -g"), ("c++", "-O2")])
def test_output_of_clang_23_is_read_mutated_and_converted(clang_23, language, options, tmp_path):
    path = tmp_path / "out.ll"
    run(clang_23, f"-x{language}", "-", *options.split(), "--target=x86_64-linux-gnu", "-w", "-S", "-emit-llvm", "-o",
        path, input=EXCEPTIONS if language == "c++" else (DATA / "floats.c").read_text())
    assert_read_whole(path)
    phistress("mutate", path, "--seed", 1, "--steps", 10, "--count", 4, "-o", tmp_path / "mutants")
    for mutant in files_in(tmp_path / "mutants"):
        assert "define" in reprinted(clang_23, mutant.read_text())
    if LLVM_VERSION == 22:
        assert_llvm_22_takes(backported(path))
    if options == "-O0":
        assert reprinted(clang_23, backported(path)) == reprinted(clang_23, path.read_text())


def test_pairs_of_doubles_are_converted_as_clang_23_reads_them(clang_23):
    texts = [text for text, bits in literals("double") if bits and "f0x" not in text] + ["1.0e-300", f"f0x{5:032}"]
    text = "".join(f"@g{index} = global ppc_fp128 {literal}\n" for index, literal in enumerate(texts))
    converted = phistress("convert", "-", "--dialect", "ptr", input=text).stdout
    assert converted.count(" 0xM") == len(texts)
    assert reprinted(clang_23, converted) == reprinted(clang_23, text)


def test_clang_23_takes_generated_cases_and_rewritten_casts(clang_23, tmp_path):
    phistress("gen", "--seed", 1, "--count", 4, "--with", "half,bfloat,floats", "-o", tmp_path)
    texts = [path.read_text() for path in files_in(tmp_path)]
    assert "0xH" in "".join(texts) and "0xR" in "".join(texts)
    cast = tmp_path / "cast"
    cast.write_text("define float @f(i32 %n) {\n  %x = uitofp nsz nneg i32 %n to float\n  ret float %x\n}\n")
    for text in texts + [run(BUILD / "tests/reprint", "model", cast, memory=None).stdout]:
        assert "define" in reprinted(clang_23, text)
