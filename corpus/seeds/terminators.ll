; Branches of each kind, and addresses of blocks.
@table = constant [2 x i8*] [i8* blockaddress(@jumps, %left), i8* blockaddress(@jumps, %"right side")]
define i32 @jumps(i8* %to, i64 %key, i1 %c) {
  br i1 %c, label %1, label %left, !prof !0
1:
  indirectbr i8* %to, [label %left, label %"right side"]
left:
  switch i64 %key, label %never [
    i64 0, label %"right side"
    i64 -1, label %1
  ], !prof !1, !unpredictable !{}
"right side":
  ret i32 0
never:
  unreachable
}
!0 = !{!"branch_weights", i32 1, i32 2000}
!1 = !{!"branch_weights", i32 0, i32 5, i32 5}
