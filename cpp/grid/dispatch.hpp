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

#if defined(__x86_64__) && defined(__GNUC__) && !defined(_MSC_VER) && !defined(RGBDSEG_SANITIZE)
#define RGBDSEG_DISPATCH

namespace detail {

template <class F>
__attribute__((flatten, noinline)) void run_baseline(F kernel) {
  kernel();
}

template <class F>
__attribute__((flatten, target("avx2,bmi,bmi2,popcnt"))) void run_avx2(F kernel) {
  kernel();
}

template <class F>
__attribute__((flatten, target("avx512f,avx512vl,avx512bw,avx512dq,bmi,bmi2,popcnt"))) void run_avx512(
    F kernel) {
  kernel();
}

}  // namespace detail

template <class F>
void vectorized(F kernel) {
  switch (instruction_set()) {
    case InstructionSet::avx512:
      return detail::run_avx512(kernel);
    case InstructionSet::avx2:
      return detail::run_avx2(kernel);
    case InstructionSet::baseline:
      return detail::run_baseline(kernel);
  }
}
#else
template <class F>
void vectorized(F kernel) {
  kernel();
}
#endif

}  // namespace rgbdseg
