; A state machine whose next state is a constant on each edge, for jump threading.
define i32 @scan(i8* %text, i32 %length) {
entry:
  br label %dispatch
dispatch:
  %state = phi i32 [ 0, %entry ], [ %state.next, %step ]
  %count = phi i32 [ 0, %entry ], [ %count.next, %step ]
  %i = phi i32 [ 0, %entry ], [ %i.next, %step ]
  %at = getelementptr i8, i8* %text, i32 %i
  %byte = load i8, i8* %at
  %space = icmp eq i8 %byte, 32
  switch i32 %state, label %exit [ i32 0, label %between
                                   i32 1, label %word
                                   i32 2, label %quoted
                                   i32 3, label %step ]
between:
  %opened = select i1 %space, i32 0, i32 1
  br label %step
word:
  %counted = add i32 %count, 1
  switch i8 %byte, label %step [ i8 32, label %between
                                 i8 34, label %quoted ]
quoted:
  %inside = phi i32 [ %count, %dispatch ], [ %counted, %word ]
  br i1 %space, label %exit, label %step
step:
  %state.next = phi i32 [ %opened, %between ], [ 1, %word ], [ 3, %quoted ], [ 2, %dispatch ]
  %count.next = phi i32 [ %count, %between ], [ %counted, %word ], [ %inside, %quoted ], [ %count, %dispatch ]
  %i.next = add i32 %i, 1
  %more = icmp slt i32 %i.next, %length
  br i1 %more, label %dispatch, label %exit
exit:
  %r = phi i32 [ -1, %dispatch ], [ %inside, %quoted ], [ %count.next, %step ]
  ret i32 %r
}
