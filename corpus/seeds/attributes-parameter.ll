; Attributes of parameters and results.
%s = type { i32, i32 }
declare zeroext i8 @a(i8 signext, i32 inreg, i32 noundef)
declare noalias nonnull align 8 dereferenceable(16) i8* @b(i8* returned, i8* nest, i8* dereferenceable_or_null(4))
declare void @c(%s* noalias sret(%s) align 4, %s* byval(%s), %s* byref(%s), i8* nocapture readonly, i8* nofree writeonly)
declare void @d(i8* readnone, float alignstack(8), i32 "text"="value")
declare void @e(<{ %s }>* inalloca(<{ %s }>))
define void @caller(%s* %p) {
  %frame = alloca inalloca <{ %s }>
  call void @e(<{ %s }>* inalloca(<{ %s }>) %frame)
  %r = call zeroext i8 @a(i8 signext 1, i32 inreg 2, i32 noundef 3)
  call void @c(%s* sret(%s) %p, %s* byval(%s) align 8 %p, %s* byref(%s) %p, i8* null, i8* undef)
  ret void
}
