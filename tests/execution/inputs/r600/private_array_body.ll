  %array = alloca [${element_count} x ${element_type}], addrspace(5)
  br label %fill
fill:
  %i = phi i32 [0, %start], [%next, %fill]
  %fill_ptr = getelementptr ${element_type}, ptr addrspace(5) %array, i32 %i
  %product = mul i32 %i, %x
  %wide = zext i32 %product to i64
  %value = trunc i64 %wide to ${element_type}
  store ${element_type} %value, ptr addrspace(5) %fill_ptr
  %next = add i32 %i, 1
  %repeat = icmp ult i32 %next, ${element_count}
  br i1 %repeat, label %fill, label %read
read:
  %element_ptr = getelementptr ${element_type}, ptr addrspace(5) %array, i32 %y
  %element = load ${element_type}, ptr addrspace(5) %element_ptr
  %long = zext ${element_type} %element to i64
  %r = trunc i64 %long to i32
