"""The libFuzzer harnesses, their seeds and their build."""
import os
import platform
import re
import shutil
import zipfile

import pytest

from harness_support import fuzz, harness
from support import BUILD, LLVM_BIN, LLVM_VERSION, ROOT, llvm, llvm_rejection, run, tool

SEEDS = ROOT / "corpus/seeds"
PHI_SEEDS = sorted(SEEDS.glob("phi-*.ll"))
VALID = "define i32 @f(i32 %x) {\n  ret i32 %x\n}\n"
UNDOMINATED = "define i32 @f() {\n  %a = add i32 %b, 1\n  %b = add i32 %a, 1\n  ret i32 %b\n}\n"
# With this flag the parser itself runs the verifier, and gives up on a broken module.
FATAL = UNDOMINATED + '!llvm.module.flags = !{!0}\n!0 = !{i32 2, !"Debug Info Version", i32 3}\n'

needs_breakpoints = pytest.mark.skipif(platform.machine() != "x86_64", reason="breakpoints need x86-64")


def skip_under_address_sanitizer():
    """For tests that rely on PHISTRESS_CRASHES to carry the harness past a memory bug in LLVM."""
    if "__asan_init" in run("nm", harness("parser")).stdout:
        pytest.skip("AddressSanitizer ends the process at the first memory bug")


def corpus(directory, *texts):
    directory.mkdir()
    for index, text in enumerate(texts):
        (directory / f"{index}.ll").write_text(text)
    return directory


def counts(result):
    summary = re.findall(r"phistress: (\d+) blocks from \d+ inputs: (.*)", result.stderr)[-1]
    verdicts = {name.strip(): int(count) for name, count in re.findall(r"([a-z ]+) (\d+)", summary[1])}
    return {"blocks": int(summary[0]), **verdicts}


def planted(fault):
    return f"define void @plant.{fault}() {{\n  ret void\n}}\n"


def blocks_of(directory, **options):
    listing = directory.with_suffix(".blocks")
    fuzz("parser", "-runs=0", directory, blocks=listing, cwd=directory.parent, **options)
    return set(listing.read_text().split())


@pytest.fixture(scope="module")
def plant(tmp_path_factory):
    if "libLLVM" not in run("ldd", harness("parser")).stdout:
        pytest.skip("faults cannot be planted in a static LLVM")
    library = tmp_path_factory.mktemp("plant") / "plant.so"
    run(tool("gcc"), "-D_GNU_SOURCE", "-shared", "-fPIC", "-I", LLVM_BIN.parent / "include",
        ROOT / "tests/tools/plant.c", "-o", library)
    return library


@pytest.mark.parametrize("text, verdict, complaint", [
    (VALID, "valid", ""),
    ("define i32 @f( {", "parse error", "expected type"),
    (UNDOMINATED, "verifier error", "does not dominate all uses"),
    (FATAL, "fatal error", "Broken module found"),
], ids=["valid", "parse", "verifier", "fatal"])
def test_the_parser_harness_gives_llvms_verdict(tmp_path, text, verdict, complaint):
    path = corpus(tmp_path / "in", text) / "0.ll"
    result = fuzz("parser", path)
    assert result.stdout == f"verdict: {verdict}\n"
    assert complaint in result.stderr and complaint in llvm_rejection(path)


@pytest.mark.parametrize("fault, is_finding", [("internal", True), ("refusal", False), ("usage", False)])
def test_a_fatal_error_is_a_finding_as_it_would_be_in_a_campaign(tmp_path, plant, fault, is_finding):
    result = fuzz("opt", corpus(tmp_path / "in", planted(fault)) / "0.ll", preload=plant, cwd=tmp_path, status=None)
    assert (result.returncode != 0, "phistress: Unable to widen" in result.stderr) == (is_finding, is_finding)


def test_fatal_errors_neither_end_a_run_nor_flood_its_log(tmp_path):
    inputs = corpus(tmp_path / "in", *[FATAL + ";" * i for i in range(50)], VALID)
    result = fuzz("parser", "-runs=0", inputs, cwd=tmp_path)
    assert counts(result)["fatal error"] == 50
    assert "dominate" not in result.stderr and not list(tmp_path.glob("crash-*"))


@pytest.mark.parametrize("fault", ["segv", "trap", "free"])
def test_a_crash_inside_llvm_is_reported_and_saved(tmp_path, plant, fault):
    result = fuzz("parser", "-runs=0", corpus(tmp_path / "in", VALID, planted(fault)), preload=plant, cwd=tmp_path,
                  status=None)
    assert result.returncode != 0 and "ERROR" in result.stderr
    assert [path.read_text() for path in tmp_path.glob("crash-*")] == [planted(fault)]


def test_asked_to_carry_on_it_keeps_a_few_inputs_for_each_fault(tmp_path, plant):
    skip_under_address_sanitizer()
    texts = [planted(fault) + ";" * i for fault in ("segv", "free") for i in range(10)]
    inputs = corpus(tmp_path / "in", *texts, planted("spin"), VALID + ";" * 99)
    result = fuzz("parser", "-runs=0", inputs, preload=plant, crashes=tmp_path / "saved")
    assert (counts(result)["crash"], counts(result)["overtime"]) == (20, 1)
    saved = [(path.name.split("-")[0], re.search(r"plant\.(\w+)", path.read_text())[1])
             for path in (tmp_path / "saved").iterdir()]
    assert sorted(saved) == [("crash", "free")] * 3 + [("crash", "segv")] * 3 + [("timeout", "spin")]


def test_an_overrun_of_a_large_allocation_spares_the_input_and_the_run(tmp_path, plant):
    skip_under_address_sanitizer()
    inputs = corpus(tmp_path / "in", planted("overrun"), VALID + ";" * 99)
    result = fuzz("parser", "-runs=0", inputs, preload=plant, crashes=tmp_path / "saved", cwd=tmp_path)
    assert counts(result)["crash"] == 1
    assert [path.read_text() for path in (tmp_path / "saved").iterdir()] == [planted("overrun")]


def test_a_run_goes_on_once_leaks_have_filled_llvms_heap(tmp_path, plant):
    skip_under_address_sanitizer()
    inputs = corpus(tmp_path / "in", planted("leak"), VALID + ";" * 99)
    result = fuzz("parser", "-runs=0", inputs, preload=plant, crashes=tmp_path / "saved", cwd=tmp_path)
    assert counts(result)["valid"] >= 2 and not counts(result)["crash"]


def test_a_damaged_heap_that_shows_between_runs_ends_the_process_and_blames_no_input(tmp_path, plant):
    skip_under_address_sanitizer()
    result = fuzz("parser", "-runs=0", corpus(tmp_path / "in", planted("damage")), preload=plant, cwd=tmp_path,
                  status=77)
    assert "inside the allocator" in result.stderr and not list(tmp_path.glob("crash-*"))


@pytest.mark.parametrize("name, text, promise", [
    ("opt", planted("pass"), "made a valid module invalid"),
    ("roundtrip", planted("print"), "rejects the text that it printed"),
    ("roundtrip", planted("bitcode"), "bitcode changed the code"),
    ("roundtrip", planted("accept") + UNDOMINATED, "LLVM accepts a module"),
    ("roundtrip", planted("reject"), "LLVM rejects SSA"),
], ids=["pass", "print", "bitcode", "accept", "reject"])
def test_each_oracle_fires_on_its_fault_alone(tmp_path, plant, name, text, promise):
    path = corpus(tmp_path / "in", text) / "0.ll"
    fuzz(name, path)
    result = fuzz(name, path, preload=plant, status=None)
    assert result.returncode != 0 and promise in result.stderr


def miscompiled(passes, padding=0):
    """The planted fault makes any pipeline with gvn return poison."""
    return f"; passes: {passes}\n" + VALID.replace("@f", "@plant.poison") + ";" * padding


@pytest.mark.parametrize("passes", ["gvn", "sroa,gvn<no-pre>,dce", "module(function(loop(indvars),gvn),globalopt)"])
def test_a_miscompile_is_reported_with_its_pass_and_a_counterexample(tmp_path, plant, passes):
    path = corpus(tmp_path / "in", miscompiled(passes)) / "0.ll"
    assert fuzz("opt", path).stdout == "verdict: valid\n"
    result = fuzz("opt", path, preload=plant, status=None)
    assert result.returncode != 0 and "phistress: wrong-result: gvn: more poison" in result.stderr
    assert "@plant.poison: wrong" in result.stderr and "%x = i32 0" in result.stderr


@pytest.mark.parametrize("variables, is_reported", [
    ({"ignore": "licm|gvn: more poison"}, False), ({"ignore": "licm|gvn: different"}, True), ({"inputs": 0}, False),
    ({"inputs": 5}, True), ({"passes": "gvn,lower-invoke"}, False)])
def test_a_miscompile_can_be_ignored(tmp_path, plant, variables, is_reported):
    result = fuzz("opt", corpus(tmp_path / "in", miscompiled("gvn")) / "0.ll", preload=plant, status=None, **variables)
    assert (result.returncode != 0, result.stdout) == (is_reported, "" if is_reported else "verdict: valid\n")


def test_asked_to_carry_on_it_keeps_a_few_inputs_for_each_miscompile(tmp_path, plant):
    skip_under_address_sanitizer()
    texts = [miscompiled(f"{passes},dce", size) for passes in ("gvn", "newgvn", "sroa") for size in range(5)]
    result = fuzz("opt", "-runs=0", corpus(tmp_path / "in", *texts), preload=plant, crashes=tmp_path / "saved")
    assert counts(result)["crash"] == 10
    saved = sorted(re.search(r"passes: (\w+)", path.read_text())[1] for path in (tmp_path / "saved").iterdir())
    assert saved == ["gvn"] * 3 + ["newgvn"] * 3


@pytest.mark.parametrize("name, paths", [("opt", PHI_SEEDS), ("codegen", PHI_SEEDS), ("self", sorted(SEEDS.iterdir())),
                                         ("roundtrip", sorted(SEEDS.iterdir()))])
def test_the_seeds_raise_no_alarm(name, paths):
    result = fuzz(name, *paths)
    assert result.stderr.count("Executed ") == len(paths)
    assert name in ("self", "roundtrip") or result.stdout == "verdict: valid\n" * len(paths)


@pytest.mark.parametrize("name, setting, complaint", [
    ("opt", "passes: no-such-pass", "no-such-pass"),
    ("opt", "target: nothing-at-all", "no back end"),
    ("codegen", "level: 9", "level must be"),
])
def test_a_comment_sets_what_is_done_to_an_input(tmp_path, name, setting, complaint):
    result = fuzz(name, corpus(tmp_path / "in", f"; a remark\n; {setting}\n{VALID}") / "0.ll")
    assert result.stdout == "verdict: parse error\n" and complaint in result.stderr


@pytest.mark.parametrize("name", ["opt", "codegen"])
def test_from_no_seeds_the_generator_supplies_valid_modules(tmp_path, name):
    result = fuzz(name, "-runs=20", "-seed=1", "-max_len=8192", corpus(tmp_path / "new"), crashes=tmp_path / "saved")
    assert counts(result)["verifier error"] == 0 and counts(result)["valid"] >= 10
    assert any(" = phi " in path.read_text() for path in (tmp_path / "new").iterdir())


@needs_breakpoints
def test_a_merged_corpus_reaches_the_same_blocks_as_its_inputs(tmp_path):
    inputs = shutil.copytree(SEEDS, tmp_path / "inputs")
    for seed in SEEDS.iterdir():
        text = seed.read_text()
        (inputs / f"padded-{seed.name}").write_text(text + "\n")
        (inputs / f"cut-{seed.name}").write_text(text[:len(text) // 2])
    merged = corpus(tmp_path / "merged")
    fuzz("parser", "-merge=1", merged, inputs)
    assert len(list(merged.iterdir())) < len(list(inputs.iterdir())) * 0.8
    wanted, reached = blocks_of(inputs), blocks_of(merged)
    # LLVM's hash tables are keyed by address, so a few blocks that handle collisions come and go between any two runs.
    assert len(wanted) > 10000 and len(wanted - reached) < len(wanted) / 50
    kept = {path.read_text().rstrip() for path in merged.iterdir()}
    assert all(seed.read_text().rstrip() in kept for seed in SEEDS.glob("debug-*") if not llvm_rejection(seed))


@needs_breakpoints
@pytest.mark.parametrize("flags", [[], ["-jobs=2", "-workers=1"], ["-fork=1", "-ignore_crashes=1"]])
def test_breakpoints_guide_a_run_in_each_of_libfuzzers_modes(tmp_path, flags):
    skip_under_address_sanitizer()
    new, saved = corpus(tmp_path / "new", VALID), tmp_path / "saved"
    fuzz("parser", "-runs=300", "-seed=1", *flags, new, cwd=tmp_path, crashes=saved)
    assert len(list(new.iterdir())) > 20
    assert len(blocks_of(new, crashes=saved)) > len(blocks_of(corpus(tmp_path / "old", VALID))) + 1000


def test_without_feedback_nothing_is_kept(tmp_path):
    fuzz("parser", "-runs=300", "-seed=1", corpus(tmp_path / "new"), coverage="none", mutator="libfuzzer", cwd=tmp_path,
         crashes=tmp_path / "saved")
    assert len(list((tmp_path / "new").iterdir())) <= 1


def test_where_breakpoints_cannot_be_set_it_says_so_and_uses_structure(tmp_path):
    new = corpus(tmp_path / "new", VALID)
    result = run("prlimit", "--fsize=10000000", harness("parser"), "-runs=300", "-seed=1", new,
                 memory=None, env={**os.environ, "PHISTRESS_CRASHES": str(tmp_path / "saved")}, errors="replace")
    assert re.search(r"phistress: .*(ulimit -f|x86-64).*\nphistress: coverage from features of the IR", result.stderr)
    assert counts(result)["blocks"] == 0 and len(list(new.iterdir())) > 10


def test_an_instrumented_llvm_supplies_its_own_coverage(tmp_path, plant):
    """A stand-in for such a build: one instrumented function of the C API."""
    source = tmp_path / "instrumented.c"
    source.write_text('#include <dlfcn.h>\nvoid *LLVMContextCreate(void) {\n'
                      '    return ((void *(*)(void))dlsym(RTLD_NEXT, "LLVMContextCreate"))();\n}\n')
    run(llvm("clang"), "-D_GNU_SOURCE", "-shared", "-fPIC", "-fsanitize-coverage=inline-8bit-counters,pc-table", source,
        "-o", tmp_path / "instrumented.so")
    result = fuzz("parser", "-runs=0", corpus(tmp_path / "in", VALID), preload=tmp_path / "instrumented.so")
    assert "LLVM's own instrumentation" in result.stderr and re.search(r"INITED cov: [1-9]", result.stderr)


@needs_breakpoints
def test_calls_are_made_to_intrinsics_that_only_llvm_knows_of(tmp_path):
    skip_under_address_sanitizer()
    new = corpus(tmp_path / "new", VALID)
    fuzz("parser", "-runs=3000", "-seed=1", new, crashes=tmp_path / "saved", cwd=tmp_path)
    calls = [path for path in new.iterdir() if re.match(rb"declare .*@llvm\..*\ndefine void @calls", path.read_bytes())]
    assert sum(not llvm_rejection(path) for path in calls[:60]) >= 5


@pytest.mark.parametrize("variable, value", [("coverage", "some"), ("mutator", "other"), ("blocks", ROOT)])
def test_a_bad_setting_is_refused(variable, value):
    assert "phistress: " in fuzz("parser", "-runs=0", status=2, **{variable: value}).stderr


def test_llvm_accepts_the_seeds():
    paths = sorted(SEEDS.iterdir()) if LLVM_VERSION == 22 else PHI_SEEDS
    assert {path.name: complaint for path in paths if (complaint := llvm_rejection(path))} == {}


def test_llvm_14_reads_most_seeds():
    accepted = [path for path in SEEDS.iterdir() if not llvm_rejection(path, 14)]
    assert set(PHI_SEEDS) <= set(accepted) and len(accepted) > len(list(SEEDS.iterdir())) / 2


def test_the_seeds_hold_every_instruction_and_attribute_of_llvm_22():
    if LLVM_VERSION != 22:
        pytest.skip("the seeds are written for LLVM 22")
    headers = LLVM_BIN.parent / "include/llvm/IR"
    words = set(re.findall(r"\w+", "".join(path.read_text() for path in SEEDS.iterdir()).replace("_", "").lower()))
    opcodes = re.findall(r"^HANDLE_(?!USER)\w+_INST *\( *\d+, *(\w+)", (headers / "Instruction.def").read_text(), re.M)
    attributes = re.findall(r"^ATTRIBUTE_ENUM\(\w+, *(\w+)\)", (headers / "Attributes.inc").read_text(), re.M)
    nodes = re.findall(r"^HANDLE_SPECIALIZED_MDNODE_LEAF\w*\((\w+)\)", (headers / "Metadata.def").read_text(), re.M)
    assert min(len(opcodes), len(attributes), len(nodes)) > 25
    missing = {name for name in opcodes + attributes + nodes if name.replace("_", "").lower() not in words}
    # The first two are not spelt so. LLVM 22 cannot read the third back from bitcode, which would stop fuzz-roundtrip.
    assert missing <= {"AtomicCmpXchg", "MDTuple", "hybrid_patchable"}


def test_libfuzzer_reads_the_dictionary(tmp_path):
    result = fuzz("parser", "-runs=0", f"-dict={BUILD}/llvm.dict", corpus(tmp_path / "in", VALID))
    assert int(re.search(r"Dictionary: (\d+) entries", result.stderr)[1]) > 500


@pytest.mark.parametrize("setting, message", [("LLVM_CONFIG=", "no LLVM"), ("FUZZ_CC=", "no clang with libFuzzer"),
                                              ("CPPFLAGS=-DPHISTRESS_NO_BREAKPOINTS", "breakpoint coverage")])
def test_make_says_what_it_leaves_out(tmp_path, setting, message):
    plan = run("make", "-n", "-C", ROOT, f"BUILD={tmp_path}", setting, env={"PATH": os.environ["PATH"]}).stdout
    assert re.search(f"Left out.*{message}", plan) and f"-o {tmp_path}/phistress\n" in plan
    assert (f"-o {tmp_path}/fuzz-parser" in plan) == ("BREAKPOINTS" in setting)


@pytest.mark.extended
def test_the_clusterfuzzlite_script_builds_fuzzers_that_run_from_its_output(tmp_path):
    tool("zip")
    out, flags = corpus(tmp_path / "out"), "-O0 -fsanitize=address -fsanitize=fuzzer-no-link"
    run(ROOT / ".clusterfuzzlite/build.sh", cwd=ROOT, timeout=1800, memory=None, env={
        "PATH": os.environ["PATH"], "LLVM_CONFIG": llvm("llvm-config"), "CC": llvm("clang"), "CXX": llvm("clang++"),
        "CFLAGS": flags, "CXXFLAGS": flags, "LIB_FUZZING_ENGINE": "-fsanitize=fuzzer", "OUT": out, "WORK": tmp_path,
        "JOBS": "1"})
    moved = out.rename(tmp_path / "moved")
    assert f"{moved}/lib/libLLVM" in run("ldd", moved / "fuzz-parser").stdout
    for name in ("parser", "opt", "codegen", "roundtrip", "self"):
        zipfile.ZipFile(moved / f"fuzz-{name}_seed_corpus.zip").extractall(tmp_path / name)
        assert "max_len" in (moved / f"fuzz-{name}.options").read_text()
        result = fuzz(name, "-runs=0", f"-dict={moved}/fuzz-{name}.dict", tmp_path / name, directory=moved,
                      cwd=tmp_path)
        assert "__asan_init" in run("nm", moved / f"fuzz-{name}").stdout
        assert name == "self" or counts(result)["valid"] >= len(PHI_SEEDS)
