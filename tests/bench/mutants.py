"""One-step mutants per CPU second, reading and writing included, beside LLVM's FuzzMutate."""
import statistics
from pathlib import Path

from common import BUILD, PHISTRESS, ROOT, Bench, Unavailable, cpu_seconds, llvm_config, run, tool
from comparison import Measure


def build_fuzzmutate() -> Path:
    """The driver in fuzzmutate.cpp, built against the LLVM under test unless that has been done."""
    source, version = ROOT / "tests/bench/fuzzmutate.cpp", llvm_config("--version")
    archive = Path(llvm_config("--libdir")) / "libLLVMFuzzMutate.a"
    program = BUILD / f"bench/fuzzmutate-{version}"
    if not archive.exists() or int(version.split(".")[0]) < 17:
        raise Unavailable(f"LLVM {version} has no FuzzMutate with eight strategies")
    if not program.exists() or program.stat().st_mtime < source.stat().st_mtime:
        program.parent.mkdir(parents=True, exist_ok=True)
        run(tool("g++"), "-O2", "-w", *llvm_config("--cxxflags").split(), source,
            *llvm_config("--ldflags", "--libs", "fuzzmutate", "irreader", "--system-libs").split(),
            f"-Wl,-rpath,{archive.parent}", "-o", program)
    return program


def parents(bench: Bench) -> list[Path]:
    """A generated case of each of five shapes, and a large mesh, of which reading and writing are most of the cost."""
    for shape in ("induction", "loop-nest", "mesh", "state-machine", "wide-join"):
        run(PHISTRESS, "gen", "--shape", shape, "--seed", 1, "-o", bench.scratch / f"{shape}.ll")
    run(PHISTRESS, "gen", "--shape", "mesh", "--fan-in", 40, "--seed", 1, "-o", bench.scratch / "large-mesh.ll")
    return sorted(bench.scratch.glob("*.ll"))


def rate(count: int, *command: object) -> float:
    return count / float(run(*command, count).stdout)


def measure(bench: Bench) -> None:
    peer, ours = build_fuzzmutate(), tool(BUILD / "bench/mutant-rate")
    count = bench.size(300, 100, long=1000)
    rates = []
    for path in parents(bench):
        pairs = [(rate(4 * count, ours, path), rate(count, peer, "rate", path)) for _ in range(3)]
        our_rate, peer_rate = (statistics.median(column) for column in zip(*pairs))
        rates.append((our_rate, peer_rate))
        to_files = count / cpu_seconds(PHISTRESS, "mutate", path, "--seed", 1, "--count", count,
                                       "-o", bench.scratch / path.stem)
        bench.report(f"mutants of {path.name} a CPU second: ours, FuzzMutate's, ratio",
                     f"{our_rate:,.0f}  {peer_rate:,.0f}  {our_rate / peer_rate:.1f}")
        bench.report("  ours through the command, which reads once and writes a file for each", f"{to_files:,.0f}")
    for who, column in zip(("phistress", "FuzzMutate"), zip(*rates)):
        bench.compare(Measure("one-step mutants a CPU second, median of six files"), who, statistics.median(column))
