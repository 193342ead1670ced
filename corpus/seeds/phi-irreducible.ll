; A loop with three entries, and duplicate edges between them.
define i16 @tangle(i16 %x, i8 %way) {
entry:
  switch i8 %way, label %a [ i8 1, label %b
                             i8 2, label %c
                             i8 3, label %c ]
a:
  %a.v = phi i16 [ %x, %entry ], [ %c.next, %c ], [ %b.v, %b ]
  %a.n = phi i8 [ 9, %entry ], [ %c.left, %c ], [ %b.left, %b ]
  %a.next = mul i16 %a.v, 3
  %a.odd = trunc i16 %a.next to i1
  br i1 %a.odd, label %b, label %c
b:
  %b.v = phi i16 [ 1, %entry ], [ %a.next, %a ], [ %c.v, %c ], [ %c.v, %c ]
  %b.n = phi i8 [ 7, %entry ], [ %a.n, %a ], [ %c.left, %c ], [ %c.left, %c ]
  %b.left = lshr i8 %b.n, 1
  %b.done = icmp eq i8 %b.left, 0
  br i1 %b.done, label %exit, label %a
c:
  %c.v = phi i16 [ 2, %entry ], [ 2, %entry ], [ %a.v, %a ]
  %c.n = phi i8 [ 5, %entry ], [ 5, %entry ], [ %a.n, %a ]
  %c.next = xor i16 %c.v, %x
  %c.left = lshr i8 %c.n, 1
  switch i8 %c.left, label %a [ i8 0, label %exit
                                i8 1, label %b
                                i8 4, label %b ]
exit:
  %r = phi i16 [ %b.v, %b ], [ %c.next, %c ]
  ret i16 %r
}
