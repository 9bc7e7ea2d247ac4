; RUN: riptide-opt -mcpu=gfx1100 --passes=import --round-trip %s | FileCheck %s
target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: function @keep_fast_math_flags
; CHECK:      fmul {{.*}} reassoc nnan ninf nsz arcp contract afn{{$}}
; CHECK-NEXT: [[QUOTIENT:%[0-9]+]]:b32 = fdiv {{.*}} half_ulps=5 ninf{{$}}
; CHECK-NEXT: freeze [[QUOTIENT]]
; CHECK-NEXT: fcmp olt {{.*}} nnan{{$}}
define i1 @keep_fast_math_flags(float %x, float %y) {
  %product = fmul fast float %x, %y
  %quotient = fdiv ninf float %product, %y, !fpmath !{float 2.5}
  %frozen = freeze float %quotient
  %less = fcmp nnan olt float %frozen, %x
  ret i1 %less
}

; The known bits of a division remove the masks of its users.
; CHECK-LABEL: function @use_division_bits
; CHECK:      [[REMAINDER:%[0-9]+]]:b32 = urem %{{[0-9]+}}, 200
; CHECK-NEXT: [[QUOTIENT:%[0-9]+]]:b32 = udiv [[REMAINDER]], 20
; CHECK-NEXT: = mul [[QUOTIENT]], -3
define i32 @use_division_bits(i32 %x) {
  %remainder = urem i32 %x, 200
  %quotient = sdiv i32 %remainder, 20
  %masked = and i32 %quotient, 15
  %constant = sdiv i32 -7, 2
  %product = mul i32 %masked, %constant
  ret i32 %product
}

; The constant term is added last, so the first sum may be outside the object if a constant precedes the index.
; CHECK-LABEL: function @reorder_offsets
; CHECK:      pointer_add %{{[0-9]+}}, %{{[0-9]+}} space=local inbounds
; CHECK-NEXT: pointer_add %{{[0-9]+}}, 4 space=local inbounds
; CHECK:      pointer_add %{{[0-9]+}}, %{{[0-9]+}} space=local{{$}}
; CHECK-NEXT: pointer_add %{{[0-9]+}}, 8 space=local{{$}}
define ptr addrspace(3) @reorder_offsets(ptr addrspace(3) %base, i32 %index) {
  %first = getelementptr inbounds [2 x i32], ptr addrspace(3) %base, i32 %index, i32 1
  %second = getelementptr inbounds [2 x i32], ptr addrspace(3) %first, i32 1, i32 %index
  ret ptr addrspace(3) %second
}

; CHECK-LABEL: function @keep_alias_scopes
; CHECK:      alias_scope{{$}}
; CHECK-NEXT: alias_scope{{$}}
; CHECK-NEXT: alias_scope domain=2
; CHECK-NEXT: alias_scope_set scopes=[0]
; CHECK-NEXT: alias_scope_set scopes=[1, 2]
; CHECK:      load {{.*}} bytes=3 alias_scopes=1 noalias_scopes=2
; CHECK:      memory_copy {{.*}} alias_scopes=2 from={space=local alias_scopes=2}
define i24 @keep_alias_scopes(ptr addrspace(3) %to, ptr addrspace(3) %from, i32 %length) {
  %value = load i24, ptr addrspace(3) %from, align 1, !alias.scope !5, !noalias !6
  call void @llvm.memcpy.p3.p3.i32(ptr addrspace(3) %to, ptr addrspace(3) %from, i32 %length, i1 false), !alias.scope !6
  ret i24 %value
}

!0 = distinct !{!0}
!1 = distinct !{!1}
!2 = distinct !{!2, !0}
!3 = distinct !{!3, !0}
!4 = distinct !{!4, !1}
!5 = !{!2}
!6 = !{!3, !4}
