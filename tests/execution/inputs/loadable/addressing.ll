@__init_array_start = external addrspace(1) constant ptr
@__init_array_end = external addrspace(1) constant ptr
@far = addrspace(1) global i32 20, align 16384
@near = internal addrspace(4) constant [2 x i32] [i32 0, i32 300]
@common = common addrspace(1) global i32 0, align 64
@undefined_weak = extern_weak hidden addrspace(1) global i32
@table = addrspace(1) global {ptr addrspace(1), ptr addrspace(4)} {ptr addrspace(1) @far,
  ptr addrspace(4) getelementptr (i32, ptr addrspace(4) @near, i64 1)}
define amdgpu_kernel void @gather(ptr addrspace(1) %out) {
entry:
  br label %next
next:
  %slot = phi ptr addrspace(1) [@__init_array_start, %entry], [%after, %next]
  %constructor = load ptr, ptr addrspace(1) %slot
  call void %constructor()
  %after = getelementptr ptr, ptr addrspace(1) %slot, i64 1
  %last = icmp eq ptr addrspace(1) %after, @__init_array_end
  br i1 %last, label %done, label %next
done:
  %pointers = load {ptr addrspace(1), ptr addrspace(4)}, ptr addrspace(1) @table
  %p = extractvalue {ptr addrspace(1), ptr addrspace(4)} %pointers, 0
  %q = extractvalue {ptr addrspace(1), ptr addrspace(4)} %pointers, 1
  %a = load i32, ptr addrspace(1) @digits
  %b = load i32, ptr addrspace(1) %p
  %c = load i32, ptr addrspace(4) %q
  %d = load volatile i32, ptr addrspace(1) @common
  %e = ptrtoint ptr addrspace(1) @undefined_weak to i32
  %address = ptrtoint ptr addrspace(1) %p to i32
  %f = and i32 %address, 16383
  store i32 %a, ptr addrspace(1) %out
  %out1 = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i32 %b, ptr addrspace(1) %out1
  %out2 = getelementptr i32, ptr addrspace(1) %out, i64 2
  store i32 %c, ptr addrspace(1) %out2
  %out3 = getelementptr i32, ptr addrspace(1) %out, i64 3
  store i32 %d, ptr addrspace(1) %out3
  %out4 = getelementptr i32, ptr addrspace(1) %out, i64 4
  store i32 %e, ptr addrspace(1) %out4
  %out5 = getelementptr i32, ptr addrspace(1) %out, i64 5
  store i32 %f, ptr addrspace(1) %out5
  ret void
}
