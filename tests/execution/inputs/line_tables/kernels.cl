#include "twice.h"
kernel void first(global float *out, global const float *in, int count) {
  int i = __builtin_amdgcn_workitem_id_x();
  float sum = 0;
  for (int k = 0; k < count; ++k)
    sum += __builtin_sqrtf(in[i + k]);
  out[i] = twice(sum);
}
__attribute__((nodebug)) kernel void hidden(global int *out) { *out = 7; }
__attribute__((section("other_section"))) kernel void second(global int *out) {
#line 70000
  out[__builtin_amdgcn_workitem_id_x()] = 1;
}
kernel void third(global int *out) {
#line 20
  __builtin_amdgcn_s_sleep(1);
}
