; These are named like debug intrinsics, but have a result or must come last.
declare i32 @llvm.dbg.number(i32)
declare i32 @llvm.dbg.about(metadata)
declare void @llvm.dbg.nothing(i32)

define i32 @last(i32 %a) {
  %about = call i32 @llvm.dbg.about(metadata i32 %a)
  %sum = add i32 %about, %a
  %number = musttail call i32 @llvm.dbg.number(i32 %sum)
  ret i32 %number
}

define void @last_with_no_result(i32 %a) {
  musttail call void @llvm.dbg.nothing(i32 %a)
  ret void
}
