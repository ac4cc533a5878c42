#include "grid/dispatch.hpp"

#include <cstdlib>
#include <cstring>

#ifdef RGBDSEG_DISPATCH
#include <cpuid.h>
#endif

namespace rgbdseg {
namespace {

constexpr const char* kNames[] = {"baseline", "avx2", "avx512"};

#ifdef RGBDSEG_DISPATCH
// Not by __builtin_cpu_supports, which needs a runtime library that clang-cl does not link.
InstructionSet best_of_cpu() {
  const auto has = [](unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; };
  unsigned a, b, c, d;
  if (!__get_cpuid(1, &a, &b, &c, &d) || !has(c, bit_OSXSAVE | bit_AVX | bit_POPCNT) ||
      !__get_cpuid_count(7, 0, &a, &b, &c, &d)) {
    return InstructionSet::baseline;
  }
  // The operating system must also save the wide registers when it switches threads.
  constexpr unsigned kAvxRegisters = 0x06, kAvx512Registers = 0xe6;
  unsigned saved;
  __asm__ volatile("xgetbv" : "=a"(saved), "=d"(d) : "c"(0));
  if (!has(saved, kAvxRegisters) || !has(b, bit_AVX2 | bit_BMI | bit_BMI2)) return InstructionSet::baseline;
  const bool is_wide =
      has(saved, kAvx512Registers) && has(b, bit_AVX512F | bit_AVX512VL | bit_AVX512BW | bit_AVX512DQ);
  return is_wide ? InstructionSet::avx512 : InstructionSet::avx2;
}
#else
InstructionSet best_of_cpu() { return InstructionSet::baseline; }
#endif

InstructionSet choose() {
  const InstructionSet best = best_of_cpu();
  const char* wanted = std::getenv("RGBDSEG_ISA");
  for (int level = 0; wanted && level < static_cast<int>(best); ++level) {
    if (std::strcmp(wanted, kNames[level]) == 0) return static_cast<InstructionSet>(level);
  }
  return best;
}

const InstructionSet chosen = choose();

}  // namespace

InstructionSet instruction_set() { return chosen; }

const char* instruction_set_name() { return kNames[static_cast<int>(chosen)]; }

}  // namespace rgbdseg
