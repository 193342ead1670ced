"""Cases a CPU second through the fork server, against spawning the tool for each."""
import statistics

from common import BUILD, PHISTRESS, Bench, cpu_seconds, llvm, run, tool

SHORT_LISTS = ["sroa,early-cse,simplifycfg", "gvn,adce", "jump-threading", "loop(indvars),sccp",
               "reassociate,instsimplify"]
SHORT = [f"-passes=function({passes})" for passes in SHORT_LISTS]
SMALL = 16 << 10
# The tool, its flags in turn, the largest case, and what fraction of the cases to run.
WORKLOADS = {
    "opt, short pass lists, cases of up to 16 KB": ("opt", SHORT, SMALL, 1),
    "opt, short pass lists, cases of any size": ("opt", SHORT, 1 << 30, 1),
    "opt -O2, cases of up to 16 KB": ("opt", ["-O2"], SMALL, 0.2),
    "llc -O2, cases of up to 16 KB": ("llc", ["-O2"], SMALL, 0.2),
}


def rate(bench: Bench, start: list[str], commands: list[str]) -> float:
    """Starting the server and setting its breakpoints are part of the cost."""
    script = "".join(f"{line}\n" for line in start + [f"{'run' if start else 'spawn'}\t{line}" for line in commands])
    times = [cpu_seconds(tool(BUILD / "test-serve"), input=script, cwd=bench.scratch, memory=None)
             for _ in range(bench.size(3, 1))]
    return len(commands) / statistics.median(times)


def measure(bench: Bench) -> None:
    count = bench.size(200, 100, long=1000)
    run(PHISTRESS, "gen", "--seed", 1, "--count", count, "-o", bench.scratch / "cases")
    for title, (name, flags, largest, share) in WORKLOADS.items():
        program = llvm(name)
        cases = [case for case in sorted((bench.scratch / "cases").iterdir()) if case.stat().st_size <= largest]
        commands = [f"log\t{program}\t{flags[i % len(flags)]}\t{cases[i % len(cases)]}\t-o\tout"
                    for i in range(int(count * share))]
        spawned = rate(bench, [], commands)
        bench.report(f"{title}: spawned", f"{spawned:.0f} a second")
        for label, suffix in (("served", ""), ("served with coverage", "\tcovered")):
            served = rate(bench, [f"start\t{program}{suffix}"], commands)
            bench.report(f"{title}: {label}", f"{served:.0f} a second, {served / spawned:.1f} times")
