define i8 @f(ptr %arg) {
entry:
  %load = load i8, ptr %arg, align 1
  %and = and i8 -1, %load
  %gep = getelementptr i8, ptr %arg, i8 1
  %load1 = load i8, ptr %gep, align 1
  %sub = sub i8 0, %load1
  %and1 = and i8 %and, 2
  %and2 = and i8 %sub, 7
  %add = add i8 %and1, %and2
  ret i8 %add
}
