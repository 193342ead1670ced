"""Each knob that campaigns pass does what it is there for, on the real opt and llc."""
import collections
import functools
import re
import subprocess

import pytest

from support import BUILD, LLVM_VERSION, ROOT, llvm, phistress, run

newest = pytest.mark.skipif(LLVM_VERSION != 22, reason="the knobs' values are chosen for LLVM 22")

# These do not ask a pass for more. They choose another of its strategies, or hold one pass back so that the later ones
# meet code that it would have cleaned up. They must change the output.
OTHER_WAY = re.compile(
    r"-(disable|no|join|lsr|misched|pre-RA-sched|split-spill-mode|prefer)-?.*|.*=0|-force-vector-\w+=1|"
    r"-unroll-runtime-epilog=.|-early-live-intervals|-greedy-reverse-local-assignment|-jump-is-expensive|"
    r"-min-jump-table-entries=.*|-enable-ext-tsp-block-placement|-frame-pointer=all|-x86-br-merging-base-cost=.*|"
    r"-aarch64-sve-vector-bits-min=.*|-aarch64-enable-gep-opt")

# The pass that each other knob of llc drives.
DRIVES = {
    "early-ifcvt": "early-ifcvt", "cmov-converter": "x86-cmov-conversion", "ccmp": "aarch64-ccmp",
    "pipeliner": "pipeliner", "simd-scalar": "aarch64-simd-scalar", "outliner": "machine-outliner",
    "phi-elim": "phi-node-elimination", "tail-dup-size": "early-tailduplication",
    "tail-dup-placement": "block-placement", "tail-merge": "branch-folder", "addr-sink": "codegenprepare",
    "sink-insts": "machine-sink"}

PLATFORMS = {"x86-64": "-mtriple=x86_64-linux-gnu -mcpu=x86-64-v4", "aarch64": "-mtriple=aarch64 -mcpu=neoverse-v1",
             "riscv64": "-mtriple=riscv64 -mcpu=sifive-p670", "x86": "-mtriple=i686 -mcpu=pentium4",
             "ppc64": "-mtriple=powerpc64le -mcpu=pwr9"}
THEMES = [["--regions", 3], ["--regions", 2, "--with", "array-loops,memory,floats,calls,flags"],
          ["--regions", 3, "--with", "vectors,phi-branches,pointers,calls,memory,bools"]]
WARM_UP = "sroa,simplifycfg,loop(loop-rotate),loop-mssa(licm)"
PREPARATIONS = ["sroa,simplifycfg,instcombine<no-verify-fixpoint>,loop(loop-rotate),simplifycfg",
                "sroa,early-cse,simplifycfg,loop(loop-rotate,indvars),loop-mssa(licm),simplifycfg", "sroa"]
BATCHES = 27

Knob = collections.namedtuple("Knob", "kind owner pipeline word")


def knobs():
    """Every value of every knob. The program that lists them is built by `make test`."""
    lines = run(BUILD / "tests/knobs").stdout.splitlines() if (BUILD / "tests/knobs").exists() else []
    for *head, patterns in (line.split("\t") for line in lines):
        for before, values in re.findall(r"([^ \[]+)(?:\[(.*?)\])?", patterns):
            yield from (Knob(*head, before + value) for value in values.split("|"))


KNOBS = [knob for knob in dict.fromkeys(knobs()) if knob.kind != "companion"]
COMPANIONS = {knob.owner: knob.word for knob in knobs() if knob.kind == "companion"}


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    """Gives the path of a module by its number: first the fixed samples, then batches of generated cases."""
    directory = tmp_path_factory.mktemp("knobs")

    @functools.cache
    def make(number):
        path = directory / f"{number}.ll"
        if number < 3:
            text = run(llvm("clang"), "-O1", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", "-xc", "-o-",
                       ROOT / "tests/data/knobs.c.txt").stdout
            text = re.sub(r'^target .*|"(target|tune)-[a-z]+"="[^"]*"', "", text, flags=re.M)
            passes = PREPARATIONS[number]
        else:
            phistress("gen", "--count", 30, "--seed", 100 * number, "-o", directory / str(number), *THEMES[number % 3],
                      "--without", "callbr,indirectbr,invoke,half,bfloat,debug-records,wide-ints,scale")
            cases = sorted((directory / str(number)).iterdir())
            for index, case in enumerate(cases):
                case.write_text(re.sub(r"@(?!llvm\.)", f"@case{index}.", case.read_text()))
            text, passes = run(llvm("llvm-link"), "-S", *cases).stdout, WARM_UP if number % 2 else "verify"
        path.write_text(run(llvm("opt"), "-S", f"-passes={passes}", input=text).stdout)
        return path
    return make


@functools.lru_cache(64)
def output(name, *arguments):
    """None if the tool fails, since generated cases meet LLVM's own bugs."""
    result = run(llvm(name), *arguments, "-o", "-", status=None, timeout=120, stderr=subprocess.STDOUT)
    return result.stdout if result.returncode == 0 else None


def distance(before, after):
    """How many pairs of adjacent lines differ, whatever their values' names. So moving a line counts too."""
    lines = (re.sub(r"[%!#][-\w.]+|^[-\w.]+:|;.*", "", text, flags=re.M).splitlines() for text in (before, after))
    one, other = (collections.Counter(zip(each, each[1:])) for each in lines)
    return sum(((one - other) + (other - one)).values())


def work_of_opt(before, after):
    """How much each function was changed."""
    old, new = (dict(re.findall(r"^define [^@]*(@[^(]*)(.*?)^\}", text, re.S | re.M)) for text in (before, after))
    return {name: distance(old.get(name, ""), new.get(name, "")) for name in old | new}


def work_of_llc(dumps):
    """The same, from the dumps before and after each run of one pass."""
    parts = re.split(r"^(?:# )?\*\*\* IR Dump .*", dumps, flags=re.M)[1:]
    return dict(enumerate(map(distance, parts[::2], parts[1::2])))


def shows_effect(knob, path, platform):
    tool, base = "llc" if knob.kind == "llc" else "opt", (*platform.split(), str(path))
    asks_for_more = knob.kind != "pipeline" and not OTHER_WAY.fullmatch(knob.word)
    if tool == "opt":
        usual = (*base, "-S", f"-passes={knob.pipeline}", *COMPANIONS.get(knob.word.split("=")[0], "").split())
    elif asks_for_more:
        [name] = [name for part, name in DRIVES.items() if part in knob.word]
        usual = (*base, "-filetype=null", f"-print-before={name}", f"-print-after={name}")
    else:
        usual = base
    plain, steered = output(tool, *usual), output(tool, *usual, knob.word)
    differs = None not in (plain, steered) and plain != steered
    if not differs or not asks_for_more:
        return differs
    work = work_of_llc if tool == "llc" else functools.partial(work_of_opt, output("opt", *base, "-S"))
    less, more = work(plain), work(steered)
    return any(more[part] > less.get(part, 0) for part in more)


def is_quick(knob):
    return re.search("interchange|unroll-and-jam-count|partial-inlining|ir-outlining", knob.word)


@newest
@pytest.mark.parametrize("knob", [
    pytest.param(knob, id=f"{knob.owner}{knob.word}", marks=[] if is_quick(knob) else pytest.mark.extended)
    for knob in KNOBS])
def test_a_knob_makes_its_pass_do_more_or_take_another_way(inputs, knob):
    platforms = [PLATFORMS[knob.owner]] if knob.kind == "llc" and knob.owner != "any" else [*PLATFORMS.values()][:3]
    trials = [(number, platform) for number in range(3) for platform in platforms[:2]]
    trials += [(number, platforms[number // 3 % len(platforms)]) for number in range(3, BATCHES)]
    assert any(shows_effect(knob, inputs(number), platform) for number, platform in trials)


@newest
def test_a_knob_that_holds_its_pass_back_is_not_taken_for_one_that_forces_it(inputs):
    [knob] = [knob for knob in KNOBS if knob.owner == "loop-interchange"]
    blocking = knob._replace(word="-loop-interchange-threshold=-1000")
    assert not any(shows_effect(blocking, inputs(number), PLATFORMS["x86-64"]) for number in range(3))
