; A compile unit with globals, imports and macros.
@g = global i32 0, !dbg !3
!llvm.dbg.cu = !{!1}
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !2, flags: "-g", runtimeVersion: 2, splitDebugFilename: "u.dwo", emissionKind: FullDebug, enums: !{!10}, retainedTypes: !{!5}, globals: !{!3}, imports: !{!7}, macros: !{!9}, dwoId: 7, splitDebugInlining: false, debugInfoForProfiling: true, nameTableKind: GNU, rangesBaseAddress: true, sysroot: "/", sdk: "s")
!2 = !DIFile(filename: "u.cc", directory: "/", checksumkind: CSK_MD5, checksum: "000102030405060708090a0b0c0d0e0f", source: "int g;")
!3 = !DIGlobalVariableExpression(var: !4, expr: !DIExpression(DW_OP_constu, 1, DW_OP_swap, DW_OP_xderef))
!4 = distinct !DIGlobalVariable(name: "g", linkageName: "_g", scope: !6, file: !2, line: 1, type: !5, isLocal: false, isDefinition: true, annotations: !{!{!"tag", !"t"}})
!5 = !DIBasicType(tag: DW_TAG_base_type, name: "int", size: 32, align: 32, encoding: DW_ATE_signed, flags: DIFlagBigEndian)
!6 = !DINamespace(name: "n", scope: !8, exportSymbols: true)
!7 = !DIImportedEntity(tag: DW_TAG_imported_module, scope: !1, entity: !6, file: !2, line: 2, name: "i")
!8 = !DIModule(scope: null, name: "M", configMacros: "-DM", includePath: "/i", apinotes: "a", isDecl: true)
!9 = !DIMacroFile(line: 1, file: !2, nodes: !{!DIMacro(type: DW_MACINFO_define, line: 1, name: "N", value: "1")})
!10 = !DICompositeType(tag: DW_TAG_enumeration_type, name: "E", baseType: !5, flags: DIFlagEnumClass, elements: !{!DIEnumerator(name: "A", value: 3, isUnsigned: true)})
