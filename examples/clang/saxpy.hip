// saxpy.cl as HIP. It includes no header, so that it compiles without ROCm.
extern "C" __attribute__((global)) void saxpy(float* __restrict y, const float* __restrict x, float a, unsigned count) {
  const unsigned i = __builtin_amdgcn_workgroup_id_x() * 64 + __builtin_amdgcn_workitem_id_x();
  if (i < count) y[i] = a * x[i] + y[i];
}
