; RUN: riptide-opt -mcpu=gfx1100 --stop-after=lower-operations %s | FileCheck %s
target triple = "amdgcn-amd-amdhsa"

@shared = internal addrspace(3) global i32 poison

; The variable at LDS address 0 has an object id too.
; CHECK-LABEL: function @identify_first_variable
; CHECK: store 0, 0, 1 space=local {{.*}}object=0xffffffff
define amdgpu_kernel void @identify_first_variable() {
  store i32 1, ptr addrspace(3) @shared
  ret void
}

; A byref argument with a 32-bit pointer type is read through its 64-bit address.
; CHECK-LABEL: function @read_32_bit_byref_argument
; CHECK: [[KERNARG:%[0-9]+]]:b64 = input kernarg_ptr
; CHECK: = load [[KERNARG]], 0 space=global bytes=4 {{.*}}invariant
define amdgpu_kernel void @read_32_bit_byref_argument(ptr addrspace(6) byref(i32) %argument) {
  %value = load i32, ptr addrspace(6) %argument
  store i32 %value, ptr addrspace(3) @shared
  ret void
}
