"""The speed of the interpreter, beside LLVM's own, and of the writers of other languages."""
from common import PHISTRESS, Bench, cpu_seconds, llvm

# The instructions that one turn of the loop runs, phis included.
TURN = 14
LOOP = """
@table = global [64 x i32] zeroinitializer, align 4
define i32 @main() {{
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %hash = phi i32 [ 1, %entry ], [ %mixed, %loop ]
  %index = and i32 %hash, 63
  %address = getelementptr inbounds i32, ptr @table, i32 %index
  %old = load i32, ptr %address, align 4
  %product = mul i32 %hash, 16777619
  %high = lshr i32 %product, 13
  %sum = add i32 %high, %old
  %small = icmp slt i32 %sum, %hash
  %chosen = select i1 %small, i32 %sum, i32 %i
  %mixed = xor i32 %product, %chosen
  %next = add nuw nsw i32 %i, 1
  %more = icmp ult i32 %next, {turns}
  br i1 %more, label %loop, label %done
done:
  ret i32 0
}}
"""


def nanoseconds_each(bench: Bench, turns: int, *command: object) -> str:
    path = bench.scratch / "loop.ll"
    path.write_text(LOOP.format(turns=turns))
    return f"{cpu_seconds(*command, path) * 1e9 / (turns * TURN):.1f}"


def measure(bench: Bench) -> None:
    what, turns = "interpreting, ns an instruction", bench.size(20_000_000, 4_000_000)
    bench.report(f"{what}: phistress run", nanoseconds_each(bench, turns, PHISTRESS, "run", "--fuel", 2 * turns * TURN))
    bench.report(f"{what}: lli -force-interpreter",
                 nanoseconds_each(bench, turns // 20, llvm("lli"), "-force-interpreter"))
    count = bench.size(1000, 100)
    for language in ["c", "gimple", "mlir", "go", "dot"]:
        seconds = cpu_seconds(PHISTRESS, "gen", "--seed", 1, "--count", count, "--emit", language,
                              "-o", bench.scratch / language)
        bench.report(f"gen --emit {language}, cases a CPU second", f"{count / seconds:.0f}")
