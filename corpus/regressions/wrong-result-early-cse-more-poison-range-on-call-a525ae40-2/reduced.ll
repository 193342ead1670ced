define i32 @f(i32 %arg) {
entry:
  %call = call i32 @llvm.umin.i32(i32 %arg, i32 -3), !range !0
  %call1 = call i32 @llvm.umin.i32(i32 %arg, i32 -3)
  %select = select i1 false, i32 %call, i32 %call1
  ret i32 %select
}

declare i32 @llvm.umin.i32(i32, i32)

!0 = !{i32 -1, i32 17}
