find_package(doctest REQUIRED)

file(GLOB test_sources CONFIGURE_DEPENDS *.cpp)
add_executable(unit_tests ${test_sources})
target_link_libraries(unit_tests PRIVATE rgbdseg rgbdseg_core doctest::doctest)
add_test(NAME unit_tests COMMAND unit_tests)

# ThreadSanitizer must see all the code that it runs, so the pool is compiled again, by itself.
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  set(grid ${PROJECT_SOURCE_DIR}/cpp/grid)
  add_executable(race_tests main.cpp thread_pool.cpp ${grid}/thread_pool.cpp ${grid}/cores.cpp ${grid}/buffer.cpp
                            ${grid}/dispatch.cpp)
  target_compile_features(race_tests PRIVATE cxx_std_17)
  target_include_directories(race_tests PRIVATE ${PROJECT_SOURCE_DIR}/cpp)
  target_compile_options(race_tests PRIVATE -fsanitize=thread -O1 -g1)
  target_link_options(race_tests PRIVATE -fsanitize=thread)
  target_link_libraries(race_tests PRIVATE Threads::Threads doctest::doctest)
  add_test(NAME no_races COMMAND race_tests)
  add_test(NAME a_race_is_seen COMMAND race_tests --no-skip "--test-case=a deliberate race")
  set_tests_properties(a_race_is_seen PROPERTIES PASS_REGULAR_EXPRESSION "ThreadSanitizer: data race")
endif()
