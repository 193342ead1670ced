; The Objective-C runtime's calls, old and new.
declare ptr @make()
declare ptr @llvm.objc.retainAutoreleasedReturnValue(ptr)
declare ptr @objc_retain(ptr)
declare void @clang.arc.use(...)
define void @f(ptr %a, ptr %b) {
  %object = call ptr @make() [ "clang.arc.attachedcall"(ptr @llvm.objc.retainAutoreleasedReturnValue) ]
  %kept = call ptr @objc_retain(ptr %object)
  call void (...) @clang.arc.use(ptr %kept)
  call void @llvm.assume(i1 true) [ "separate_storage"(ptr %a, ptr %b) ]
  ret void
}
!llvm.module.flags = !{!0, !1, !2}
!0 = !{i32 1, !"Objective-C Image Info Version", i32 0}
!1 = !{i32 1, !"Objective-C Image Info Section", !"__DATA, __objc_imageinfo"}
!2 = !{i32 4, !"Objective-C Garbage Collection", i32 83953408}
