; A loop with an invariant branch, several exits and two latches.
define i64 @search(i64* %p, i64 %n, i64 %wanted, i1 %backwards) {
entry:
  br label %head
head:
  %i = phi i64 [ 0, %entry ], [ %up, %forward ], [ %skip, %backward ]
  %narrow = phi i8 [ 250, %entry ], [ %wrapped, %forward ], [ %narrow, %backward ]
  %inside = icmp slt i64 %i, %n
  br i1 %inside, label %body, label %exit
body:
  %at = getelementptr inbounds i64, i64* %p, i64 %i
  %x = load i64, i64* %at
  %found = icmp eq i64 %x, %wanted
  br i1 %found, label %exit, label %choose
choose:
  br i1 %backwards, label %backward, label %forward
forward:
  %up = add nsw i64 %i, 1
  %wrapped = add i8 %narrow, 3
  %overflowed = icmp eq i8 %wrapped, 0
  br i1 %overflowed, label %exit, label %head
backward:
  %skip = add nsw i64 %i, 2
  br label %head
exit:
  %where = phi i64 [ %n, %head ], [ %i, %body ], [ %up, %forward ]
  %tag = phi i8 [ %narrow, %head ], [ 1, %body ], [ %narrow, %forward ]
  %extended = sext i8 %tag to i64
  %r = add i64 %where, %extended
  ret i64 %r
}
