; phistress 0.1.0: phistress mutate - --mode valid --only compute-integers --steps 2 --seed 611971570096
; mutations: compute-integers compute-integers
; Made by phistress 0.1.0: phistress gen --shape mixed --seed 611971570094 --phis 2 --blocks 4 --with odd-ints --without half,bfloat,funclets
; Features: scale,odd-ints,floats,irreducible,critical-edges,attributes
; @main returns 0 if it computes the expected checksum, and 42 if not.

@trace = global i32 0, align 4
@inputs = global [20 x i32] [i32 -1286652135, i32 868513801, i32 53766027, i32 667228394, i32 1297226856, i32 -1572871056, i32 1128755565, i32 667463434, i32 -905322518, i32 1497440894, i32 683017252, i32 -1948406074, i32 78113882, i32 411111457, i32 2066279565, i32 -882663361, i32 982320387, i32 -826342101, i32 1262692267, i32 -724371053], align 4

define i32 @climb(i32 %key, i32 %a) noinline nounwind minsize optsize {
entry:
  %add = add i32 %a, 103
  %add1 = add i32 %key, 63
  %and = and i32 %key, 131072
  %icmp = icmp eq i32 %and, 0
  br i1 %icmp, label %left, label %right

right:
  %new = trunc i32 %and to i16
  %new1 = add i16 0, -1
  %new2 = xor i16 0, %new1
  %new3 = add i16 %new2, %new
  %new4 = sext i16 %new3 to i32
  %new5 = sext i16 %new to i32
  %new6 = add i32 %new4, %new5
  %new7 = add i32 %new6, 1
  %new8 = ashr i32 %new7, 1
  %new9 = trunc i32 %new8 to i16
  %new10 = add i16 %new9, -1
  %new11 = xor i16 %new9, %new10
  %new12 = add i16 %new11, %new3
  br label %rung

left:
  %add2 = add i32 %add, 117
  %new13 = add i16 -28603, 127
  %new14 = sext i16 %new13 to i64
  %new15 = zext i32 %add2 to i64
  %new16 = icmp slt i64 %new14, %new15
  %new17 = sext i1 %new16 to i64
  %new18 = and i64 %new17, %new14
  %new19 = trunc i64 %new18 to i16
  br label %rung

rung:
  %rail0. = phi i32 [ %add1, %right ], [ %add2, %left ]
  %rail1. = phi i32 [ %add, %right ], [ %add1, %left ]
  %new.phi = phi i16 [ %new12, %right ], [ %new19, %left ]
  %load = load i32, ptr @trace, align 4
  %mul = mul i32 %load, 31
  %xor = xor i32 %mul, %rail0.
  %mul3 = mul i32 %xor, 5
  %add4 = add i32 %mul3, %rail1.
  %new20 = zext i32 %add4 to i33
  %new21 = xor i33 %new20, 1
  %new22 = or i33 %new21, %new21
  %new23 = trunc i33 %new22 to i32
  %new24 = trunc i32 %new23 to i16
  %new25 = add i16 %new.phi, %new24
  %new26 = zext i16 %new25 to i32
  %new27 = trunc i32 %new26 to i8
  %new28 = add i8 %new27, -1
  %new29 = xor i8 %new27, %new28
  %new30 = add i8 %new29, %new27
  %new31 = sext i8 %new30 to i32
  %new32 = trunc i32 %new31 to i16
  %new33 = trunc i32 %add1 to i16
  %new34 = icmp sle i16 %new25, %new33
  %new35 = sext i1 %new34 to i16
  %new36 = and i16 %new35, %new32
  %new37 = sext i16 %new36 to i24
  %new38 = add i24 %new37, %new37
  %new39 = trunc i24 %new38 to i16
  %new40 = add i16 %new39, -1
  %new41 = srem i16 %new40, 9
  %new42 = shl i16 %new41, 8
  %new43 = lshr i16 -1, 8
  %new44 = or i16 %new42, %new43
  %new45 = sext i16 %new44 to i32
  store i32 %new45, ptr @trace, align 4
  ret i32 %key
}

define i32 @main() noinline nounwind {
entry:
  %sum.slot = alloca i32, align 4
  %index.slot = alloca i32, align 4
  store i32 0, ptr %sum.slot, align 4
  store i32 0, ptr %index.slot, align 4
  br label %rows

rows:
  %index = load volatile i32, ptr %index.slot, align 4
  %0 = getelementptr i32, ptr @inputs, i32 %index
  %input = load volatile i32, ptr %0, align 4
  %1 = add i32 %index, 10
  %2 = getelementptr i32, ptr @inputs, i32 %1
  %input1 = load volatile i32, ptr %2, align 4
  %result = call i32 @climb(i32 %input, i32 %input1)
  %sum = load i32, ptr %sum.slot, align 4
  %3 = lshr i32 %sum, 15
  %4 = xor i32 %sum, %3
  %5 = mul i32 %4, 16777619
  %6 = add i32 %5, %result
  store i32 %6, ptr %sum.slot, align 4
  %next = add i32 %index, 1
  store i32 %next, ptr %index.slot, align 4
  %7 = icmp ult i32 %next, 10
  br i1 %7, label %rows, label %done

done:
  %8 = load i32, ptr @trace, align 4
  %sum2 = load i32, ptr %sum.slot, align 4
  %9 = lshr i32 %sum2, 15
  %10 = xor i32 %sum2, %9
  %11 = mul i32 %10, 16777619
  %12 = add i32 %11, %8
  store i32 %12, ptr %sum.slot, align 4
  %checksum = load i32, ptr %sum.slot, align 4
  %checksum.ok = icmp eq i32 %checksum, 1418519569
  %status = select i1 %checksum.ok, i32 0, i32 42
  ret i32 %status
}
