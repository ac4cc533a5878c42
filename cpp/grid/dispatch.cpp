#include "grid/dispatch.hpp"

#include <cstdlib>
#include <cstring>

namespace rgbdseg {
namespace {

constexpr const char* kNames[] = {"baseline", "avx2", "avx512"};

InstructionSet best_of_cpu() {
#ifdef RGBDSEG_DISPATCH
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
      __builtin_cpu_supports("avx512dq")) {
    return InstructionSet::avx512;
  }
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2")) return InstructionSet::avx2;
#endif
  return InstructionSet::baseline;
}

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
