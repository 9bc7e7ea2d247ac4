target triple = "amdgcn-amd-amdpal"

define amdgpu_cs_chain_preserve void @first(ptr addrspace(1) inreg %out, i32 %a, i32 %b, <6 x i32> %c) {
  %vector = load volatile <16 x i32>, ptr addrspace(1) %out
  %sum = call i32 @llvm.vector.reduce.add(<16 x i32> %vector)
  %total = add i32 %sum, %b
  %lanes = call i32 @llvm.amdgcn.ballot.i32(i1 true)
  call void (ptr, i32, ptr addrspace(1), i32, i32, ...) @llvm.amdgcn.cs.chain(
      ptr @second, i32 %lanes, ptr addrspace(1) inreg %out, i32 %total, i32 0)
  unreachable
}

define amdgpu_cs_chain void @second(ptr addrspace(1) inreg %out, i32 %a, i32 %b, <6 x i32> %c) {
  %sum = call i32 @llvm.vector.reduce.add(<6 x i32> %c)
  %all = call i32 @llvm.amdgcn.set.inactive.chain.arg(i32 %a, i32 %b)
  %adjacent = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %all, i32 177, i32 15, i32 15, i1 false)
  %opaque = call i32 @llvm.amdgcn.strict.wwm(i32 %adjacent)
  %r = add i32 %opaque, %sum
  atomicrmw volatile add ptr addrspace(1) %out, i32 %r monotonic
  ret void
}
