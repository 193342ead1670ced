; A ThinLTO summary.
@v = global i32 0
define void @f() {
  ret void
}
^0 = module: (path: "summary.o", hash: (1, 2, 3, 4, 5))
^1 = gv: (name: "v", summaries: (variable: (module: ^0, flags: (linkage: external, notEligibleToImport: 0, live: 1, dsoLocal: 0), varFlags: (readonly: 1, writeonly: 0, constant: 0))))
^2 = gv: (name: "f", summaries: (function: (module: ^0, flags: (linkage: external, visibility: default, live: 0), insts: 1, funcFlags: (readNone: 1, noRecurse: 1), calls: ((callee: ^3, hotness: hot)), refs: (readonly ^1))))
^3 = gv: (guid: 42)
^4 = typeid: (name: "kind", summary: (typeTestRes: (kind: allOnes, sizeM1BitWidth: 7)))
^5 = flags: 8
^6 = blockcount: 1
