entry:
  %odd = trunc i32 %id to i1
  br i1 %odd, label %reduce, label %done
reduce:
  %sum = call i32 @llvm.amdgcn.wave.reduce.add.i32(i32 %id, i32 0)
  %negated = sub i32 0, %id
  %wide = sext i32 %negated to i64
  %minimum = call i64 @llvm.amdgcn.wave.reduce.min.i64(i64 %wide, i32 0)
  %narrow = trunc i64 %minimum to i32
  %both = add i32 %sum, %narrow
  br label %done
done:
  %r = phi i32 [0, %entry], [%both, %reduce]
  ret i32 %r
