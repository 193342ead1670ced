; Comdats, aliases and indirect functions.
$any = comdat any
$exact = comdat exactmatch
$large = comdat largest
$"one only" = comdat nodeduplicate
$same = comdat samesize
@any = global [2 x i32] zeroinitializer, comdat
@x = global i8 0, comdat($exact)
@y = global i8 0, comdat($large)
@z = global i8 0, comdat($"one only")
@second = weak hidden unnamed_addr alias i32, i32* getelementptr ([2 x i32], [2 x i32]* @any, i32 0, i32 1)
@first = private alias i8, i8* @x
@again = alias i8, i8* @first, partition "part"
@chosen = dso_local ifunc void (), void ()* ()* @same
define void ()* @same() comdat {
  ret void ()* null
}
