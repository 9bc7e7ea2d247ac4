define internal i64 @send(i32 %service, i64 %descriptor, i64 %first, i64 %second) noinline {
entry:
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %argument = getelementptr i8, ptr addrspace(4) %hidden, i64 80
  %buffer = load ptr, ptr addrspace(4) %argument
  %fields = load volatile [6 x i64], ptr %buffer
  %headers = extractvalue [6 x i64] %fields, 0
  %payloads = extractvalue [6 x i64] %fields, 1
  %link = extractvalue [6 x i64] %fields, 3
  %mask = extractvalue [6 x i64] %fields, 5
  %index = and i64 %link, %mask
  %header_base = inttoptr i64 %headers to ptr
  %payload_base = inttoptr i64 %payloads to ptr
  %header = getelementptr [3 x i64], ptr %header_base, i64 %index
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = getelementptr [64 x [8 x i64]], ptr %payload_base, i64 %index, i32 %lane
  %slot1 = insertvalue [3 x i64] poison, i64 %descriptor, 0
  %slot2 = insertvalue [3 x i64] %slot1, i64 %first, 1
  %slot3 = insertvalue [3 x i64] %slot2, i64 %second, 2
  store volatile [3 x i64] %slot3, ptr %slot
  %active = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  %header1 = insertvalue {i64, i64, i32, i32} {i64 0, i64 0, i32 0, i32 1}, i64 %active, 1
  %header2 = insertvalue {i64, i64, i32, i32} %header1, i32 %service, 2
  store volatile {i64, i64, i32, i32} %header2, ptr %header
  %ready = getelementptr i64, ptr %buffer, i64 4
  store volatile i64 %link, ptr %ready
  %control = getelementptr i8, ptr %header, i64 20
  br label %poll
poll:
  call void @llvm.amdgcn.s.sleep(i32 1)
  %is_pending = load volatile i1, ptr %control
  br i1 %is_pending, label %poll, label %done
done:
  %response = load volatile i64, ptr %slot
  ret i64 %response
}

define amdgpu_kernel void @k(ptr addrspace(1) %results) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %number = zext i32 %lane to i64
  %opened = call i64 @send(i32 ${service}, i64 65, i64 ${stream}, i64 ${format})
  %last = or i64 %opened, 2
  %length = call i64 @send(i32 ${service}, i64 %last, i64 %number, i64 ${string})
  %result = getelementptr i64, ptr addrspace(1) %results, i32 %lane
  store i64 %length, ptr addrspace(1) %result
  ${epilogue}
  ret void
}
