define i32 @f(i32 %a) {
  %below = icmp ult i32 %a, 70001
  %r = select i1 %below, i32 %a, i32 5
  ret i32 %r
}
