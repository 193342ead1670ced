; Garbage collection with roots and barriers.
declare void @llvm.gcroot(i8**, i8*)
declare i8* @llvm.gcread(i8*, i8**)
declare void @llvm.gcwrite(i8*, i8*, i8**)
declare void @llvm.experimental.stackmap(i64, i32, ...)
declare void @llvm.experimental.patchpoint.void(i64, i32, i8*, i32, ...)
define void @roots(i8* %object) gc "ocaml" {
  %root = alloca i8*
  call void @llvm.gcroot(i8** %root, i8* null)
  %field = call i8* @llvm.gcread(i8* %object, i8** %root)
  call void @llvm.gcwrite(i8* %field, i8* %object, i8** %root)
  call void (i64, i32, ...) @llvm.experimental.stackmap(i64 1, i32 0, i8* %field)
  call anyregcc void (i64, i32, i8*, i32, ...) @llvm.experimental.patchpoint.void(i64 2, i32 16, i8* null, i32 1, i8* %field)
  ret void
}
