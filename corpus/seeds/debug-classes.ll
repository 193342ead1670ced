; Debug types for classes, members and templates.
!types = !{!2, !9, !10, !11}
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = !DIBasicType(name: "char", size: 8, encoding: DW_ATE_unsigned_char)
!2 = distinct !DICompositeType(tag: DW_TAG_class_type, name: "C", size: 128, flags: DIFlagTypePassByReference | DIFlagNonTrivial, elements: !{!3, !4, !5}, vtableHolder: !2, templateParams: !{!7, !8}, identifier: "_ZTS1C", runtimeLang: DW_LANG_ObjC)
!3 = !DIDerivedType(tag: DW_TAG_member, name: "bits", scope: !2, baseType: !1, size: 3, offset: 64, flags: DIFlagBitField | DIFlagPrivate, extraData: i64 64)
!4 = !DIDerivedType(tag: DW_TAG_inheritance, scope: !2, baseType: !DICompositeType(tag: DW_TAG_structure_type, name: "B", flags: DIFlagFwdDecl), flags: DIFlagVirtual)
!5 = !DISubprogram(name: "m", scope: !2, type: !DISubroutineType(flags: DIFlagLValueReference, types: !{null, !6}), containingType: !2, virtuality: DW_VIRTUALITY_pure_virtual, virtualIndex: 1, thisAdjustment: -8, isLocal: false, isDefinition: false, thrownTypes: !{!1})
!6 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !2, size: 64, dwarfAddressSpace: 1, flags: DIFlagArtificial | DIFlagObjectPointer)
!7 = !DITemplateTypeParameter(name: "T", type: !1, defaulted: true)
!8 = !DITemplateValueParameter(tag: DW_TAG_template_value_parameter, name: "N", type: !1, value: i8 3)
!9 = !DIDerivedType(tag: DW_TAG_ptr_to_member_type, baseType: !1, extraData: !2)
!10 = !DIObjCProperty(name: "p", line: 1, setter: "set:", getter: "get", attributes: 7, type: !1)
!11 = !GenericDINode(tag: DW_TAG_entry_point, header: "h", operands: {!1, null})
