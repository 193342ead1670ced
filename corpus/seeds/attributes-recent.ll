; Attributes of recent releases.
declare range(i8 -1, 5) i8 @a(i32 range(i32 0, 9), i8 noext, float nofpclass(nan inf), <2 x half> nofpclass(nzero psub), double nofpclass(3))
declare void @b(ptr writable dead_on_unwind initializes((0, 4), (8, 12)), ptr dead_on_return, ptr captures(none))
declare ptr @c(ptr captures(address_is_null, ret: address, provenance), ptr captures(read_provenance)) memory(read, argmem: readwrite, inaccessiblemem: none, errnomem: write)
declare ptr @d(ptr allocptr, i64 allocalign) allockind("realloc,aligned,zeroed") "alloc-family"="malloc" allocsize(1)
declare void @e() uwtable(sync) fn_ret_thunk_extern nosanitize_bounds skipprofile optdebug nodivergencesource
declare void @f() sanitize_numerical_stability sanitize_realtime sanitize_type sanitize_alloc_token nocreateundeforpoison
declare void @g() presplitcoroutine coro_only_destroy_when_complete coro_elide_safe sanitize_realtime_blocking
