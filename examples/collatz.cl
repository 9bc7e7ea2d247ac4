// Counts the Collatz steps from i + 1 to 1. The loop is divergent: each lane has its own trip count.
__attribute__((reqd_work_group_size(64, 1, 1)))
kernel void collatz(global uint* steps) {
  const uint i = __builtin_amdgcn_workgroup_id_x() * 64 + __builtin_amdgcn_workitem_id_x();
  uint count = 0;
  for (ulong n = i + 1; n != 1; ++count) n = n % 2 ? 3 * n + 1 : n / 2;
  steps[i] = count;
}
