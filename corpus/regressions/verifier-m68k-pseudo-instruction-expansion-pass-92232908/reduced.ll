define i32 @edit_line(i16 %arg, i32 %arg1, i1 %arg2) {
entry:
  br label %bb

bb:
  %sext = sext i16 %arg to i32
  %add = add i32 %arg1, %sext
  br i1 %arg2, label %bb, label %bb1

bb1:
  ret i32 %add
}
