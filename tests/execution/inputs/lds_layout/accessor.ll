@${name} = ${declaration}

define ${linkage} i32 @exchange.${name}(i32 %index, i32 %value) noinline {
  %pointer = getelementptr i32, ptr addrspace(3) @${name}, i32 %index
  %old = load volatile i32, ptr addrspace(3) %pointer
  store volatile i32 %value, ptr addrspace(3) %pointer
  ret i32 %old
}
