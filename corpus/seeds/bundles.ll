; Operand bundles, assumptions and deoptimisation.
declare void @f()
declare void @llvm.assume(i1)
declare void @llvm.experimental.guard(i1, ...)
declare i32 @llvm.experimental.deoptimize.i32(...)
declare i1 @llvm.experimental.widenable.condition()
define i32 @bundles(i8* %p, i64 %n, void ()* %callee) {
  call void @f() [ "deopt"(i32 1, i8* %p), "gc-transition"(), "custom"(float 1.0) ]
  call void %callee() [ "cfguardtarget"(void ()* @f) ]
  call void @llvm.assume(i1 true) [ "align"(i8* %p, i64 16, i64 %n), "nonnull"(i8* %p), "dereferenceable"(i8* %p, i64 8), "ignore"() ]
  %c = call i1 @llvm.experimental.widenable.condition()
  call void (i1, ...) @llvm.experimental.guard(i1 %c, i32 7) [ "deopt"() ]
  %r = call i32 (...) @llvm.experimental.deoptimize.i32(i64 %n) [ "deopt"(i8 0) ]
  ret i32 %r
}
