; Module flags with each way of merging.
declare void @f()
!llvm.module.flags = !{!0, !1, !2, !3, !4, !5, !6, !7, !8, !9}
!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 2, !"Dwarf Version", i32 5}
!2 = !{i32 3, !"needs", !{!"wchar_size", i32 4}}
!3 = !{i32 4, !"SemanticInterposition", i32 1}
!4 = !{i32 5, !"CG Profile", !{!{void ()* @f, void ()* @f, i64 32}}}
!5 = !{i32 6, !"unique", !{!"a", !"b"}}
!6 = !{i32 7, !"PIC Level", i32 2}
!7 = !{i32 1, !"branch-target-enforcement", i32 1}
!8 = !{i32 1, !"aarch64-elf-pauthabi-platform", i32 2}
!9 = !{i32 1, !"aarch64-elf-pauthabi-version", i32 3}
