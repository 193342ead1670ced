; Arguments that are allocated before the call.
declare token @llvm.call.preallocated.setup(i32)
declare i8* @llvm.call.preallocated.arg(token, i32)
declare void @llvm.call.preallocated.teardown(token)
declare void @callee(i8* preallocated(i8))
define void @caller(i1 %c) {
  %t = call token @llvm.call.preallocated.setup(i32 1)
  %a = call i8* @llvm.call.preallocated.arg(token %t, i32 0) preallocated(i8)
  br i1 %c, label %go, label %drop
go:
  call void @callee(i8* preallocated(i8) %a) [ "preallocated"(token %t) ]
  ret void
drop:
  call void @llvm.call.preallocated.teardown(token %t)
  ret void
}
