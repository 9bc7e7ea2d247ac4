@table = addrspace(1) global [1 x ptr] [ptr @leaf]

define i32 @leaf(i32 %a) {
  ret i32 %a
}

define i32 @traverse(ptr %node) {
  %is_null = icmp eq ptr %node, null
  br i1 %is_null, label %end, label %recurse
recurse:
  %next = load ptr, ptr %node
  %tail_result = call i32 @traverse(ptr %next)
  %field = getelementptr i8, ptr %node, i32 8
  %method = load ptr, ptr %field
  %result = call i32 %method(i32 %tail_result)
  %sum = mul i32 %result, 3
  ret i32 %sum
end:
  ret i32 1
}
