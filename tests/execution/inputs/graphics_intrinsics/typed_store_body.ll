  %bytes = bitcast i32 %x to <4 x i8>
  %reversed = shufflevector <4 x i8> %bytes, <4 x i8> poison, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  %texel = zext <4 x i8> %reversed to <4 x i32>
  %descriptor = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %destination, i16 0,
      i64 4, i32 ${descriptor_dword3})
  call void @llvm.amdgcn.raw.ptr.tbuffer.store.v4i32(<4 x i32> %texel, ptr addrspace(8) %descriptor,
      i32 0, i32 0, i32 ${rgba8_uint_format}, i32 0)
