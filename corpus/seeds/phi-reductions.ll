; A nest with reductions, a recurrence and a conditional store, for the vectorisers.
define i32 @reduce(i32* noalias %in, i32* noalias %out, i64 %rows) {
entry:
  br label %row
row:
  %i = phi i64 [ 0, %entry ], [ %i.next, %row.end ]
  %total = phi i32 [ 0, %entry ], [ %total.next, %row.end ]
  %base = shl nuw nsw i64 %i, 6
  br label %column
column:
  %j = phi i64 [ 0, %row ], [ %j.next, %latch ]
  %sum = phi i32 [ %total, %row ], [ %sum.next, %latch ]
  %most = phi i32 [ -2147483648, %row ], [ %most.next, %latch ]
  %previous = phi i32 [ 0, %row ], [ %x, %latch ]
  %index = add nuw nsw i64 %base, %j
  %from = getelementptr inbounds i32, i32* %in, i64 %index
  %x = load i32, i32* %from, align 4
  %rises = icmp sgt i32 %x, %previous
  br i1 %rises, label %keep, label %latch
keep:
  %gap = sub i32 %x, %previous
  %to = getelementptr inbounds i32, i32* %out, i64 %index
  store i32 %gap, i32* %to, align 4
  br label %latch
latch:
  %gain = phi i32 [ %gap, %keep ], [ 1, %column ]
  %sum.next = add i32 %sum, %gain
  %higher = icmp sgt i32 %x, %most
  %most.next = select i1 %higher, i32 %x, i32 %most
  %j.next = add nuw nsw i64 %j, 1
  %j.done = icmp eq i64 %j.next, 64
  br i1 %j.done, label %row.end, label %column
row.end:
  %total.next = xor i32 %sum.next, %most.next
  %i.next = add nuw i64 %i, 1
  %i.more = icmp ult i64 %i.next, %rows
  br i1 %i.more, label %row, label %exit
exit:
  ret i32 %total.next
}
