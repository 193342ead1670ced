; Debug types of recent releases.
!types = !{!2, !3, !4, !5, !6, !7}
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = !DIBasicType(name: "int", size: 32, dataSize: 17, encoding: DW_ATE_signed)
!2 = !DISubrangeType(name: "range", size: 32, baseType: !1, lowerBound: i32 -7, upperBound: i32 23, stride: i32 1, bias: i32 2)
!3 = !DIFixedPointType(name: "ratio", size: 32, encoding: DW_ATE_signed_fixed, kind: Rational, numerator: 1, denominator: 3)
!4 = !DIFixedPointType(name: "binary", size: 16, encoding: DW_ATE_unsigned_fixed, kind: Binary, factor: -4)
!5 = !DIDerivedType(tag: DW_TAG_LLVM_ptrauth_type, baseType: !1, ptrAuthKey: 2, ptrAuthIsAddressDiscriminated: true, ptrAuthExtraDiscriminator: 1234, ptrAuthIsaPointer: false, ptrAuthAuthenticatesNullValues: false)
!6 = !DICompositeType(tag: DW_TAG_enumeration_type, enumKind: DW_APPLE_ENUM_KIND_Open, specification: !7, elements: !{})
!7 = !DICompositeType(tag: DW_TAG_array_type, baseType: !1, size: !DIExpression(DW_OP_constu, 8), bitStride: i32 4, elements: !{!2})
