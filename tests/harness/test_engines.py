"""The targets that run on a virtual machine or a driver: jvm, spirv and the WebAssembly engines."""
import os
import shlex
import shutil

import pytest

from campaign_support import findings, fuzz, lit, progress, repro_status, script
from support import LLVM_BIN, llvm, phistress, tool

pytestmark = pytest.mark.extended

# It sums 1234567, 1, 2, 3 and 4, with no memory, which a shader lacks. The first term is a phi's entry.
SUM = """\
define i32 @sum(i32 %rounds) noinline optnone {
entry:
  br label %loop

loop:
  %sum = phi i32 [ 1234567, %entry ], [ %more, %loop ]
  %i = phi i32 [ 1, %entry ], [ %next, %loop ]
  %more = add i32 %sum, %i
  %next = add i32 %i, 1
  %again = icmp ule i32 %next, %rounds
  br i1 %again, label %loop, label %exit

exit:
  ret i32 %more
}

define i32 @main() {
entry:
  %checksum = call i32 @sum(i32 4)
  %checksum.ok = icmp eq i32 %checksum, 1234577
  %status = select i1 %checksum.ok, i32 0, i32 42
  ret i32 %status
}
"""
# Each engine, the option that turns its optimiser off, and 1234567 and 1234560 as its input spells them.
LEB128, BIG_ENDIAN = (r"\x87\xad\xcb\x00", r"\x80\xad\xcb\x00"), (r"\x00\x12\xd6\x87", r"\x00\x12\xd6\x80")
ENGINES = {
    "jvm": ("java", "CompileCommand=exclude", BIG_ENDIAN),
    "wasm-cranelift": ("wasmer", "--singlepass", LEB128),
    "wasm-jsc": ("jsc", "--useOMGJIT=0", LEB128),
    "wasm-spidermonkey": ("js102", "--wasm-compiler=baseline", LEB128),
}
TARGETS = [*ENGINES, "spirv"]


@pytest.fixture(autouse=True)
def ready(target):
    result = phistress("list", "targets", "--target", target, status=None)
    if result.returncode:
        pytest.skip(result.stderr)


def real(name):
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    if name in ("llc", "wasm-ld"):
        return llvm(name)
    return shutil.which(name) or tool(f"{cache}/phistress/{name}/bin/{name}")


def planted(directory, target, name, before, *options):
    """The findings of a campaign on SUM, in which the shell command `before` precedes every run of a tool."""
    wrapper = script(directory / name, f'#!/bin/sh\n{before}\nexec {shlex.quote(real(name))} "$@"\n')
    (directory / "sum.ll").write_text(SUM)
    fuzz(directory / "out", directory / "sum.ll", "--target", target, "--tool", f"{name}={wrapper}", "--cases", 1,
         "--unguided", "--reduce-share", 0, *options)
    return findings(directory / "out")


def signed(found, start):
    """The seed runs under a few recipes, and a planted fault may have several signatures."""
    matching = [finding for finding in found if finding["signature"].startswith(start)]
    assert matching, [finding["signature"] for finding in found]
    return matching[0]


def wrong_phi_entry(target):
    if target == "spirv":
        return "llc", "[ ! -f structured.ll ] || sed -i s/1234567/1234560/ structured.ll"
    name, plain, (right, wrong) = ENGINES[target]
    return name, (f'case "$*" in *{plain}*) ;; *) for file in *.class *.wasm; do\n'
                  f"  [ ! -f $file ] || {{ LC_ALL=C sed 's/{right}/{wrong}/' $file >new; cat new >$file; }}\n"
                  "done ;; esac")


@pytest.mark.parametrize("target", TARGETS)
def test_a_wrong_phi_entry_is_blamed_reduced_and_exported(target, tmp_path):
    name, plant = wrong_phi_entry(target)
    finding = signed(planted(tmp_path, target, name, plant), f"wrong-result: {'spirv' if target == 'spirv' else name}")
    phistress("reduce", finding["path"])
    reduced = (finding["path"] / "reduced.ll").read_text()
    assert "1234567" in reduced and "%again" not in reduced
    assert repro_status(finding["path"]) == 1
    assert repro_status(finding["path"], **{f"TOOL_{name.upper()}": real(name)}) == 0
    phistress("corpus", "export", finding["path"], "-o", tmp_path / "lit")
    assert "Failed: 1" in lit(tmp_path / "lit", LLVM_BIN, status=1, memory=None)  # jsc reserves many gigabytes
    script(tmp_path / name, f'#!/bin/sh\nexec {shlex.quote(real(name))} "$@"\n')
    assert "Passed: 1" in lit(tmp_path / "lit", LLVM_BIN, status=0, memory=None)


@pytest.mark.parametrize("target, name, message, signature", [
    ("jvm", "java", "#  SIGSEGV (0xb) at pc=0x1, pid=1, tid=2\n# Problematic frame:\n"
                    "# V  [libjvm.so+0x1]  PhaseIdealLoop::split_thru_phi(Node*)+0x2", "crash: "),
    ("spirv", "spirv-opt", "", "crash: spirv-opt"),
    *[(target, name, "", f"crash: {name}") for target, (name, _, _) in ENGINES.items() if target != "jvm"],
])
def test_a_crash_is_a_finding(target, name, message, signature, tmp_path):
    sees_case = "{ [ \"$1\" != --version ] && LC_ALL=C grep -qsaP '1234567|\\x12\\xd6\\x87' case.*; }"
    found = planted(tmp_path, target, name, f"! {sees_case} || {{ echo {shlex.quote(message)}; kill -ABRT $$; }}")
    assert repro_status(signed(found, signature)["path"]) == 1


@pytest.mark.parametrize("target", [target for target in ENGINES if target != "jvm"])
def test_an_endless_loop_that_llc_made_is_not_the_engines_fault(target, tmp_path):
    plant = "sed -i 's/br i1 %again, label %loop, label %exit/br label %loop/' *.ll"
    found = planted(tmp_path, target, "llc", plant, "--timeout", 2)
    assert signed(found, "wrong-result: code generation") and {each["kind"] for each in found} == {"wrong-result"}


def product_program(a, b):
    return (f"@a = global i64 {a}\ndefine i32 @main() {{\n  %a = load volatile i64, ptr @a\n"
            f"  %pair = call {{ i64, i1 }} @llvm.umul.with.overflow.i64(i64 %a, i64 {b})\n"
            f"  %over = extractvalue {{ i64, i1 }} %pair, 1\n  %right = icmp eq i1 %over, {int(a * b >= 2 ** 64)}\n"
            "  %status = select i1 %right, i32 0, i32 42\n  ret i32 %status\n}\n"
            "declare { i64, i1 } @llvm.umul.with.overflow.i64(i64, i64)\n")


@pytest.mark.parametrize("target", ["wasm-jsc"])
def test_the_runtime_multiplies_wide_integers(target, tmp_path):
    for name, a in (("fits", 2 ** 64 // 1000003), ("overflows", 2 ** 64 // 1000003 + 1)):
        (tmp_path / f"{name}.ll").write_text(product_program(a, 1000003))
    fuzz(tmp_path / "out", *tmp_path.glob("*.ll"), "--target", target, "--seeds-only", "--cases", 6)
    counts = progress(tmp_path / "out")["targets"][target]
    assert (counts["cases"], counts["failures"], counts["unsupported"]) == (6, 0, 0)


@pytest.mark.parametrize("target", [target for target in ENGINES if target != "jvm"] + ["wasm"])
def test_an_ill_typed_module_is_a_finding(target, tmp_path):
    """The phi's entry becomes an i64.const."""
    entry = LEB128[0]
    plant = rf"[ ! -f case.o ] || {{ LC_ALL=C sed 's/\x41{entry}/\x42{entry}/' case.o >new; cat new >case.o; }}"
    found = planted(tmp_path, target, "wasm-ld", plant)
    assert found and all(each["signature"].endswith("ill-typed module") for each in found)
    assert {repro_status(each["path"]) for each in found} == {1}


@pytest.mark.parametrize("target", ["jvm"])
def test_a_method_that_hotspot_did_not_compile_does_not_pass(target, tmp_path):
    lazy = script(tmp_path / "java", f'#!/bin/sh\nset -f\nexec {real("java")} $(echo "$*" | sed "s/-cp/-Xint &/")\n')
    result = phistress("list", "targets", "--target", target, "--tool", f"java={lazy}", status=2)
    assert "compile" in result.stderr.partition("misconfigured")[2]


@pytest.mark.parametrize("target", TARGETS)
def test_300_cases_give_their_answers(target, tmp_path):
    """--regions keeps out batches. What LLVM does on the way is not the engine's fault."""
    fuzz(tmp_path / "out", "--target", target, "--cases", 400, "--regions", 2, "--unguided", "--reduce-share", 0,
         "-j", 2, timeout=1800)
    counts = progress(tmp_path / "out")["targets"][target]
    assert counts["cases"] - counts["failures"] - counts["rejected"] - counts["unsupported"] >= 300
    engine = ENGINES[target][0] if target in ENGINES else "lavapipe"
    assert sum(finding["count"] for finding in findings(tmp_path / "out") if engine in finding["signature"]) <= 2
