; Type-based and scoped alias information.
declare void @llvm.experimental.noalias.scope.decl(metadata)
define void @alias(i32* %p) {
  call void @llvm.experimental.noalias.scope.decl(metadata !7)
  %a = load i32, i32* %p, !tbaa !4, !alias.scope !7
  store i32 %a, i32* %p, !tbaa !11, !noalias !7, !tbaa.struct !8
  store i32 0, i32* %p, !tbaa !2
  ret void
}
!0 = !{!"root"}
!1 = !{!"char", !0, i64 0}
!2 = !{!"int", !1}
!3 = !{!"pair", !1, i64 0, !2, i64 4}
!4 = !{!3, !2, i64 4, i64 1}
!5 = distinct !{!5, !"domain"}
!6 = distinct !{!6, !5, !"scope"}
!7 = !{!6}
!8 = !{i64 0, i64 4, !4}
!9 = !{!0, i64 4, !"sized int"}
!10 = !{!0, i64 8, !"sized pair", !9, i64 0, i64 4, !9, i64 4, i64 4}
!11 = !{!10, !9, i64 4, i64 4}
