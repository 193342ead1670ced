; Phis of vectors, aggregates, floats, pointers and odd widths.
define double @kinds(i32 %n, <4 x i16> %v, i8* %p) {
entry:
  %skip = icmp slt i32 %n, 1
  br i1 %skip, label %exit, label %loop
loop:
  %i = phi i32 [ %n, %entry ], [ %left, %loop ]
  %flag = phi i1 [ true, %entry ], [ %flip, %loop ]
  %wide = phi i65 [ -1, %entry ], [ %shifted, %loop ]
  %lanes = phi <4 x i16> [ %v, %entry ], [ %turned, %loop ]
  %pair = phi { i8, double } [ { i8 1, double 0.5 }, %entry ], [ %updated, %loop ]
  %at = phi i8* [ %p, %entry ], [ %after, %loop ]
  %flip = xor i1 %flag, true
  %shifted = lshr i65 %wide, 3
  %turned = shufflevector <4 x i16> %lanes, <4 x i16> %v, <4 x i32> <i32 1, i32 2, i32 7, i32 0>
  %lane = extractelement <4 x i16> %lanes, i32 0
  %old = extractvalue { i8, double } %pair, 1
  %step = sitofp i16 %lane to double
  %new = fadd double %old, %step
  %updated = insertvalue { i8, double } %pair, double %new, 1
  %byte = trunc i65 %wide to i8
  %stored = select i1 %flag, i8 %byte, i8 0
  store i8 %stored, i8* %at
  %after = getelementptr inbounds i8, i8* %at, i32 1
  %left = add nsw i32 %i, -1
  %done = icmp eq i32 %left, 0
  br i1 %done, label %exit, label %loop
exit:
  %r = phi nsz double [ 0.0, %entry ], [ %old, %loop ]
  ret double %r
}
