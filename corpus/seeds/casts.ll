; Every cast.
define i8 addrspace(1)* @casts(i64 %a, <2 x i32> %v) {
  %narrow = trunc i64 %a to i16
  %zero = zext i16 %narrow to i32
  %sign = sext <2 x i32> %v to <2 x i64>
  %u = uitofp i32 %zero to float
  %s = sitofp <2 x i64> %sign to <2 x double>
  %ext = fpext float %u to fp128
  %cut = fptrunc fp128 %ext to half
  %ui = fptoui half %cut to i8
  %si = fptosi <2 x double> %s to <2 x i1>
  %bits = bitcast <2 x i32> %v to i64
  %p = inttoptr i64 %bits to i8*
  %n = ptrtoint i8* %p to i128
  %far = addrspacecast i8* %p to i8 addrspace(1)*
  ret i8 addrspace(1)* %far
}
