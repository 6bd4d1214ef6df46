find_package(GTest REQUIRED)
find_program(LIT lit HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)

file(GLOB unitTests CONFIGURE_DEPENDS unit/*.cpp)
if(unitTests)
add_executable(gpssc-unit-tests ${unitTests})
target_link_libraries(gpssc-unit-tests PRIVATE gpsscRuntime gpsscSource Boost::headers
                      GTest::gmock GTest::gtest_main)
add_test(NAME unit COMMAND gpssc-unit-tests)
endif()

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
add_test(NAME lit COMMAND ${LIT} --succinct --verbose --no-progress-bar ${CMAKE_CURRENT_BINARY_DIR})

# Built only so that it is linted; the benchmarks compile it with their own options.
add_executable(yardstick EXCLUDE_FROM_ALL bench/yardstick.cpp)
