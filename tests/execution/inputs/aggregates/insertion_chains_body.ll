  %a = insertelement <3 x i64> <i64 1, i64 2, i64 3>, i64 10, i32 0
  %wide = zext i32 %id to i64
  %b = insertelement <3 x i64> %a, i64 %wide, i32 2
  %c = insertelement <3 x i64> %b, i64 200, i32 0
  %d = insertelement <3 x i64> %c, i64 3000, i32 0
  %s = insertvalue {i8, [2 x <3 x i64>]} zeroinitializer, <3 x i64> %b, 1, 1
  %t = insertvalue {i8, [2 x <3 x i64>]} %s, <3 x i64> %d, 1, 0
  %first = extractvalue {i8, [2 x <3 x i64>]} %t, 1, 0
  %second = extractvalue {i8, [2 x <3 x i64>]} %t, 1, 1
  %both = add <3 x i64> %first, %second
  %sum = call i64 @llvm.vector.reduce.add(<3 x i64> %both)
  %r = trunc i64 %sum to i32
  ret i32 %r
