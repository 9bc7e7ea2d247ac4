/* Riptide's C API: compiles in-memory LLVM IR for AMD GPUs, and runs kernels on the simulator.
 *
 * All functions are thread-safe. They never print, and report every failure through riptide_result. In each
 * input structure, a zero field selects the default. */
#ifndef RIPTIDE_RIPTIDE_H
#define RIPTIDE_RIPTIDE_H

#include <stddef.h>
#include <stdint.h>

#define RIPTIDE_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(modernize-use-using) */

typedef enum riptide_format {
  RIPTIDE_HSACO,   /* a code object that ROCm can load */
  RIPTIDE_OBJECT,  /* a relocatable ELF object */
  RIPTIDE_LISTING, /* assembly text */
} riptide_format;

enum riptide_flags {
  RIPTIDE_NO_OPTIMIZE = 1 << 0, /* equivalent to -O0 */
  RIPTIDE_VERIFY = 1 << 1,      /* check the compiler's invariants after each pass */
  RIPTIDE_ISOLATE = 1 << 2,     /* has no effect: corrupt input is always reported as an error */
  RIPTIDE_EXPLAIN = 1 << 3,     /* also generate riptide_result.report */
};

typedef struct riptide_options {
  const char* cpu;      /* such as "gfx942"; default: the functions' "target-cpu" */
  const char* features; /* such as "+wavefrontsize64,-xnack"; applied after the functions' "target-features" */
  const char* triple;   /* default: the module's triple, or amdgcn-amd-amdhsa */
  const char* name;     /* input name used in diagnostics */
  riptide_format format;
  unsigned flags;   /* bitwise OR of riptide_flags */
  unsigned threads; /* thread count; default: chosen from the module size */
} riptide_options;

typedef enum riptide_status {
  RIPTIDE_OK,
  RIPTIDE_INVALID,      /* invalid input or options, or a processor limit is exceeded */
  RIPTIDE_UNSUPPORTED,  /* valid input that Riptide does not handle */
  RIPTIDE_FAULT,        /* a simulated kernel performed an illegal operation */
  RIPTIDE_NO_RESOURCES, /* memory allocation or process creation failed */
  RIPTIDE_INTERNAL,     /* a bug in Riptide */
} riptide_status;

/* Resource usage of one function. A kernel's statistics include its transitive callees. */
typedef struct riptide_function {
  const char* name;
  const char* kind;       /* "kernel", "shader" or "function" */
  const char* limited_by; /* resource that limits occupancy: "vgprs", "sgprs", "lds" or "" */
  uint32_t occupancy;     /* waves per SIMD; 0 for callable functions and on R600 */
  uint32_t wave_size;
  uint32_t sgprs; /* including VCC, FLAT_SCRATCH and XNACK_MASK */
  uint32_t vgprs;
  uint32_t agprs;
  uint32_t sgpr_spills;
  uint32_t vgpr_spills;
  uint32_t lds_bytes;
  uint32_t scratch_bytes; /* per lane */
  uint32_t dynamic_stack; /* 1 if the stack can grow past scratch_bytes */
  uint32_t code_bytes;
} riptide_function;

/* Owns all memory that its fields point to. */
typedef struct riptide_result {
  riptide_status status;
  const char* message; /* the diagnostic; "" on success */
  const char* data;    /* the output, NUL-terminated; `size` excludes the terminator */
  size_t size;
  const riptide_function* functions;
  size_t function_count;
  const char* report; /* the HTML page of `riptide --explain`, or "" */
} riptide_result;

/* Compiles text or bitcode. `options` may be null. The result is never null; release it with riptide_free. */
RIPTIDE_API riptide_result* riptide_compile(const void* ir, size_t size, const riptide_options* options);

/* Releases `result`, which may be null. */
RIPTIDE_API void riptide_free(riptide_result* result);

typedef enum riptide_style { RIPTIDE_TABLE, RIPTIDE_JSON } riptide_style;

/* Returns a new result whose `data` is the statistics of `compiled`, in the format of `riptide --stats`. */
RIPTIDE_API riptide_result* riptide_statistics(const riptide_result* compiled, riptide_style style);

typedef enum riptide_argument_kind {
  RIPTIDE_VALUE,  /* `size` bytes at `data` */
  RIPTIDE_BUFFER, /* a pointer to `size` bytes at `data`, which the kernel may modify; null for a null pointer */
  RIPTIDE_LOCAL,  /* a pointer to `size` bytes of LDS */
} riptide_argument_kind;

typedef struct riptide_argument {
  riptide_argument_kind kind;
  void* data;
  size_t size;
} riptide_argument;

typedef struct riptide_launch {
  const char* kernel;
  uint32_t global_size[3]; /* in work-items; unused dimensions are 0 */
  uint32_t local_size[3];
  uint32_t dynamic_lds_bytes;
  const riptide_argument* arguments;
  size_t argument_count;
  uint64_t max_steps; /* limit on executed wave instructions; default: 500 million */
} riptide_launch;

/* Runs a kernel of a loadable or relocatable object on the simulator. On failure the buffers are unmodified. */
RIPTIDE_API riptide_result* riptide_run(const void* code, size_t size, const riptide_launch* launch);

/* Returns the library version, such as "0.1.0". */
RIPTIDE_API const char* riptide_version(void);

/* NOLINTEND(modernize-use-using) */

#ifdef __cplusplus
}
#endif

#endif
