; Named, numbered, recursive, opaque, packed and function types.
%list = type { %list*, i32 }
%0 = type <{ i8, {}, [0 x i64] }>
%hidden = type opaque
%"with space" = type { %0, <8 x i1>, void (i32, ...)*, %hidden addrspace(3)* }
%number = type i33
@unknown = external global %hidden
@matrix = global [2 x [2 x %0]] zeroinitializer
@node = global %list { %list* @node, i32 1 }
declare %"with space" @make(%number, i8388608, x86_fp80, { <2 x %list*> })
declare token @llvm.call.preallocated.setup(i32)
