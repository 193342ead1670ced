; Exceptions in the Windows style, nested.
declare i32 @__CxxFrameHandler3(...)
declare void @work(i32)
declare i32 @llvm.eh.exceptioncode(token)
define void @try() personality i32 (...)* @__CxxFrameHandler3 {
entry:
  invoke void @work(i32 0) to label %done unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %first, label %second] unwind label %outer
first:
  %catch = catchpad within %switch [i8* null, i32 64, i8* null]
  %code = call i32 @llvm.eh.exceptioncode(token %catch)
  invoke void @work(i32 %code) [ "funclet"(token %catch) ] to label %leave unwind label %inner
leave:
  catchret from %catch to label %done
second:
  %other = catchpad within %switch []
  unreachable
inner:
  %nested = cleanuppad within %catch [i32 1]
  cleanupret from %nested unwind label %outer
outer:
  %from = phi i32 [ 1, %dispatch ], [ 2, %inner ]
  %cleanup = cleanuppad within none []
  call void @work(i32 %from) [ "funclet"(token %cleanup) ]
  cleanupret from %cleanup unwind to caller
done:
  ret void
}
