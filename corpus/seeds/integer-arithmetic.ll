; Integer operations and the flags that every release has.
define i32 @integers(i32 %a, i32 %b, <2 x i7> %v) {
  %add = add nuw nsw i32 %a, %b
  %sub = sub nsw i32 %add, -2147483648
  %mul = mul nuw i32 %sub, u0xFF
  %udiv = udiv exact i32 %mul, 3
  %sdiv = sdiv i32 %udiv, s0x7F
  %urem = urem i32 %sdiv, %b
  %srem = srem i32 %urem, 7
  %shl = shl nsw i32 %srem, 1
  %lshr = lshr exact i32 %shl, 1
  %ashr = ashr i32 %lshr, 31
  %and = and i32 %ashr, %a
  %or = or i32 %and, undef
  %xor = xor i32 %or, poison
  %lanes = add <2 x i7> %v, <i7 1, i7 -1>
  %wide = mul i256 340282366920938463463374607431768211456, 3
  %frozen = freeze i32 %xor
  ret i32 %frozen
}
