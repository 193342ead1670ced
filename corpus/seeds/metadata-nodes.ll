; Generic metadata: cycles, strings, values and names.
@g = global i32 0, !custom !0, !custom !1
declare i1 @llvm.type.test(i8*, metadata)
define i1 @f(i8* %p) !custom !{!"inline", !{}} {
  %r = call i1 @llvm.type.test(i8* %p, metadata !"kind"), !annotation !3, !\41name !2
  ret i1 %r
}
!named = !{!0, !1, !2}
!llvm.ident = !{!3}
!llvm.commandline = !{!3}
!llvm.linker.options = !{!3}
!0 = distinct !{!0, !1}
!1 = !{null, i32* @g, double 1.0, !2, [1 x i8] c"x"}
!2 = !{!1, !"\00\FF"}
!3 = !{!"text"}
