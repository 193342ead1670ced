; Syntax from LLVM 2.0 to 3.6. Upgraded, @main returns 0.
target datalayout = "e-a0:0:64-s0:64:64-S0"
deplibs = [ "m" ]
	type { i32, float }
%Binary = type i32 (i32, i32)
%box = type { %Cell }
%Cell = type i32*
%list = type { i32, \2* }

internal constant [2 x i32] [ i32 3, i32 4 ]
@started = linker_private hidden global i32 0, align 0
@far = addrspace(1) unnamed_addr global i32 5
@same = alias internal i32* @started
@llvm.global_ctors = appending global [1 x { i32, void ()* }] [ { i32, void ()* } { i32 65535, void ()* @start } ]

define void @start()
begin
	volatile store i32 1, i32* @started
	ret void
end

define i32 @sum(i32 %a, i32 %b) {
	"the sum" = add i32 %a, %b		; <i32> [#uses=1]
	ret i32 %"the sum"
}

define i8 @narrow(i8 zext %x) sext {
	ret i8 %x
}

define { i32, float } @two(%0* byval %in) {
	%place = getelementptr %0* %in, i32 0, i32 1
	%f = load float* %place
	%g = mul float %f, 2.000000e+00
	ret i32 6, float %g
}

define void @throw() {
	unwind
}

define i32 @guarded() {
	%x = invoke i32 @sum(i32 1, i32 1) to label %fine unwind label %pad
fine:
	ret i32 %x
pad:
	%e = landingpad { i8*, i32 } personality i8* bitcast (i32 (...)* @__gxx_personality_v0 to i8*) cleanup
	resume { i8*, i32 } %e
}

define i32 @main() {
entry:
	%cell = malloc i32, i32 2
	%bytes = bitcast %Cell %cell to i8*
	call void @llvm.memcpy.i32(i8* %bytes, i8* bitcast ([2 x i32]* @0 to i8*), i32 8, i32 4)
	%three = volatile load %Cell %cell, !dbg !0
	call void @llvm.dbg.value(metadata !{i32 %three}, i64 0, metadata !0), !dbg !0
	%four = load i32* getelementptr ([2 x i32]* @0, i32 0, i32 1), !tbaa !1
	%was = cmpxchg i32* %cell, i32 3, i32 9 acq_rel
	call void @llvm.prefetch(i8* %bytes, i32 0, i32 3)
	free i32* %cell
	%seven = call %Binary* @sum(i32 %three, i32 %four)
	%ten = invoke i32 (i32, i32)* @sum(i32 %seven, i32 %was) to label %join unwind label %join.caught
join.caught:
	ret i32 1
join:
	%one = phi i32 [ zext (i1 icmp ne (i32* @started, i32* null) to i32), %entry ]
	%pair = alloca %0
	store %0 { i32 0, float 1.500000e+00 }, %0* %pair
	%both = call { i32, float } @two(%0* byval %pair)
	%six = getresult { i32, float } %both, 0
	%real = getresult { i32, float } %both, 1
	%whole = fptosi float %real to i32
	%byte = call i8 @narrow(i8 2 zext) sext
	zext i8 %byte to i32
	%five = load i32 addrspace(1)* @far
	%ran = load i32* @same
	%t1 = add i32 %ten, %one
	%t2 = add i32 %t1, %six
	%t3 = add i32 %t2, %whole
	%t4 = add i32 %t3, %0
	%t5 = add i32 %t4, %five
	%t6 = add i32 %t5, %ran
	%status = sub i32 %t6, 28
	ret i32 %status
}

declare void @llvm.memcpy.i32(i8*, i8*, i32, i32) nounwind
declare void @llvm.dbg.value(metadata, i64, metadata) nounwind readnone
declare void @llvm.prefetch(i8*, i32, i32)
declare i32 @__gxx_personality_v0(...)

!llvm.dbg.sp = !{!0}
!0 = metadata !{i32 3, i32 1, metadata !2, null}
!1 = metadata !{metadata !"int", metadata !2}
!2 = metadata !{metadata !"Simple C/C++ TBAA", null}
