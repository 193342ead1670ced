/* The grammar's types, constants, instructions and top-level entities. */
#include "mutate/text/grammar.h"

/* clang-format off */
const Rule rules_of_code[] = {
    /* Types */
    CLASS(scalar, "i32|i1|i8|i16|i64|i128|ptr|half|bfloat|float|double|fp128|x86_fp80|ppc_fp128"),
    RULE(int_type, "i32|i32|i64|i64|i1|i8|i16|i7|i65|i128|i4096"),
    RULE(float_type, "float|double|half|bfloat|fp128|x86_fp80|ppc_fp128"),
    RULE(pointer, "ptr|ptr|ptr addrspace($address_space)"),
    RULE(vector,
        "<4 x i32>|<2 x i64>|<4 x float>|<2 x double>|<16 x i8>|<4 x i1>|<$lanes x $scalar>|<2 x $pointer>|"
        "<vscale x 4 x $scalar>|<vscale x $lanes x i1>|<3 x $scalar>"),
    RULE(aggregate, "{}|[$count x $type]|[$limit x $type]|{ $type~, $type~ }|{ $type, $type }|<{ $type, $type }>"),
    RULE(odd_type,
        "token|void|label|metadata|x86_amx|x86_mmx|i8388608|$type ($type)|"
        "target(\"$target_type\"~, $type~~, $count~)|target(\"riscv.vector.tuple\", <vscale x 8 x i8>, $count)|"
        "target(\"spirv.Type\"~, $type~, $count, $count, $count)|target(\"spirv.Layout\", $type, $count)"),
    RULE(target_type,
        "aarch64.svcount|spirv.Image|spirv.IntegralConstant|spirv.Literal|spirv.Padding|spirv.Type|dx.RawBuffer|"
        "dx.Padding|riscv.vector.tuple|amdgcn.named.barrier|llvm.test.vectorelement|a"),
    RULE(type, "i32|$scalar|$scalar|$int_type|$pointer|$known_type|$known_type|$vector|$vector|$aggregate|$odd_type"),

    /* Constants */
    RULE(any, "poison|undef|zeroinitializer"),
    RULE(int_value,
        "0|$small|$number|$any|ptrtoint (ptr $pointer_value to $T)|ptrtoaddr (ptr $global to $T)|"
        "$int_expression ($T $int_value, $T $int_value)|trunc (i4096 ptrtoint (ptr $global to i4096) to $T)|"
        "extractelement (<2 x $T> <$T 1, $T $int_value>, $int_type $number)|ptrtoint (ptr $global to $T)"),
    RULE(int_expression, "add|sub|xor|add nsw|sub nuw"),
    RULE(pointer_value,
        "null|$global|$global|$any|inttoptr ($int_type $number to ptr)|"
        "getelementptr ~inbounds ~~nuw ~~inrange($small, $number) ~($type, ptr $pointer_value~, $index~~, $index~)|"
        "addrspacecast (ptr addrspace(1) $any to ptr)|blockaddress($function, $label)|"
        "dso_local_equivalent $function|null|$function|no_cfi $global|"
        "ptrauth (ptr $pointer_value, i32 $small~, i64 $number, ptr $pointer_value~)"),
    RULE(index,
        "i32 0|i32 $small|$int_type $number|<2 x i32> $any|<2 x i64> <i64 0, i64 $number>|"
        "<vscale x 2 x i32> splat (i32 $small)"),
    RULE(vector_value,
        "zeroinitializer|$any|splat ($constant)|bitcast ($constant to $T)|"
        "insertelement ($T $any, $constant, i32 $number)|shufflevector ($T $any, $T $any, <4 x i32> $mask)|"
        "getelementptr ($type, ptr $global, $index)|add ($T $any, $T $any)"),
    RULE(mask, "zeroinitializer|poison|<i32 0, i32 $small, i32 poison, i32 7>"),
    RULE(constant,
        "i32 0|i32 $small|i64 $number|i1 $truth|$int_type $number|ptr $pointer_value|ptr $global|float 1.0|"
        "double $real|$type $any|$vector $any|token none|i64 ptrtoint (ptr $pointer_value to i64)|"
        "[2 x i8] c\"a\\00\"|[1 x ptr] [ptr $pointer_value]|{ i32, ptr } { i32 $number, ptr $pointer_value }|"
        "<2 x ptr> <ptr $pointer_value, ptr $global>|<2 x i32> <i32 $number, i32 poison>|"
        "<vscale x 2 x i64> splat (i64 $number)"),
    RULE(value, "$constant|$operand|$operand"),
    RULE(argument, "$value|$value|$type $parameter_attribute $any|ptr $parameter_attribute $pointer_value"),
    RULE(parameter, "$type|$type $parameter_attribute|$pointer $parameter_attribute~ $parameter_attribute~"),

    /* Instructions */
    RULE(bundles,
        "[ \"$bundle_tag\"() ]|[ \"$bundle_tag\"($value~, $value~~, $value~)~, \"$bundle_tag\"($value)~ ]|"
        "[ \"$bundle_tag\"(ptr $pointer_value~, i64 $number~) ]"),
    RULE(scope_of_sync, "syncscope(\"singlethread\")|syncscope($string)"),
    RULE(instruction,
        "%v$N = freeze $value|%v$N = $int_binary $int_type $small, $number|"
        "%v$N = $float_binary ~$fast_math ~$float_type $any, $any|%v$N = $int_binary $V $any, $any|"
        "%v$N = fneg $value|%v$N = $cast $value to $type|%v$N = icmp $int_predicate $value, $any|"
        "%v$N = fcmp $float_predicate $float_type $any, $any|%v$N = select ~$fast_math ~i1 $truth, $T $any, $T $any|"
        "%v$N = phi $T [ $any, $label ]~, [ $any, $label ]~|"
        "%v$N = alloca ~inalloca ~~swifterror ~$type~, $value~~, align $power~~, addrspace($address_space)~|"
        "%v$N = load ~volatile ~$type, ptr $pointer_value~, align $power~~, $attachment~|"
        "%v$N = load atomic $type, ptr $pointer_value ~$scope_of_sync ~$ordering, align $power|"
        "store ~volatile ~$value, ptr $pointer_value~, $attachment~|"
        "store atomic $value, $pointer null $ordering, align $power|fence ~$scope_of_sync ~$ordering|"
        "%v$N = cmpxchg ~weak ~ptr $pointer_value, $T $any, $T $any $ordering $ordering|"
        "%v$N = atomicrmw $atomic_operation ptr $pointer_value, $value $ordering~, $attachment~|"
        "%v$N = getelementptr ~inbounds ~$type, ptr $pointer_value, $index~, $index~~, $value~|"
        "%v$N = va_arg ptr $pointer_value, $type|%v$N = extractelement $vector $any, $value|"
        "%v$N = insertelement <2 x $T> $any, $T $any, $index|%v$N = shufflevector $V $any, $V $any, <4 x i32> $mask|"
        "%v$N = extractvalue $aggregate $any, 0~, $count~|%v$N = insertvalue { $T, $U } $any, $U $any, 1~, $count~|"
        "~$tail ~call ~$convention ~void $function(~$argument~)~ $any_function_attribute~~ $bundles~~, $attachment~|"
        "%v$N = ~$tail ~call ~$parameter_attribute ~$type $pointer_value($argument~, $argument~)~ $bundles~|"
        "call void (...) $function($argument, $argument) $any_function_attribute $bundles|"
        "call void asm ~$asm_flag ~$string, \"r~,$constraint~\"($argument)|"
        "%v$N = call $type asm \"\", \"=r,$constraint~,$constraint~\"(~$argument~)|"
        "call void asm \"\", \"=*m\"(ptr elementtype($type) $pointer_value)|"
        "callbr void asm \"\", \"~r,~!i\"(~$value~) to label %a$N [label %b$N~, label $label~]\nb$N:\n"
        "br label %a$N\na$N:|"
        "%v$N = callbr i32 asm \"\", \"=r,!i\"() to label %a$N [label %b$N]\nb$N:\n"
        "%w$N = call i32 @llvm.callbr.landingpad.i32($value)\nbr label %a$N\na$N:|$terminator\na$N:|"
        "$terminator\na$N:\n$pad_instruction|$pad_instruction|#dbg_value($wrapped, $node, $expression, $node)|"
        "#dbg_declare($wrapped, $debug_node, $expression, $location)|#dbg_label($node, $node)|"
        "#dbg_assign($wrapped, $node, $expression, $node, $wrapped, $expression, $node)"),
    RULE(terminator,
        "unreachable|br label %a$N~, $attachment~|br i1 $truth, label %a$N, label $label~, $attachment~|"
        "switch $value, label %a$N [~i32 $small, label %a$N~ ]~, $attachment~|"
        "indirectbr ptr $pointer_value, [~label %a$N~]|ret void|ret $value|resume $value|"
        "invoke void $function(~$argument~)~ $bundles~ to label %a$N unwind label $label|"
        "cleanupret from $parent unwind to caller|catchret from $parent to label %a$N"),
    RULE(parent, "none|$local|poison"),
    RULE(pad_instruction,
        "%p$N = landingpad $type cleanup~ $clause $constant~|%p$N = cleanuppad within $parent [~$value~]|"
        "%p$N = catchpad within $local [~$value~]|"
        "%p$N = catchswitch within $parent [label %c$N] unwind to caller\nc$N:\n%q$N = catchpad within %p$N []"),

    /* A function of four funclets, wired at random */
    RULE(funclets,
        "define void @f$N() personality ptr @__C_specific_handler {\n"
        "invoke void @f$N() to label %end unwind label $pad_label\na:\n%x = cleanuppad within $pad_parent []\n"
        "$pad_exit\nb:\n%y = catchswitch within $pad_parent [label %c~, label $pad_label~] unwind $pad_unwind\n"
        "c:\n%z = catchpad within %y []\n$pad_exit\nd:\n%w = cleanuppad within $pad_parent []\n$pad_exit\nend:\n"
        "~$pad_exit\n~ret void\n}\ndeclare i32 @__C_specific_handler(...)"),
    RULE(pad_label, "%a|%b|%d|%a|%b|%d|%c|%end"),
    RULE(pad_token, "%x|%z|%w|%x|%z|%w|%y"),
    RULE(pad_parent, "none|none|$pad_token"),
    RULE(pad_unwind, "to caller|label $pad_label"),
    RULE(pad_exit,
        "unreachable|cleanupret from $pad_token unwind $pad_unwind|catchret from %z to label %end|"
        "invoke void @f$N() [ \"funclet\"(token $pad_token) ] to label %end unwind label $pad_label"),

    /* Entities */
    RULE(global_option,
        "align $power|section $string|partition $string|code_model \"large\"|no_sanitize_address|"
        "no_sanitize_hwaddress|sanitize_address_dyninit|sanitize_memtag|$attachment"),
    RULE(function_option, "align $power|section $string|gc \"$collector\"|$function_data $constant|$attachment"),
    RULE(special_list, "llvm.used|llvm.compiler.used|llvm.global_ctors|llvm.global_dtors|llvm.embedded.module"),
    RULE(entity,
        "@g$N = global $constant|"
        "@g$N = ~$linkage ~~$visibility ~~$address_use ~$storage $constant~, $global_option~~, $global_option~|"
        "@g$N = external global $type~, $global_option~~ $string=$string~|@g$N = global $type $any, $attachment|"
        "$$c$N = comdat $selection\n@c$N = ~$linkage ~global $constant, comdat~($$c$N)~|"
        "@g$N = ~$linkage ~~$visibility ~$indirection $type, ptr $pointer_value|"
        "@g$N = alias i8, ptr getelementptr (i8, ptr @h$N, i64 $small)\n@h$N = ~$linkage ~$indirection i8, ptr @g$N|"
        "@$special_list = appending global [1 x $T] [$T $any]|"
        "@$special_list = appending global [1 x ptr] [ptr $pointer_value]|"
        "@$special_list = ~appending ~global $constant|"
        "@$special_list = appending global [1 x { i32, ptr }] [{ i32, ptr } { i32 1, ptr $pointer_value }]|"
        "@$special_list = appending global [$count x { i32, $type~, $type~ }] $any|"
        "%t$N = type { $type~, %t$N~~, [$count x %u$N]~ }\n%u$N = type $type_body\n@g$N = external global %t$N|"
        "%u$N = type $type_body\ndefine void @f$N(ptr byval(%u$N)~, %u$N~) {\n"
        "%v = getelementptr %u$N, ptr null, $index~, $index~\nalloca %u$N\nret void\n}|"
        "declare ~$visibility ~~$convention ~~$parameter_attribute ~$type @f$N(~$parameter, ~$parameter~, ...~)~ "
        "$any_function_attribute~~ $any_function_attribute~|declare $attachment void @f$N()|"
        "define ~$linkage ~~$convention ~void @f$N(~$parameter~)~ $any_function_attribute~~ $function_option~ {\n"
        "$instruction\nret void\n}|"
        "define ~$convention ~$T @f$N($U ~$parameter_attribute ~%a~, ...~) {\n"
        "%r = musttail call ~$convention ~$T $function($U ~$parameter_attribute ~%a~, ...~)\nret $T %r\n}|"
        "define void @f$N($T %a) {\nb:\n%x = freeze $T %a\n%y = freeze $T %a\nbr label %c\nc:\n"
        "br i1 true, label %c, label %d\nd:\nret void\n~uselistorder $T %a, { $count, 0 }\n~}\n"
        "uselistorder_bb @f$N, %c, { 1, $small }|uselistorder $constant, { 1, 0~, $count~ }|$funclets|$funclets|"
        "attributes #$count = { $any_function_attribute~ $any_function_attribute~~ align=$power~ }|"
        "target datalayout = \"$layout\"|target triple = \"$triple\"|module asm $string|source_filename = $string|"
        "^$N = module: (path: $string, hash: (0, 0, 0, 0, $number))|^$N = gv: (guid: $number)|^$N = flags: $number|"
        "^$N = blockcount: $number|$metadata_entity|$metadata_entity|$metadata_entity|$metadata_entity|$module_flag|"
        "$module_flag|$module_flag|$debug_entity|$debug_entity|$debug_entity|$debug_entity"),
    RULE(type_body, "opaque|{ $type }|<{ %u$N }>|$type"),
    RULE(, ""),
};
/* clang-format on */
