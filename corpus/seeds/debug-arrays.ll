; Debug types for arrays, strings and variants.
!types = !{!2, !3, !5, !6, !8, !9}
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = !DIBasicType(name: "real", size: 32, encoding: DW_ATE_float)
!2 = !DICompositeType(tag: DW_TAG_array_type, baseType: !1, size: 128, flags: DIFlagVector, elements: !{!DISubrange(count: 4, lowerBound: -1)})
!3 = !DICompositeType(tag: DW_TAG_array_type, baseType: !1, elements: !{!DIGenericSubrange(lowerBound: 1, upperBound: !4, stride: !4)}, dataLocation: !4, associated: !4, allocated: !4, rank: 2)
!4 = !DIExpression(DW_OP_push_object_address, DW_OP_over, DW_OP_plus, DW_OP_deref)
!5 = !DIStringType(name: "character(*)", stringLengthExpression: !4, stringLocationExpression: !4, size: 32, encoding: DW_ATE_UTF)
!6 = !DICompositeType(tag: DW_TAG_variant_part, discriminator: !7, elements: !{!7})
!7 = !DIDerivedType(tag: DW_TAG_member, name: "tag", baseType: !1, extraData: i64 0)
!8 = !DICommonBlock(scope: !DIModule(scope: null, name: "m"), declaration: null, name: "block", line: 3)
!9 = !DIDerivedType(tag: DW_TAG_set_type, name: "set", baseType: !DIBasicType(name: "byte", size: 8, encoding: DW_ATE_unsigned))
