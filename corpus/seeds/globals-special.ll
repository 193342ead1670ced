; Variables that LLVM gives a meaning.
@data = global i8 0
@llvm.used = appending global [1 x i8*] [i8* @data], section "llvm.metadata"
@llvm.compiler.used = appending global [1 x i8*] [i8* bitcast (void ()* @start to i8*)], section "llvm.metadata"
@llvm.global_ctors = appending global [1 x { i32, void ()*, i8* }] [{ i32, void ()*, i8* } { i32 65535, void ()* @start, i8* @data }]
@llvm.global_dtors = appending global [0 x { i32, void ()*, i8* }] zeroinitializer
define internal void @start() {
  ret void
}
