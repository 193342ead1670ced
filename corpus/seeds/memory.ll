; Stack slots, loads, stores and addressing.
%pair = type { i32, [4 x i16] }
define i16 @memory(i32 %n, %pair* %p, <2 x i32*> %lanes, <2 x i64> %index) {
  %slot = alloca %pair, align 16
  %many = alloca i8, i32 %n, align 1, addrspace(0)
  %whole = load volatile %pair, %pair* %p, align 4
  store %pair %whole, %pair* %slot
  store volatile i8 1, i8* %many, align 1, !nontemporal !0
  %field = getelementptr inbounds %pair, %pair* %slot, i64 0, i32 1, i32 %n
  %each = getelementptr i32, <2 x i32*> %lanes, <2 x i64> %index
  %value = load i16, i16* %field, align 2
  ret i16 %value
}
!0 = !{i32 1}
