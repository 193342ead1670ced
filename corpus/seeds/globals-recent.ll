; Sanitizer marks, code models and metadata on variables.
@a = global i32 0, no_sanitize_address, no_sanitize_hwaddress, code_model "large"
@b = global i32 0, sanitize_address_dyninit, sanitize_memtag, align 16
@c = external global i8, !absolute_symbol !0
@d = global ptr @a, section "keep", !associated !1, !exclude !{}
@e = constant [1 x ptr] [ptr null], code_model "tiny", !vcall_visibility !2, !section_prefix !3
!0 = !{i64 0, i64 256}
!1 = !{ptr @a}
!2 = !{i64 1}
!3 = !{!"section_prefix", !"hot"}
