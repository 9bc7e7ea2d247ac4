define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %words, ptr addrspace(1) %digests) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %w = getelementptr i32, ptr addrspace(1) %words, i32 %id
  %d = getelementptr i32, ptr addrspace(1) %digests, i32 %id
  %word = load i32, ptr addrspace(1) %w
  %digest = load i32, ptr addrspace(1) %d
  %product = mul i32 %word, 123456789
  %hash = xor i32 %product, 987654321
  %found = icmp eq i32 %hash, %digest
  br i1 %found, label %hit, label %end
hit:
  store i32 -1, ptr addrspace(1) %out
  br label %end
end:
  ret void
}
