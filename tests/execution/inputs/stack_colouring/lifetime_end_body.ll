  %l${index} = load volatile i32, ptr addrspace(5) %a${index}
  call void @llvm.lifetime.end.p5(ptr addrspace(5) %a${index})
  %sum${next_step} = add i32 %sum${step}, %l${index}
  %c${index} = icmp ugt i32 %n, ${index}
  br i1 %c${index}, label %then${index}, label %join${index}
then${index}:
  store volatile i32 0, ptr addrspace(1) %out
  br label %join${index}
join${index}:
