define i32 @f(i32 %mode) {
  %is_match = icmp eq i32 %mode, 7654321
  %r = select i1 %is_match, i32 11, i32 22
  ret i32 %r
}
