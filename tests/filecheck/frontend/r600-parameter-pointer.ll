; On R600 a pointer in address space 7 has 32 bits, and is passed in one register.
; RUN: riptide -mtriple=r600 -mcpu=cypress --verify --print-after=import %s -o %t 2>&1 | FileCheck %s

; CHECK:     argument
; CHECK-NOT: argument
define i32 @load_parameter(ptr addrspace(7) %pointer) {
  %value = load i32, ptr addrspace(7) %pointer
  ret i32 %value
}
