; Phis in and from blocks that cannot be reached.
define i32 @dead(i32 %x, i1 %c) {
entry:
  br i1 %c, label %join, label %join
island:
  %self = phi i32 [ %self, %island ], [ %later, %shore ]
  br i1 %c, label %island, label %shore
shore:
  %later = add i32 %self, %r
  br i1 %c, label %island, label %join
join:
  %r = phi i32 [ %x, %entry ], [ %x, %entry ], [ %later, %shore ]
  ret i32 %r
}
