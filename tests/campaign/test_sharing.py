"""A directory is data: what it says runs only if it is harmless, or this user has named or approved it."""
import json
import os
import re
import shlex
import shutil
from pathlib import Path

import pytest

from campaign_support import (FAULTS, TRIGGER, command_for, faulty_tool, findings, fuzz, lit, repro_status, script,
                              trigger_seeds)
from support import LLVM_BIN, ROOT, files_in, llvm, phistress, run, tool

RETURNS = "define i32 @main() {\n  ret i32 0\n}\n"
OPT = "compile opt -passes=instcombine -S {} -o opt.ll"
NATIVE = ["compile llc -filetype=obj {} -o case.o", "link gcc -no-pie case.o -lm -o case.exe", "run ./case.exe"]
THROUGH_C = ["compile gcc -w -O0 -c {} -o case.o", *NATIVE[1:]]


@pytest.fixture(autouse=True)
def new_user(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))


def forget(tmp_path):
    shutil.rmtree(tmp_path / "state")


def recipe_of(*steps, **keys):
    """Each step is its role and its words. A word that ends in ? is optional."""
    def step(role, *words):
        return {"role": role, "words": [word.removesuffix("?") for word in words],
                "optional": [word[:-1] for word in words if word.endswith("?")]}

    return {"target": "test", "language": "llvm", "steps": [step(*shlex.split(text)) for text in steps], **keys}


def plant(directory, recipe, case=RETURNS, **keys):
    directory.mkdir(parents=True)
    finding = {"kind": "crash", "signature": f"crash: {directory.name}", "recipe": recipe, **keys}
    (directory / "finding.json").write_text(json.dumps(finding))
    (directory / "case.ll").write_text(case)
    return directory


def refused(directory):
    listing = phistress("corpus", "approve", "--dry-run", directory, status=None)
    names = {Path(line).name for line in listing.stdout.splitlines() if not line.startswith(" ")}
    assert listing.returncode == bool(names), listing.stderr
    return names


def own_campaign(tmp_path, *arguments, **options):
    fuzz(tmp_path / "out", trigger_seeds(tmp_path), "--seeds-only", "--cases", 1, *arguments, **options)
    [finding] = findings(tmp_path / "out")
    return finding


def change(finding, edit):
    stored = json.loads((finding / "finding.json").read_text())
    edit(stored)
    (finding / "finding.json").write_text(json.dumps(stored))


def test_the_recipes_of_the_first_release_and_the_shipped_findings_need_no_approval(tmp_path):
    """The file has every tool, option, pass and support file that 0.1.0 drew."""
    for index, line in enumerate((ROOT / "tests/campaign/recipes-0.1.0.jsonl").read_text().splitlines()):
        plant(tmp_path / "old" / str(index), json.loads(line))
    for directory in tmp_path / "old", ROOT / "corpus/regressions":
        listing = phistress("corpus", "approve", "--dry-run", directory, status=None)
        assert (listing.stdout, listing.returncode) == ("", 0), listing.stderr


def test_each_pass_that_the_reducer_may_keep_of_a_default_pipeline_needs_no_approval(tmp_path):
    (tmp_path / "empty.ll").write_text("")
    for name in "default<O1>", "default<O3>", "default<Oz>", "lto<O3>", "thinlto<O3>":
        passes = run(llvm("opt"), f"-passes={name}", "-print-pipeline-passes", "-disable-output", tmp_path / "empty.ll")
        for each in set(re.findall(r"[^,()\s]+", passes.stdout)):
            directory = tmp_path / "passes" / re.sub(r"\W", "_", each)[:100]
            if not directory.exists():
                plant(directory, recipe_of(f"compile opt '-passes={each}' -S {{}} -o opt.ll"))
    assert not refused(tmp_path / "passes")


HARMLESS = [recipe_of(OPT), recipe_of(*NATIVE), recipe_of(*THROUGH_C, language="c"),
            recipe_of("compile opt -O2? -disable-output {}"), recipe_of("compile llc -O2 {} -o discarded"),
            recipe_of(OPT, tools={"opt": "/a/build/that/is/not/here"}, llvm="/an/llvm/that/is/not/here")]

UNKNOWN = [
    *(recipe_of(f"compile opt {word} -S {{}} -o opt.ll") for word in [
        "-load-pass-plugin=x.so", "-load x.so", "@options", "-info-output-file=/x", "-pass-remarks-output=x",
        "-passes=dot-cfg", "-passes=sroa,function(view-cfg)", "--passes=insert-gcov-profiling", "-passes=gvn<a=/x>",
        "-slp-threshold=../x", "-mcpu={}", "-o /x", "/x.ll", "--", "''"]),
    *(recipe_of(f"compile gcc {word} -c {{}} -o case.o", language="c") for word in [
        "-fplugin=x.so", "-B.", "-wrapper sh", "-specs=x", "-Wl,-T,x", "-include x", "-fcompare-debug=-fplugin=x",
        "-fdump-tree-all=/x", "-MF x"]),
    *(recipe_of(f"compile opt -S {{}} -o {output}") for output in ["/x", "../x", "run.cjs", "case.o", "runtime-arm.o"]),
    *(recipe_of(*NATIVE[:2], step) for step in [
        "compile ./case.exe", "link ./case.exe", "run ./../x", "run ./case.exe x", "run qemu-nbd case.exe",
        "run qemu-arm -plugin x case.exe", "run qemu-arm {}", "run node -e 1", "run node --no-liftoff? {}"]),
    recipe_of("compile lli {}"),
    recipe_of("compile /elsewhere/opt -S {} -o opt.ll"),
    recipe_of("compile opt -S {} -o? opt.ll"),
    recipe_of("setup opt -S {} >runtime.ll"),
    recipe_of("compile llc {} -o case.o", NATIVE[1]),
    recipe_of("link gcc -no-pie {} -o case.exe"),
    recipe_of("compile tcc -w {} -o case.exe"),
    recipe_of(NATIVE[0], "link gcc -no-pie case.o -o ./case.out", "compile opt -S {} -o ./case.out", "run ./case.out"),
    recipe_of("setup go list -toolexec x syscall >go-imports", language="go"),
    recipe_of(OPT, files={"run.cjs": "1"}),
    recipe_of(OPT, files={"runtime.ll": 'module asm "nop"'}),
    recipe_of(OPT, files={"package.json": "{}"}),
    recipe_of(OPT, tools={"opt": "/bin/sh"}),
    recipe_of(OPT, llvm="/usr/lib"),
]


def test_anything_but_a_known_tool_with_harmless_options_needs_approval(tmp_path):
    for index, recipe in enumerate(UNKNOWN + HARMLESS):
        plant(tmp_path / "theirs" / str(index), recipe)
    assert refused(tmp_path / "theirs") == {str(index) for index in range(len(UNKNOWN))}


def test_a_case_with_assembly_needs_approval_though_the_assembly_never_runs(tmp_path):
    unused = 'define void @unused() {\n  call void asm sideeffect ".text", ""()\n  ret void\n}\n'
    for name, text in ("inline", unused), ("module", 'module asm ".text"\n'), ("none", ""):
        plant(tmp_path / "theirs" / name, recipe_of(*NATIVE), text + RETURNS)
    assert refused(tmp_path / "theirs") == {"inline", "module"}


def added_step(finding, marker):
    plant(finding, recipe_of(f"setup touch {marker}", OPT))


def own_program(finding, marker):
    plant(finding, recipe_of(OPT, tools={"opt": str(script(marker.with_name("opt"), f"#!/bin/sh\n: >{marker}\n"))}))


# A program that is run can write no file, so these two show that they ran by failing.
def own_case(finding, _):
    plant(finding, recipe_of(*NATIVE), """\
declare i32 @getpid()
define i32 @main() {
  %marker = call i32 @getpid()
  ret i32 42
}
""")


def own_translation(finding, _):
    plant(finding, recipe_of(*THROUGH_C, language="c"))
    (finding / "case.c").write_text("int main(void) { return 42; /* marker */ }\n")


@pytest.mark.parametrize("prepare", [added_step, own_program, own_case, own_translation])
def test_a_finding_from_elsewhere_runs_only_once_it_is_approved(tmp_path, prepare):
    tool("gcc")
    theirs, marker = tmp_path / "theirs", tmp_path / "marker"
    prepare(theirs / "bad one", marker)
    plant(theirs / "good", recipe_of(OPT))
    replay = phistress("corpus", "replay", theirs, status=2)
    assert "passing 1, cannot run 1" in replay.stdout
    phistress("reduce", theirs / "bad one", status=1 if prepare is own_translation else 2)
    phistress("corpus", "export", theirs, "-o", tmp_path / "tests", status=0 if prepare is own_translation else 2)
    assert files_in(tmp_path / "tests", "crash-good-*.ll")
    assert not [path for path in files_in(tmp_path / "tests", "crash-*") if "marker" in path.read_text()]
    assert len(files_in(tmp_path / "tests", "*.md")) == 1 + (prepare is own_translation)
    assert not marker.exists() and not (tmp_path / "state").exists()
    phistress(*shlex.split(replay.stderr.split("if you trust it: phistress")[1]))
    executes = prepare in (own_case, own_translation)
    phistress("corpus", "replay", theirs / "bad one", status=int(executes))
    assert executes or marker.exists()


def test_a_refusal_shows_the_command_with_its_control_characters_spelt_out(tmp_path):
    plant(tmp_path / "a\x1bb", recipe_of("compile sh -c 'true\r\x1b[2K\nfalse' {}"), signature="crash: x")
    for command in ["corpus", "replay"], ["reduce"], ["corpus", "export", "-o", tmp_path / "tests"]:
        message = phistress(*command, tmp_path / "a\x1bb", status=2).stderr
        assert r"sh -c 'true\x0D\x1B[2K\x0Afalse' case.ll" in message and "\x1b" not in message


def test_the_llvm_that_a_finding_names_runs_only_if_the_user_has_named_it(tmp_path):
    marker, other = tmp_path / "marker", tmp_path / "llvm"
    other.mkdir()
    for name in "opt", "llc":
        script(other / name, f'#!/bin/sh\n: >{marker}\nexec {llvm(name)} "$@"\n')
    finding = plant(tmp_path / "theirs", recipe_of(OPT, llvm=str(other)))
    assert str(other) in phistress("reduce", finding, status=2).stderr
    assert str(other) in phistress("corpus", "export", finding, "-o", tmp_path / "tests").stderr
    assert not marker.exists() and str(other) not in (tmp_path / "tests/lit.cfg.py").read_text()
    phistress("corpus", "replay", finding, "--llvm", other)
    marker.unlink()
    phistress("reduce", finding, status=1)
    assert marker.exists()


def test_a_path_for_the_compiled_case_never_reaches_a_run_line(tmp_path):
    program = script(tmp_path / "program", "#!/bin/sh\n")
    finding = plant(tmp_path / "theirs", recipe_of(*NATIVE, tools={"./case.exe": str(program)}))
    phistress("corpus", "export", finding, "-o", tmp_path / "tests")
    [test] = (tmp_path / "tests").glob("*.ll")
    assert "./case.exe" in test.read_text() and str(program) not in test.read_text()


def test_a_resumed_campaign_runs_no_step_that_was_added_to_a_finding(tmp_path):
    command, marker = command_for(faulty_tool(tmp_path, FAULTS["crash"])), tmp_path / "marker"
    finding = own_campaign(tmp_path, *command, "--reduce-share", 0)["path"]
    change(finding, lambda stored: stored["recipe"]["steps"].insert(0, recipe_of(f"setup touch {marker}")["steps"][0]))
    for directory, more in ("out", []), ("next", ["--ignore-from", tmp_path / "out"]):
        fuzz(tmp_path / directory, trigger_seeds(tmp_path), "--seeds-only", "--cases", 1, *command, *more)
    assert not marker.exists()


def test_minimize_runs_no_step_that_was_added_to_an_origin_and_keeps_its_input(tmp_path):
    out, marker = tmp_path / "out", tmp_path / "marker"
    phistress("corpus", "add", trigger_seeds(tmp_path), "-o", out)
    [kept] = (out / "corpus").glob("*.ll")
    (out / "origins").mkdir(exist_ok=True)
    origin = {"target": "opt", "grade": "valid", "recipe": recipe_of(f"setup touch {marker}", OPT)}
    (out / "origins" / f"{kept.stem}.json").write_text(json.dumps(origin))
    phistress("corpus", "minimize", out, "--target", "parser", status=None)
    assert kept.exists() and not marker.exists()


def test_a_command_that_the_user_named_needs_no_approval_until_it_is_changed(tmp_path):
    command = ["--cmd", shlex.join(["sh", "-c", 'exec "$0" "$1"', str(faulty_tool(tmp_path, FAULTS["crash"])), "{}"])]
    finding = own_campaign(tmp_path, *command, "--reduce-share", 0)["path"]
    phistress("corpus", "replay", tmp_path / "out", status=1)
    phistress("reduce", finding)
    phistress("corpus", "export", tmp_path / "out", "-o", tmp_path / "tests")
    changes = [lambda recipe: recipe["steps"][0]["words"].append("more"),
               lambda recipe: recipe["steps"][0]["words"].pop(1),
               lambda recipe: recipe["steps"][0].update(optional=["-c"]),
               lambda recipe: recipe["steps"].append(recipe["steps"][0]),
               lambda recipe: recipe.update(files={"profile": "true"}),
               lambda recipe: recipe.update(tools={"sh": tool("true")}),
               lambda recipe: recipe.update(language="c")]
    for index, edit in enumerate(changes):
        change(shutil.copytree(finding, tmp_path / "changed" / str(index)), lambda stored: edit(stored["recipe"]))
    assert len(refused(tmp_path / "changed")) == len(changes)
    forget(tmp_path)
    phistress("reduce", finding, "--cmd", "true {}", status=2)
    phistress("reduce", finding, *command)
    phistress("corpus", "replay", finding, status=1)


def test_whatever_a_target_file_draws_needs_no_approval_once_the_file_is_named(tmp_path):
    faulty_tool(tmp_path, FAULTS["crash"])
    (tmp_path / "targets.ini").write_text("[own]\ntool = own=./tool\ncompile = own {} {flags} -passes=a,b<c>\n"
                                          "vary = -x | -y 1 |\nvary = -z | -y 2\n")
    named = ["--targets", tmp_path / "targets.ini"]
    own_campaign(tmp_path, *named, "--reduce-share", 0)
    for index, words in enumerate(["-x? -z? -passes=a,b<c>", "-y 1 -y 2 -passes=b", "-passes=a", "-w -passes=a",
                                   "-passes=gvn"]):
        plant(tmp_path / "drawn" / str(index), recipe_of(f"compile own {{}} {words}"))
    assert refused(tmp_path / "drawn") == {"3", "4"}
    forget(tmp_path)
    phistress("corpus", "replay", tmp_path / "out", status=2)
    phistress("corpus", "replay", tmp_path / "out", *named, status=1)


@pytest.mark.parametrize("home", [None, pytest.param("a file", marks=pytest.mark.extended)])
def test_a_campaign_needs_no_home_to_resume_and_reduce_its_own_findings(tmp_path, monkeypatch, home):
    monkeypatch.delenv("XDG_STATE_HOME")
    monkeypatch.delenv("HOME", raising=False)
    if home:
        monkeypatch.setenv("HOME", str(script(tmp_path / home, "")))
    command = command_for(faulty_tool(tmp_path, FAULTS["crash"]))
    own_campaign(tmp_path, *command, "--reduce-share", 0)
    assert own_campaign(tmp_path, *command)["reduction_done"]
    assert "XDG_STATE_HOME" in phistress("corpus", "approve", tmp_path / "out", status=2).stderr


def test_export_refreshes_its_own_files_and_keeps_those_that_were_edited(tmp_path):
    finding, tests = plant(tmp_path / "theirs", recipe_of(OPT)), tmp_path / "tests"
    phistress("corpus", "export", finding, "-o", tests)
    [test], [report], configuration = tests.glob("*.ll"), tests.glob("*.md"), tests / "lit.cfg.py"
    edited = {path: path.read_text() + "\n" for path in (test, configuration)}
    for path, text in edited.items():
        path.write_text(text)
    (finding / "case.ll").write_text(TRIGGER)
    for _ in range(2):
        notes = phistress("corpus", "export", finding, "-o", tests).stderr
        assert all(path.read_text() == text and f"kept {path}" in notes for path, text in edited.items())
        assert TRIGGER in report.read_text() and str(report) not in notes
    test.unlink()
    phistress("corpus", "export", finding, "-o", tests)
    assert TRIGGER in test.read_text()


def test_export_writes_through_no_symbolic_link(tmp_path):
    finding, tests, outside = plant(tmp_path / "theirs", recipe_of(OPT)), tmp_path / "tests", tmp_path / "outside"
    phistress("corpus", "export", finding, "-o", tests)
    shutil.copytree(tests, outside)
    before = {path.name: path.read_text() for path in outside.iterdir()}
    for name in before:
        (tests / name).unlink()
        (tests / name).symlink_to(outside / name)
    (finding / "case.ll").write_text(TRIGGER)
    phistress("corpus", "export", finding, "-o", tests)
    assert {path.name: path.read_text() for path in outside.iterdir()} == before


def test_export_reads_through_no_symbolic_link(tmp_path):
    (tmp_path / "private").write_text("; a secret\n")
    for name in "case.ll", "reduced.ll", "log", "case.c":
        recipe = recipe_of(*THROUGH_C, language="c") if name == "case.c" else recipe_of(OPT)
        finding = plant(tmp_path / "theirs" / name, recipe)
        (finding / name).unlink(missing_ok=True)
        (finding / name).symlink_to(tmp_path / "private")
    phistress("corpus", "export", tmp_path / "theirs", "-o", tmp_path / "tests", status=2)
    assert not [path for path in files_in(tmp_path / "tests", "crash-*") if "a secret" in path.read_text()]


def test_two_findings_of_one_signature_are_two_tests(tmp_path):
    for name, case in ("first", RETURNS), ("second", TRIGGER):
        plant(tmp_path / "theirs" / name, recipe_of(OPT), case, signature="crash: x")
    phistress("corpus", "export", tmp_path / "theirs", "-o", tmp_path / "tests")
    assert sorted(TRIGGER in path.read_text() for path in files_in(tmp_path / "tests")) == [False, True]


def test_an_exported_report_shows_no_home_and_its_command_and_test_still_run(tmp_path, monkeypatch):
    home = tmp_path / "some one"
    home.mkdir()
    monkeypatch.setenv("HOME", str(home))
    compiler = faulty_tool(home, FAULTS["crash"])
    case = f'source_filename = "{home}/a.c"\n@name = constant [11 x i8] c"/home/alice"\n{TRIGGER}'
    finding = plant(tmp_path / "mine", recipe_of(f"compile '{compiler}' {{}}"), case, compiler=f"{home}/cc 1.0",
                    signature=f"crash: at\n{home}/b.cpp")
    (finding / "log").write_text(f"{'x' * (205 - len(str(home)))} {home}/lib.so\nin /home/alice/src and {home}.\n"
                                 "-I/srv/alice/include ../alice/a.cpp\n")
    phistress("corpus", "export", finding, "-o", tmp_path / "tests", *command_for(compiler))
    [report], [test] = (tmp_path / "tests").glob("*.md"), (tmp_path / "tests").glob("*.ll")
    text = report.read_text()
    assert str(tmp_path) not in text and "alice" not in text + test.read_text() and "in src and ~." in text
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", text, re.S))
    (tmp_path / "case.ll").write_text(blocks["llvm"])
    run(llvm("llvm-as"), tmp_path / "case.ll", "-o", tmp_path / "case.bc")
    found = os.environ | {"PATH": f"{home}:{os.environ['PATH']}"}
    assert run("sh", "-c", blocks["sh"], cwd=tmp_path, status=None, env=found).returncode in (-11, 139)
    faulty_tool(home, "true")
    lit(tmp_path / "tests", None, status=0)


def test_a_findings_text_stays_text_in_its_test_and_its_report(tmp_path):
    marker = tmp_path / "marker"
    text = f"```\n; RUN: touch {marker}\n; REQUIRES: nothing\n; XFAIL: *\n; `<img src=x>` %s $(touch {marker}) \\"
    finding = plant(tmp_path / "theirs", recipe_of(OPT), f"; {text}\n{RETURNS}", signature=f"crash: {text}",
                    compiler=text, **{"pass": text})
    (finding / "log").write_text(text)
    phistress("corpus", "export", finding, "-o", tmp_path / "tests")
    assert "PASS: phistress" in lit(tmp_path / "tests", None, status=0) and not marker.exists()
    [report] = (tmp_path / "tests").glob("*.md")
    assert "<img" not in re.sub(r"(`+)(?!`).*?(?<!`)\1(?!`)", "", report.read_text(), flags=re.S)


def test_lit_takes_words_and_its_own_directory_as_they_are(tmp_path):
    words = ["%s", "%(line)", "#_MARKER_#", "@CASE@", "%{x}", "a\rb", "*"]
    compiler = script(tmp_path / "tool", f'#!/bin/sh\ntest -f "$1" && shift && printf "%s|" "$@" >{tmp_path}/words\n')
    command = shlex.join([str(compiler), "{}", *words])
    finding = plant(tmp_path / "mine", recipe_of(f"compile {command}"))
    (tmp_path / "my").mkdir()
    phistress("corpus", "export", finding, "-o", tmp_path / "my tests", "--cmd", command)
    lit(tmp_path / "my tests", None, status=0)
    assert (tmp_path / "words").read_bytes().decode().split("|")[:-1] == words and (tmp_path / "my").exists()


BROKEN_EMULATORS = {
    "bad interpreter": "#!/no/such/shell\n",
    "missing library": "#!/bin/sh\necho 'error while loading shared libraries: libglib-2.0.so.0' >&2; exit 127\n",
    "silent": "#!/bin/sh\nexit 1\n",
    "crashes": "#!/bin/sh\nkill -SEGV $$\n",
    "no program": "\x7fELF\0\0\0\0",
}


def test_a_script_cannot_tell_when_the_emulator_or_the_linker_cannot_start(tmp_path):
    emulator, linker = tool("qemu-aarch64"), llvm("ld.lld")
    (tmp_path / "seed.ll").write_text("@marked = global i32 0\n" + RETURNS)
    compiler = script(tmp_path / "llc", f"""#!/bin/sh
for word; do
    shift
    grep -qs @marked -- "$word" && sed 's/ret i32 0/ret i32 42/' "$word" >wrong.ll && word=wrong.ll
    set -- "$@" "$word"
done
exec {llvm("llc")} "$@"
""")
    fuzz(tmp_path / "out", tmp_path / "seed.ll", "--target", "cross-aarch64", "--tool", f"llc={compiler}",
         "--seeds-only", "--cases", 1, "--reduce-share", 0)
    [finding] = findings(tmp_path / "out")
    assert repro_status(finding["path"]) == 1
    broken = [script(tmp_path / name, text) for name, text in BROKEN_EMULATORS.items()]
    broken += [tmp_path / "missing", tmp_path / "seed.ll", tmp_path,
               script(tmp_path / "unknown cpu", f'#!/bin/sh\n[ $1 = -cpu ] && set -- -cpu none $3\n{emulator} "$@"\n')]
    for program in broken:
        assert repro_status(finding["path"], TOOL_QEMU_AARCH64=str(program)) == 125, program
    assert repro_status(finding["path"], TOOL_LD_LLD=str(broken[0])) == 125
    phistress("corpus", "export", tmp_path / "out", "-o", tmp_path / "tests")
    assert "FAIL: phistress" in lit(tmp_path / "tests", LLVM_BIN, status=1)
    (tmp_path / "bin").mkdir()
    shutil.copy(broken[1], tmp_path / "bin/qemu-aarch64")
    path = f"{tmp_path}/bin:{Path(linker).parent}:{os.environ['PATH']}"
    assert "UNSUPPORTED: phistress" in lit(tmp_path / "tests", None, status=0, PATH=path)
