; Linkage, visibility, storage and placement of variables.
source_filename = "globals.c"
@0 = private unnamed_addr constant [4 x i8] c"a\0A\\\00", align 1
@a = internal thread_local global i32 1
@b = available_externally local_unnamed_addr constant i32 2
@c = linkonce hidden thread_local(localdynamic) global i32 3
@d = linkonce_odr protected thread_local(initialexec) global i32 4
@e = weak default dllexport thread_local(localexec) global i32 5
@f = weak_odr dso_local addrspace(1) externally_initialized global i32 6, section ".data.f", partition "part"
@g = common dso_preemptable global i32 0, align 4
@h = extern_weak global i32
@i = external dllimport global i32 #0
@"\01j k" = appending global [1 x i32*] [i32* @g], !type !0
attributes #0 = { "bss-section"=".zero" }
!0 = !{i64 0, !"kind"}
