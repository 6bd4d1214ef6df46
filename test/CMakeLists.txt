find_package(GTest REQUIRED)
find_program(LIT lit HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)

add_executable(gpssc-unit-tests
  unit/ChainsTest.cpp unit/DistributionsTest.cpp unit/EscapingTest.cpp unit/StatisticsTest.cpp
  unit/StreamsTest.cpp unit/StudyTest.cpp unit/ValuesTest.cpp)
target_link_libraries(gpssc-unit-tests PRIVATE gpsscRuntime Boost::headers GTest::gtest_main)
add_test(NAME unit COMMAND gpssc-unit-tests)

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
add_test(NAME lit COMMAND ${LIT} --succinct --verbose --no-progress-bar ${CMAKE_CURRENT_BINARY_DIR})

# Listed only so that they are linted; the benchmarks compile them with their own options.
add_executable(with-systemc EXCLUDE_FROM_ALL bench/with_systemc.cpp)
set_target_properties(with-systemc PROPERTIES CXX_STANDARD 17)
add_executable(yardstick EXCLUDE_FROM_ALL bench/yardstick.cpp)
