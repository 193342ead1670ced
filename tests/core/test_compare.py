"""`phistress compare`: its three forms, what it prints, and what it does with bad input and a failing opt."""
import json
import re

import pytest

from support import BUILD, LLVM_VERSION, ROOT, files_in, llvm, phistress, run

PASSED, WRONG, NOT_JUDGED = 0, 1, 2


def function(name, operation="add i8 %x, %x"):
    return f"define i8 @{name}(i8 %x) {{\n  %r = {operation}\n  ret i8 %r\n}}\n"


RIGHT, POISONOUS, OPAQUE = "shl i8 %x, 1", "shl nuw i8 %x, 1", 'call i8 asm "nop", "=r"()'


@pytest.fixture
def save(tmp_path):
    def write(text, name="case.ll"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name
    return write


def objects(*arguments, **options):
    lines = phistress("compare", "--json", *arguments, **options).stdout.splitlines()
    return {each["function"]: each for each in map(json.loads, lines)}


def verdicts(*arguments, **options):
    return {name: each["verdict"] for name, each in objects(*arguments, **options).items()}


@pytest.mark.parametrize("operations, status", [
    (["add i8 %x, %x"], PASSED), ([RIGHT], PASSED), ([POISONOUS], WRONG), ([OPAQUE], NOT_JUDGED),
    ([OPAQUE, "add i8 %x, %x"], NOT_JUDGED), ([OPAQUE, RIGHT], PASSED), ([OPAQUE, RIGHT, POISONOUS], WRONG)])
def test_the_exit_status_sums_up_the_functions(save, operations, status):
    source = save("".join(function(f"f{index}") for index in range(len(operations))), "source.ll")
    target = save("".join(function(f"f{index}", each) for index, each in enumerate(operations)))
    text = phistress("compare", source, target, status=status).stdout
    assert ("not a proof" in text) == (status == PASSED and RIGHT in operations)
    assert ("@f0: not judged: " in text and "assembly" in text) == (OPAQUE in operations)
    phistress("compare", source, target, "--json", status=status)


def test_json_has_an_object_for_each_function(save):
    source = save("".join(map(function, "abcde")), "source.ll")
    target = save(function("d", OPAQUE) + function("c", POISONOUS) + function("b", RIGHT) + function("a"))
    found = objects(source, target, status=WRONG)
    assert [(name, each["verdict"]) for name, each in found.items()] == [
        ("a", "unchanged"), ("b", "agrees"), ("c", "wrong"), ("d", "inconclusive"), ("e", "inconclusive")]
    assert [name for name in found if "counterexample" in found[name]] == ["c"]
    assert found["b"]["inputs"] >= 256 and found["d"]["inputs"] == 0 and found["d"]["reason"] and found["e"]["reason"]
    example = found["c"]["counterexample"]
    assert (example["mismatch"], example["cause"]) == ("more poison", "nuw on shl")
    assert example["origin"] == {"function": "c", "line": 6, "instruction": POISONOUS}


def test_the_counterexample_is_the_smallest(save):
    def returning(value):
        return ("define i32 @f(i32 %x, i32 %y) {\n  %c = icmp ugt i32 %x, 1000\n"
                f"  %r = select i1 %c, i32 {value}, i32 0\n  ret i32 %r\n}}\n")
    source, target = save(returning(1), "source.ll"), save(returning(2))
    example = objects(source, target, status=WRONG)["f"]["counterexample"]
    assert example["input"] in (["%x = i32 1001", "%y = i32 0"], ["%x = i32 -1", "%y = i32 0"])
    assert (example["source"], example["target"]) == ("returns i32 1", "returns i32 2")
    text = phistress("compare", source, target, status=WRONG).stdout
    assert all(part in text for part in [*example["input"], example["source"], example["target"]])


def test_one_file_pairs_each_src_with_its_tgt(save):
    path = save(function("tgt", RIGHT) + function("src") + function("src_2") + function("tgt_2", POISONOUS)
                + function("src3") + function("helper"))
    assert verdicts(path, status=WRONG) == {"src": "agrees", "src_2": "wrong", "src3": "inconclusive"}
    assert verdicts(path, "--function", "@src") == {"src": "agrees"}
    assert "@tgt3" in phistress("compare", path, "--function", "src3", status=NOT_JUDGED).stdout


def test_only_one_file_is_pedantic_unless_told_otherwise(save):
    """Doubling undef gives an even number, but adding it to itself need not."""
    pair = save(function("src", RIGHT) + function("tgt"))
    assert "undef" in phistress("compare", pair, status=WRONG).stdout
    phistress("compare", pair, "--no-pedantic")
    two = save(function("f", RIGHT), "source.ll"), save(function("f"), "target.ll")
    phistress("compare", *two)
    phistress("compare", *two, "--pedantic", status=WRONG)


def test_the_budget_and_the_seed_steer_the_search(save):
    source = save("define i64 @f(i64 %x) {\n  ret i64 %x\n}\n", "source.ll")
    same = save("define i64 @f(i64 %x) {\n  %r = or i64 %x, 0\n  ret i64 %r\n}\n")
    few, many = (objects(source, same, "--inputs", count)["f"]["inputs"] for count in (7, 700))
    assert 0 < few <= 7 < many <= 700
    rare = save("define i64 @f(i64 %x) {\n  %m = mul i64 %x, 7046029254386353131\n  %t = lshr i64 %m, 57\n"
                "  %k = mul i64 %t, %t\n  %c = icmp eq i64 %k, 1369\n  %z = zext i1 %c to i64\n"
                "  %r = xor i64 %x, %z\n  ret i64 %r\n}\n")
    runs = [phistress("compare", source, rare, "--json", "--seed", seed, status=WRONG).stdout for seed in (1, 1, 2, 3)]
    assert runs[0] == runs[1] and len(set(runs)) > 1


FAULTY = {
    "unknown": ("define i8 @unknown(i8 %x, ...) {\n  frobnicate\n  ret i8 %x\n}\n", "line 2: expected an instruction"),
    "undominated": (function("undominated", "add i8 %r, 1"), "line 2: "),
    "undeclared": (function("undeclared", "call i8 @nowhere()"), "line 2: @nowhere is never declared"),
}


@pytest.mark.parametrize("name", FAULTY)
@pytest.mark.parametrize("side", ["source", "target", "opt"])
def test_a_faulty_function_costs_only_itself(save, name, side):
    text, reason = FAULTY[name]
    source = save((text if side != "target" else function(name)) + function("sound"), "source.ll")
    target = save((text if side == "target" else function(name)) + function("sound", RIGHT))
    found = objects(source, *(["--passes", "instcombine"] if side == "opt" else [target]))
    assert (found[name]["verdict"], found["sound"]["verdict"]) == ("inconclusive", "agrees")
    assert reason in found[name]["reason"]


LOADING = {
    "ptr": "define i8 @f(ptr %p) {\n  %x = load i8, ptr %p\n  %r = add i8 %x, %x\n  ret i8 %r\n}\n",
    "typed": "define i8 @f(i8* %p) {\n  %x = load i8, i8* %p\n  %r = add i8 %x, %x\n  ret i8 %r\n}\n",
    "legacy": "define i8 @f(i8* %p) {\n  %x = load i8* %p\n  %r = add i8 %x, %x\n  ret i8 %r\n}\n",
}


@pytest.mark.parametrize("dialect", LOADING)
def test_dialects_may_be_old_and_may_differ(save, dialect):
    source = save(LOADING[dialect], "source.ll")
    for operation, status in ((RIGHT, PASSED), (POISONOUS, WRONG)):
        phistress("compare", source, save(LOADING["typed"].replace("add i8 %x, %x", operation)), status=status)


@pytest.mark.parametrize("dialect", LOADING)
@pytest.mark.parametrize("version", [14, LLVM_VERSION])
def test_opt_is_given_a_dialect_that_it_reads(save, dialect, version):
    directory = run("realpath", llvm("opt", version)).stdout.strip().removesuffix("/opt")
    assert verdicts(save(LOADING[dialect]), "--passes", "instcombine", "--llvm", directory) == {"f": "agrees"}


@pytest.mark.parametrize("form", ["utf-16", "crlf", "bitcode"])
def test_a_file_reads_alike_however_it_is_saved(save, tmp_path, form):
    text = function("src") + function("tgt", POISONOUS)
    expected = objects("-", input=text, status=WRONG)["src"]["counterexample"]["input"]
    if form == "bitcode":
        run(llvm("llvm-as"), "-o", tmp_path / "case.ll", input=text)
    else:
        save(text.encode("utf-16") if form == "utf-16" else text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert objects(tmp_path / "case.ll", status=WRONG)["src"]["counterexample"]["input"] == expected
    assert verdicts(tmp_path / "case.ll", "--passes", "instcombine") == {"src": "agrees", "tgt": "unchanged"}


def test_a_name_stays_text(save):
    path = save(function(r'"src\1B[2J\0A\FF"') + function(r'"tgt\1B[2J\0A\FF"', OPAQUE))
    for options in ([], ["--json"]):
        printed = phistress("compare", path, *options, status=NOT_JUDGED).stdout
        assert printed.isascii() and "\x1b" not in printed and len(printed.splitlines()) == 2 - len(options)


@pytest.mark.parametrize("arguments, message", [
    ([], "name one file or two"),
    (["case.ll", "missing.ll"], "missing.ll"),
    (["case.ll", "junk.ll"], "junk.ll"),
    (["case.ll"], "defines no @src"),
    (["case.ll", "case.ll", "--function", "g"], "defines no function @g"),
    (["case.ll", "--function", "f"], "names a source"),
    (["case.ll", "case.ll", "--passes", "gvn"], "takes one file"),
    (["case.ll", "--opt-flags", "-O2"], "need --passes"),
    (["case.ll", "--passes", ""], "names no pass"),
    (["case.ll", "--passes", "nonesuch"], "unknown pass name 'nonesuch'"),
    (["case.ll", "--passes", "gvn", "--opt-flags", "-nonesuch"], "'-nonesuch'"),
    (["case.ll", "--passes", "gvn", "--opt-flags", "'"], "quote"),
    (["case.ll", "--passes", "gvn", "--opt-flags", "-disable-output"], "cannot hold -disable-output"),
    (["case.ll", "--passes", "gvn", "--tool", "opt=true"], "wrote no module"),
    (["case.ll", "--passes", "gvn", "--plugin", "missing.so"], "missing.so: No such file"),
    (["case.ll", "--passes", "gvn", "--plugin", "junk.ll"], "/junk.ll"),
    (["case.ll", "--passes", "gvn", "--llvm", "nowhere"], "nowhere"),
])
def test_bad_usage_and_bad_input_are_named(save, tmp_path, arguments, message):
    save(function("f")), save("not IR at all\n", "junk.ll")
    result = phistress("compare", *arguments, cwd=tmp_path, status=2)
    assert message in result.stderr and not result.stdout


@pytest.mark.parametrize("action, message", [("kill -SEGV $$", "opt failed, so there is nothing to compare: crash"),
                                             ("while :; do :; done", "nothing to compare: hang")])
def test_an_opt_that_crashes_or_hangs_is_an_error(save, action, message):
    opt = save(f'#!/bin/sh\ncase "$*" in *=gvn*) {action};; esac\nexec {llvm("opt")} "$@"\n', "opt")
    opt.chmod(0o755)
    result = phistress("compare", save(function("f")), "--passes", "gvn", "--tool", f"opt={opt}", "--timeout", 1,
                       status=2)
    assert message in result.stderr and not result.stdout


@pytest.mark.skipif(LLVM_VERSION < 15, reason="the plugin needs opaque pointers")
def test_a_plugin_is_loaded_and_gets_its_flags(save, tmp_path):
    (tmp_path / "my plugin.so").symlink_to(BUILD / "tests/faulty_plugin.so")
    path = save("define i1 @f(i8 %x) {\n  %c = icmp ule i8 %x, 7\n  ret i1 %c\n}\n")
    command = path, "--passes", "wrong-value", "--plugin", "my plugin.so"
    assert objects(*command, cwd=tmp_path, status=WRONG)["f"]["counterexample"]["input"] == ["%x = i8 7"]
    assert verdicts(*command, "--opt-flags", "-planted-fixed", cwd=tmp_path)["f"] != "wrong"


def test_the_layout_is_that_of_the_triple_given_to_opt(save):
    path = save("define i8 @f(i16 %x) {\n  %p = alloca i16\n  store i16 %x, ptr %p\n  %r = load i8, ptr %p\n"
                "  ret i8 %r\n}\n")
    for triple in ("x86_64-linux-gnu", "s390x-linux-gnu"):
        assert verdicts(path, "--passes", "sroa", "--opt-flags", f"-mtriple={triple}") == {"f": "agrees"}


@pytest.mark.parametrize("version", [16, 19, 22])
@pytest.mark.parametrize("path", files_in(ROOT / "tests/data/miscompiles"), ids=lambda path: path.stem)
def test_a_miscompile_is_found_in_just_the_releases_that_have_it(path, version):
    header = dict(re.findall(r"^; (\w+): (.*)", path.read_text(), re.M))
    directory = run("realpath", llvm("opt", version)).stdout.strip().removesuffix("/opt")
    command = ["compare", path, "--passes", header["passes"], "--llvm", directory]
    result = phistress(*command, "--opt-flags", header.get("options", ""), status=None)
    if "Unknown command line argument" in result.stderr:
        result = phistress(*command, status=None)
    failing = list(map(int, re.findall(r"\d+", header["fails"])))
    if "opt refused" in result.stderr and version < min(failing):
        pytest.skip("this release lacks the syntax, the pass or the option")
    assert result.returncode == (WRONG if version in failing else PASSED), result.stdout + result.stderr


@pytest.mark.skipif(LLVM_VERSION != 22, reason="it needs an instcombine that misses its fixpoint on these functions")
def test_instcombine_need_not_reach_its_fixpoint(save):
    path = save(phistress("gen", "--functions", 300, "--seed", 1).stdout)
    refusal = run(llvm("opt"), "-passes=instcombine", "-disable-output", path, status=None)
    assert "did not reach a fixpoint" in refusal.stderr
    result = phistress("compare", path, "--passes", "instcombine", "--inputs", 2, status=None)
    assert result.returncode in (PASSED, WRONG) and "agrees" in result.stdout, result.stderr


@pytest.mark.parametrize("name", ["codegenprepare", "select-optimize", "sroa,select-optimize"])
@pytest.mark.skipif(LLVM_VERSION < 18, reason="its opt does not have these passes")
def test_a_pass_that_crashes_without_the_profile_summary_is_given_it(save, name):
    path = save("""target triple = "aarch64"
define i32 @f(i1 %c, i32 %a, ptr %p) "target-cpu"="neoverse-n1" !prof !{!"function_entry_count", i64 100} {
  %loaded = load i32, ptr %p
  %chosen = select i1 %c, i32 %loaded, i32 %a, !prof !{!"branch_weights", i32 1, i32 1000}
  ret i32 %chosen
}
""")
    assert "1 without a counterexample" in phistress("compare", path, "--passes", name).stdout


def test_a_phi_in_the_entry_block_is_given_no_value(save):
    path = save("define i32 @main() {\n  %none = phi i32\n  %sum = add i32 %none, 1\n  ret i32 %sum\n}\n")
    assert "1 not judged" in phistress("compare", path, "--passes", "instsimplify", status=None).stdout
    for command in (["run"], ["convert", "--emit", "c"]):
        result = phistress(*command, path, status=None)
        assert result.returncode and "a phi in the entry block has no value" in result.stdout + result.stderr
