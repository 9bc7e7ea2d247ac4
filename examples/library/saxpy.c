/* Compiles saxpy.ll through the C API, and runs it on the simulator. Usage: saxpy FILE */
#include <riptide/riptide.h>
#include <stdio.h>
#include <stdlib.h>

static riptide_result* check_result(riptide_result* result) {
  if (result->status == RIPTIDE_OK) return result;
  fprintf(stderr, "%s\n", result->message);
  exit(1);
}

int main(int argc, char** argv) {
  static char ir[1 << 16];
  FILE* file = argc == 2 ? fopen(argv[1], "rb") : NULL;
  if (!file) {
    fprintf(stderr, "usage: saxpy FILE\n");
    return 1;
  }
  const size_t size = fread(ir, 1, sizeof ir, file);
  fclose(file);

  riptide_result* code =
      check_result(riptide_compile(ir, size, &(riptide_options){.cpu = "gfx942", .name = argv[1]}));
  printf("%s: %u VGPRs, %u waves\n", code->functions[0].name, code->functions[0].vgprs,
         code->functions[0].occupancy);

  float y[4] = {10, 20, 30, 40}, x[4] = {1, 2, 3, 4}, a = 2;
  uint32_t count = 4;
  const riptide_argument arguments[] = {{RIPTIDE_BUFFER, y, sizeof y},
                                        {RIPTIDE_BUFFER, x, sizeof x},
                                        {RIPTIDE_VALUE, &a, sizeof a},
                                        {RIPTIDE_VALUE, &count, sizeof count}};
  const riptide_launch launch = {
      .kernel = "saxpy", .global_size = {64}, .local_size = {64}, .arguments = arguments, .argument_count = 4};
  riptide_free(check_result(riptide_run(code->data, code->size, &launch)));
  riptide_free(code);
  printf("y = %g %g %g %g\n", y[0], y[1], y[2], y[3]);
  return 0;
}
