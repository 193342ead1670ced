; Phis that swap, rotate and outlive their loop.
define i32 @swap(i32 %n, i32 %x, i32 %y) {
entry:
  br label %loop
loop:
  %a = phi i32 [ %x, %entry ], [ %b, %loop ]
  %b = phi i32 [ %y, %entry ], [ %a, %loop ]
  %p = phi i64 [ 1, %entry ], [ %q, %loop ]
  %q = phi i64 [ 2, %entry ], [ %r, %loop ]
  %r = phi i64 [ 3, %entry ], [ %sum, %loop ]
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = add i64 %p, %r
  %next = add nuw i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  %low = trunc i64 %q to i32
  %gap = sub i32 %a, %b
  %mix = xor i32 %gap, %low
  %result = mul i32 %mix, %i
  ret i32 %result
}
