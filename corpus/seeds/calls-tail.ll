; Tail calls, variable arguments and Swift's conventions.
declare void @llvm.va_start(i8*)
declare void @llvm.va_copy(i8*, i8*)
declare void @llvm.va_end(i8*)
define i32 @forward(i8* %list, ...) {
  call void @llvm.va_start(i8* %list)
  notail call void @llvm.va_copy(i8* %list, i8* %list)
  %next = va_arg i8* %list, double
  tail call void @llvm.va_end(i8* %list)
  %r = musttail call i32 (i8*, ...) @forward(i8* %list, ...)
  ret i32 %r
}
define swifttailcc void @resume(i8* swiftasync %context, i8* swiftself %self) {
  musttail call swifttailcc void @resume(i8* swiftasync %context, i8* swiftself %self)
  ret void
}
declare swiftcc void @throws(i8** swifterror)
define tailcc i8* @catches() {
  %error = alloca swifterror i8*
  store i8* null, i8** %error
  call swiftcc void @throws(i8** swifterror %error)
  %thrown = load i8*, i8** %error
  ret i8* %thrown
}
