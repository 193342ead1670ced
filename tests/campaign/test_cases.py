"""Which cases a campaign gives to a target: its seeds are used, and what it lacks stays out."""
import re

import pytest

from campaign_support import command_for, fuzz, script
from support import LLVM_VERSION, llvm, phistress, run

SOURCE = """
struct pair { int first, second; };
int marker(struct pair *p, int n) { int s = 0; while (n--) s = s > 9 ? s - p[n].first : s + p[n].second; return s; }
"""
HOST = 'target triple = "x86_64-unknown-linux-gnu"\n'
on_x86 = pytest.mark.skipif(run("uname", "-m").stdout != "x86_64\n", reason="the seeds are for x86-64")


def program(before="", attributes="", body=""):
    """It checks its own answer, and has the word marker."""
    return f"""{before}
define i32 @marker(i32 %x) {attributes} {{
  {body}
  %y = mul i32 %x, 3
  ret i32 %y
}}

define i32 @main() {{
  %checksum = call i32 @marker(i32 2)
  %checksum.ok = icmp eq i32 %checksum, 6
  %status = select i1 %checksum.ok, i32 0, i32 42
  ret i32 %status
}}
"""


def saver(directory, then=":"):
    """A compiler that appends each case to a file, which saved() reads."""
    save = f"[ ! -f case.ll ] || {{ cat case.ll; echo @@@; }} >>{directory}/saved"
    return script(directory / "saver", f"#!/bin/sh\n{save}\n{then}\n")


def saved(directory):
    return (directory / "saved").read_text().split("@@@\n")[:-1]


def uses_of_marker(directory):
    """How often a seed with @marker was given as it is, and how often mutated."""
    cases = [case for case in saved(directory) if "@marker(" in case]
    mutants = sum("phistress mutate" in case for case in cases)
    return len(cases) - mutants, mutants


def compiled_seed(directory, *flags):
    (directory / "seed.c").write_text(SOURCE)
    run(llvm("clang"), "-O1", "-S", "-emit-llvm", *flags, directory / "seed.c", "-o", directory / "seed.ll")
    return directory / "seed.ll"


HARDENED = ["-g", "-fstack-protector-strong", "--target=aarch64-linux-gnu"]


@pytest.mark.parametrize("how, flags", [("--cmd", []), ("--targets", HARDENED), ("opt", []), ("llc", HARDENED)])
def test_a_front_ends_output_is_used_as_it_is_and_mutated(tmp_path, how, flags):
    # Only the seed's cases are worth a real compiler's time.
    tool = saver(tmp_path, f'[ -f case.ll ] && ! grep -q @marker case.ll || exec {llvm(how)} "$@"'
                 if how in ("opt", "llc") else ":")
    (tmp_path / "t.ini").write_text(f"[mine]\ncompile = {tool} {{}}\n")
    options = {"--cmd": command_for(tool), "--targets": [how, tmp_path / "t.ini"]}.get(
        how, ["--target", how, "--tool", f"{how}={tool}"])
    result = fuzz(tmp_path / "out", compiled_seed(tmp_path, *flags), *options, "--cases", 30, "--unguided",
                  "--regions", 1, "--reduce-share", 0)
    assert min(uses_of_marker(tmp_path)) > 0 and "no target can use" not in result.stderr


@pytest.mark.parametrize("text, options, reason", [
    ("define i32 @f() {\n  ret i32 %missing\n}\n", ["--cmd", "true {}"], "not valid IR"),
    (program(body="%f = freeze i32 %x"), ["--cmd", "true {}", "--without", "freeze"], "it has freeze"),
    ("define i32 @f() {\n  ret i32 1\n}\n", ["--target", "exec"], "does not take this one to status 0"),
    (program('target triple = "mine-unknown-none"'), ["--target", "llc"], "cannot compile it for mine-unknown-none"),
    (program('declare void @llvm.x86.sse2.pause()'), ["--target", "llc"], 'no "target-cpu"'),
    (program(HOST, '"target-cpu"="x86-64"'), ["--cmd", "true -mtriple=aarch64 {}"], "the command names aarch64"),
])
def test_a_seed_that_no_target_can_use_is_named_with_the_reason(tmp_path, text, options, reason):
    (tmp_path / "odd.ll").write_text(text)
    result = fuzz(tmp_path / "out", tmp_path / "odd.ll", *options, "--cases", 1, "--unguided", "--regions", 1)
    [line] = [line for line in result.stderr.splitlines() if "no target can use" in line]
    assert "odd.ll" in line and reason in line


@on_x86
@pytest.mark.parametrize("text, flags, runs", [
    (program(), "", True),
    (program(HOST), "", True),
    (program(), "-mtriple=arm-linux-gnueabi", True),
    (program(HOST), "--target=arm-linux-gnueabi", False),
    (program('target triple = "riscv32-unknown-linux-gnu"'), "", False),
    (program('target triple = "x86_64-pc-windows-msvc"'), "", False),
    (program(HOST + 'target datalayout = "E-p:32:32-i64:64"'), "", False),
    (program(HOST, '"target-features"="+amx-tile"'), "", False),
    (program("@own = thread_local global i32 0"), "-mtriple=arm-linux-gnueabi", False),
    (program("@wide = global fp128 zeroinitializer"), "-mtriple=arm-linux-gnueabi", False),
])
def test_a_case_is_executed_only_where_it_suits_the_machine(tmp_path, text, flags, runs):
    tool = saver(tmp_path)
    (tmp_path / "seed.ll").write_text(text)
    (tmp_path / "t.ini").write_text(f"[mine]\ncompile = {tool} {flags} {{}}\n"
                                    "run = sh -c '! grep -q \"ret i32 42\" case.ll || exit 42'\n")
    result = fuzz(tmp_path / "out", tmp_path / "seed.ll", "--targets", tmp_path / "t.ini", "--cases", 12, "--unguided",
                  "--regions", 1)
    assert (sum(uses_of_marker(tmp_path)) > 0, "no target can use" not in result.stderr) == (runs, runs)


def test_a_stored_input_is_not_executed_on_its_directorys_word(tmp_path):
    options = ["--target", "exec", "--reduce-share", 0]
    fuzz(tmp_path / "out", *options, "--regions", 1, "--cases", 2)
    inputs = list((tmp_path / "out/corpus").glob("*.ll"))
    if not inputs:
        pytest.skip("there is no coverage here, so nothing is kept")
    for path in inputs:
        path.write_text('@name = constant [%d x i8] c"%s\\00"\ndeclare i32 @creat(ptr, i32)\n'
                        % (len(f"{tmp_path}/made") + 1, tmp_path / "made") +
                        "define i32 @main() {\n  call i32 @creat(ptr @name, i32 384)\n  ret i32 42\n}\n")
    phistress("corpus", "minimize", tmp_path / "out", "--target", "exec", status=None)
    assert not (tmp_path / "made").exists()


def functions(case):
    """Each function's blocks, as a map from label to text. main is left out of those that check an answer."""
    for body in re.findall(r"^define [^\n]*\{\n(.*?)^\}", case, re.S | re.M):
        parts = re.split(r"^([-\w.]+):.*\n", body, flags=re.M)
        if "%checksum.ok" not in body:
            yield dict(zip(parts[1::2], parts[2::2])) if not parts[0].strip() else {"": parts[0]}


def graphs(case):
    return [{name: re.findall(r"label %([-\w.]+)", text) for name, text in blocks.items()}
            for blocks in functions(case)]


def reachable(graph):
    seen, left = set(), [next(iter(graph))]
    while left:
        if (block := left.pop()) not in seen:
            seen.add(block)
            left += graph[block]
    return seen


def is_irreducible(graph):
    """By Hecht and Ullman's two transformations."""
    entry, edges = next(iter(graph)), {block: set(graph[block]) - {block} for block in reachable(graph)}
    while len(edges) > 1:
        sources = {block: [other for other in edges if block in edges[other]] for block in edges if block != entry}
        block = next((block for block in sources if len(sources[block]) == 1), None)
        if block is None:
            return True
        [source] = sources[block]
        edges[source] = (edges[source] | edges.pop(block)) - {block, source}
    return False


def has_critical_edge(graph):
    return any(len(set(targets)) > 1 and sum(target in others for others in graph.values()) > 1
               for targets in graph.values() for target in targets)


def has_two_exits(graph):
    """Looks only at the outermost loops, and only where they are natural."""
    if is_irreducible(graph):
        return False
    after = {block: reachable({"": graph[block], **graph}) for block in reachable(graph)}
    loops = {frozenset(other for other in after if other in after[block] and block in after[other]) for block in after}
    return any(sum(len(set(graph[block]) - loop) for block in loop) > 1 for loop in loops)


def in_graph(test):
    return lambda case: any(map(test, graphs(case)))


def in_text(pattern):
    return lambda case: re.search(pattern, case, re.M)


def in_blocks(pattern):
    return lambda case: any(re.search(pattern, "".join(blocks.values()), re.M) for blocks in functions(case))


def has_phi_of_phi(case):
    for blocks in functions(case):
        phis = dict(re.findall(r"(%\S+) = phi (.*)", "".join(blocks.values())))
        if any(value in phis and value != name for name in phis for value in re.findall(r"\[ (%\S+),", phis[name])):
            return True


SIGNS = {
    "phi-chains": has_phi_of_phi,
    "self-entries": in_text(r"(%\S+) = phi .*\[ \1,"),
    "undef": in_text(r"(?<![%.])\bundef\b"),
    "poison": in_text(r"(?<![%.])\bpoison\b"),
    "constant-expressions": in_text(r"\b(getelementptr|ptrtoint|inttoptr|bitcast|add|sub|xor|trunc)[a-z ]* \("),
    "lcssa": in_text(r"= phi [^%\n]*(?<!\],) \[ [^\]]*, %\S+ \]$"),
    "phi-branches": in_blocks(r"(%\S+) = phi i\d+ (\[ [^%]\S*, %\S+ \],? ?)+\n(.*\n)*  (br|switch) i\d+ \1,"),
    "bools": in_text(r"= (phi|and|or|xor) i1 "),
    "odd-ints": in_text(r" i(?!(1|8|16|32|64)\b)([1-5]?\d|6[0-3])\b"),
    "wide-ints": in_text(r" i(6[5-9]|[7-9]\d|\d\d\d+)\b"),
    "floats": in_text(r" (float|double)\b"),
    "half": in_text(r" half\b"),
    "bfloat": in_text(r" bfloat\b"),
    "vectors": in_text(r"<\d+ x "),
    "pointers": in_text(r"phi ptr |icmp \w+ ptr |select i1 \S+ ptr "),
    "aggregates": in_text(r"phi [{\[]|= (insert|extract)value "),
    "duplicate-edges": in_graph(lambda graph: any(len(set(each)) < len(each) for each in graph.values())),
    "unreachable": in_graph(lambda graph: len(reachable(graph)) < len(graph)),
    "multi-exit": in_graph(has_two_exits),
    "irreducible": in_graph(is_irreducible),
    "empty-blocks": in_text(r"^\n[-\w.]+:.*\n  br label "),
    "critical-edges": in_graph(has_critical_edge),
    "invoke": in_text(r" invoke "),
    "callbr": in_text(r" callbr "),
    "indirectbr": in_text(r" indirectbr "),
    "division": in_text(r"= [su](div|rem) "),
    "memory": in_blocks(r"= (load|alloca) |^  store "),
    "calls": in_blocks(r" call [^@\n]*@(?!llvm\.)"),
    "intrinsics": in_text(r"@llvm\."),
    "freeze": in_text(r"= freeze "),
    "flags": in_text(r" (nsw|nuw|exact|inbounds|nnan|ninf) "),
    "new-flags": in_text(r" (nneg|samesign|disjoint|nusw|trunc n[su]w) "),
    "attributes": in_text(r"^define .* (optsize|minsize|cold|hot)\b"),
    "branch-weights": in_text(r"!prof|!llvm\.loop"),
    "debug-records": in_text(r"!dbg|#dbg_"),
}
# Each group is ruled out in one campaign. The features that are hard to avoid are in different ones.
GROUPS = [list(SIGNS)[start::7] for start in range(7)]


@pytest.mark.parametrize("features, by_file, count", [
    *[(group, index % 2, 80) for index, group in enumerate(GROUPS)],
    *[pytest.param([name], False, 400, marks=pytest.mark.extended, id=name) for name in SIGNS]])
def test_no_case_has_a_feature_that_is_ruled_out(tmp_path, features, by_file, count):
    """The seeds, which serve as donors too, are of every kind."""
    tool, listed = saver(tmp_path), ",".join(features)
    too_new = ["--without", "callbr,debug-records,new-flags"] if LLVM_VERSION < 20 else []
    phistress("gen", "--count", 6, "--seed", 1, "--regions", 2, *too_new, "-o", tmp_path / "seeds")
    (tmp_path / "t.ini").write_text(f"[mine]\ncompile = {tool} {{}}\nwithout = {listed}\n")
    options = ["--targets", tmp_path / "t.ini"] if by_file else [*command_for(tool), "--without", listed]
    fuzz(tmp_path / "out", tmp_path / "seeds", *options, "--cases", count)
    cases = saved(tmp_path)
    assert sum("phistress mutate" in case for case in cases) > count / 10
    bare = [re.sub(r" *;.*", "", case) for case in cases]
    assert [name for name in features if any(map(SIGNS[name], bare))] == []
