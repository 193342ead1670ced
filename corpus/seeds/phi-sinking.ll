; Like operations on each arm of a join, and a phi of stack slots.
define float @arms(i32 %key, float %x, float %y, i1 %c) {
entry:
  %left = alloca float
  %right = alloca float
  store float %x, float* %left
  store float %y, float* %right
  switch i32 %key, label %join [ i32 1, label %one
                                 i32 2, label %two
                                 i32 5, label %three ]
one:
  %one.a = fmul float %x, 2.0
  %one.b = fmul float %y, 3.0
  store float %one.a, float* %left
  br label %join
two:
  %two.a = fmul float %x, 4.0
  %two.b = fmul float %y, 5.0
  store float %two.a, float* %left
  br i1 %c, label %join, label %three
three:
  %three.a = phi float [ %y, %entry ], [ %two.b, %two ]
  br label %join
join:
  %a = phi float [ %x, %entry ], [ %one.a, %one ], [ %two.a, %two ], [ %three.a, %three ]
  %b = phi float [ %y, %entry ], [ %one.b, %one ], [ %two.b, %two ], [ %x, %three ]
  %slot = phi float* [ %left, %entry ], [ %right, %one ], [ %left, %two ], [ %right, %three ]
  %known = phi i1 [ false, %entry ], [ true, %one ], [ %c, %two ], [ false, %three ]
  %loaded = load float, float* %slot
  br i1 %known, label %add, label %exit
add:
  %sum = fadd float %a, %b
  br label %exit
exit:
  %r = phi float [ %loaded, %join ], [ %sum, %add ]
  ret float %r
}
