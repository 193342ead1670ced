; Debug records and assignment tracking.
define void @f(i64 %x, i1 %c) !dbg !3 {
entry:
  %slot = alloca i64, !DIAssignID !7
    #dbg_assign(i64 poison, !4, !DIExpression(), !7, ptr %slot, !DIExpression(DW_OP_deref), !6)
    #dbg_declare(ptr %slot, !4, !DIExpression(DW_OP_plus_uconst, 4, DW_OP_LLVM_fragment, 0, 32), !6)
  br label %loop
loop:
  %v = phi i64 [ %x, %entry ], [ 0, %loop ]
    #dbg_value(i64 %v, !4, !DIExpression(DW_OP_LLVM_convert, 32, DW_ATE_unsigned, DW_OP_constu, 2, DW_OP_shl, DW_OP_stack_value), !6)
    #dbg_label(!8, !6)
  br i1 %c, label %loop, label %exit, !dbg !6, !llvm.loop !9
exit:
  ret void
}
!llvm.dbg.cu = !{!1}
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(sourceLanguageName: DW_LNAME_C, sourceLanguageVersion: 201112, file: !2, emissionKind: LineTablesOnly)
!2 = !DIFile(filename: "f.c", directory: "")
!3 = distinct !DISubprogram(name: "f", file: !2, type: !DISubroutineType(types: !{null}), spFlags: DISPFlagDefinition, unit: !1, keyInstructions: true)
!4 = !DILocalVariable(name: "v", scope: !3, type: !5)
!5 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_unsigned, num_extra_inhabitants: 1)
!6 = !DILocation(line: 1, scope: !3, atomGroup: 1, atomRank: 2)
!7 = distinct !DIAssignID()
!8 = !DILabel(scope: !3, name: "l", file: !2, line: 2, column: 1, isArtificial: true, coroSuspendIdx: 0)
!9 = distinct !{!9, !6, !6}
