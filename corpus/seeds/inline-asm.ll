; Inline assembly with each kind of constraint.
define i32 @assembly(i32 %x, i32* %p) {
  call void asm sideeffect alignstack inteldialect "nop", "~{memory},~{dirflag}"()
  %a = call i32 asm "add $1, $0", "=r,ri,0"(i32 %x, i32 1)
  %b = call { i32, i8 } asm "cmp ${2:k}, $0", "=&{ax},={@ccz},%r|m,r|r"(i32 %a, i32 %x), !srcloc !0
  call void asm sideeffect unwind "incl $0", "=*m,*m,^Yz"(i32* elementtype(i32) %p, i32* elementtype(i32) %p, float 0.0)
  ret i32 %a
}
!0 = !{i64 12}
