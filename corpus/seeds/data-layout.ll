; A data layout with most kinds of field, and assembly at the top level.
target datalayout = "E-m:o-p:32:32:64:32-p7:160:256:256:32-i1:8:16-i64:64-f80:128-v128:64:128-a:0:32-Fn8-n8:16:32-ni:7-S64-P1-A5-G2"
target triple = "armebv7-apple-ios7.0-macho"
module asm ".globl start"
module asm "start: nop"
@g = addrspace(2) global i8 0
define void @f() addrspace(1) {
  %slot = alloca i32, addrspace(5)
  call addrspace(1) void @f()
  ret void
}
