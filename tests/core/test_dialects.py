"""The typed and legacy dialects, and upgrading old syntax."""
import re

import pytest

from support import LLVM_VERSION, ROOT, SHARED, files_in, llvm, llvm_rejection, needs_shared, phistress, run

OLD = ROOT / "tests/data/text/old.ll"
pytestmark = pytest.mark.skipif(LLVM_VERSION < 15, reason="this LLVM does not read the ptr dialect")

POINTERS = """
%node = type { i32, ptr }
@last = global %node { i32 5, ptr null }
@first = global %node { i32 2, ptr @last }
@action = global ptr @twice

define internal fastcc i32 @total(ptr noundef captures(none) %list) #0 {
entry:
  br label %loop
loop:
  %at = phi ptr [ %list, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
  %link = getelementptr inbounds nuw %node, ptr %at, i32 0, i32 1
  %item = load i32, ptr %at
  %more = add i32 %sum, %item
  %next = load ptr, ptr %link
  %done = icmp eq ptr %next, null
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %more
}

define i32 @twice(ptr %number) {
  %x = load i32, ptr %number
  %y = or disjoint i32 %x, 0
  %z = shl i32 %y, 1
  ret i32 %z
}

define i32 @main() {
  %slot = alloca i32
  %copy = alloca i32
  %sum = call fastcc i32 @total(ptr nonnull @first)
  store i32 %sum, ptr %slot
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %copy, ptr %slot, i64 4, i1 false)
  %callee = load ptr, ptr @action
  %result = call i32 %callee(ptr %copy)
  ret i32 %result
}

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1 immarg)
attributes #0 = { memory(read) }
"""


def convert(path, dialect, output):
    return phistress("convert", path, "--dialect", dialect, "-o", output)


def test_old_syntax_upgrades_to_a_program_that_computes_the_same(tmp_path):
    upgraded = tmp_path / "new.ll"
    notes = convert(OLD, "ptr", upgraded).stderr
    for loss in ("debug information", "unwind", "landing pads", "dependent libraries"):
        assert loss in notes
    assert "*" not in re.sub(r';.*|"[^"]*"', "", upgraded.read_text())
    run(llvm("lli"), upgraded)


def test_old_syntax_is_read_as_it_is():
    assert re.search(r"dialect +legacy\n.*\n +frozen_functions +0", phistress("stats", OLD).stdout)
    assert phistress("convert", OLD).stdout == OLD.read_text()


def test_upgrading_leaves_current_syntax_alone():
    path = ROOT / "tests/data/text/syntax.ll"
    result = phistress("convert", path, "--dialect", "ptr")
    assert (result.stdout, result.stderr) == (path.read_text(), "")


def test_a_call_that_returns_a_function_pointer_keeps_its_meaning():
    text = ("declare void ()* @get()\n"
            "define void @f() {\n  %g = call void ()* @get()\n  call void ()* %g()\n  ret void\n}\n")
    upgraded = phistress("convert", "-", "--dialect", "ptr", input=text).stdout
    assert "%g = call ptr @get()\n  call void () %g()" in upgraded


OLD_FORMS = {
    "comdat": ("$c = comdat any\n@v = global i32 0, comdat $c\ndefine void @f() comdat $c align 2 {\n  ret void\n}\n",
               "@f() comdat($c) align 2"),
    "vector compares": ("define <2 x i64> @f(<2 x i8> %a, <2 x double> %b) {\n  vicmp slt <2 x i8> %a, <i8 1, i8 2>\n"
                        "  %s = vfcmp olt <2 x double> %b, %b\n  ret <2 x i64> %s\n}\n",
                        "%s = sext <2 x i1> %upgraded.1 to <2 x i64>"),
    "labels of asm goto": ("""define i32 @f(i32 %x, i32* %p) {
  callbr void asm "", "X,X"(i8* blockaddress(@f, %b), i8* blockaddress(@f, %c)) to label %a [label %b, label %c]
a:
  %y = callbr i32 asm "", "=r,*m,X,0,~{flags}"(i32* %p, i8* blockaddress(@f, %c), i32 %x) to label %b [label %c]
b:
  ret i32 0
c:
  ret i32 1
}
""", '"=r,*m,!i,0,~{flags}"(ptr elementtype(i32) %p, i32 %x)'),
}


@pytest.mark.parametrize("name", OLD_FORMS)
def test_a_short_lived_form_upgrades(name, tmp_path):
    text, expected = OLD_FORMS[name]
    assert phistress("convert", "-", "--dialect", "ptr", "-o", tmp_path / "new.ll", input=text).stderr == ""
    assert expected in (tmp_path / "new.ll").read_text() and llvm_rejection(tmp_path / "new.ll") == ""


def test_a_function_that_the_upgrade_could_not_mend_is_named():
    text = "define i1 @f(i32 %x) {\n  %c = setlt i32 %x, 0\n  ret i1 %c\n}\n"
    assert "may still reject @f" in phistress("convert", "-", "--dialect", "ptr", input=text).stderr


@needs_shared
def test_public_legacy_files_upgrade(tmp_path):
    def accepted(path):
        convert(path, "ptr", tmp_path / "new.ll")
        return not llvm_rejection(tmp_path / "new.ll")

    assert all(accepted(path) for path in files_in(SHARED / "ll/shapes"))
    results = [accepted(path) for path in files_in(SHARED / "ll/legacy")]
    assert sum(results) >= 0.9 * len(results)


def test_pointers_get_pointees_that_an_llvm_without_ptr_runs(tmp_path):
    (tmp_path / "in.ll").write_text(POINTERS)
    convert(tmp_path / "in.ll", "typed", tmp_path / "typed.ll")
    assert "%at = phi %node* [ %list" in (tmp_path / "typed.ll").read_text()
    assert llvm_rejection(tmp_path / "typed.ll", 14) == ""
    run(llvm("lli"), tmp_path / "typed.ll", status=14)


def test_the_legacy_dialect_has_the_old_forms_and_comments(tmp_path):
    (tmp_path / "in.ll").write_text(POINTERS)
    convert(tmp_path / "in.ll", "legacy", tmp_path / "legacy.ll")
    text = (tmp_path / "legacy.ll").read_text()
    assert re.search(r"%next = load %node\*\* %\S+\s+; <%node\*> \[#uses=2\]", text)
    assert re.search(r"loop: +; preds = %entry, %loop", text)
    assert re.search(r"@llvm.memcpy.p0i8.p0i8.i64\(i8\* \S+, i8\* \S+, i64 4, i32 1, i1 false\)", text)
    convert(tmp_path / "legacy.ll", "ptr", tmp_path / "back.ll")
    run(llvm("lli"), tmp_path / "back.ll", status=14)


@pytest.mark.parametrize("versions", [[14], pytest.param([13, 16, 19], marks=pytest.mark.extended)], ids=str)
def test_every_llvm_accepts_typed_cases(versions, tmp_path):
    phistress("gen", "--seed", 11, "--count", 25, "--with", "pointers", "--dialect", "typed", "-o", tmp_path / "c")
    for path in files_in(tmp_path / "c"):
        for version in [*versions, None]:
            assert llvm_rejection(path, version) == ""


def test_legacy_cases_upgrade_and_pass_their_self_check(tmp_path):
    phistress("gen", "--seed", 21, "--count", 12, "--with", "pointers", "--dialect", "legacy", "-o", tmp_path / "c")
    for path in files_in(tmp_path / "c"):
        assert convert(path, "ptr", tmp_path / "new.ll").stderr == ""
        run(llvm("lli"), "-O0", tmp_path / "new.ll")


@needs_shared
def test_mutants_of_an_old_file_stay_in_its_dialect(tmp_path):
    phistress("mutate", SHARED / "ll/shapes/loop-nest.ll", "--seed", 1, "--steps", 30, "--count", 8,
              "-o", tmp_path / "m")
    for path in files_in(tmp_path / "m"):
        assert not re.search(r"\bptr\b|\bpoison\b|= (load|getelementptr) \w+,", re.sub(";.*", "", path.read_text()))
        convert(path, "ptr", tmp_path / "new.ll")
        assert llvm_rejection(tmp_path / "new.ll") == ""


def test_what_a_dialect_lacks_is_refused_by_name():
    text = "define i32 @f(i32 %x) {\n  %y = freeze i32 %x\n  ret i32 %y\n}\n"
    result = phistress("convert", "-", "--dialect", "legacy", input=text, status=2)
    assert result.stdout == "" and "in @f: cannot write this freeze in the legacy dialect" in result.stderr
