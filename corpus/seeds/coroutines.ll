; A coroutine that suspends once.
define ptr @counter(ptr %memory) presplitcoroutine {
entry:
  %promise = alloca i32
  %id = call token @llvm.coro.id(i32 0, ptr %promise, ptr @counter, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %handle = call ptr @llvm.coro.begin(token %id, ptr %memory)
  %save = call token @llvm.coro.save(ptr %handle)
  %state = call i8 @llvm.coro.suspend(token %save, i1 false)
  switch i8 %state, label %end [ i8 1, label %free ]
free:
  %frame = call ptr @llvm.coro.free(token %id, ptr %handle)
  br label %end
end:
  call void @llvm.coro.end(ptr %handle, i1 false, token none)
  ret ptr %handle
}
