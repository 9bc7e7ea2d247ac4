  %v = load <8 x i32>, ptr addrspace(1) %source, align 4
  %last = and i32 %id, 7
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %index = and i32 %i, 7
  %next = add i32 %i, 1
  %repeat = icmp ult i32 %i, %last
  br i1 %repeat, label %loop, label %done
done:
  %r = extractelement <8 x i32> %v, i32 %index
