define amdgpu_gs float @main(i32 %index, i32 %x) "amdgpu-gds-size"="256" {
  %low = and i32 %index, 15
  %counter = getelementptr i32, ptr addrspace(2) null, i32 %low
  %a = atomicrmw add ptr addrspace(2) %counter, i32 %x syncscope("workgroup-one-as") seq_cst
  %b = atomicrmw umin ptr addrspace(2) %counter, i32 %index seq_cst
  %pair = cmpxchg ptr addrspace(2) %counter, i32 %index, i32 %a monotonic monotonic
  %c = extractvalue { i32, i1 } %pair, 0
  %sum = add i32 %b, %c
  %r = bitcast i32 %sum to float
  ret float %r
}
