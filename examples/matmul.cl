// C = A * B for square matrices whose size is a multiple of 8, tiled in LDS.
#define TILE 8

static void synchronize(void) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

__attribute__((reqd_work_group_size(TILE, TILE, 1)))
kernel void matmul(global float* restrict c, global const float* restrict a, global const float* restrict b,
                   uint side) {
  local float tileA[TILE][TILE];
  local float tileB[TILE][TILE];
  const uint x = __builtin_amdgcn_workitem_id_x();
  const uint y = __builtin_amdgcn_workitem_id_y();
  const uint column = __builtin_amdgcn_workgroup_id_x() * TILE + x;
  const uint row = __builtin_amdgcn_workgroup_id_y() * TILE + y;
  float sum = 0;
  for (uint start = 0; start < side; start += TILE) {
    tileA[y][x] = a[row * side + start + x];
    tileB[y][x] = b[(start + y) * side + column];
    synchronize();
    for (uint k = 0; k < TILE; ++k) sum += tileA[y][k] * tileB[k][x];
    synchronize();
  }
  c[row * side + column] = sum;
}
