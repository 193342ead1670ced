define <3 x i1> @wander(i1 %arg) {
entry:
  %select = select i1 %arg, <3 x i1> <i1 true, i1 true, i1 true>, <3 x i1> zeroinitializer
  ret <3 x i1> %select
}
