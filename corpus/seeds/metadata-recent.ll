; Profiles of memory, and other attachments of recent releases.
declare !kcfi_type !0 ptr @malloc(i64)
define void @f(ptr %p, i64 %n, i1 %c) !pcsections !7 !func_sanitize !8 {
  %a = call ptr @malloc(i64 8), !memprof !1, !callsite !4, !alloc_token !9
  call void %p(), !callee_type !5, !nosanitize !{}
  store ptr %a, ptr %p, !captures !10
  %b = inttoptr i64 %n to ptr, !nofree !{}
  %s = select i1 %c, i8 1, i8 2, !prof !11
  ret void
}
!0 = !{i32 12345}
!1 = !{!2}
!2 = !{!3, !"cold", !{i64 1, i64 400}}
!3 = !{i64 1, i64 2}
!4 = !{i64 1}
!5 = !{!6}
!6 = !{i64 0, !"_ZTSFvvE.generalized"}
!7 = !{!"section", !{i32 1}}
!8 = !{i32 1, i32 2}
!9 = !{!"type", i1 true}
!10 = !{!"address", !"read_provenance"}
!11 = !{!"branch_weights", !"expected", i32 1, i32 9}
