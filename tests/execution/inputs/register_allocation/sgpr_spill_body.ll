  %v0 = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %n)
  ${values}
  %s0 = add i32 %v0, 1
  %is_active = icmp ne i32 %id, 0
  br i1 %is_active, label %work, label %done
work:
  ${uses}
  store volatile i32 0, ptr addrspace(1) %source
  br label %done
done:
  %r = phi i32 [0, %entry], [%s${value_count}, %work]
