"""How often GCC's passes act on our C, by their own dumps."""
import re
from collections import Counter
from pathlib import Path

from common import PHISTRESS, Bench, cpu_seconds, run, tool

# What is counted: the dumps that tell of it, and the words of one event.
EVENTS = {
    "value ranges fold a statement": (["evrp", "vrp1", "vrp2"], r"^Folded into: "),
    "scalar evolution counts a loop's iterations": (["ivcanon"], r"^Added canonical iv to loop "),
    "scalar evolution gives a final value": (["sccp"], r"^final value replacement"),
    "ivopts replaces an exit test": (["ivopts"], r"^Replacing exit test"),
    "strength reduction replaces a statement": (["slsr"], r"^Replacing: "),
    "phiopt removes a phi": (["phiopt1", "phiopt2", "phiopt3", "phiopt4"], r"converted to straightline code"),
    "a jump is threaded": (["ethread", "thread1", "thread2", "threadfull1", "threadfull2", "dom2", "dom3"],
                           r"^ *(\[\d+\] )?Registering jump thread"),
    "a loop is vectorized": (["vect"], r"optimized: +loop vectorized"),
}
# What only checks the answer is the same in every case, and must not count.
CHECKING = re.compile(r"(main|start|call|fill|hash)_")
ARITHMETIC = re.compile(r"(_\d+) = [^;=]*? [-+*] [^;]*;")


def events_in(source: Path) -> Counter[str]:
    dumps = [f"-fdump-tree-{name}-details={source}.{name}" for names, _ in EVENTS.values() for name in names]
    run(tool("gcc"), "-w", "-O3", *dumps, "-S", source, "-o", source.with_suffix(".s"))
    counts: Counter[str] = Counter()
    for what, (names, words) in EVENTS.items():
        for dump in (Path(f"{source}.{name}") for name in names):
            for function in dump.read_text().split("\n;; Function ")[1:] if dump.exists() else []:
                counts[what] += 0 if CHECKING.match(function) else len(re.findall(words, function, re.M))
            dump.unlink(missing_ok=True)
    return counts


def events_a_second(directory: Path, *options: object) -> dict[str, float]:
    run(PHISTRESS, "gen", *options, "--seed", 1, "--emit", "c", "-o", directory)
    sources = sorted(directory.glob("*.c"))
    seconds = sum(cpu_seconds(tool("gcc"), "-w", "-O3", "-S", path, "-o", path.with_suffix(".s")) for path in sources)
    counts = sum(map(events_in, sources), Counter())
    return {what: counts[what] / seconds for what in EVENTS}


def signed_share(directory: Path, count: int) -> float:
    run(PHISTRESS, "gen", "--seed", 1, "--count", count, "--emit", "gimple", "-o", directory)
    signs: Counter[str] = Counter()
    for function in (text for path in directory.iterdir() for text in path.read_text().split(" GIMPLE ")[1:]):
        types = {name: kind for kind, name in re.findall(r"^    (\w+) (_\d+);", function, re.M)}
        signs.update(types[name][0] for name in ARITHMETIC.findall(function))
    return signs["s"] / (signs["s"] + signs["u"])


def measure(bench: Bench) -> None:
    count = bench.size(100, 10, long=500)
    bench.report("signed share of integer +, - and * in GIMPLE", f"{signed_share(bench.scratch / 'gimple', count):.0%}")
    rates = [events_a_second(bench.scratch / "programs", "--regions", 3, "--count", count),
             events_a_second(bench.scratch / "wrapped", "--functions", 256, "--main", "--count", count // 10)]
    bench.report("events a CPU second of gcc -O3 in:", "programs; wrapped functions")
    for what in EVENTS:
        bench.report(what, "; ".join(f"{rate[what]:.1f}" for rate in rates))
