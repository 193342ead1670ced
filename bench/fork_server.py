"""Cases a CPU second through the fork server, against spawning the tool for each."""
import statistics

from common import BUILD, PHISTRESS, Bench, cpu_seconds, llvm, run, tool

SHORT_LISTS = ["sroa,early-cse,simplifycfg", "gvn,adce", "jump-threading", "loop(indvars),sccp",
               "reassociate,instsimplify"]
WORKLOADS = {
    "opt, short pass lists": ("opt", [[f"-passes=function({passes})"] for passes in SHORT_LISTS]),
    "opt -O2": ("opt", [["-O2"]]),
    "llc -O2": ("llc", [["-O2"]]),
}


def measure(bench: Bench) -> None:
    count, repeats = bench.size(1000, 100), bench.size(3, 1)
    run(PHISTRESS, "gen", "--seed", 1, "--count", count, "-o", bench.scratch / "cases")
    for title, (name, flag_lists) in WORKLOADS.items():
        cases = sorted((bench.scratch / "cases").iterdir())[:count if len(flag_lists) > 1 else count // 5]
        commands = ["\t".join(["log", llvm(name), *flag_lists[i % len(flag_lists)], str(case), "-o", "out"])
                    for i, case in enumerate(cases)]

        def rate(verb: str, *start: str) -> float:
            """Starting the server and setting its breakpoints are part of the cost."""
            script = "".join(f"{line}\n" for line in [*start, *(f"{verb}\t{command}" for command in commands)])
            times = [cpu_seconds(tool(BUILD / "test-serve"), input=script, cwd=bench.scratch, memory=None)
                     for _ in range(repeats)]
            return len(commands) / statistics.median(times)

        spawned = rate("spawn")
        bench.report(f"{title}: spawned", f"{spawned:.0f} a second")
        for label, suffix in (("served", ""), ("served with coverage", "\tcovered")):
            served = rate("run", f"start\t{llvm(name)}{suffix}")
            bench.report(f"{title}: {label}", f"{served:.0f} a second, {served / spawned:.1f} times")
