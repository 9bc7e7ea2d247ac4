// Needs a waterfall loop, a readfirstlane and a divergent branch, which `riptide --explain` traces to their causes.
kernel void gather(global float *out, global float *tables, global const int *choices, float scale) {
  int lane = __builtin_amdgcn_workitem_id_x();
  int choice = choices[lane];
  __amdgpu_buffer_rsrc_t table = __builtin_amdgcn_make_buffer_rsrc(tables + 256 * choice, 0, 1024, 0x27000);
  int offset = scale * 4;
  float sum = as_float(__builtin_amdgcn_raw_buffer_load_b32(table, 4 * lane, offset, 0));
  while (sum < 1000)
    sum = sum * sum + 2;
  out[lane] = sum;
}
