  %${name}.condition = icmp eq i32 %id, ${lane}
  br i1 %${name}.condition, label %${name}.then, label %${name}.join
${name}.then:
  store volatile i32 0, ptr addrspace(1) %source
  br label %${name}.join
${name}.join:
