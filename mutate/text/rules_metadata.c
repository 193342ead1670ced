/* The grammar's metadata and debug information. */
#include "mutate/text/grammar.h"

/* clang-format off */
const Rule rules_of_metadata[] = {
    /* Nodes */
    RULE(operand_of_node,
        "null|$node|$node|$tuple|!$string|!\"$node_tag\"|i32 $small|i64 $number|$constant|$debug_node|$expression"),
    RULE(tuple,
        "!{}|!{$operand_of_node}|!{$operand_of_node, $operand_of_node~, $operand_of_node~~, $operand_of_node~}"),
    RULE(wrapped, "i32 0|$value|$value|$tuple|!DIArgList(~$value, ~$value)|!DIArgList()"),
    RULE(node_tag,
        "branch_weights|expected|function_entry_count|synthetic_function_entry_count|VP|unknown|loop_header_weight|"
        "llvm.loop.unroll.count|llvm.loop.distribute.enable|llvm.loop.estimated_trip_count|llvm.vectorizer.width|"
        "llvm.vectorizer.unroll|cold|notcold|address|provenance|kernel|align|maxntidx|grid_constant"),
    RULE(wide, "i64 0|i64 $small|i64 $number|$operand_of_node"),
    RULE(narrow, "i32 1|i32 $small|i32 $number|$operand_of_node"),
    RULE(type_tag,
        "!{!\"root\"}|!{!\"int\", $type_tag~, $wide~}|!{!\"pair\", $type_tag, $wide, $type_tag, $wide}|"
        "!{$type_tag, $wide, !\"new\"~, $type_tag, $wide, $wide~}|$operand_of_node"),
    RULE(alias_scope,
        "!{!\"scope\", !{!\"domain\"}}|!{$operand_of_node, !{$operand_of_node}~, $operand_of_node~}|$operand_of_node"),
    CLASS(attachment_kind,
        "!dbg|!tbaa|!prof|!fpmath|!range|!tbaa.struct|!invariant.load|!alias.scope|!noalias|!nontemporal|!nonnull|"
        "!dereferenceable|!dereferenceable_or_null|!make.implicit|!unpredictable|!invariant.group|!align|!llvm.loop|"
        "!type|!section_prefix|!absolute_symbol|!associated|!callees|!irr_loop|!llvm.access.group|!callback|"
        "!llvm.preserve.access.index|!vcall_visibility|!noundef|!annotation|!nosanitize|!func_sanitize|!exclude|"
        "!memprof|!callsite|!kcfi_type|!pcsections|!DIAssignID|!coro.outside.frame|!mmra|!noalias.addrspace|"
        "!callee_type|!nofree|!captures|!alloc_token|!implicit.ref|!srcloc|!heapallocsite"),
    RULE(attachment,
        "$attachment_kind $node|$attachment_kind $tuple|$attachment_kind $tuple|"
        "$attachment_kind !{$tuple~, $tuple~}|$attachment_kind $debug_node|!dbg $location|"
        "!range !{$narrow, $narrow~, $narrow, $narrow~}|!absolute_symbol !{$wide, $wide}|"
        "!noalias.addrspace !{$narrow, $narrow}|"
        "!prof !{!\"$node_tag\"~, !\"expected\"~, $narrow~, $wide~~, $wide, $wide~}|"
        "!tbaa !{$type_tag, $type_tag, $wide~, $wide~~, $wide~}|!tbaa !{$node, $node, $wide~, $wide~}|"
        "!tbaa.struct !{$wide, $wide, $type_tag}|!alias.scope !{$alias_scope}|!noalias !{$alias_scope}|"
        "!fpmath !{$operand_of_node}|!align !{$wide}|!dereferenceable !{$wide}|"
        "!memprof !{!{!{$wide}, $operand_of_node~, $tuple~}}, !callsite !{$wide}|"
        "!llvm.loop !{$node, !{!\"$node_tag\", $narrow}}|!mmra !{!$string, $operand_of_node}|"
        "!callee_type !{!{$wide, $operand_of_node}}|!associated !{$operand_of_node}|!kcfi_type !{$narrow}|"
        "!alloc_token !{!$string, $operand_of_node}"),
    CLASS(named_list,
        "!named|!llvm.ident|!llvm.commandline|!llvm.dbg.cu|!llvm.linker.options|!llvm.errno.tbaa|"
        "!llvm.dependent-libraries|!llvm.module.flags|!nvvm.annotations|"
        "!clang.arc.retainAutoreleasedReturnValueMarker"),
    RULE(metadata_entity,
        "!named = !{!$N}\n!$N = !{}|$named_list = !{!$N}\n!$N = ~distinct ~$tuple|"
        "!named = !{!$N}\n!$N = ~distinct ~$debug_node|!named = !{!$N}\n!$N = distinct $debug_node|"
        "!named = !{!$N}\n!$N = ~distinct ~!{!$N~, !$N1~}\n!$N1 = !{$operand_of_node, !$N}|"
        "!nvvm.annotations = !{!$N}\n!$N = !{ptr $global, !\"$node_tag\"~, $narrow~~, $operand_of_node~}"),
    RULE(module_flag,
        "!llvm.module.flags = !{!$N}\n!$N = !{i32 $behaviour, !\"$flag_name\", $narrow}|"
        "!llvm.module.flags = !{!$N}\n!$N = !{$narrow, !\"$flag_name\", $operand_of_node}|"
        "!llvm.module.flags = !{!$N}\n!$N = !{i32 3, !$string, !{!\"$flag_name\", $operand_of_node}}|"
        "!llvm.module.flags = !{!$N}\n!$N = !{i32 5, !\"CG Profile\", !{!{$operand_of_node, ptr $global, $wide}}}"),
    RULE(behaviour, "1|2|3|4|5|6|7|8"),
    RULE(flag_name,
        "wchar_size|Debug Info Version|Dwarf Version|PIC Level|PIE Level|Linker Options|SemanticInterposition|"
        "CG Profile|Objective-C Image Info Version|Objective-C Image Info Section|Objective-C Garbage Collection|"
        "Objective-C Class Properties|amdgpu_code_object_version|branch-target-enforcement|"
        "branch-protection-pauth-lr|guarded-control-stack|sign-return-address|sign-return-address-all|"
        "sign-return-address-with-bkey|aarch64-elf-pauthabi-platform|aarch64-elf-pauthabi-version|"
        "debug-info-assignment-tracking|ProfileSummary"),

    /* Debug information */
    CLASS(tag,
        "DW_TAG_member|DW_TAG_array_type|DW_TAG_class_type|DW_TAG_enumeration_type|DW_TAG_pointer_type|"
        "DW_TAG_reference_type|DW_TAG_rvalue_reference_type|DW_TAG_structure_type|DW_TAG_subroutine_type|"
        "DW_TAG_typedef|DW_TAG_union_type|DW_TAG_variant|DW_TAG_variant_part|DW_TAG_inheritance|"
        "DW_TAG_ptr_to_member_type|DW_TAG_set_type|DW_TAG_subrange_type|DW_TAG_base_type|DW_TAG_const_type|"
        "DW_TAG_volatile_type|DW_TAG_restrict_type|DW_TAG_atomic_type|DW_TAG_immutable_type|DW_TAG_friend|"
        "DW_TAG_namelist|DW_TAG_string_type|DW_TAG_unspecified_type|DW_TAG_variable|DW_TAG_template_alias|"
        "DW_TAG_template_type_parameter|DW_TAG_template_value_parameter|DW_TAG_GNU_template_template_param|"
        "DW_TAG_GNU_template_parameter_pack|DW_TAG_imported_module|DW_TAG_imported_declaration|"
        "DW_TAG_LLVM_ptrauth_type"),
    CLASS(encoding,
        "DW_ATE_signed|DW_ATE_unsigned|DW_ATE_boolean|DW_ATE_float|DW_ATE_complex_float|DW_ATE_address|"
        "DW_ATE_signed_char|DW_ATE_unsigned_char|DW_ATE_signed_fixed|DW_ATE_unsigned_fixed|DW_ATE_UTF"),
    CLASS(language,
        "DW_LANG_C99|DW_LANG_C11|DW_LANG_C_plus_plus|DW_LANG_C_plus_plus_14|DW_LANG_Fortran90|DW_LANG_Ada95|"
        "DW_LANG_ObjC|DW_LANG_Rust|DW_LANG_Swift|DW_LANG_Mips_Assembler"),
    CLASS(debug_flag,
        "DIFlagZero|DIFlagPrivate|DIFlagPublic|DIFlagFwdDecl|DIFlagVirtual|DIFlagArtificial|DIFlagPrototyped|"
        "DIFlagObjectPointer|DIFlagVector|DIFlagStaticMember|DIFlagLValueReference|DIFlagRValueReference|"
        "DIFlagBitField|DIFlagTypePassByValue|DIFlagTypePassByReference|DIFlagEnumClass|DIFlagBigEndian|"
        "DIFlagLittleEndian|DIFlagAllCallsDescribed|DIFlagReservedBit4"),
    CLASS(subprogram_flag,
        "DISPFlagDefinition|DISPFlagZero|DISPFlagVirtual|DISPFlagPureVirtual|DISPFlagLocalToUnit|DISPFlagOptimized|"
        "DISPFlagMainSubprogram|DISPFlagDeleted"),
    CLASS(emission, "FullDebug|NoDebug|LineTablesOnly|DebugDirectivesOnly"),
    CLASS(checksum_kind, "CSK_MD5|CSK_SHA1|CSK_SHA256"),
    CLASS(macro_kind, "DW_MACINFO_define|DW_MACINFO_undef|DW_MACINFO_start_file|DW_MACINFO_end_file"),
    CLASS(fixed_kind, "Binary|Decimal|Rational"),
    CLASS(operation,
        "DW_OP_deref|DW_OP_plus|DW_OP_minus|DW_OP_mul|DW_OP_swap|DW_OP_dup|DW_OP_over|DW_OP_xderef|"
        "DW_OP_stack_value|DW_OP_lit0|DW_OP_reg0|DW_OP_push_object_address|DW_OP_LLVM_implicit_pointer|DW_OP_constu|"
        "DW_OP_consts|DW_OP_plus_uconst|DW_OP_deref_size|DW_OP_bregx|DW_OP_LLVM_arg|DW_OP_LLVM_entry_value|"
        "DW_OP_LLVM_tag_offset|DW_OP_LLVM_fragment|DW_OP_LLVM_convert|DW_OP_LLVM_extract_bits_sext|"
        "DW_OP_LLVM_extract_bits_zext"),
    RULE(size, "0|1|8|32|64|128|4294967295"),
    RULE(operations,
        "DW_OP_deref|$operation~, $size~~, $operations~|DW_OP_LLVM_fragment, $size, $size|"
        "DW_OP_LLVM_arg, $count~, $operations~|DW_OP_LLVM_entry_value, 1~, $operations~"),
    RULE(expression, "!DIExpression()|!DIExpression($operations)"),
    RULE(reference, "null|$node|$node|$debug_node|$debug_node|$tuple|!$string|$constant"),
    RULE(present, "$node|$debug_node|$tuple|!$string"),
    RULE(references, "!{}|!{$reference~, $reference~}|!{$reference~, $reference~}|$reference"),
    RULE(bound, "$small|$number|$expression|$reference"),
    RULE(file, "!DIFile(filename: \"a\", directory: \"\")|!DIFile(filename: \"a\", directory: \"\")|$present"),
    RULE(location, "!DILocation(scope: $present~, line: $size~~, inlinedAt: $reference~)"),
    RULE(flags, "$debug_flag|$debug_flag $| $debug_flag|$size"),
    RULE(debug_node,
        "!DIBasicType(name: $string~, tag: $tag~~, size: $bound~~, align: $size~~, encoding: $encoding~~, flags: "
        "$flags~)|"
        "!DILocation(scope: $present~, line: $size~~, column: $count~~, inlinedAt: $reference~~, isImplicitCode: "
        "$truth~~, atomGroup: $size~~, atomRank: $count~)|"
        "!GenericDINode(tag: $tag~, header: $string~~, operands: {$reference}~)|"
        "!DISubrange(count: $bound~, lowerBound: $bound~~, upperBound: $bound~~, stride: $bound~)|"
        "!DIGenericSubrange(lowerBound: $bound~, count: $bound~~, upperBound: $bound~~, stride: $bound~)|"
        "!DISubrangeType(name: $string~, scope: $reference~~, baseType: $reference~~, size: $bound~~, lowerBound: "
        "$bound~~, upperBound: $bound~~, stride: $bound~~, bias: $bound~)|"
        "!DIEnumerator(name: $string, value: $number~, isUnsigned: $truth~)|"
        "!DIFixedPointType(name: $string, encoding: $encoding~, size: $size~~, kind: $fixed_kind~~, factor: "
        "$small~~, numerator: $number~~, denominator: $number~)|"
        "!DIStringType(name: $string~, stringLength: $reference~~, stringLengthExpression: $reference~~, "
        "stringLocationExpression: $reference~~, size: $bound~)|"
        "!DIDerivedType(tag: $tag, baseType: $reference~, name: $string~~, file: $file~~, scope: $reference~~, "
        "size: $bound~~, offset: $bound~~, flags: $flags~~, extraData: $reference~~, dwarfAddressSpace: $size~~, "
        "annotations: $references~~, ptrAuthKey: $count~)|"
        "!DICompositeType(tag: $tag~, file: $file~~, scope: $reference~~, baseType: $reference~~, size: $bound~~, "
        "flags: $flags~~, elements: $references~~, vtableHolder: $reference~~, templateParams: $references~~, "
        "identifier: $string~~, discriminator: $reference~~, dataLocation: $reference~~, associated: $reference~~, "
        "allocated: $reference~~, rank: $bound~~, specification: $reference~~, bitStride: $reference~)|"
        "!DISubroutineType(types: $references~, flags: $flags~~, cc: DW_CC_normal~)|"
        "!DIFile(filename: $string, directory: $string~, checksumkind: $checksum_kind, checksum: $string~~, "
        "source: $string~)|"
        "!DISubprogram(isDefinition: false~, name: $string~~, scope: $reference~~, file: $file~~, line: $size~~, "
        "type: $reference~~, containingType: $reference~~, virtualIndex: $size~~, flags: $flags~~, unit: "
        "$reference~~, templateParams: $references~~, declaration: $reference~~, retainedNodes: $references~~, "
        "thrownTypes: $references~~, annotations: $references~~, keyInstructions: $truth~)|"
        "!DILexicalBlock(scope: $present~, file: $file~~, line: $size~)|"
        "!DILexicalBlockFile(scope: $present, discriminator: $size~, file: $file~)|"
        "!DICommonBlock(scope: $reference~, declaration: $reference~~, name: $string~~, file: $file~)|"
        "!DINamespace(scope: $reference~, name: $string~~, exportSymbols: $truth~)|"
        "!DIModule(scope: $reference, name: $string~, file: $file~~, isDecl: $truth~)|"
        "!DIMacro(type: $macro_kind, name: $string~, value: $string~)|"
        "!DIMacroFile(file: $file~, type: $macro_kind~~, nodes: $references~)|"
        "!DITemplateTypeParameter(type: $reference~, name: $string~~, defaulted: $truth~)|"
        "!DITemplateValueParameter(value: $reference~, tag: $tag~~, type: $reference~)|"
        "!DIGlobalVariable(name: \"g\"~, scope: $reference~~, file: $file~~, type: $reference~~, isDefinition: "
        "$truth~~, templateParams: $references~~, declaration: $reference~~, annotations: $references~)|"
        "!DIGlobalVariableExpression(var: $reference, expr: $expression)|"
        "!DILocalVariable(scope: $present~, name: $string~~, arg: $count~~, file: $file~~, type: $reference~~, "
        "flags: $flags~~, annotations: $references~)|"
        "!DILabel(scope: $present, name: $string, file: $file, line: $size~, isArtificial: $truth~)|"
        "!DIObjCProperty(name: $string~, file: $file~~, type: $reference~)|"
        "!DIImportedEntity(tag: $tag, scope: $reference~, entity: $reference~~, file: $file~~, elements: "
        "$references~)"),
    RULE(unit,
        "!llvm.dbg.cu = !{!$N}\n!$N = distinct !DICompileUnit(language: $language, file: $file~, emissionKind: "
        "$emission~~, enums: $references~~, retainedTypes: $references~~, globals: $references~~, imports: "
        "$references~~, macros: $references~)"),
    RULE(own_node, "!$N1|!$N1|!$N2|!$N3|!$N4|!$N|$present"),
    RULE(debug_entity,
        "$unit|"
        "$unit\ndefine void @f$N($T %a) !dbg !$N1 {\n#dbg_value($T %a, !$N3, $expression, !$N4)\n"
        "call void @f$N($T %a), !dbg !$N4\nret void, !dbg $own_node\n}\n"
        "!$N1 = distinct !DISubprogram(unit: !$N, spFlags: $subprogram_flag $| DISPFlagDefinition~, scope: "
        "$own_node~~, type: $reference~~, retainedNodes: !{$own_node}~~, declaration: $own_node~)\n"
        "!$N2 = distinct !DILexicalBlock(scope: $own_node)\n"
        "!$N3 = !DILocalVariable(scope: $own_node~, arg: $count~~, type: $reference~)\n"
        "!$N4 = ~distinct ~!DILocation(scope: $own_node~, inlinedAt: $own_node~)|"
        "@g$N = global i32 0, !dbg !$N\n!$N = !DIGlobalVariableExpression(var: !$N1, expr: $expression)\n"
        "!$N1 = distinct !DIGlobalVariable(name: \"g\", type: !$N2)\n"
        "!$N2 = ~distinct ~!DIDerivedType(tag: $tag, baseType: $reference~, size: $bound~)"),
    RULE(, ""),
};
/* clang-format on */
