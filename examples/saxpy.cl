// y = a * x + y, one element for each work-item.
__attribute__((reqd_work_group_size(64, 1, 1)))
kernel void saxpy(global float* restrict y, global const float* restrict x, float a, uint count) {
  const uint i = __builtin_amdgcn_workgroup_id_x() * 64 + __builtin_amdgcn_workitem_id_x();
  if (i < count) y[i] = a * x[i] + y[i];
}
