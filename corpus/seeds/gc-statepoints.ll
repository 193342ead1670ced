; Garbage collection with statepoints, on both paths of an invoke.
declare i32 @callee(i32)
declare i32 @personality(...)
define ptr addrspace(1) @moves(ptr addrspace(1) %base) gc "statepoint-example" personality ptr @personality {
entry:
  %inner = getelementptr i8, ptr addrspace(1) %base, i64 8
  %point = invoke token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(i32 (i32)) @callee, i32 1, i32 0, i32 5, i32 0, i32 0) [ "gc-live"(ptr addrspace(1) %base, ptr addrspace(1) %inner), "deopt"(i32 1) ] to label %normal unwind label %pad
normal:
  %result = call i32 @llvm.experimental.gc.result.i32(token %point)
  %moved = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %point, i32 0, i32 1)
  %start = call ptr addrspace(1) @llvm.experimental.gc.get.pointer.base.p1.p1(ptr addrspace(1) %moved)
  ret ptr addrspace(1) %start
pad:
  %thrown = landingpad token cleanup
  %saved = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %thrown, i32 0, i32 0)
  ret ptr addrspace(1) %saved
}
