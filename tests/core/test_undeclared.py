"""Names that a file uses and never declares, as when a function is pasted from a dump."""
import re

import pytest

from support import LLVM_VERSION, ROOT, SHARED, files_in, llvm_rejection, needs_shared, phistress

PASTED = ROOT / "tests/data/text/undeclared-type.ll"
pytestmark = pytest.mark.skipif(LLVM_VERSION < 19, reason="the syntax is newer than this LLVM")


def function(body, header=""):
    return f"define void @f(ptr %p) {header} {{\n{body}\nret void\n}}\n"


# The line that first uses the name ends in ";!".
LACKING = {
    "type of a slot": ("type %T", function("%x = alloca [2 x %T] ;!\n%y = alloca %T")),
    "type named like a value": ("type %0", function("%1 = add i32 1, 1\n%x = alloca %0 ;!")),
    "type in a type": ("type %T", "%U = type { i32, %T } ;!\n"),
    "type in an attribute": ("type %T", "declare void @g(ptr byval(%T)) ;!\n"),
    "type in metadata": ("type %T", "!0 = !{%T undef} ;!\n"),
    "callee": ("function @g", function("call void @g() ;!")),
    "loaded global": ('global @"a b"', function('%x = load i8, ptr @"a b" ;!')),
    "global in an initializer": ("global @b", "@a = global ptr getelementptr (i8, ptr @b, i64 1) ;!\n"),
    "numbered global": ("global @1", "@0 = global ptr @1 ;!\n"),
    "aliasee": ("global @b", "@a = alias i8, ptr @b ;!\n"),
    "personality": ("global @catch", function("", "personality ptr @catch ;!\n")),
    "intrinsic as a value": ("global @llvm.trap", "@a = global ptr @llvm.trap ;!\n"),
    "comdat": ("comdat $c", "@a = global i8 0, comdat($c) ;!\n"),
    "comdat of its own name": ("comdat $f", function("", "comdat ;!\n") + "$other = comdat any\n"),
    "attachment": ("metadata !7", function("store i8 0, ptr %p, !tbaa !7 ;!")),
    "debug record": ("metadata !1", function("#dbg_value(ptr %p, !1, !DIExpression(), !1) ;!")),
    "node in a node": ("metadata !1", "!0 = !{!0, !1} ;!\n"),
}

WHOLE = {
    "attribute group": function("", "#3"),
    "intrinsic": function("call void @llvm.trap()"),
    "declared later": function("call void @g(ptr byval(%T) @a), !x !0") +
    "%T = type { i8 }\n@a = global %T zeroinitializer\ndeclare !y !0 void @g(ptr)\n!0 = !{}\n",
    "other spellings": '%"T" = type opaque\n@"\\61" = external global %T\n@b = global ptr @a, !x !00\n!0 = !{}\n',
    "comdats": '$"a b" = comdat any\n@"a b" = global i8 0, comdat\n$c = comdat any\n@d = global i8 0, comdat($c)\n',
    "no name": '@"" = global i8 0\n@a = global ptr @0\n',
    "block address": function("br label %b\nb:") + "@a = global ptr blockaddress(@f, %b)\n",
    "use-list order": "define void @f(i8 %x) {\n%y = add i8 %x, %x\nret void\nuselistorder i8 %x, { 1, 0 }\n}\n",
    "comments and strings": '; @x %y !1\n@s = global [3 x i8] c"@z$"\n',
}


@pytest.mark.parametrize("name", LACKING)
def test_check_names_what_llvm_finds_undeclared(name, tmp_path):
    what, text = LACKING[name]
    path = tmp_path / "part.ll"
    path.write_text(text)
    assert llvm_rejection(path)
    line = text[:text.index(";!")].count("\n") + 1
    assert phistress("check", path, status=1).stderr == f"phistress: {path}:{line}: {what} is used but never declared\n"


@pytest.mark.parametrize("name", WHOLE)
def test_check_passes_what_llvm_accepts(name, tmp_path):
    path = tmp_path / "whole.ll"
    path.write_text(WHOLE[name])
    assert llvm_rejection(path) == ""
    assert phistress("check", path).stderr == ""


@pytest.mark.parametrize("command, status", [
    ("check", 1), ("mutate", 2), ("mutate --mode preserve", 2), ("run", 2), ("convert --emit c", 2),
    ("convert --dialect typed", 2), ("convert", 0), ("convert --dialect ptr", 0), ("stats", 0)])
def test_every_command_names_what_a_pasted_function_lacks(command, status):
    result = phistress(*command.split(), PASTED, status=status)
    assert re.findall(r"undeclared-type.ll:(\d+): (.*) is used", result.stderr) == [
        ("3", "type %struct.Guard"), ("4", "function @step")]
    assert bool(result.stdout) == (status == 0)


def test_text_mode_still_mutates_a_pasted_function():
    assert phistress("mutate", "--mode", "text", "--seed", 1, PASTED).stdout


def test_a_flood_of_undeclared_names_is_counted():
    text = function("".join(f"call void @g{index}()\n" for index in range(5000)))
    lines = phistress("check", "-", input=text, status=1).stderr.splitlines()
    assert len(lines) == 101 and "4900 more" in lines[-1]


@needs_shared
def test_no_public_file_of_any_age_lacks_a_declaration():
    paths = [path for folder in ("modern", "legacy", "shapes") for path in files_in(SHARED / "ll" / folder, "**/*.ll")]
    assert "never declared" not in phistress("stats", *paths).stderr
