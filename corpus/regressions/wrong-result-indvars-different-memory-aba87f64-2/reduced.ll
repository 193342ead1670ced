declare void @unknown.raise.i64(i64) #0

define void @f(ptr %arg) {
entry:
  br label %bb

bb:
  %phi = phi i1 [ false, %entry ], [ true, %bb2 ]
  br i1 %phi, label %bb1, label %bb2

bb1:
  call void @unknown.raise.i64(i64 0)
  unreachable

bb2:
  store i64 0, ptr %arg, align 8
  br label %bb
}

attributes #0 = { memory(inaccessiblemem: readwrite) }
