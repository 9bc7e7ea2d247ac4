@shared = internal addrspace(3) global [64 x i32] poison

define internal i32 @double(i32 %a) { %b = shl i32 %a, 1  ret i32 %b }

define internal i32 @fetch(i32 %a) {
  %element_ptr = getelementptr i32, ptr addrspace(3) @shared, i32 %a
  %b = load i32, ptr addrspace(3) %element_ptr
  ret i32 %b
}
