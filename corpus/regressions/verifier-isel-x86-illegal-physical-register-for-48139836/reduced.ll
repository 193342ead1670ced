define void @count.5() {
entry:
  fence seq_cst
  ret void
}
