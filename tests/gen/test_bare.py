"""phistress gen --functions: bare functions, as LLVM reads and transforms them."""
import re

import pytest

from support import LLVM_VERSION, llvm, phistress, run

PATTERNS = {line.split()[0]: line[line.rindex("(") + 1:-1].split()
            for line in phistress("list", "patterns").stdout.splitlines()}
needs_new_llvm = pytest.mark.skipif(LLVM_VERSION < 22, reason="the expectations are those of LLVM 22")


def functions(count, seed=1, *options):
    return phistress("gen", "--functions", count, "--seed", seed, *options).stdout


def definitions(text):
    """By name, without the numbers of metadata, which depend on the rest of the module."""
    return {match[1]: re.sub(r"!\d+", "!", match[0])
            for match in re.finditer(r"^define [^@]*@([\w.]+)\(.*?^}", text, re.M | re.S)}


def optimized(text, passes, *options, status=0):
    return run(llvm("opt"), "-mtriple=x86_64-linux-gnu", f"-passes={passes}", *options, "-S", input=text, status=status)


@pytest.fixture(scope="module")
def many():
    return functions(6000)


@needs_new_llvm
def test_llvm_and_our_own_verifier_accept_every_function(many):
    assert len(definitions(optimized(many, "verify").stdout)) >= 6000
    assert not phistress("check", "-", input=many).stderr


@pytest.mark.parametrize("version", [14, 16, 19])
def test_an_older_llvm_reads_the_functions_made_for_it_but_not_the_others(version, many):
    command = [llvm("opt", version), *["-opaque-pointers"] * (version < 15), "-passes=verify", "-disable-output"]
    run(*command, input=functions(4000, 1, "--llvm-version", version))
    run(*command, input=many, status=1)


def test_a_seed_gives_the_same_function_alone(many):
    together = definitions(many)
    for seed in range(1, 6000, 97):
        alone = definitions(functions(1, seed))
        assert f"f{seed}" in alone and alone.items() <= together.items()


def test_functions_are_small_external_and_seldom_use_undef(many):
    bodies = [body for name, body in definitions(many).items() if not name.endswith(".helper")]
    assert len(set(re.sub(r"@f\d+", "", body) for body in bodies)) > 0.99 * len(bodies)
    assert not any(body.startswith("define internal") for body in bodies) and "@main" not in many
    assert sorted(body.count("\n  ") for body in bodies)[len(bodies) // 2] < 25
    assert sum(" phi " in body for body in bodies) > len(bodies) / 2
    assert sum(bool(re.search(r"\bundef\b", body)) for body in bodies) < len(bodies) / 100


@pytest.mark.parametrize("ingredient", [
    r"ptr noalias", r"noundef %", r"nonnull", r"range\(i", r"memory\(read\)", r"!range", r"!noundef", r"!tbaa",
    r"!alias\.scope", r"!noalias", r"icmp samesign", r"or disjoint", r"zext nneg", r"trunc nuw", r"sdiv exact",
    r"phi nnan", r"select nsz", r"fadd reassoc", r"@unknown\.stall", r"invoke ", r"phi <\d x i", r"phi i3 ", r"phi ptr",
    r"phi \{ i\d+, i1 \}", r"phi i128", r"phi .*-0\.0", r"phi .*undef", r"phi .*poison", r"<i\d+ -?\d+, i\d+ poison",
    r"phi .*(\[ [^,]+, %[\w.]+ \]).*\1", r"phi (?:[^[\n]*\[){33}", r"indirectbr", r"lifetime\.start", r"to half",
    r"store .* @G", r"@f(\d+)\(.*\n(?:.+\n|\n(?!def))*?.*call .*@f\1\("])
def test_the_functions_have(ingredient, many):
    assert re.search(ingredient, many)


@needs_new_llvm
def test_some_loops_are_irreducible():
    cycles = optimized(functions(200, 1, "--pattern", "any-graph"), "print<cycles>").stderr
    assert len(re.findall(r"entries\(\S+ \S+", cycles)) > 10


def test_naming_a_pass_prefers_its_patterns():
    def recursive(*options):
        return sum(body.count(f"@{name}(") > 1 for name, body in definitions(functions(500, 1, *options)).items())

    assert recursive("--passes", "function(dce,tailcallelim)") > 5 * recursive() > 0
    assert functions(50, 1, "--passes", "my-tailcallelim") == functions(50, 1, "--passes", "mine") != functions(50)
    assert functions(50, 1, "--passes", "default<O2>") == functions(50)


NEEDS = {"instcombine": ["instcombine<no-verify-fixpoint>"],
         "codegenprepare": ["require<profile-summary>,function(codegenprepare)"],
         "typepromotion": ["typepromotion", "-mtriple=aarch64-linux-gnu"],
         "licm": ["loop-mssa(licm)"],
         "simple-loop-unswitch": ["loop-mssa(simple-loop-unswitch<nontrivial>)"],
         "loop-interchange": ["loop-interchange", "-loop-interchange-profitabilities=ignore"]}


@needs_new_llvm
@pytest.mark.parametrize("pattern", PATTERNS)
def test_a_pattern_makes_its_first_pass_change_functions(pattern):
    """Loops are put in canonical form first, which is no credit to the pass. A batch may well crash it."""
    name, *options = NEEDS.get(PATTERNS[pattern][0], PATTERNS[pattern][:1])
    changed = 0
    for seed in range(1, 400, 25):
        before = optimized(functions(25, seed, "--pattern", pattern), "loop-simplify,lcssa").stdout
        after = definitions(optimized(before, name, *options, status=None).stdout)
        same = definitions(optimized(before, "verify").stdout)
        changed += sum(body != same[each] for each, body in after.items() if each in same)
        if changed >= 5:
            return
    pytest.fail(f"{name} changed {changed} of 400 functions")


@pytest.mark.skipif(LLVM_VERSION != 22, reason="the bugs are LLVM 22's")
@pytest.mark.parametrize("pattern, count, inputs, passes, options, symptom", [
    ("alias-scopes", 500, 64, "gvn", [], "different value"),
    ("float-nest", 60, 2000, "loop-interchange", ["-loop-interchange-profitabilities=ignore"], "ninf on fadd")])
def test_a_pattern_alone_shows_a_known_miscompile(tmp_path, pattern, count, inputs, passes, options, symptom):
    (tmp_path / "before.ll").write_text(functions(count, 1, "--pattern", pattern))
    (tmp_path / "after.ll").write_text(optimized((tmp_path / "before.ll").read_text(), passes, *options).stdout)
    assert symptom in phistress("compare", "before.ll", "after.ll", "--inputs", inputs, cwd=tmp_path, status=1).stdout


def test_count_writes_batches_that_share_no_seed(tmp_path):
    phistress("gen", "--functions", 3, "--count", 2, "--seed", 5, "--triple", "aarch64", "-o", tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["functions-5.ll", "functions-8.ll"]
    text = (tmp_path / "functions-8.ll").read_text()
    assert re.findall(r"^define [^@]*@(f\d+)\(", text, re.M) == ["f8", "f9", "f10"] and 'triple = "aarch64"' in text


@pytest.mark.parametrize("arguments, cause", [
    (["--functions", 1, "--pattern", "nonsense"], "unknown pattern 'nonsense'"),
    (["--functions", 1, "--shape", "mesh"], "takes no shape"),
    (["--functions", 1, "--emit", "c"], "takes no shape"),
    (["--functions", 1, "--llvm-version", 9], "llvm-version"),
    (["--functions", 1, "--triple", 'x"y'], "is not a triple"),
    (["--functions", 0], "functions"),
    (["--pattern", "recursion"], "need --functions")])
def test_bad_options_are_named(arguments, cause):
    result = phistress("gen", *arguments, status=2)
    assert cause in result.stderr and not result.stdout
