define i32 @f(ptr addrspace(1) inreg %flag, i32 %a) {
  store atomic i32 1, ptr addrspace(1) %flag monotonic, align 4
  br label %wait
wait:
  call void @llvm.amdgcn.s.sleep(i32 1)
  %state = load atomic i32, ptr addrspace(1) %flag monotonic, align 4
  %busy = icmp ne i32 %state, 0
  br i1 %busy, label %wait, label %end
end:
  %r = add i32 %a, 77
  ret i32 %r
}
