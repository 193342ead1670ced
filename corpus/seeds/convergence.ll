; Tokens that control convergence.
declare void @barrier() convergent
define void @kernel(i1 %c) convergent {
entry:
  %outer = call token @llvm.experimental.convergence.entry()
  br label %loop
loop:
  %inner = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %outer) ]
  call void @barrier() [ "convergencectrl"(token %inner) ]
  br i1 %c, label %loop, label %exit
exit:
  %anchor = call token @llvm.experimental.convergence.anchor()
  call void @barrier() [ "convergencectrl"(token %anchor) ]
  ret void
}
