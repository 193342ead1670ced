; Everything that can follow a function's parameters.
$f = comdat any
declare !type !0 extern_weak i32 @personality(...)
define linkonce_odr hidden ccc noundef i32 @f(i32, i8 %named, ...) unnamed_addr #0 section ".text.f" partition "p" comdat align 32 gc "shadow-stack" prefix i32 7 prologue [2 x i8] c"\EB\00" personality i32 (...)* @personality !prof !1 {
  ret i32 %0
}
attributes #0 = { nounwind alignstack=16 "key"="value" "flag" }
!0 = !{i64 0, !"_ZTSFivE"}
!1 = !{!"function_entry_count", i64 100}
