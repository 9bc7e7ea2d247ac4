define void @f(ptr addrspace(1) %p) {
  store i32 5, ptr addrspace(1) %p
  call void asm sideeffect "s_mov_b32 exec_lo, 0\0As_endpgm", "~{memory}"()
  ret void
}
