; Constant expressions that every release has.
@x = global [4 x { i8, i32 }] zeroinitializer
@a = global i64 add nuw (i64 ptrtoint ([4 x { i8, i32 }]* @x to i64), i64 1)
@b = global i32 trunc (i64 sub (i64 ptrtoint (i64* @a to i64), i64 ptrtoint (i32* @b to i64)) to i32)
@c = global i64 xor (i64 ptrtoint (i64* @a to i64), i64 -1)
@d = global i8* inttoptr (i64 4096 to i8*)
@e = global i64 addrspace(2)* addrspacecast (i64* @a to i64 addrspace(2)*)
@f = global i32* getelementptr inbounds ([4 x { i8, i32 }], [4 x { i8, i32 }]* @x, i64 0, i64 2, i32 1)
@g = global i16 extractelement (<4 x i16> bitcast (i64 ptrtoint (i64* @a to i64) to <4 x i16>), i32 1)
@h = global <2 x i8> insertelement (<2 x i8> undef, i8 1, i32 0)
@i = global <2 x float> shufflevector (<2 x float> <float 1.0, float 2.0>, <2 x float> poison, <2 x i32> <i32 1, i32 0>)
@j = global <2 x i64*> getelementptr (i64, i64* @a, <2 x i64> <i64 0, i64 1>)
