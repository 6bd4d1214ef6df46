add_executable(gpssc gpssc/Main.cpp)
target_link_libraries(gpssc PRIVATE gpsscDriver)

add_executable(gpssc-opt gpssc-opt/Main.cpp)
target_link_libraries(gpssc-opt PRIVATE gpsscPasses CLI11::CLI11)

add_executable(gpssc-trim-bitcode gpssc-trim-bitcode/Main.cpp)
target_link_libraries(gpssc-trim-bitcode PRIVATE gpsscLLVM)

install(TARGETS gpssc gpssc-opt)
