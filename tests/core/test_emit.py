"""The writers of other languages: each program builds with the real compiler and gives the known answer."""
import os
import re
from xml.etree import ElementTree

import pytest

from programs import NARROW_PROGRAMS, PROGRAMS, ROUTES, run_gimple, run_go, status_by_route, with_answer
from support import MISMATCH, phistress, run, tool

SHAPES = ["loop-nest", "mesh", "induction", "state-machine", "wide-join", "rotation", "ladder", "random"]
LANGUAGES = ["c", "gimple", "mlir", "go"]
EVERYDAY_ROUTES = ["gcc-sanitized", "clang", "gimple"]
MIXED_CASES = int(os.environ.get("PHISTRESS_MIXED_CASES", 500))
SVG = "{http://www.w3.org/2000/svg}"


def routes(*everyday):
    return [pytest.param(route, marks=[] if route in everyday else [pytest.mark.extended]) for route in ROUTES]


def check_generated(route, directory, *options):
    language, extension, execute = ROUTES[route]
    source = directory / f"case{extension}"
    phistress("gen", *options, "--emit", language, "-o", source)
    result = execute(source)
    assert (result.returncode, result.stderr) == (0, ""), options


@pytest.mark.parametrize("route", routes(*EVERYDAY_ROUTES, "gimple-O2", "gimple-late"))
def test_memory_calls_and_flow_keep_their_meaning(route, tmp_path):
    module = with_answer(PROGRAMS["structures"](), tmp_path / "case.ll")
    assert status_by_route(route, module) == 0
    module.write_text(module.read_text().replace("[ %d, %tail ]", "[ %c, %tail ]"))
    assert status_by_route(route, module) == MISMATCH


@pytest.mark.parametrize("name", ["i1", "i7", "i64", "i96", "half", "double"])
@pytest.mark.parametrize("route", ["gcc-sanitized", "gimple"])
def test_edge_cases_keep_their_meaning(route, name, tmp_path):
    assert status_by_route(route, with_answer(PROGRAMS[name](), tmp_path / "case.ll")) == 0


@pytest.mark.extended
@pytest.mark.parametrize("route", ["gcc-sanitized", "clang", "tcc", "gimple-O2", "mlir", "go", "jvm"])
def test_edge_cases_of_every_type_keep_their_meaning(route, tmp_path):
    for name, make in (NARROW_PROGRAMS if route in ("tcc", "go", "jvm") else PROGRAMS).items():
        assert status_by_route(route, with_answer(make(), tmp_path / "case.ll")) == 0, name


@pytest.mark.parametrize("route", routes(*EVERYDAY_ROUTES))
def test_every_named_shape_gives_its_answer(route, tmp_path):
    for shape in SHAPES:
        check_generated(route, tmp_path, "--shape", shape, "--seed", 1)


@pytest.mark.parametrize("route", EVERYDAY_ROUTES)
def test_a_few_mixed_cases_give_their_answers(route, tmp_path):
    for seed in range(6):
        check_generated(route, tmp_path, "--seed", seed)


@pytest.mark.extended
@pytest.mark.parametrize("first", range(0, MIXED_CASES, 50))
@pytest.mark.parametrize("route", ["gcc-sanitized", "gcc", "clang", "tcc", "gimple", "mlir", "go", "jvm"])
def test_many_mixed_cases_give_their_answers(route, first, tmp_path):
    """Debian's Go 1.19 fails on about one valid program in a hundred. It must get those right without its optimiser."""
    failures = []
    for seed in range(first, min(first + 50, MIXED_CASES)):
        try:
            check_generated(route, tmp_path, "--seed", 1000 + seed)
        except AssertionError:
            if route != "go" or run_go(tmp_path / "case.go", "-N -l").returncode:
                raise
            failures.append(seed)
    assert len(failures) <= 4


def test_gcc_sees_a_phi_of_200_arguments(tmp_path):
    """The dump of the first pass over the SSA form. The one named ssa skips functions that are in that form already."""
    source, dump = tmp_path / "case.c", tmp_path / "ssa.txt"
    phistress("gen", "--shape", "wide-join", "--fan-in", 200, "--seed", 1, "--emit", "gimple", "-o", source)
    assert run_gimple(source, f"-fdump-tree-fixup_cfg1={dump}").returncode == 0
    assert max(phi.count(",") + 1 for phi in re.findall(r"= PHI <(.*)>", dump.read_text())) == 200


def test_startwith_skips_the_earlier_passes(tmp_path):
    source, dump = tmp_path / "case.c", tmp_path / "pre.txt"
    phistress("gen", "--shape", "rotation", "--seed", 1, "--emit", "gimple", "-o", source)

    def pre_sees_phis(*options):
        dump.write_text("")
        assert run_gimple(source, "-O2", f"-fdump-tree-pre={dump}", *options).returncode == 0
        return "PHI" in dump.read_text()
    assert pre_sees_phis() and not pre_sees_phis('-DSTARTWITH="optimized"')


@pytest.mark.parametrize("language", LANGUAGES + ["dot"])
def test_the_header_holds_the_command_that_makes_the_case_again(language):
    text = phistress("gen", "--seed", 5, "--emit", language).stdout
    command = re.search(r"phistress (gen .*)", text.partition("\n\n")[0])[1]
    assert text.startswith("//") and phistress(*command.split()).stdout == text


@pytest.mark.parametrize("line, named", [
    ("%x = call i32 @library()", "%x = call @library"),
    ("%x = atomicrmw add ptr null, i32 1 seq_cst", "%x = atomicrmw"),
    ("%x = fadd fp128 0xL0, 0xL0", "%x = fadd"),
    ("%x = load i32, ptr @outside", "%x = load"),
])
@pytest.mark.parametrize("language", LANGUAGES + ["jvm"])
def test_what_cannot_be_translated_is_named(language, line, named, tmp_path):
    text = f"@outside = external global i32\ndeclare i32 @library()\ndefine i32 @main() {{\n{line}\nret i32 0\n}}\n"
    result = phistress("convert", "-", "--emit", language, "-o", tmp_path / "out", input=text, status=2)
    assert ":4: cannot translate @main: " + named in result.stderr and not (tmp_path / "out").exists()


PARTLY_FOREIGN = """
@table = global [1 x ptr] [ptr @seven]
@unused = global ptr @stream
@stream = external global ptr
declare i32 @printf(ptr, ...)
define void @dump(ptr %format) {
  %count = call i32 (ptr, ...) @printf(ptr %format)
  ret void
}
define i32 @seven() {
  ret i32 7
}
define i32 @main() {
  %callee = load ptr, ptr getelementptr (i8, ptr @table, i32 0)
  %status = call i32 %callee()
  ret i32 %status
}
"""


@pytest.mark.parametrize("route", routes("gcc-sanitized", "gimple"))
def test_what_main_does_not_need_may_be_untranslatable(route, tmp_path):
    (tmp_path / "case.ll").write_text(PARTLY_FOREIGN)
    assert status_by_route(route, tmp_path / "case.ll") == 7


def test_what_main_reaches_through_a_global_must_be_translatable():
    text = PARTLY_FOREIGN.replace("[ptr @seven]", "[ptr @dump]")
    assert "cannot translate @dump" in phistress("convert", "-", "--emit", "c", input=text, status=2).stderr


def test_go_refuses_wide_integers():
    assert "64 bits" in phistress("convert", "-", "--emit", "go", input=PROGRAMS["i128"](), status=2).stderr


AWKWARD_NAMES = r'''; */ a comment that ends in a backslash \
; caf\E9 ??/
@"int" = global i32 3
define i32 @"a<b>&\22c\5CN"(i32 %"if") {
"\FF]]>":
  br label %"meshBB\0A"
"meshBB\0A":
  %"go.to" = phi i32 [ %"if", %"\FF]]>" ], [ %"go_to", %"meshBB\0A" ]
  %"go_to" = sub i32 %"go.to", 1
  %"0x" = icmp sgt i32 %"go_to", 0
  br i1 %"0x", label %"meshBB\0A", label %return
return:
  ret i32 %"go_to"
}
define i32 @main() {
  %1 = load i32, ptr @"int"
  %2 = call i32 @"a<b>&\22c\5CN"(i32 %1)
  ret i32 %2
}
'''


@pytest.mark.parametrize("route", routes(*EVERYDAY_ROUTES))
def test_any_names_and_comments_will_do(route, tmp_path):
    (tmp_path / "case.ll").write_text(AWKWARD_NAMES)
    assert status_by_route(route, tmp_path / "case.ll") == 0


def test_mutants_that_run_keep_their_result_in_c(tmp_path):
    phistress("mutate", with_answer(PROGRAMS["structures"](), tmp_path / "seed.ll"), "--seed", 1, "--count", 12,
              "-o", tmp_path / "mutants")
    endings = {path: phistress("run", "--every-target", path, status=None).stdout.split()
               for path in (tmp_path / "mutants").iterdir()}
    statuses = {path: int(words[-1]) % 256 for path, words in endings.items() if words[-2:-1] == ["returned"]}
    assert statuses and statuses == {path: status_by_route("gcc-sanitized", path) for path in statuses}


def picture(graph):
    """The text of each node and edge that Graphviz draws, under each of its classes."""
    result = run(tool("dot"), "-Tsvg", input=graph)
    assert not result.stderr
    found = {}
    for group in ElementTree.fromstring(result.stdout).iter(SVG + "g"):
        for name in group.get("class", "").split():
            found.setdefault(name, []).append([text.text for text in group.findall(SVG + "text")])
    return found


def test_dot_marks_phis_back_edges_and_mesh_blocks_under_their_own_names():
    found = picture(phistress("convert", "-", "--emit", "dot", input=AWKWARD_NAMES).stdout)
    assert found["mesh"] == found["phis"] == [[r"meshBB\0A", "%go.to = \u03c6(%if, %go_to)"]]
    assert len(found["back"]) == 1 and len(found["edge"]) == 3 and [r"\FF]]>"] in found["block"]
    assert [r'@a<b>&"c\5CN'] in found["cluster"]


def test_dot_tells_irreducible_and_unreachable_flow():
    found = picture(phistress("convert", "-", "--emit", "dot", input=PROGRAMS["structures"]()).stdout)
    assert len(found["irreducible"]) == 1 and ["dead"] in found["unreachable"]


def test_dot_names_blocks_as_the_text_does():
    options = ["gen", "--shape", "mesh", "--seed", 2]
    labels = re.findall(r"^(meshBB\S*):", phistress(*options).stdout, re.MULTILINE)
    drawn = picture(phistress(*options, "--emit", "dot").stdout)["mesh"]
    assert len(labels) > 1 and sorted(lines[0] for lines in drawn) == sorted(labels)
