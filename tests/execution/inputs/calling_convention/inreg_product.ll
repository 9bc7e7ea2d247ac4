define internal i32 @${name}(${parameters}) noinline ${attributes} {
  %product = mul i32 %a5, %a14
  ret i32 %product
}
