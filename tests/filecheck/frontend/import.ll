; RUN: riptide-opt -mcpu=gfx1100 --passes=import %s | FileCheck %s
target triple = "amdgcn-amd-amdhsa"

; Arguments and the return are abstract, and the poison flags of a 32-bit operation are kept.
; CHECK-LABEL: function @pass_arguments stage=unordered-ssa
; CHECK:      signature parameters=[{}, {sgpr}] results=[{}]
; CHECK:      [[X:%[0-9]+]]:b32 = abstract_argument 0
; CHECK-NEXT: [[N:%[0-9]+]]:b32 = abstract_argument 1
; CHECK:      [[DIFFERENCE:%[0-9]+]]:b32 = sub [[X]], [[N]] nsw
; CHECK:      abstract_return [[DIFFERENCE]]
define i32 @pass_arguments(i32 %x, i32 inreg %n) {
  %difference = sub nsw i32 %x, %n
  ret i32 %difference
}

; The high bits of a promoted i8 are undefined, so its operation loses nuw, and a zero extension masks them.
; CHECK-LABEL: function @promote_narrow_integer
; CHECK:      [[SUM:%[0-9]+]]:b32 = add %{{[0-9]+}}, %{{[0-9]+}}{{$}}
; CHECK-NEXT: = and [[SUM]], {{255|0xff}}
define i32 @promote_narrow_integer(i8 %x, i8 %y) {
  %sum = add nuw i8 %x, %y
  %wide = zext i8 %sum to i32
  ret i32 %wide
}

; A vector operation becomes one operation for each element.
; CHECK-LABEL: function @scalarize_vector
; CHECK:      [[LOW:%[0-9]+]]:b32 = fmul %{{[0-9]+}}, 2.0
; CHECK-NEXT: [[HIGH:%[0-9]+]]:b32 = fmul %{{[0-9]+}}, 4.0
; CHECK:      abstract_return [[LOW]], [[HIGH]]
define <2 x float> @scalarize_vector(<2 x float> %x) {
  %product = fmul <2 x float> %x, <float 2.0, float 4.0>
  ret <2 x float> %product
}

; A division stays one operation.
; CHECK-LABEL: function @keep_division
; CHECK:      = udiv %{{[0-9]+}}, 3
define i32 @keep_division(i32 %x) {
  %quotient = udiv i32 %x, 3
  ret i32 %quotient
}

; An access keeps its address space, volatility, ordering and scope.
; CHECK-LABEL: function @preserve_memory_semantics
; CHECK:      [[VALUE:%[0-9]+]]:b32 = load {{.*}} space=local bytes=4 {{.*}}volatile
; CHECK:      = atomic_rmw {{.*}}, [[VALUE]] space=global {{.*}}operation=add ordering=acquire scope=agent
define i32 @preserve_memory_semantics(ptr addrspace(3) %source, ptr addrspace(1) %counter) {
  %value = load volatile i32, ptr addrspace(3) %source
  %old = atomicrmw add ptr addrspace(1) %counter, i32 %value syncscope("agent") acquire
  ret i32 %old
}

; A kernel argument is an invariant load from the kernarg segment.
; CHECK-LABEL: function @load_kernel_argument
; CHECK:      [[KERNARG:%[0-9]+]]:b64 = input kernarg_ptr
; CHECK:      [[ADDRESS:%[0-9]+]]:b64 = load [[KERNARG]], 0 space=global bytes=8 {{.*}}offset=8 {{.*}}invariant
; CHECK:      [[POINTER:%[0-9]+]]:b64 = object_pointer [[ADDRESS]] space=global object=0x1
; CHECK:      store [[POINTER]], 0, 7 space=global bytes=4
define amdgpu_kernel void @load_kernel_argument(i32 %unused, ptr addrspace(1) %pointer) {
  store i32 7, ptr addrspace(1) %pointer
  ret void
}
