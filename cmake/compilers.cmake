# What each compiler must be told for the kernels of rgbdseg_core to vectorise, and to round alike.
include(CheckCXXCompilerFlag)

# No fused multiply-add, so that every instruction set gives the same labels.
set(arithmetic -fopenmp-simd -fno-math-errno -fno-trapping-math -ffp-contract=off)
if(NOT MSVC)
  target_compile_options(rgbdseg_core PUBLIC -Wall -Wextra -Wno-psabi ${arithmetic})
elseif(CMAKE_CXX_COMPILER_ID MATCHES "Clang")
  list(TRANSFORM arithmetic PREPEND /clang:)
  target_compile_options(rgbdseg_core PUBLIC /utf-8 ${arithmetic})
else()
  target_compile_options(rgbdseg_core PUBLIC /utf-8)
endif()

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # It would interleave two rounds of a loop around a vector loop, and then fail to vectorise them.
  target_compile_options(rgbdseg_core PRIVATE -fno-loop-unroll-and-jam)
endif()

if(CMAKE_CXX_COMPILER_ID MATCHES "Clang")
  # Kernels use & and | on conditions on purpose: a branch would stop them from vectorising.
  target_compile_options(rgbdseg_core PUBLIC -Wno-unknown-warning-option -Wno-bitwise-instead-of-logical
                                             -Wno-bitwise-conditional-parentheses -Wno-pass-failed)
  # What a kernel calls gets its instruction set only by being inlined. The last option is safe, since the
  # kernels themselves are never inlined and no function takes or returns a wide vector.
  foreach(option inline-threshold=200000 locally-hot-callsite-threshold=200000 ignore-tti-inline-compatible)
    string(MAKE_C_IDENTIFIER "RGBDSEG_HAS_${option}" is_known)
    check_cxx_compiler_flag("-mllvm -${option}" ${is_known})
    if(${is_known} AND NOT RGBDSEG_SANITIZE)
      target_compile_options(rgbdseg_core PRIVATE "SHELL:-mllvm -${option}")
    endif()
  endforeach()
endif()
