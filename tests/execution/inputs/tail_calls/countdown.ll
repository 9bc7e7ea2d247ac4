define internal i32 @${name}(i32 %count, i32 %total, ${extra_type} %extra) noinline {
  %is_done = icmp eq i32 %count, 0
  br i1 %is_done, label %done, label %repeat
repeat:
  %next = sub i32 %count, 1
  %sum = add i32 %total, 3
  %is_odd = trunc i32 %count to i1
  %pointer = select i1 %is_odd, ptr @ping, ptr @pong
  %result = musttail call i32 ${callee}(i32 %next, i32 %sum, ${extra_type} %extra)
  ret i32 %result
done:
  %last = ${last_element}
  %final = add i32 %total, %last
  ret i32 %final
}
