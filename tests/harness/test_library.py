"""The installed library, the example harness and the AFL++ mutator, used as docs/library.md says."""
import ctypes
import os
import re

import pytest

from support import BUILD, ROOT, llvm, llvm_rejection, phistress, run, tool

PLAIN = (ROOT / "tests/data/mutate/plain.ll").read_bytes()
LIBFUZZER_CRASH = 77


def make(*arguments):
    """`make test` has built the library, and -o keeps a test from building any of it again under another's feet."""
    built = [f"--old-file={BUILD / name}" for name in
             ("libphistress.a", "libphistress.so.0", "libphistress.so", "phistress-afl.so")]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("MAKE")}
    run("make", "-C", ROOT, f"BUILD={BUILD}", *built, *arguments, env=environment)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    stage = tmp_path_factory.mktemp("stage")
    make("install-library", f"DESTDIR={stage}", "PREFIX=/opt/p")
    return stage / "opt/p"


def pkg_config(prefix, *options):
    environment = {**os.environ, "PKG_CONFIG_PATH": str(prefix / "lib/pkgconfig")}
    return run(tool("pkg-config"), *options, "phistress", env=environment).stdout.split()


class Context:
    """The shared library, through ctypes."""

    def __init__(self):
        self.library = ctypes.CDLL(str(BUILD / "libphistress.so.0"))
        self.library.phistress_new.restype = ctypes.c_void_p
        self.handle = ctypes.c_void_p(self.library.phistress_new())

    def call(self, name, result, *arguments):
        function = getattr(self.library, f"phistress_{name}")
        function.restype = result
        return function(self.handle, *(ctypes.c_uint64(each) if isinstance(each, int) else each for each in arguments))

    def set(self, name, value):
        return self.call("set", ctypes.c_int, name.encode(), value and value.encode())

    def error(self):
        return self.call("error", ctypes.c_char_p).decode()

    def generate(self, seed):
        return self.call("generate", ctypes.c_char_p, seed, None)

    def mutate(self, text, seed):
        return self.call("mutate", ctypes.c_char_p, text, len(text), None, 0, seed, None)

    def compare(self, source, target):
        return self.call("compare", ctypes.c_int, source, len(source), target, len(target), 0)

    def text(self, name):
        return self.call(name, ctypes.c_char_p).decode()


@pytest.fixture
def context():
    made = Context()
    yield made
    made.call("free", None)


@pytest.mark.parametrize("settings", [{}, {"shape": "wide-join", "fan-in": "9", "phis": "3", "with": "floats"},
                                      {"dialect": "typed", "triple": "aarch64-linux-gnu"}, {"regions": "2"}])
def test_the_library_generates_what_the_command_does(context, settings):
    assert all(context.set(*setting) == 0 for setting in settings.items())
    options = [word for name, value in settings.items() for word in (f"--{name}", value)]
    assert context.generate(7).decode() == phistress("gen", "--seed", 7, *options).stdout


@pytest.mark.parametrize("settings", [{}, {"mode": "invalid", "steps": "4"}, {"only": "mesh,peel"}, {"only": "retype"}])
def test_the_library_mutates_as_the_command_does(context, settings):
    assert all(context.set(*setting) == 0 for setting in settings.items())
    options = [word for name, value in settings.items() for word in (f"--{name}", value)]
    assert context.mutate(PLAIN, 7) == phistress("mutate", "-", "--seed", 7, *options, input=PLAIN, text=False).stdout


@pytest.mark.parametrize("name, value", [("colour", "red"), ("shape", "blob"), ("mode", "valid,wild"), ("steps", "0"),
                                         ("only", "nope"), ("with", "nope"), ("dialect", "old"), ("phis", "-1"),
                                         ("inputs", "0"), ("pedantic", "maybe")])
def test_a_bad_setting_is_refused_and_changes_nothing(context, name, value):
    before = context.generate(1), context.mutate(PLAIN, 1)
    assert context.set(name, value) == -1 and (name in context.error() or value.split(",")[-1] in context.error())
    assert (context.generate(1), context.mutate(PLAIN, 1)) == before


def test_a_result_can_be_passed_back_in(context, tmp_path):
    text = context.call("generate", ctypes.c_void_p, 1, None)
    for seed in range(10):
        assert context.mutate(b"declare void @f()", seed) is None and "nothing to mutate" in context.error()
        text = context.call("mutate", ctypes.c_void_p, ctypes.c_void_p(text), len(ctypes.string_at(text)),
                            None, 0, seed, None)
    (tmp_path / "last.ll").write_bytes(ctypes.string_at(text))
    assert ctypes.string_at(text).count(b"; mutations:") == 10 and llvm_rejection(tmp_path / "last.ll") == ""


@pytest.mark.parametrize("limit", [0, 1, 200, 4000])
def test_the_fuzzers_mutator_stays_within_its_limit(context, limit):
    data, size, seen = ctypes.create_string_buffer(b"\0" * limit + b"guard"), 0, set()
    for seed in range(80):
        size = context.call("fuzz_mutate", ctypes.c_size_t, data, size, limit, seed) or size
        assert size <= limit and data.raw[limit:-1] == b"guard"
        seen.add(data.raw[:size])
    assert limit < 200 or len(seen) > 20


UNREADABLE, UNCHANGED, AGREES, WRONG, INCONCLUSIVE = range(-1, 4)


def doubling(operation):
    return b"define i8 @f(i8 %%x) {\n  %%r = %s\n  ret i8 %%r\n}\n" % operation


@pytest.mark.parametrize("operation, verdict", [
    (b"mul i8 %x, 2", UNCHANGED), (b"add i8 %x, %x", AGREES), (b"shl nuw i8 %x, 1", WRONG),
    (b'call i8 asm "nop", "=r"()', INCONCLUSIVE)])
def test_the_library_compares_as_the_command_does(context, tmp_path, operation, verdict):
    source, target = doubling(b"mul i8 %x, 2"), doubling(operation)
    (tmp_path / "source.ll").write_bytes(source)
    assert context.compare(source, target) == verdict
    printed = phistress("compare", tmp_path / "source.ll", "-", "--inputs", 256, input=target.decode(), status=None)
    assert context.text("report") == printed.stdout
    assert context.text("mismatch") == ("more poison: nuw on shl" if verdict == WRONG else "")


def test_the_oracle_takes_its_settings_and_names_a_text_that_it_cannot_read(context):
    source, target = doubling(b"mul i8 %x, 2"), doubling(b"add i8 %x, %x")
    assert context.set("inputs", "3") == 0 and context.compare(source, target) == AGREES
    assert "on 3 inputs" in context.text("report")
    assert context.set("inputs", None) == context.set("pedantic", "yes") == 0
    assert context.compare(source, target) == WRONG
    assert context.compare(source, b"\nnonsense") == UNREADABLE and context.error().startswith("target:")
    assert context.text("mismatch") == context.text("report") == ""


def exported(*arguments):
    return set(re.findall(r"^\w+ [A-Z] (\w+)", run(tool("nm"), "--defined-only", *arguments).stdout, re.M))


def test_only_the_interface_is_exported(prefix):
    declared = set(re.findall(r"\b(phistress_\w+)\(", (prefix / "include/phistress.h").read_text()))
    assert exported("-D", prefix / "lib/libphistress.so") == exported(prefix / "lib/libphistress.a") == declared
    assert all(name.startswith("afl_custom_") for name in exported("-D", prefix / "lib/phistress/phistress-afl.so"))


@pytest.mark.parametrize("compiler, flags", [("gcc", ["-xc", "-std=c99", "-static"]), ("g++", ["-xc++"])])
def test_a_program_builds_with_pkg_config(compiler, flags, prefix, tmp_path):
    source = '#include <phistress.h>\n#include <stdio.h>\nint main(void) { return puts(phistress_version()) < 0; }\n'
    run(tool(compiler), "-Wall", "-pedantic", "-Werror", *flags, "-", "-o", tmp_path / "program",
        *pkg_config(prefix, "--cflags", "--libs", "--static"), f"-Wl,-rpath,{prefix}/lib", input=source)
    assert run(tmp_path / "program").stdout.split() == pkg_config(prefix, "--modversion")


@pytest.mark.parametrize("example, message", [("libfuzzer_harness.c", "no room for a phi"),
                                              ("oracle_harness.c", "miscompiled: ")])
def test_an_example_harness_finds_its_planted_bug(prefix, tmp_path, example, message):
    run(llvm("clang"), "-O1", "-fsanitize=fuzzer", ROOT / "examples" / example, "-o", tmp_path / "harness",
        *pkg_config(prefix, "--cflags", "--libs"), f"-Wl,-rpath,{prefix}/lib")
    result = run(tmp_path / "harness", "-seed=1", "-runs=100000", "-max_len=20000", "-len_control=0", "-symbolize=0",
                 cwd=tmp_path, status=LIBFUZZER_CRASH, memory=None, errors="replace")
    assert message in result.stderr
    assert llvm_rejection(next(tmp_path.glob("crash-*"))) == ""


def test_uninstalling_leaves_no_file(tmp_path):
    make("install-library", f"PREFIX={tmp_path}/with space")
    assert (tmp_path / "with space/lib/libphistress.so").exists()
    make("uninstall-library", f"PREFIX={tmp_path}/with space")
    assert not [path for path in tmp_path.rglob("*") if not path.is_dir()]


AFL_TARGET = """#include <stdio.h>
#include <stdlib.h>
#include <string.h>
static char text[1 << 20];
int main(void) { if (fread(text, 1, sizeof text - 1, stdin) && strstr(text, "%meshStackVariable")) abort(); }
"""


def afl_fuzz(prefix, directory, settings, status):
    (directory / "target.c").write_text(AFL_TARGET)
    run(tool("afl-clang-fast"), "target.c", "-o", "target", cwd=directory)
    (directory / "in").mkdir()
    (directory / "in/plain.ll").write_bytes(PLAIN)
    switches = ("CUSTOM_MUTATOR_ONLY", "DISABLE_TRIM", "BENCH_UNTIL_CRASH", "NO_UI", "NO_AFFINITY", "SKIP_CPUFREQ",
                "I_DONT_CARE_ABOUT_MISSING_CRASHES")
    environment = {**os.environ, **{f"AFL_{name}": "1" for name in switches}, "PHISTRESS_SETTINGS": settings,
                   "AFL_CUSTOM_MUTATOR_LIBRARY": pkg_config(prefix, "--variable=afl_mutator")[0]}
    return run(tool("afl-fuzz"), "-i", "in", "-o", "out", "-s", 1, "-t", 5000, "-E", 20000, "--", "./target",
               cwd=directory, env=environment, status=status, errors="replace")


@pytest.mark.extended
def test_afl_finds_a_planted_bug_with_our_mutator(prefix, tmp_path):
    result = afl_fuzz(prefix, tmp_path, "mode=preserve steps=2", status=0)
    crashes = list(tmp_path.glob("out/default/crashes/id*phistress*"))
    assert crashes, result.stdout + result.stderr
    assert llvm_rejection(crashes[0]) == ""


@pytest.mark.extended
def test_afl_stops_at_a_bad_setting(prefix, tmp_path):
    assert "unknown mode 'wild'" in afl_fuzz(prefix, tmp_path, "mode=wild", status=2).stderr
