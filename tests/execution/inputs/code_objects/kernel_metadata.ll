define amdgpu_kernel void @all(ptr addrspace(1) noalias readonly %y, i8 %n, <3 x i32> %v,
    ptr addrspace(3) align 8 %l, ptr addrspace(4) byref({i32, i64}) align 32 %s, ptr %"a b: c", {} %empty, i1 %true)
    "uniform-work-group-size"="true" "amdgpu-max-num-workgroups"="4,5,6"
    !reqd_work_group_size !1 !work_group_size_hint !1 !vec_type_hint !2 {
  store i8 %n, ptr %"a b: c"
  ret void
}
define weak hidden amdgpu_kernel void @opencl(ptr addrspace(1) %a, ptr addrspace(4) %b, ptr addrspace(1) %c)
    "amdgpu-no-hostcall-ptr" "amdgpu-no-heap-ptr" "amdgpu-no-queue-ptr" "amdgpu-flat-work-group-size"="1,128"
    !kernel_arg_type !4 !kernel_arg_base_type !4 !kernel_arg_access_qual !5 !kernel_arg_type_qual !6 {
  ret void
}
define amdgpu_kernel void @"no"(i16 %x) "amdgpu-no-implicitarg-ptr" { ret void }
!llvm.printf.fmts = !{!0}
!opencl.ocl.version = !{!3}
!0 = !{!"1:1:4:%d\5Cn; it's \22done\22"}
!1 = !{i32 64, i32 2, i32 1}
!2 = !{<4 x i32> poison, i32 0}
!3 = !{i32 2, i32 0}
!4 = !{!"image2d_t", !"sampler_t", !"float*"}
!5 = !{!"read_only", !"none", !"none"}
!6 = !{!"", !"", !"const restrict volatile"}
