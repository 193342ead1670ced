; Intrinsics that reach into frames.
declare void @llvm.localescape(...)
declare i8* @llvm.localrecover(i8*, i8*, i32)
declare void @llvm.stackprotector(i8*, i8**)
declare void @llvm.init.trampoline(i8*, i8*, i8*)
declare i64 @llvm.read_register.i64(metadata)
define void @parent() {
  %a = alloca i32
  %guard = alloca i8*
  call void (...) @llvm.localescape(i32* %a)
  call void @llvm.stackprotector(i8* null, i8** %guard)
  ret void
}
define i64 @child(i8* %frame) {
  %a = call i8* @llvm.localrecover(i8* bitcast (void ()* @parent to i8*), i8* %frame, i32 0)
  call void @llvm.init.trampoline(i8* %a, i8* bitcast (void ()* @parent to i8*), i8* null)
  %sp = call i64 @llvm.read_register.i64(metadata !0)
  ret i64 %sp
}
!0 = !{!"rsp"}
