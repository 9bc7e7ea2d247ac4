; Reverses the 64-bit values within each group of eight lanes, with two DPP moves. For gfx10 to gfx12.
target triple = "amdgcn-mesa-mesa3d"

define amdgpu_cs void @main(i64 %value, ptr addrspace(1) %slot) {
  %reversed = call i64 @llvm.amdgcn.mov.dpp8.i64(i64 %value, i32 342391)
  store i64 %reversed, ptr addrspace(1) %slot
  ret void
}
