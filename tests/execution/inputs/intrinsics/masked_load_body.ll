  %nibble = trunc i32 %id to i4
  %mask = bitcast i4 %nibble to <4 x i1>
  %source = getelementptr i32, ptr addrspace(1) %data, i32 64
  %all = call <4 x i32> @llvm.masked.load.v4i32.p1(ptr addrspace(1) align 4 %source,
      <4 x i1> %mask, <4 x i32> zeroinitializer)
  %steps = call <4 x i32> @llvm.stepvector.v4i32()
  %weights = call <4 x i32> @llvm.vector.reverse.v4i32(<4 x i32> %steps)
  %weighted = mul <4 x i32> %all, %weights
  %r = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %weighted)
  ret i32 %r
