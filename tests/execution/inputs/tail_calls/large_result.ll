define <40 x i32> @produce(i32 %x) noinline {
  %vector = insertelement <40 x i32> zeroinitializer, i32 %x, i32 38
  ret <40 x i32> %vector
}

define <40 x i32> @forward(i32 %x) noinline {
  %vector = musttail call <40 x i32> @produce(i32 %x)
  ret <40 x i32> %vector
}
