/* The grammar's intrinsics: those that LLVM's verifier treats specially, and retired ones that its parser upgrades. */
#include "mutate/text/grammar.h"

/* clang-format off */
const Rule rules_of_intrinsics[] = {
    RULE(intrinsic,
        "$general_intrinsic|$general_intrinsic|$general_intrinsic|experimental.$experimental_intrinsic|"
        "vp.$predicated_intrinsic|experimental.constrained.$constrained_intrinsic|x86.$intel_intrinsic|"
        "x86.avx512.$masked_intrinsic|$target_intrinsic|$target_intrinsic"),
    RULE(general_intrinsic,
        "ctlz|cttz|ctpop|abs|bswap|fshl|smax|scmp|ucmp|sadd.with.overflow|smul.fix|sdiv.fix.sat|fptosi.sat|lround|"
        "llrint|is.fpclass|fptrunc.round|ldexp|powi|convert.to.fp16|convert.from.fp16|flt.rounds|memcpy|memmove|"
        "memset|memcpy.inline|memcpy.element.unordered.atomic|lifetime.start|lifetime.end|invariant.start|"
        "invariant.end|invariant.group.barrier|launder.invariant.group|objectsize|prefetch|assume|"
        "expect.with.probability|annotation|var.annotation|ptr.annotation|ptrmask|threadlocal.address|"
        "thread.pointer|stackprotector|stackprotectorcheck|stacksave|stackrestore|va_start|va_copy|frameaddress|"
        "gcroot|gcread|gcwrite|init.trampoline|localescape|localrecover|eh.exceptioncode|eh.exceptionpointer|"
        "eh.typeid.for|read_register|type.test|type.checked.load|load.relative|icall.branch.funnel|"
        "callbr.landingpad|call.preallocated.setup|call.preallocated.arg|call.preallocated.teardown|dbg.value|"
        "dbg.declare|dbg.addr|dbg.assign|dbg.label|coro.id|coro.id.async|coro.id.retcon|coro.begin|coro.end|"
        "coro.end.async|coro.suspend|masked.load|masked.store|masked.gather|masked.scatter|masked.expandload|"
        "masked.compressstore|get.active.lane.mask|get.dynamic.area.offset|matrix.multiply|matrix.transpose|"
        "matrix.column.major.load|matrix.column.major.store|vector.reduce.add|vector.reduce.fadd|vector.reduce.fmax|"
        "vector.insert|vector.extract|vector.splice|vector.splice.left|vector.interleave2|vector.partial.reduce.add|"
        "stepvector|vscale|preserve.array.access.index|preserve.struct.access.index|instrprof.increment|objc.retain|"
        "objc.retainAutoreleasedReturnValue|ptrauth.sign|reloc.none|allow.runtime.check|fake.use|donothing|"
        "structured.gep"),
    RULE(experimental_intrinsic,
        "guard|deoptimize|gc.statepoint|gc.result|gc.relocate|gc.get.pointer.base|gc.get.pointer.offset|stackmap|"
        "patchpoint|patchpoint.void|noalias.scope.decl|convergence.entry|convergence.anchor|convergence.loop|"
        "widenable.condition|get.vector.length|cttz.elts|stepvector|vp.splice|vp.strided.load|vector.insert|"
        "vector.extract|vector.reverse|vector.splice|vector.interleave2|vector.deinterleave2|vector.reduce.add|"
        "vector.reduce.fmax|vector.reduce.v2.fadd|vector.partial.reduce.add|vector.match|memset.pattern"),
    RULE(predicated_intrinsic,
        "add|fcmp|icmp|trunc|zext|fptosi|ptrtoint|inttoptr|is.fpclass|load|store|gather|scatter|select|merge|"
        "reduce.add|lrint"),
    RULE(constrained_intrinsic, "fadd|fma|fcmp|fcmps|fptosi|uitofp|fptrunc|fpext|lrint|llround|powi|sqrt"),
    RULE(intel_intrinsic,
        "rdtscp|addcarry.u32|addcarryx.u64|subborrow.u64|seh.recoverfp|sse.add.ss|sse.sqrt.ss|sse.storeu.ps|"
        "sse.cvtsi2ss|sse2.padds.b|sse2.pmaxs.w|sse2.pmulu.dq|sse2.pcmpeq.b|sse2.psll.dq|sse2.psrl.dq.bs|"
        "sse2.pshuf.d|sse2.pshufl.w|sse2.cvtdq2pd|sse2.storel.dq|sse41.ptestc|sse41.insertps|sse41.dppd|"
        "sse41.mpsadbw|sse41.pblendw|sse41.pmovsxbd|sse41.movntdqa|sse42.crc32.64.8|sse4a.movnt.sd|ssse3.pabs.b.128|"
        "avx.vinsertf128.ps.256|avx.vextractf128.pd.256|avx.vbroadcast.ss|avx.vbroadcastf128.ps.256|"
        "avx.vperm2f128.ps.256|avx.vpermil.pd|avx.movnt.dq.256|avx2.pbroadcastb.128|avx2.vperm2i128|fma.vfmadd.ps|"
        "fma.vfmsub.ss|fma.vfmsubadd.pd|fma4.vfmadd.ss|xop.vpcomb|xop.vpcomltub|xop.vpcmov|xop.vprotb|"
        "xop.vpermil2pd|xop.vfrcz.ss|vcvtph2ps.128|avx512bf16.cvtne2ps2bf16.128|avx512bf16.dpbf16ps.256"),
    RULE(masked_intrinsic,
        "kand.w|knot.w|kunpck.bw|kortestz.w|cvtb2mask.128|cvtmask2d.256|broadcastmb.128|ptestm.d.512|psll.dq.512|"
        "prol.d.128|vpshld.q.256|vpdpbusd.128|vpdpwssd.512|mask.add.ps.512|mask.and.pd.128|mask.padd.d.128|"
        "mask.pcmpeq.b.128|mask.cmp.b.256|mask.cmp.pd.512|mask.ucmp.w.128|mask.fpclass.ps.128|mask.loadu.d.512|"
        "mask.store.ss|mask.storeu.q.256|mask.expand.load.d.128|mask.compress.store.pd.256|mask.compress.b.128|"
        "mask.move.sd|mask.movddup.128|mask.palignr.128|mask.valign.d.512|mask.perm.df.256|mask.shuf.ps.128|"
        "mask.shuf.i32x4|mask.punpckhd.q.128|mask.psll.d.128|mask.psrav8.si|mask.pmov.qd.256|mask.cvtdq2ps.512|"
        "mask.max.ps.128|mask.pshuf.b.128|mask.pternlog.d.128|mask.vpermt2var.d.128|mask.vpmadd52h.uq.128|"
        "mask.broadcastf32x4.256|mask.insertf32x4.256|mask.vextractf64x4.512|mask.lzcnt.d.128|mask.sqrt.pd.512|"
        "mask3.vfmadd.sd|maskz.vfmaddsub.ps.512"),
    RULE(target_intrinsic,
        "arm.rbit|arm.thread.pointer|arm.ldrex|arm.strex|arm.neon.vclz|arm.neon.vcnt|arm.neon.vld1|arm.neon.vst2|"
        "arm.neon.vst3lane|arm.neon.vqadds|arm.neon.bfdot.v2f32.v8i8|arm.neon.bfmmla.v4f32.v16i8|arm.mve.vctp64|"
        "arm.mve.vldr.gather.base.predicated.v2i64.v2i64.v4i1|arm.cde.vcx1q.predicated.v2i64.v4i1|aarch64.ldxr|"
        "aarch64.stlxr|aarch64.prefetch|aarch64.neon.addp|aarch64.neon.frintn|aarch64.neon.bfcvt|"
        "aarch64.neon.bfcvtn2|aarch64.sve.ld2.nxv8i32|aarch64.sve.tuple.get|aarch64.sve.tuple.set|"
        "aarch64.sve.tuple.create2|aarch64.sve.bfdot.lane|aarch64.sve.fcvt.bf16f32|aarch64.sve.addqv|"
        "amdgcn.alignbit|amdgcn.atomic.inc|amdgcn.ds.fadd|amdgcn.global.atomic.fmin|amdgcn.flat.atomic.fadd|"
        "amdgcn.ldexp|amdgcn.kill|amdgcn.cs.chain|amdgcn.call.whole.wave|amdgcn.init.exec.from.input|"
        "amdgcn.set.inactive.chain.arg|amdgcn.s.prefetch.data|amdgcn.mfma.scale.f32.16x16x128.f8f6f4|"
        "amdgcn.wmma.i32.16x16x64.iu8|nvvm.abs.i|nvvm.abs.bf16|nvvm.fabs.f|nvvm.brev32|nvvm.clz.ll|nvvm.popc.ll|"
        "nvvm.h2f|nvvm.max.i|nvvm.fma.rn.bf16x2|nvvm.fmax.nan.bf16|nvvm.rotate.b32|nvvm.rotate.right.b64|"
        "nvvm.swap.lo.hi.b64|nvvm.bitcast.f2i|nvvm.ptr.gen.to.global|nvvm.ldg.global.i|nvvm.atomic.load.add.f32.p0|"
        "nvvm.atomic.load.inc.32.p0|nvvm.barrier0|nvvm.barrier0.popc|nvvm.bar.sync|nvvm.barrier.sync.cnt|"
        "nvvm.mapa.shared.cluster|nvvm.cp.async.bulk.global.to.shared.cluster|nvvm.cp.async.bulk.tensor.g2s.tile.2d|"
        "nvvm.setmaxnreg.inc.sync.aligned.u32|riscv.aes32dsi|riscv.sm4ks|riscv.sha256sig0|riscv.sm3p0|riscv.zip|"
        "riscv.clmul|wasm.fma|wasm.laneselect|wasm.dot.i8x16.i7x16.signed|wasm.throw"),
    RULE(overload, ".i32|.i64|.f32|.p0|.p0i8|.v4i32|.v2f64|.nxv4i32|.p0.p0.i64|.v4i32.p0"),
    RULE(intrinsic_result, "i32|i64|i1|ptr|float|token|$vector|$vector|$vector|$aggregate|$scalar"),
    RULE(intrinsic_type, "i32|i32|i64|i1|i8|ptr|ptr|float|$vector|$vector|$vector|token|metadata|$type"),
    RULE(, ""),
};
/* clang-format on */
