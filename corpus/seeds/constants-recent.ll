; Signed pointers, ranges of a vtable and references to functions.
@vtable = constant { [3 x ptr] } zeroinitializer
@entry = global ptr getelementptr inbounds inrange(-8, 16) ({ [3 x ptr] }, ptr @vtable, i32 0, i32 0, i32 1)
@signed = global ptr ptrauth (ptr @f, i32 0, i64 1234, ptr @signed)
@plain = global ptr ptrauth (ptr @vtable, i32 2)
@local = global ptr dso_local_equivalent @f
@raw = global ptr no_cfi @f
@address = global i64 ptrtoaddr (ptr @f to i64)
define void @f(ptr %p, i64 %d) {
  call void %p() [ "ptrauth"(i32 0, i64 %d) ]
  call void %p() [ "kcfi"(i32 42) ]
  ret void
}
