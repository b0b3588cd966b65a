/* A kernel is a version of the hot code that is compiled for one instruction set.
 *
 * A file named *_kernel.c is compiled once for each instruction set, with KERNEL_NAME defined, and
 * wraps the names of its functions in KERNEL(name). Other code declares all the versions, and picks
 * one at run time:
 *
 *     KERNEL_DECLARE(size_t, count_lines, (rowmill_text text));
 *     KERNEL_PICK(count_lines, kernel)(text);
 */
#ifndef SIMD_KERNEL_H
#define SIMD_KERNEL_H

#include "rowmill/common.h"

/* The kernels are listed from the slowest to the fastest. */
typedef enum { KERNEL_SCALAR, KERNEL_NEON, KERNEL_AVX2, KERNEL_AVX512, KERNEL_COUNT } kernel_id;

#define KERNEL(name) KERNEL_EXPAND(name, KERNEL_NAME)
#define KERNEL_EXPAND(name, suffix) KERNEL_JOIN(name, suffix)
#define KERNEL_JOIN(name, suffix) name##_##suffix

#define KERNEL_DECLARE(result, name, parameters)                                     \
    result name##_scalar parameters, name##_neon parameters, name##_avx2 parameters, \
        name##_avx512 parameters

#if defined(__x86_64__)
#define KERNEL_PICK(name, kernel)              \
    ((kernel) == KERNEL_AVX512 ? name##_avx512 \
     : (kernel) == KERNEL_AVX2 ? name##_avx2   \
                               : name##_scalar)
#elif defined(__aarch64__)
#define KERNEL_PICK(name, kernel) ((kernel) == KERNEL_NEON ? name##_neon : name##_scalar)
#else
#define KERNEL_PICK(name, kernel) name##_scalar
#endif

const char *kernel_name(kernel_id kernel);
bool kernel_is_supported(kernel_id kernel);

/* Chooses the kernel that the environment variable ROWMILL_KERNEL names, or else the fastest that
 * this processor supports. */
ROWMILL_MUST_CHECK rowmill_status kernel_choose(kernel_id *kernel, rowmill_error *error);

/* Gives the same result as text_find_invalid_utf8, and likewise never reads past the end of the
 * text. */
KERNEL_DECLARE(size_t, find_invalid_utf8, (rowmill_text text));

/* Counts each LF, and each CR that no LF follows within the text. */
KERNEL_DECLARE(int64_t, count_line_ends, (rowmill_text text));

#endif
