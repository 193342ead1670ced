; Attributes of functions that every release has.
declare void @a() alwaysinline cold convergent mustprogress nobuiltin nocf_check noduplicate nofree
declare void @b() noinline optnone noimplicitfloat nomerge nonlazybind noprofile norecurse noredzone noreturn
declare void @c() minsize optsize hot inlinehint nosync nounwind willreturn speculatable readnone
declare void @d() naked returns_twice safestack shadowcallstack ssp uwtable null_pointer_is_valid optforfuzzing
declare void @e() sanitize_address sanitize_hwaddress sanitize_memory sanitize_memtag sanitize_thread sspreq
declare void @f() unnamed_addr jumptable speculative_load_hardening sspstrong strictfp nosanitize_coverage
declare i8* @g(i32, i64) allocsize(0, 1) vscale_range(1, 16) alignstack(4) inaccessiblememonly
declare void @h(i8*) argmemonly readonly disable_sanitizer_instrumentation nocallback
define void @caller() {
  call void @a() builtin
  ret void
}
