; Atomic operations of recent releases, and memory model annotations.
define void @atomics(ptr %p) {
  %1 = atomicrmw fmax ptr %p, double 1.0 monotonic
  %2 = atomicrmw fmin ptr %p, <2 x half> zeroinitializer monotonic
  %3 = atomicrmw fmaximum ptr %p, float 1.0 monotonic
  %4 = atomicrmw fminimum ptr %p, float 1.0 monotonic, !mmra !2
  %5 = atomicrmw uinc_wrap ptr %p, i8 1 monotonic, !noalias.addrspace !3
  %6 = atomicrmw udec_wrap ptr %p, i16 1 monotonic
  %7 = atomicrmw usub_cond ptr %p, i32 1 monotonic
  %8 = atomicrmw usub_sat ptr %p, i64 1 monotonic
  fence release, !mmra !0
  ret void
}
!0 = !{!"space", !"local"}
!1 = !{!"space", !"global"}
!2 = !{!0, !1}
!3 = !{i32 5, i32 6}
