define amdgpu_ps { float, float } @main(float %i, float %j) "amdgpu-ps-wqm-outputs" {
  %square = fmul float %i, %i
  %first = insertvalue { float, float } poison, float %j, 0
  %both = insertvalue { float, float } %first, float %square, 1
  ret { float, float } %both
}
