add_executable(gpssc gpssc/Main.cpp)
target_link_libraries(gpssc PRIVATE gpsscDriver)

add_executable(gpssc-opt gpssc-opt/Main.cpp)
target_link_libraries(gpssc-opt PRIVATE gpsscPasses CLI11::CLI11)

add_executable(gpssc-trim-bitcode gpssc-trim-bitcode/Main.cpp)
target_link_libraries(gpssc-trim-bitcode PRIVATE gpsscLLVM)

install(TARGETS gpssc gpssc-opt)

add_executable(gpssc-merge gpssc-merge/Main.cpp)
target_link_libraries(gpssc-merge PRIVATE gpsscRuntime)
set_target_properties(gpssc-merge PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${GPSSC_RESOURCE_DIR})
add_dependencies(gpsscResources gpssc-merge)
install(TARGETS gpssc-merge DESTINATION ${GPSSC_RESOURCE_DIR})
