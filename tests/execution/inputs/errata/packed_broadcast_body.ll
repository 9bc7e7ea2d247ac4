  %slot = getelementptr <2 x float>, ptr addrspace(1) %in, i32 %id
  %loaded = load <2 x i32>, ptr addrspace(1) %slot
  %small = and <2 x i32> %loaded, splat (i32 255)
  %converted = uitofp <2 x i32> %small to <2 x float>
  %pair = call <2 x float> asm "", "=v,0"(<2 x float> %converted)
  %high = shufflevector <2 x float> %pair, <2 x float> poison, <2 x i32> <i32 1, i32 1>
  %a = fadd <2 x float> %pair, %high
  %b = call <2 x float> @llvm.fma.v2f32(<2 x float> %a, <2 x float> %high, <2 x float> %high)
  %c = call <2 x float> @llvm.fma.v2f32(<2 x float> %high, <2 x float> %high, <2 x float> %b)
  %integers = fptoui <2 x float> %c to <2 x i32>
  %r = call i32 @llvm.vector.reduce.add.v2i32(<2 x i32> %integers)
