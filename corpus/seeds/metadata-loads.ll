; Facts about loaded values and calls.
declare !callback !5 void @spawn(void (i8*)*, i8*)
define i8* @loads(i32* %p, i8** %q, void ()* %callee) {
  %a = load i32, i32* %p, !range !0, !invariant.load !1, !noundef !1
  %b = load i8*, i8** %q, !nonnull !1, !align !2, !dereferenceable !2, !invariant.group !1
  %c = load i8*, i8** %q, !dereferenceable_or_null !2
  call void %callee(), !callees !3, !prof !4
  ret i8* %b
}
!0 = !{i32 0, i32 2, i32 5, i32 -7}
!1 = !{}
!2 = !{i64 8}
!3 = !{i8* (i32*, i8**, void ()*)* @loads}
!4 = !{!"VP", i32 0, i64 10, i64 1234, i64 10}
!5 = !{!6}
!6 = !{i64 0, i64 1, i1 false}
