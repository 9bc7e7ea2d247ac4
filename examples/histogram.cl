// A histogram of the top four bits of each byte. Each work-group counts in LDS, then adds to the global bins.
#define BINS 16
#define GROUP 128

static void synchronize(void) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

__attribute__((reqd_work_group_size(GROUP, 1, 1)))
kernel void histogram(global uint* restrict bins, global const uchar* restrict bytes, uint count, uint stride) {
  local uint counts[BINS];
  const uint item = __builtin_amdgcn_workitem_id_x();
  if (item < BINS) counts[item] = 0;
  synchronize();
  for (uint i = __builtin_amdgcn_workgroup_id_x() * GROUP + item; i < count; i += stride)
    __scoped_atomic_fetch_add(&counts[bytes[i] / BINS], 1, __ATOMIC_RELAXED, __MEMORY_SCOPE_WRKGRP);
  synchronize();
  if (item < BINS) __scoped_atomic_fetch_add(&bins[item], counts[item], __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
}
