; A barrier query with a variable barrier overwrites M0, so the second message must write M0 again.
; RUN: riptide -mcpu=gfx1201 --verify %s -o - | FileCheck %s

; CHECK:      s_mov_b32 m0, [[MESSAGE:s[0-9]+]]
; CHECK:      s_sendmsg
; CHECK:      s_get_barrier_state {{s[0-9]+}}, m0
; CHECK:      s_mov_b32 m0, [[MESSAGE]]
; CHECK:      s_sendmsg
define amdgpu_kernel void @message_after_barrier_query(ptr addrspace(1) %out, i32 %message, i32 %barrier) {
  call void @llvm.amdgcn.s.sendmsg(i32 1, i32 %message)
  %state = call i32 @llvm.amdgcn.s.get.barrier.state(i32 %barrier)
  call void @llvm.amdgcn.s.sendmsg(i32 1, i32 %message)
  store i32 %state, ptr addrspace(1) %out
  ret void
}
