; A block with no predecessors may hold phis, even if it is the entry.
define i32 @f(i32 %a, i1 %c, ptr %p) {
entry:
  %first = phi i32
  %x = add i32 %first, %a
  store i32 %x, ptr %p
  br i1 %c, label %left, label %join
dead:
  %d = phi i32
  %y = add i32 %d, 3
  br label %join
left:
  br label %join
join:
  %r = phi i32 [ %x, %entry ], [ %y, %dead ], [ 1, %left ]
  ret i32 %r
}
