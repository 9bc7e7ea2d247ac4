define amdgpu_kernel void @k() { ret void }
!amdgpu.pal.metadata.msgpack = !{!0}
!0 = !{!"\82\80\01\80\02"}
