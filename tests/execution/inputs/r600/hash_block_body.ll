b${index}:
  %h${index} = load i32, ptr addrspace(5) %h
  %m${index} = mul i32 %h${index}, ${factor}
  %n${index} = add i32 %m${index}, %y
  store i32 %n${index}, ptr addrspace(5) %h
  %f${index} = load i32, ptr addrspace(5) %remaining_steps
  %g${index} = add i32 %f${index}, -1
  store i32 %g${index}, ptr addrspace(5) %remaining_steps
  %t${index} = and i32 %n${index}, ${bit}
  %c${index} = icmp ne i32 %t${index}, 0
  %d${index} = icmp sgt i32 %g${index}, 0
  %e${index} = and i1 %c${index}, %d${index}
  br i1 %e${index}, label %b${taken_target}, label %b${forward_target}
