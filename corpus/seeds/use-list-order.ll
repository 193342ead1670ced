; Directives that order the uses of values and blocks.
@g = global i32 0
@a = global i32* @g
@b = global i32* @g
define i32 @f(i32 %x, i1 %c) {
entry:
  %y = add i32 %x, %x
  %z = mul i32 %y, %x
  br i1 %c, label %side, label %exit
side:
  br label %exit
exit:
  ret i32 %z
  uselistorder i32 %x, { 2, 0, 1 }
}
uselistorder i32* @g, { 1, 0 }
uselistorder_bb @f, %exit, { 1, 0 }
