define void @f(ptr noalias %arg) {
entry:
  store i64 0, ptr %arg, align 8
  call void @unknown.raise.i1(i1 true)
  %gep = getelementptr i8, ptr %arg, i64 8
  store i64 0, ptr %gep, align 8
  ret void
}

declare void @unknown.raise.i1(i1)
