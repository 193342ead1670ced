define i1 @f() {
entry:
  %add = add i8 -1, 1
  %cmp = icmp samesign ult i8 %add, 8
  ret i1 %cmp
}
