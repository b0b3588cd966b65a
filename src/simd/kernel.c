#include "simd/kernel.h"

#include <stdlib.h>
#include <string.h>

const char *kernel_name(kernel_id kernel)
{
    static const char *const names[KERNEL_COUNT] = {"scalar", "neon", "avx2", "avx512"};
    return names[kernel];
}

#if defined(__x86_64__)
#include <cpuid.h>

/* Not every compiler's __builtin_cpu_supports knows LZCNT. Every x86-64 processor has this leaf,
 * and asking whether it does would double a cost that is high in a virtual machine. */
static bool has_lzcnt(void)
{
    unsigned eax, ebx, ecx, edx;
    __cpuid(0x80000001, eax, ebx, ecx, edx);
    return (ecx & bit_LZCNT) != 0;
}

/* The features checked here are those that cmake/library.cmake builds each kernel with. */
static bool has_avx2(void)
{
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
           __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt") &&
           __builtin_cpu_supports("pclmul") && has_lzcnt();
}

static bool has_avx512(void)
{
    return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
           __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
           __builtin_cpu_supports("avx512vbmi") && __builtin_cpu_supports("avx512vbmi2");
}
#endif

bool kernel_is_supported(kernel_id kernel)
{
#if defined(__x86_64__)
    if (kernel == KERNEL_AVX2 || kernel == KERNEL_AVX512)
        return has_avx2() && (kernel == KERNEL_AVX2 || has_avx512());
#elif defined(__aarch64__)
    if (kernel == KERNEL_NEON)
        return true;
#endif
    return kernel == KERNEL_SCALAR;
}

rowmill_status kernel_choose(kernel_id *kernel, rowmill_error *error)
{
    const char *wanted = getenv("ROWMILL_KERNEL");
    bool is_forced = wanted != NULL && wanted[0] != '\0';
    for (int id = KERNEL_COUNT - 1; id >= 0; id--) {
        *kernel = (kernel_id)id;
        if (is_forced && strcmp(wanted, kernel_name(*kernel)) != 0)
            continue;
        if (kernel_is_supported(*kernel))
            return ROWMILL_OK;
        if (is_forced)
            return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                     "ROWMILL_KERNEL: this processor cannot run %s", wanted);
    }
    return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                             "ROWMILL_KERNEL: \"%s\" is not scalar, avx2, avx512 or neon", wanted);
}
