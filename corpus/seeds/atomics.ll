; Atomic operations, orderings and scopes.
define i32 @atomics(i32* %p, float* %f) {
  %a = load atomic i32, i32* %p unordered, align 4
  %b = load atomic volatile i32, i32* %p syncscope("singlethread") acquire, align 4
  store atomic i32 %a, i32* %p release, align 4
  fence syncscope("agent") acq_rel
  %pair = cmpxchg weak volatile i32* %p, i32 %a, i32 %b seq_cst monotonic, align 8
  %1 = atomicrmw xchg i32* %p, i32 1 monotonic
  %2 = atomicrmw volatile add i32* %p, i32 1 acquire, align 4
  %3 = atomicrmw sub i32* %p, i32 1 release
  %4 = atomicrmw nand i32* %p, i32 1 seq_cst
  %5 = atomicrmw max i32* %p, i32 1 seq_cst
  %6 = atomicrmw min i32* %p, i32 1 seq_cst
  %7 = atomicrmw umax i32* %p, i32 1 seq_cst
  %8 = atomicrmw umin i32* %p, i32 1 seq_cst
  %9 = atomicrmw fadd float* %f, float 1.0 seq_cst
  %10 = atomicrmw fsub float* %f, float 1.0 seq_cst
  %old = extractvalue { i32, i1 } %pair, 0
  ret i32 %old
}
