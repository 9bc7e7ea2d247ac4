@external = external addrspace(1) global i32
@weak_external = extern_weak hidden addrspace(1) global i32
@plain = addrspace(1) global i32 5
@zeros = protected addrspace(1) global [40 x i32] zeroinitializer
@shared = common addrspace(1) global i64 0
@0 = addrspace(1) global i8 1
@"größe \22x\22" = weak addrspace(4) constant [5 x i8] c"a\22\5C\0A;"
@inner = internal addrspace(4) constant [2 x i32] [i32 1, i32 2]
@text = private addrspace(4) constant [3 x i8] c"hi\00"
@shapes = addrspace(1) global {i1, i24, <3 x i16>, <10 x i1>, half, i128, [2 x <{i8, double}>], <2 x float>} {
  i1 true, i24 -2, <3 x i16> <i16 1, i16 poison, i16 3>, <10 x i1> splat (i1 true), half 1.5, i128 -3,
  [2 x <{i8, double}>] [<{i8, double}> zeroinitializer, <{i8, double}> <{i8 9, double 0.25}>],
  <2 x float> splat (float 2.0)}
@nulls = addrspace(1) global {ptr addrspace(3), ptr addrspace(5)} {
  ptr addrspace(3) addrspacecast (ptr null to ptr addrspace(3)), ptr addrspace(5) null}
@pointers = addrspace(1) constant {ptr addrspace(4), ptr addrspace(4), ptr, i64, <2 x ptr addrspace(1)>, ptr} {
  ptr addrspace(4) getelementptr (i8, ptr addrspace(4) @inner, i64 4), ptr addrspace(4) @text,
  ptr addrspacecast (ptr addrspace(1) @external to ptr),
  i64 sub (i64 ptrtoint (ptr addrspace(1) @plain to i64), i64 8),
  <2 x ptr addrspace(1)> <ptr addrspace(1) @weak_external, ptr addrspace(1) @second>, ptr @helper}
@in_section = addrspace(1) global i32 3, section "my section", align 128
@second = alias i32, getelementptr (i8, ptr addrspace(1) @zeros, i64 4)
define internal void @helper() { ret void }
