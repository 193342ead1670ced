; Loop hints and access groups.
define void @loop(i32* %p, i1 %c) {
entry:
  br label %body
body:
  store i32 0, i32* %p, !llvm.access.group !1
  br i1 %c, label %body, label %old, !llvm.loop !0, !irr_loop !5
old:
  br i1 %c, label %old, label %exit, !llvm.loop !6, !make.implicit !{}
exit:
  ret void
}
!0 = distinct !{!0, !2, !3, !4}
!1 = distinct !{}
!2 = !{!"llvm.loop.parallel_accesses", !1}
!3 = !{!"llvm.loop.unroll.count", i32 4}
!4 = !{!"llvm.loop.mustprogress"}
!5 = !{!"loop_header_weight", i64 100}
!6 = distinct !{!6, !{!"llvm.vectorizer.width", i32 8}}
