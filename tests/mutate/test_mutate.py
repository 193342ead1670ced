"""phistress mutate: its command line, and the promises of its four modes as LLVM judges them."""
import itertools
import json
import re
import shlex
import shutil
from pathlib import Path

import pytest

from support import (BUILD, LLVM_VERSION, PHISTRESS, ROOT, SHARED, llvm, llvm_rejection, needs_shared, phistress, run,
                     tool)

DATA = ROOT / "tests/data/mutate"
PLAIN, DELICATE = DATA / "plain.ll", DATA / "delicate.ll"
ROWS = [line.split(None, 2) for line in phistress("list", "mutations").stdout.splitlines()]
needs_new_llvm = pytest.mark.skipif(LLVM_VERSION < 22, reason="the test's input needs LLVM 22")


def named(*modes):
    return [name for name, mode, _ in ROWS if mode in modes]


def mutant(*arguments, **options):
    return phistress("mutate", *arguments, errors="surrogateescape", **options).stdout


def mutants(directory, count, *arguments):
    phistress("mutate", *arguments, "--seed", 1, "--count", count, "-o", directory)
    return sorted(directory.iterdir())


def code_of(text):
    return [line for line in (line.split(";")[0].strip() for line in text.splitlines()) if line]


def judge(directory, mode, steps, count, files, only="all"):
    """The counts of tests/tools/judge_mutants.c, once they show that every verdict was right."""
    result = run(tool(str(BUILD / "tests/judge-mutants")), mode, steps, count, only, directory, *files, memory=None,
                 errors="replace")
    counts = json.loads(result.stdout)
    accepted = 0 if mode == "invalid" else counts["mutants"]
    assert counts["mutants"] > 0
    assert counts["llvm_accepts"] == counts["check_accepts"] == accepted and not counts["unchanged"], result.stderr
    return counts


def behaviour(path, tmp_path, level="-O0"):
    """What the program prints, and its exit status."""
    program = tmp_path / "program"
    run(llvm("clang"), "-w", level, path, "-lstdc++", "-o", program)
    result = run(program, status=None, timeout=60)
    return result.stdout, result.returncode


# The modes


@needs_new_llvm
@pytest.mark.parametrize("name", named("preserve", "valid", "invalid"))
def test_each_mutation_gets_the_verdict_of_its_mode(name, tmp_path):
    mode = "invalid" if name in named("invalid") else "valid"
    assert judge(tmp_path, mode, 1, 15, [PLAIN], name)["refused"] == 0
    judge(tmp_path, mode, 6, 15, [DELICATE, PLAIN], name)


@needs_new_llvm
@pytest.mark.parametrize("mode", ["preserve", "valid", "invalid"])
def test_long_runs_keep_the_promise_and_stay_small(mode, tmp_path):
    counts = judge(tmp_path, mode, 50, 60, [PLAIN, DELICATE])
    assert (counts["files"], counts["refused"], counts["short_of_steps"]) == (2, 0, 0)
    assert counts["largest_growth"] < 200


@needs_new_llvm
@pytest.mark.parametrize("mode", ["preserve", "valid"])
@pytest.mark.parametrize("name", ["empty_phis.ll", "made_up_debug_calls.ll"])
def test_oddities_that_llvm_accepts_keep_a_mutant_valid(mode, name, tmp_path):
    judge(tmp_path, mode, 4, 400, [DATA / name])


@pytest.mark.parametrize("name", named("preserve"))
def test_no_mutation_grows_a_file_exponentially(name):
    assert len(mutant(PLAIN, "--only", name, "--steps", 200, "--seed", 1)) < 2 << 20


@needs_shared
@needs_new_llvm
@pytest.mark.parametrize("mode, steps, count", [(mode, *size) for mode in ("preserve", "valid", "invalid")
                                                for size in ((1, 4), (50, 1))])
def test_llvms_own_tests_give_mutants_that_keep_the_promise(mode, steps, count, tmp_path):
    files = sorted([*SHARED.glob("ll/modern/*.ll"), *SHARED.glob("ll/shapes/upgraded/*.ll"), SHARED / "ll/hazards.ll"])
    counts = judge(tmp_path, mode, steps, count, files)
    assert counts["files"] > 0.99 * len(files) and counts["refused"] < counts["mutants"] / 40


def compile_to_ir(source, output, level, *flags):
    if source.suffix == ".rs":
        run(tool("rustc"), "--crate-type=lib", "--emit=llvm-ir", f"-Copt-level={level}", *flags, source, "-o", output)
    else:
        standard = ["-std=c++20"] if source.suffix == ".cpp" else []
        run(llvm("clang"), "-w", "-S", "-emit-llvm", f"-O{level}", *standard, *flags, source, "-o", output)
    return output


@needs_new_llvm
@pytest.mark.parametrize("source, flags", [
    ("control.c", []), ("exceptions.cpp", []), ("exceptions.cpp", ["--target=x86_64-pc-windows-msvc"]),
    pytest.param("collections.rs", [], marks=pytest.mark.extended)])
def test_compiler_output_gives_mutants_that_keep_the_promise(source, flags, tmp_path):
    files = [compile_to_ir(DATA / source, tmp_path / f"O{level}{debug}.ll", level, debug, *flags)
             for level, debug in ((0, "-g"), (2, "-g"))]
    for mode in ("preserve", "valid", "invalid"):
        assert judge(tmp_path, mode, 50, 5, files)["files"] == len(files)


@pytest.mark.parametrize("name", named("preserve"))
def test_each_preserving_mutation_keeps_the_result(name, tmp_path):
    for path in mutants(tmp_path / "out", 3, PLAIN, "--only", name, "--steps", 4):
        run(llvm("lli"), path, timeout=60)


def test_valid_mutations_do_change_the_result(tmp_path):
    paths = mutants(tmp_path / "out", 10, PLAIN, "--only", "change-opcode", "--steps", 2)
    assert any(re.search(r"returned -?[1-9]", phistress("run", "--every-target", path, status=None).stdout)
               for path in paths)


@needs_new_llvm
@pytest.mark.parametrize("source", ["control.c", "exceptions.cpp"])
@pytest.mark.parametrize("level, flags", [(0, []), (2, ["-g"]), (1, ["-Xclang", "-disable-llvm-passes"])])
def test_real_programs_print_the_same_after_preserving_steps(source, level, flags, tmp_path):
    parent = compile_to_ir(DATA / source, tmp_path / "parent.ll", level, *flags)
    expected = behaviour(parent, tmp_path)
    assert expected[0]
    paths = mutants(tmp_path / "out", 2, parent, "--mode", "preserve", "--steps", 50)
    for path, optimisation in zip(paths, ("-O0", "-O1")):
        assert behaviour(path, tmp_path, optimisation) == expected


def csmith_program(seed, directory):
    """The IR of a program that ends, and what it prints. -fno-finite-loops keeps an endless one endless."""
    source, level = directory / "program.c", seed % 3
    for draw in itertools.count(seed, 1000):
        run(tool("csmith"), "--seed", draw, "--max-funcs", 4, "-o", source, cwd=directory)
        parent = compile_to_ir(source, directory / "parent.ll", level, "-I/usr/include/csmith", "-fno-finite-loops",
                               f"-g{seed % 2 * 2}")
        run(llvm("clang"), "-w", parent, "-o", directory / "original")
        result = run("prlimit", "--cpu=1", directory / "original", status=None)
        if result.returncode == 0:
            return parent, result.stdout


@pytest.mark.extended
@pytest.mark.parametrize("seed", range(1, 201))
def test_csmith_programs_print_the_same_after_preserving_steps(seed, tmp_path):
    parent, printed = csmith_program(seed, tmp_path)
    assert printed.startswith("checksum")
    for options in (["--mode", "preserve", "--steps", 50], ["--only", "mesh", "--steps", 3]):
        phistress("mutate", parent, *options, "--seed", seed, "-o", tmp_path / "mutant.ll")
        assert behaviour(tmp_path / "mutant.ll", tmp_path) == (printed, 0)


def body_of(name, text):
    return re.search(rf"^define [^\n]*@{name}\(.*?^}}", text, re.S | re.M).group()


def test_a_naked_function_is_left_alone():
    assert body_of("bare", mutant(DELICATE, "--steps", 300, "--seed", 1)) == body_of("bare", DELICATE.read_text())


def test_a_file_of_naked_functions_is_told_why_it_has_no_mutant():
    text = "define void @f() naked {\n  unreachable\n}\n"
    assert "is naked" in phistress("mutate", "-", input=text, status=2).stderr


def test_static_allocas_stay_in_the_entry_block(tmp_path):
    for path in mutants(tmp_path / "out", 20, DELICATE, "--mode", "preserve", "--steps", 100):
        assert re.search(r"^entry:\n(  .*\n)*  %slot = alloca", body_of("tails", path.read_text()), re.M)


@pytest.mark.parametrize("attribute", ["convergent", "returns_twice"])
def test_control_flow_around_a_delicate_call_is_not_reshaped(attribute):
    text = PLAIN.read_text().split("define void @keep")[0].replace("  %small =", "  call void @delicate()\n  %small =")
    text += "declare void @delicate() #0\n!0 = !{}\nattributes #0 = { %s }\n"
    only = ["--only", "mesh,flatten,peel,irreducible,one-trip-loop,duplicate-block"]
    assert mutant("-", *only, input=text.replace("{ %s }", "{ nounwind }"))
    assert mutant("-", *only, input=text.replace("{ %s }", f"{{ {attribute} }}"), status=2) == ""


@pytest.mark.parametrize("name, complaint", [
    ("missing-entry", "one entry for each predecessor"), ("extra-entry", "one entry for each predecessor"),
    ("foreign-entry", "do not match predecessors"), ("unequal-duplicates", "different incoming values"),
    ("late-phi", "not grouped at top"), ("wrong-type", "with type"), ("undominated-use", "dominate|own value"),
    ("branch-to-entry", "must not have predecessors"), ("bad-numbering", "expected to be numbered"),
    ("redefinition", "multiple definition"), ("undefined-value", "use of undefined value")])
@pytest.mark.parametrize("parent", [PLAIN.read_text(), "define void @f() {\n  ret void\n}\n"], ids=["plain", "bare"])
def test_an_invalid_mutant_breaks_the_rule_that_it_names(name, complaint, parent, tmp_path):
    path = tmp_path / "mutant.ll"
    path.write_text(mutant("-", "--only", name, "--seed", 3, input=parent))
    assert f"\n; broken rule ({name}): " in path.read_text()
    assert re.search(complaint, llvm_rejection(path))
    phistress("check", path, status=1)


@pytest.mark.parametrize("name", named("text"))
def test_each_text_mutation_changes_the_code_and_keeps_the_run_line(name, tmp_path):
    for path in mutants(tmp_path / "out", 20, PLAIN, "--only", name):
        text = path.read_text(errors="replace")
        assert code_of(text) != code_of(PLAIN.read_text()) and PLAIN.read_text().splitlines()[0] in text


@pytest.mark.parametrize("data", [bytes(range(256)) * 4, b'"', b"; only a comment", b"((((" * 500, b"hello, world\n"])
def test_text_mode_takes_any_bytes(data, tmp_path):
    (tmp_path / "input").write_bytes(data)
    assert len({path.read_bytes().split(b"\n", 2)[2]
                for path in mutants(tmp_path / "out", 50, tmp_path / "input", "--mode", "text", "--steps", 5)}) > 40


@needs_new_llvm
@pytest.mark.parametrize("name", ["add-attribute", "add-entity", "attach-metadata", "change-field", "donor-entity"])
def test_what_text_mode_adds_mostly_parses(name, tmp_path):
    paths = mutants(tmp_path / "out", 20, PLAIN, "--only", name)
    assert sum(bool(re.search(r":\d+:\d+: error", llvm_rejection(path))) for path in paths) < len(paths) / 2


# What a mutant keeps and records


@pytest.mark.parametrize("mode", ["preserve", "valid", "invalid", "text"])
def test_the_recorded_command_makes_the_mutant_again(mode, tmp_path):
    parents = [shutil.copy(PLAIN, tmp_path / "it's \u00e9 $HOME.ll"), shutil.copy(DELICATE, tmp_path / "two\nlines.ll")]
    for path in mutants(tmp_path / "out", 8, *parents, "--mode", mode, "--steps", 7):
        text = path.read_bytes()
        command = re.match(rb"; phistress [\d.]+: phistress (mutate .*)\n", text).group(1).decode()
        assert run("bash", "-c", f"{shlex.quote(str(PHISTRESS))} {command}", text=False, memory=None).stdout == text


def test_a_mutant_lists_one_mutation_for_each_step():
    listed = " ".join(re.findall(r"^; mutations: (.*)", mutant(PLAIN, "--steps", 30), re.M)).split()
    assert len(listed) == 30 and set(listed) <= set(named("preserve", "valid"))


def test_text_that_is_not_mutated_keeps_its_bytes():
    parent = PLAIN.read_text()
    lines = mutant(PLAIN, "--only", "change-predicate", "--seed", 1).splitlines()[2:]
    changed = [line for line, old in zip(lines, parent.splitlines(), strict=True) if line != old]
    assert len(changed) == 1 and " = icmp " in changed[0]


def test_a_splice_brings_code_from_the_donor():
    text = mutant("-", "--only", "splice", "--donor", PLAIN, "--steps", 5, "--seed", 1,
                  input="define i32 @f(i32 %x) {\n  ret i32 %x\n}\n")
    assert "%merged.graft = phi i32" in text


@pytest.mark.parametrize("dialect", ["typed", "legacy"])
def test_a_mutant_keeps_the_dialect_of_its_parent(dialect, tmp_path):
    parent = tmp_path / "parent.ll"
    parent.write_text(re.sub(r"call i32 @llvm.umax.i32\(i32 %limit, i32 1\)", "add i32 %limit, 0",
                             re.sub(r"(?m)^(declare|!named|!1).*|noundef ", "", PLAIN.read_text())))
    phistress("convert", parent, "--dialect", dialect, "-o", parent)
    for path in mutants(tmp_path / "out", 8, parent, "--donor", DELICATE, "--steps", 30):
        assert not re.search(r"\b(ptr|poison|freeze)\b", "\n".join(code_of(path.read_text())))
        if dialect == "legacy":
            assert not re.search(r"load (volatile )?i32,", path.read_text())
            phistress("convert", path, "--dialect", "ptr", "-o", path)
        assert llvm_rejection(path, 14 if dialect == "typed" else None) == ""


@pytest.mark.parametrize("dialect", ["typed", "legacy"])
def test_insert_code_adds_varied_operations_in_an_old_dialect(dialect, tmp_path):
    parent = tmp_path / "parent.ll"
    phistress("gen", "--regions", 2, "--with", "vectors,floats,pointers,aggregates", "--without", "intrinsics",
              "--dialect", dialect, "--seed", 1, "-o", parent)
    added = set()
    for path in mutants(tmp_path / "out", 10, parent, "--only", "insert-code", "--steps", 100):
        code = "\n".join(line for line in code_of(path.read_text()) if line.startswith("%new"))
        added |= set(re.findall(r"^\S+ = (\w+)", code, re.M))
        assert not re.search(r"\b(ptr|poison|freeze|fneg|llvm)\b", code)
        if dialect == "legacy":
            phistress("convert", path, "--dialect", "ptr", "-o", path)
        assert llvm_rejection(path, 14 if dialect == "typed" else None) == ""
    assert added >= {"add", "sdiv", "ashr", "frem", "icmp", "fcmp", "select", "trunc", "sitofp", "insertelement"}


@needs_shared
@pytest.mark.parametrize("name", ["induction", "loop-nest", "mesh", "state-machine", "wide-join"])
def test_the_reference_shapes_are_mutated_as_they_are(name, tmp_path):
    parent = SHARED / f"ll/shapes/{name}.ll"
    has_typed_pointers = "*" in "".join(code_of(parent.read_text()))
    for path in mutants(tmp_path / "out", 4, parent, "--steps", 20):
        assert not has_typed_pointers or not re.search(r"(?<![%.\w])ptr\b", "\n".join(code_of(path.read_text())))
        phistress("convert", path, "--dialect", "ptr", "-o", path)
        assert llvm_rejection(path) == ""


# The command line


def test_files_as_people_save_them_give_the_same_mutant():
    expected = mutant("-", "--seed", 5, "--steps", 9, input=PLAIN.read_text()).encode()
    text = PLAIN.read_text()
    for data in (text.replace("\n", "\r\n").encode("utf-8-sig"), text.rstrip().encode("utf-16")):
        assert phistress("mutate", "-", "--seed", 5, "--steps", 9, input=data, text=False).stdout == expected


def test_count_fills_a_directory_from_each_file_in_turn(tmp_path):
    assert [path.name for path in mutants(tmp_path / "a/b", 3, PLAIN, DELICATE)] == [
        "delicate-2.ll", "plain-1.ll", "plain-3.ll"]


def test_a_file_with_nothing_to_mutate_is_named_and_the_others_make_up_the_count(tmp_path):
    barren = tmp_path / "barren.ll"
    barren.write_text("declare void @f()\n")
    alone = phistress("mutate", barren, status=2)
    assert alone.stdout == "" and "barren.ll: nothing to mutate" in alone.stderr
    both = phistress("mutate", barren, PLAIN, "--count", 3, "-o", tmp_path / "out")
    assert both.stderr == alone.stderr and len(list((tmp_path / "out").iterdir())) == 3


def test_a_frozen_function_is_named_and_left_alone():
    broken = "define void @odd() {\n  br label %missing\n}\n"
    result = phistress("mutate", "-", "--steps", 20, input=PLAIN.read_text() + broken)
    assert "@odd is frozen" in result.stderr and "missing" in result.stderr and broken in result.stdout


def test_an_excerpt_is_stripped_and_mutated_as_text(tmp_path):
    excerpt = tmp_path / "found.txt"
    excerpt.write_text("Lines Matching refs:phi\n12 %a = phi i32 [ 0, %x ], [ 1, %y ]\n30 %b = phi i32 [ %a, %z ]\n")
    result = phistress("mutate", excerpt, "--seed", 1)
    assert "excerpt" in result.stderr and "--mode text" in result.stdout
    assert "Matching" not in result.stdout and not re.search(r"^(12|30) ", result.stdout, re.M)
    refusal = phistress("mutate", excerpt, "--mode", "preserve", status=2).stderr
    assert "excerpt" in refusal and "only --mode text" in refusal


@pytest.mark.parametrize("arguments, cause", [
    ([], "name a file"), ([PLAIN, "--mode", "wild"], "unknown mode"), ([PLAIN, "--only", "nope"], "unknown mutation"),
    ([PLAIN, "--only", ""], "empty"), ([PLAIN, "--mode", "preserve", "--only", "splice"], "mode valid"),
    ([PLAIN, "--only", "mesh,nest"], "different modes"), ([PLAIN, "--steps", 0], "--steps"),
    ([PLAIN, "--count", 2], "-o"), ([DATA / "missing.ll"], "missing.ll"), ([DATA / "control.c"], "control.c"),
    ([PLAIN, "--count", 2, "-o", PLAIN], "plain.ll"), ([Path("/dev/null")], "empty")])
def test_bad_input_gets_one_line_that_names_the_cause(arguments, cause):
    result = phistress("mutate", *arguments, status=2)
    assert result.stdout == "" and cause in result.stderr and result.stderr.count("\n") == 1


def test_old_syntax_among_opaque_pointers_stays_readable(tmp_path):
    path = tmp_path / "mixed.ll"
    path.write_text("declare void @use(ptr)\n"
                    "define i32 @f(i32* %p, i32 %i) {\n  %q = getelementptr i32* %p, i32 %i\n"
                    "  %v = load i32* %q\n  %w = add i32 %v, 1\n  ret i32 %w\n}\n")
    paths = mutants(tmp_path / "out", 20, path, "--only", "change-flags", "--steps", 3)
    assert [each.name for each in paths if "?" in each.read_text().split("define")[1]] == []


def test_text_with_very_many_open_brackets_is_mutated(tmp_path):
    """To scan for each one's partner from each of the others would take hours."""
    (tmp_path / "open.ll").write_text("!0 = " + "{ " * 20000 + "\n!1 = !{!0}\n")
    mutant = phistress("mutate", tmp_path / "open.ll", "--mode", "text", "--only", "change-metadata", "--steps", 1,
                       "--seed", 1).stdout
    assert mutant.count("{ ") >= 20000 and "!1 = !{!0}" not in mutant
