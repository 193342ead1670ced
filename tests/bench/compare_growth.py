"""How the time and memory of compare grow with the size of a function.

Each shape yields the lines of a function that leaves its result in %r. The source ends by adding that to itself, and
the target by shifting it, so the two agree and the search runs to its end.
"""
from pathlib import Path
from typing import Callable, Iterator

from common import PHISTRESS, Bench, cost
from verdicts import compare

Shape = Callable[[int], Iterator[str]]

# Few inputs leave time for functions so large that their memory stands out from that of any process.
INPUTS = ["--inputs", 64]


def straight_line(size: int) -> Iterator[str]:
    for i in range(size):
        yield f"%m{i} = mul i32 %v{i}, {2 * i + 3}\n%v{i + 1} = xor i32 %m{i}, %x"
    yield f"%r = add i32 %v{size}, 1"


def wide_join(size: int) -> Iterator[str]:
    yield "switch i32 %x, label %join ["
    yield from (f"i32 {i}, label %arm{i}" for i in range(size))
    yield "]"
    yield from (f"arm{i}:\n%a{i} = add i32 %v0, {i}\nbr label %join" for i in range(size))
    yield "join:\n%r = phi i32 [ 0, %entry ]" + "".join(f", [ %a{i}, %arm{i} ]" for i in range(size))


def loops(size: int) -> Iterator[str]:
    yield "%turns = and i32 %x, 3\nbr label %loop0"
    for i in range(size):
        earlier = f"%loop{i - 1}" if i else "%entry"
        yield (f"loop{i}:\n%i{i} = phi i32 [ 0, {earlier} ], [ %n{i}, %loop{i} ]\n"
               f"%s{i} = phi i32 [ %v{i}, {earlier} ], [ %v{i + 1}, %loop{i} ]\n"
               f"%v{i + 1} = add i32 %s{i}, %i{i}\n%n{i} = add i32 %i{i}, 1\n%c{i} = icmp ult i32 %i{i}, %turns\n"
               f"br i1 %c{i}, label %loop{i}, label %loop{i + 1}")
    yield f"loop{size}:\n%r = add i32 %v{size}, 1"


def memory_accesses(size: int) -> Iterator[str]:
    for i in range(size):
        yield (f"%p{i} = getelementptr i32, ptr %p, i32 {i}\n%l{i} = load i32, ptr %p{i}\n"
               f"%v{i + 1} = add i32 %v{i}, %l{i}\nstore i32 %v{i + 1}, ptr %p{i}")
    yield f"%r = add i32 %v{size}, 1"


def calls(size: int) -> Iterator[str]:
    yield from (f"%v{i + 1} = call i32 @unknown(i32 %v{i}, ptr %p)" for i in range(size))
    yield f"%r = add i32 %v{size}, 1"


def alias_scopes(size: int) -> Iterator[str]:
    """As inlining leaves them, one for each call."""
    for i in range(size):
        yield (f"%p{i} = getelementptr i32, ptr %p, i32 {i}\n"
               f'store i32 %v0, ptr %p{i}, !alias.scope !{{!{{!"scope{i}", !{{!"domain"}}}}}}')
    yield "%r = add i32 %v0, 1"


SHAPES: list[Shape] = [straight_line, wide_join, loops, memory_accesses, calls, alias_scopes]


def write_pair(path: Path, shape: Shape, size: int) -> None:
    """A line at a time, since a child's peak memory is never reported as less than its parent's."""
    with path.open("w") as out:
        print("declare i32 @unknown(i32, ptr)", file=out)
        for name, doubling in (("src", "add i32 %r, %r"), ("tgt", "shl i32 %r, 1")):
            print(f"define i32 @{name}(i32 %v0, i32 %x, ptr %p) {{\nentry:", file=out)
            out.writelines(f"{line}\n" for line in shape(size))
            print(f"%twice = {doubling}\nret i32 %twice\n}}", file=out)


def measure(bench: Bench) -> None:
    path, small = bench.scratch / "pair.ll", bench.size(10000, 1000)
    for shape in SHAPES:
        costs = []
        for size in (small, 10 * small):
            write_pair(path, shape, size)
            verdict, = compare(path, *INPUTS)
            if verdict["verdict"] != "agrees":
                bench.report(f"{shape.__name__} of {size:,}", f"{verdict['verdict']}: {verdict.get('reason')}")
                break
            costs.append((*cost(PHISTRESS, "compare", path, *INPUTS), verdict["inputs"]))
        else:
            (seconds, memory, inputs), (more_seconds, more_memory, more_inputs) = costs
            bench.report(f"{shape.__name__} of {small:,}, then {10 * small:,}",
                         f"time x{more_seconds / seconds:.1f}, to {more_seconds:.2f} s; "
                         f"memory x{more_memory / memory:.1f}, to {more_memory / 1e6:.0f} MB; "
                         f"{inputs:,} inputs judged, then {more_inputs:,}")
