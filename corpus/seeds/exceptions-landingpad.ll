; Exceptions in the Itanium style.
@type = external constant i8
declare i32 @__gxx_personality_v0(...)
declare i32 @may.throw(i32)
declare i32 @llvm.eh.typeid.for(i8*)
declare void @llvm.donothing()
define i32 @try(i32 %x) personality i32 (...)* @__gxx_personality_v0 {
entry:
  %a = invoke i32 @may.throw(i32 %x) cold to label %next unwind label %pad
next:
  invoke void @llvm.donothing() to label %done unwind label %pad
pad:
  %where = phi i32 [ %x, %entry ], [ %a, %next ]
  %thrown = landingpad { i8*, i32 } cleanup catch i8* @type filter [1 x i8*] [i8* @type]
  %selector = extractvalue { i8*, i32 } %thrown, 1
  %wanted = call i32 @llvm.eh.typeid.for(i8* @type)
  %caught = icmp eq i32 %selector, %wanted
  br i1 %caught, label %done, label %again
again:
  resume { i8*, i32 } %thrown
done:
  %r = phi i32 [ %a, %next ], [ %where, %pad ]
  ret i32 %r
}
