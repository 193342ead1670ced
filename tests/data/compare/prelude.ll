@g = global i8 0
@h = global i8 0
@word = global i32 0, align 4
@table = constant [4 x i8] c"\01\02\03\04"
declare void @unknown()
declare void @other()
declare void @use(i8)
declare void @escape(ptr)
declare i8 @get()
declare ptr @get_pointer()
declare i8 @pure(i8) memory(none) nounwind willreturn
declare i8 @reader() memory(read) nounwind willreturn
declare void @returns() nounwind willreturn
declare void @unwinds() willreturn
declare void @stalls() nounwind
declare i32 @personality(...)
declare noalias ptr @malloc(i64)
declare void @free(ptr)
declare i64 @strlen(ptr)
