define i32 @f(i32 %arg, ptr %arg1, ptr noalias %arg2) {
entry:
  br label %bb

bb:
  %phi = phi i32 [ %add, %bb ], [ %arg, %entry ]
  %trunc = trunc i32 %phi to i8
  %gep = getelementptr i32, ptr %arg1, i8 %trunc
  %load = load i32, ptr %gep, align 4
  %call = call i32 @llvm.cttz.i32(i32 noundef %load, i1 false)
  %trunc1 = trunc i32 %call to i8
  %gep1 = getelementptr i32, ptr %arg2, i8 %trunc1
  store i32 0, ptr %gep1, align 4
  %add = add i32 %phi, -1
  %cmp = icmp sgt i32 %add, 0
  br i1 %cmp, label %bb, label %bb1, !llvm.loop !0

bb1:
  ret i32 %call
}

declare i32 @llvm.cttz.i32(i32, i1 immarg)

!0 = distinct !{!0, !1, !2, !3, !4}
!1 = !{!"llvm.loop.vectorize.width", i32 4}
!2 = !{!"llvm.loop.vectorize.enable", i1 true}
!3 = !{!"llvm.loop.interleave.count", i32 1}
!4 = !{!"llvm.loop.vectorize.predicate.enable", i1 true}
