#!/bin/sh
# verifier: loop-reduce: PHI node has multiple entries for the same basic block with different incoming values
#
#     llc -mtriple=s390x-unknown-linux-gnu -mcpu=z13 -filetype=obj reduced.ll -o case.o
#
# usage: repro.sh [CASE]
# Exits 1 if the bug is there, 0 if it is fixed, and 125 if it cannot tell.
# LLVM_BIN names the bin directory of another LLVM, and each TOOL_ variable below another program.

# The program that was asked for, if one was; otherwise the first of the others that exists.
locate() {
    if [ -n "$1" ]; then set -- "$1"; else shift; fi
    for tool; do
        case $tool in /*) ;; */*) tool=$PWD/$tool ;; *) tool=$(command -v -- "$tool") ;; esac
        [ -f "$tool" ] && [ -x "$tool" ] && printf '%s\n' "$tool" && return
    done
    printf 'cannot find %s\n' "$1" >&2
    return 1
}
TOOL_LLC=$(locate "${TOOL_LLC:-${LLVM_BIN:+$LLVM_BIN/llc}}" /usr/lib/llvm-22/bin/llc llc-22 llc) || exit 125

attempt() {
    (
        ulimit -c 0; ulimit -f 131072; ulimit -t 30
        exec timeout -k 5 660 "$@"
    ) >log 2>&1 </dev/null
    status=$?
    tail -c 65536 log >&2
}

# check JUDGE COMMAND...: a failure may depend on where memory lies, so one run may not show it.
check() {
    judge=$1 tries=1 refused= unsure=
    shift
    while [ $((tries -= 1)) -ge 0 ]; do attempt "$@"; $judge; done
    [ -z "$unsure" ] || exit 125
    [ -z "$refused" ] || exit 0
}

# Each step's judge reads its status and its output as phistress does.
judge_1() {
    if [ $status = 0 ]; then :
    elif { { [ $status -lt 124 ] || [ $status -gt 192 ]; } && ! grep -qF -e "Traceback (most recent call last):" -e "Exception in thread \"" \
            -e "' panicked at" log && ! head -n 1 log | grep -qF -e "runtime error" && [ "$(tail -c 2 log)" = "^" ]; } ||
        { grep -aF -e ": Broken " log | head -n 1 | grep -qF -e " found" && grep -qF -e "llvm::UpgradeDebugInfo" log; } ||
        [ $status = 129 ] || [ $status = 130 ] || [ $status = 143 ] ||
        { { [ $status -lt 124 ] || [ $status = 134 ] || [ $status -gt 192 ]; } && grep -aF -e "LLVM ERROR: " -e "error in backend: " -e " what(): " -e "OSError: " \
            -e "BlockingIOError: " -e "java.io.IOException: " log | head -n 1 | grep -qF -e "No space left on device" -e "Disk quota exceeded" \
            -e "Too many open files" -e "Resource temporarily unavailable" -e "IO failure on output stream"; } ||
        [ $status = 137 ] || [ $status = 152 ] || grep -q "Killed signal" log ||
        [ $status = 124 ] ||
        [ $status = 153 ] || [ "$(wc -c <log)" -ge 67108864 ] ||
        grep -qF -e "LLVM ERROR: out of memory" -e "std::bad_alloc" -e "out of memory allocating" \
            -e "virtual memory exhausted" -e "Sanitizer: out of memory" -e "MemoryError" log ||
        grep -aF -e ": in function " log | head -n 1 | grep -qF -e "register return with " -e "stack arguments are not supported" \
            -e "too many arguments" -e "aggregate returns are not supported" \
            -e "only small returns supported" -e "unsupported dynamic alloca" \
            -e "unsupported call to variadic function"; then unsure=1
    elif grep -qF -e "*** Bad machine code: " log ||
        grep -aF -e "LLVM ERROR: " -e "error in backend: " log | head -n 1 | grep -qF -e " machine code errors" ||
        { grep -qF -e "Trip Count for " log && grep -qF -e " Changed!" log; } ||
        grep -aF -e ": Broken " log | head -n 1 | grep -qF -e " found" ||
        grep -qF -e ": Assertion " -e "Assertion failed" log ||
        grep -qF -e "UNREACHABLE executed" log ||
        { grep -qF -e "SUMMARY: " log && grep -qF -e "Sanitizer: " log; } ||
        { grep -qF -e ": runtime error: " -e "panic: " -e "fatal error: " log && grep -qF -e "goroutine " log; } ||
        { { [ $status -lt 124 ] || [ $status = 134 ] || [ $status -gt 192 ]; } && grep -qF -e ": runtime error: " log; } ||
        grep -qF -e "panicked at" log ||
        grep -qF -e "Traceback (most recent call last):" log ||
        grep -qF -e "Exception in thread \"" log; then exit 1
    elif { { [ $status -lt 124 ] || [ $status = 134 ] || [ $status -gt 192 ]; } && grep -aF -e "LLVM ERROR: Cannot select: " -e "error in backend: Cannot select: " log | head -n 1 | grep -qF -e "intrinsic" -e "f16 " -e "f16," -e "f16>" -e "f16_" -e ":f16" \
            -e ":bf16"; } ||
        { { [ $status -lt 124 ] || [ $status = 134 ] || [ $status -gt 192 ]; } && grep -qF -e "LLVM ERROR: Cannot select: " -e "error in backend: Cannot select: " log && grep -qF -e "is not a recognized processor" -e "is not a recognized feature" log; }; then unsure=1
    elif grep -aF -e "LLVM ERROR: Cannot select: " -e "error in backend: Cannot select: " log | head -n 1 | grep -qF -e " = " ||
        grep -aF -e "LLVM ERROR: " -e "error in backend: " log | head -n 1 | grep -qF -e "Do not know how to " -e "without invalidating" \
            -e "unexpectedly changed" -e "infinite loop" -e "trying to spill" -e "Incomplete scavenging" \
            -e "Cannot scavenge" -e "Cannot emit physreg copy" \
            -e "Cannot implicitly convert a scalable size" -e "Invalid size request on a scalable vector"; then exit 1
    elif { { [ $status -lt 124 ] || [ $status -gt 192 ]; } && grep -qF -e "LLVM ERROR: " -e "error in backend: " log && ! grep -qF -e "Stack dump:" log; } ||
        { { [ $status -lt 124 ] || [ $status = 134 ] || [ $status -gt 192 ]; } && grep -aF -e "LLVM ERROR: " -e "error in backend: " log | head -n 1 | grep -qF -e "unable to legalize instruction" \
            -e "unable to translate instruction" -e "unable to translate constant" \
            -e "unable to translate memop" -e "unable to translate basic block" \
            -e "unable to translate in big endian" -e "unable to lower arguments" \
            -e "unable to lower function" -e "unable to map instruction" -e ": cannot select: " \
            -e "nsupported calling convention" -e "in GHC calling convention" \
            -e "GHC functions return void only" -e "unable to allocate function argument #" \
            -e "unable to allocate function return #" -e "stack arguments are not supported" \
            -e "stack return values are not supported" -e "Can't return value from vararg function" \
            -e "sparc only supports sret" -e "return with SSE disabled" -e "return with X87 disabled" \
            -e "Empty parameter types are not supported" -e "Passing SVE types to variadic" \
            -e "on a call site marked musttail" -e "interrupts may not be called directly" \
            -e "Segmented stacks do not support" -e "emitPrologue unsupported alignment" \
            -e "does not support variadic functions" -e "Unsupported variadic calling convention" \
            -e "with alignment greater than 16 are not" -e "Stack realignment in presence of" \
            -e "unsupported library call operation" -e "no libcall available" \
            -e "Undefined external symbol " -e "Cannot generate unaligned atomic" \
            -e "Unsupported stack frame traversal count" -e "Code generator does not support intrinsic" \
            -e "Scalarization of scalable vectors is not" -e "for scalable vectors is undefined" \
            -e "Alignment of scalable vectors > 16" -e "two non-generic address spaces" \
            -e "memory intrinsic in address space" -e "Aggregate globals not yet implemented" \
            -e "Invalid register name" -e "Unsupported expression in static init" \
            -e "Unsupported instruction : " -e " in PTX ISA version" -e "following SPIR-V extension" \
            -e "Unable to meet SPIR-V requirements" -e "doesn't support COMDATs" -e "COMDATs only support" \
            -e "unimplemented on AIX" -e "not yet supported on AIX" -e "COMDAT not yet supported by AIX" \
            -e "EH is not implemented for this target" -e "visitCatchSwitch not yet implemented" \
            -e "WinEH not implemented for this target" -e "Cleanup funclets for the " \
            -e "TLS is not supported by this target" -e "only supported on 64-bit targets" \
            -e "on a subtarget that doesn't support it" -e "unsupported GC: " -e "did not reach a fixpoint" \
            -e "does not preserve MemorySSA" -e "Coroutines cannot handle" -e "LICM requires MemorySSA" \
            -e "Must use fast (default) register" -e "ran out of registers during register allocation" \
            -e "Cycle found in TBAA metadata" -e "in datalayout string" -e "Invalid alignment argument" \
            -e "Invalid llvm.vector.splice offset"; }; then unsure=1
    elif grep -qF -e "LLVM ERROR: " -e "error in backend: " log ||
        { grep -aF -e "internal compiler error: " log | head -n 1 | grep -qF -e "verif" && grep -aF -e "internal compiler error: " log | head -n 1 | grep -qF -e "failed"; }; then exit 1
    elif grep -aF -e "internal compiler error: " log | head -n 1 | grep -qF -e "error: Killed" -e "limit exceeded"; then unsure=1
    elif grep -qF -e "internal compiler error: " log ||
        { { [ $status -gt 128 ] && [ $status -le 192 ] || [ $status = 245 ] || [ $status = 250 ]; } && grep -qF -e "free(): " -e "malloc(): " -e "realloc(): " -e "double free or corruption" \
            -e "corrupted size" -e "corrupted double-linked" -e "munmap_chunk(): " \
            -e "malloc_consolidate(): " -e "Fatal glibc error" log; } ||
        { grep -qF -e "free(): " -e "malloc(): " -e "realloc(): " -e "double free or corruption" \
            -e "corrupted size" -e "corrupted double-linked" -e "munmap_chunk(): " \
            -e "malloc_consolidate(): " -e "Fatal glibc error" log && grep -qF -e "Stack dump:" -e "PLEASE submit a bug report" -e "Sanitizer: " -e "Bad machine code" \
            -e "error after opts" log; } ||
        grep -qF -e "panic: " -e "nternal error" -e "INTERNAL ERROR" -e "nternal compiler error" log ||
        grep -qF -e "# Check failed: " log ||
        grep -qF -e "# Fatal error in" log ||
        grep -qF -e "Stack dump:" -e "PLEASE submit a bug report" -e "Sanitizer: " -e "Bad machine code" \
            -e "error after opts" log ||
        { [ $status -gt 128 ] && [ $status -le 192 ] || [ $status = 245 ] || [ $status = 250 ]; } ||
        grep -qF -e "Segmentation fault" -e "Bus error" -e " (core dumped)" log; then exit 1
    else unsure=1
    fi
}

[ $# -gt 0 ] || set -- "$(dirname -- "$0")"/reduced.ll
work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
trap 'exit 125' HUP INT TERM
cp -- "$1" "$work/case.ll" && cd "$work" || exit 125
export LC_ALL=C TMPDIR="$work"

check judge_1 "$TOOL_LLC" -mtriple=s390x-unknown-linux-gnu -mcpu=z13 -filetype=obj case.ll -o case.o
exit 0
