declare i32 @__gxx_personality_v0(...)

define i4 @f() personality ptr @__gxx_personality_v0 {
entry:
  %invoke = invoke i4 @unknown.get.i4.i4(i4 1) to label %bb1 unwind label %bb

bb:
  %landingpad = landingpad { ptr, i32 } catch ptr null
  ret i4 2

bb1:
  %phi = phi i4 [ %invoke, %entry ]
  ret i4 %phi
}

declare i4 @unknown.get.i4.i4(i4)
