; Debug information through intrinsic calls, with inlining.
declare void @llvm.dbg.declare(metadata, metadata, metadata)
declare void @llvm.dbg.value(metadata, metadata, metadata)
declare void @llvm.dbg.label(metadata)
define i32 @f(i32 %x) !dbg !3 {
  %slot = alloca i32
  call void @llvm.dbg.declare(metadata i32* %slot, metadata !5, metadata !DIExpression()), !dbg !7
  call void @llvm.dbg.value(metadata !DIArgList(i32 %x, i32 1), metadata !5, metadata !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_stack_value)), !dbg !7
  call void @llvm.dbg.label(metadata !9), !dbg !7
  ret i32 %x, !dbg !DILocation(line: 9, scope: !8, inlinedAt: !7, isImplicitCode: true)
}
!llvm.dbg.cu = !{!1}
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C99, file: !2, producer: "p", isOptimized: true, emissionKind: FullDebug)
!2 = !DIFile(filename: "f.c", directory: "/")
!3 = distinct !DISubprogram(name: "f", scope: !2, file: !2, line: 1, type: !4, scopeLine: 1, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !1, retainedNodes: !{!5, !9})
!4 = !DISubroutineType(types: !{!6, !6}, cc: DW_CC_normal)
!5 = !DILocalVariable(name: "x", arg: 1, scope: !3, file: !2, line: 1, type: !6, align: 32)
!6 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!7 = !DILocation(line: 1, column: 2, scope: !3)
!8 = distinct !DILexicalBlock(scope: !DILexicalBlockFile(scope: !3, file: !2, discriminator: 1), line: 2, column: 1)
!9 = !DILabel(scope: !3, name: "again", file: !2, line: 3)
