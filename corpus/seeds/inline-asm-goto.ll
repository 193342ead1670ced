; Assembly that branches.
define i32 @jump(i32 %x) {
entry:
  %r = callbr i32 asm sideeffect "jz ${2:l}", "=r,0,!i,!i"(i32 %x) to label %next [label %taken, label %join]
next:
  callbr void asm "", ""() to label %join []
taken:
  %out = call i32 @llvm.callbr.landingpad.i32(i32 %r)
  br label %join
join:
  %v = phi i32 [ %r, %next ], [ %out, %taken ], [ 0, %entry ]
  ret i32 %v
}
