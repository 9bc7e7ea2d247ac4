; Returns %x is odd ? (%x >> 16) + (%x & 255) + 5 : 0. A long array makes the result too large for registers.
%record = type {i1, <2 x i16>, i8, i64, [${length} x i32]}

define internal %record @split(i32 %x, i64 %wide) alwaysinline {
  %is_odd = trunc i32 %x to i1
  %halves = bitcast i32 %x to <2 x i16>
  %byte = trunc i32 %x to i8
  %a = insertvalue %record zeroinitializer, i1 %is_odd, 0
  %b = insertvalue %record %a, <2 x i16> %halves, 1
  %c = insertvalue %record %b, i8 %byte, 2
  %result = insertvalue %record %c, i64 %wide, 3
  ret %record %result
}

define internal i32 @combine(%record %fields) alwaysinline {
  %is_odd = extractvalue %record %fields, 0
  %halves = extractvalue %record %fields, 1
  %byte = extractvalue %record %fields, 2
  %wide = extractvalue %record %fields, 3
  %high = extractelement <2 x i16> %halves, i32 1
  %shifted = lshr i64 %wide, 32
  %a = zext i16 %high to i32
  %b = zext i8 %byte to i32
  %c = trunc i64 %shifted to i32
  %partial = add i32 %a, %b
  %sum = add i32 %partial, %c
  %result = select i1 %is_odd, i32 %sum, i32 0
  ret i32 %result
}

define internal i32 @f(i32 %x) alwaysinline {
  %fields = call %record @split(i32 %x, i64 u0x500000000)
  %result = call i32 @combine(%record %fields)
  ret i32 %result
}
