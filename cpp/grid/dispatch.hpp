// Run-time choice of instruction set. `vectorized(f)` inlines all of `f` into one copy per
// instruction set and calls the best that this CPU has, so a kernel is written once, as plain loops.
#pragma once

#if defined(__GNUC__) || defined(__clang__)
#define RGBDSEG_SIMD _Pragma("omp simd")
#define RGBDSEG_UNROLL _Pragma("GCC unroll 32")
#else
#define RGBDSEG_SIMD __pragma(loop(ivdep))
#define RGBDSEG_UNROLL
#endif

namespace rgbdseg {

enum class InstructionSet { baseline, avx2, avx512 };

// The best that the CPU has, unless the environment variable RGBDSEG_ISA names a lower one.
InstructionSet instruction_set();
const char* instruction_set_name();

// Clang's `flatten` reaches only one call deep, so a lambda that merely passes a kernel on must have it too.
// Deeper calls are left to the options in cmake/compilers.cmake.
#if (defined(__GNUC__) || defined(__clang__)) && !defined(RGBDSEG_SANITIZE)
#define RGBDSEG_FLATTEN __attribute__((flatten))
#define RGBDSEG_KERNEL __attribute__((flatten, noinline))
// GCC for Windows spills wide registers to a stack that it has not aligned for them (its bug 54412).
#if defined(__x86_64__) && (defined(__clang__) || !defined(_WIN32))
#define RGBDSEG_DISPATCH
#endif
#else
#define RGBDSEG_FLATTEN
#define RGBDSEG_KERNEL
#endif

namespace detail {

// SSE2 on x86-64, and NEON on aarch64.
template <class F>
RGBDSEG_KERNEL void run_baseline(F kernel) {
  kernel();
}

#ifdef RGBDSEG_DISPATCH
template <class F>
RGBDSEG_KERNEL __attribute__((target("avx2,bmi,bmi2,popcnt"))) void run_avx2(F kernel) {
  kernel();
}

template <class F>
RGBDSEG_KERNEL __attribute__((target("avx512f,avx512vl,avx512bw,avx512dq,bmi,bmi2,popcnt"))) void run_avx512(
    F kernel) {
  kernel();
}
#endif

}  // namespace detail

template <class F>
void vectorized(F kernel) {
#ifdef RGBDSEG_DISPATCH
  const InstructionSet set = instruction_set();
  if (set == InstructionSet::avx512) return detail::run_avx512(kernel);
  if (set == InstructionSet::avx2) return detail::run_avx2(kernel);
#endif
  detail::run_baseline(kernel);
}

}  // namespace rgbdseg
