define amdgpu_kernel void @k(ptr addrspace(1) %p) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %is_active = icmp ult i32 %lane, ${active_lane_count}
  br i1 %is_active, label %multiply, label %end
multiply:
  %d = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x4f32(float 1.0, float 3.0,
      <4 x float> zeroinitializer, i32 0, i32 0, i32 0)
  %q = getelementptr <4 x float>, ptr addrspace(1) %p, i32 %lane
  store <4 x float> %d, ptr addrspace(1) %q
  br label %end
end:
  ret void
}
