# The runtime is built into two files:
#   core.bc    the core as bitcode, which the compiler inlines into each model
#   runtime.o  all of the runtime, linked with the C and C++ libraries, so that a model needs
#              nothing else to link or to run

# Pairing neighbouring counters into a vector stalls on the scalar stores just before.
add_compile_options(-fno-math-errno -fno-slp-vectorize)
set(resources ${PROJECT_BINARY_DIR}/${GPSSC_RESOURCE_DIR})
file(MAKE_DIRECTORY ${resources})
# ld.lld's relocatable output does not link again.
find_program(GNU_LD ld.bfd REQUIRED)

find_library(EDLIB_ARCHIVE libedlib.a REQUIRED)
add_library(gpsscCommon STATIC common/Excerpt.cpp common/Format.cpp common/ModelInfo.cpp
            common/Paths.cpp common/Spelling.cpp)
target_link_libraries(gpsscCommon PRIVATE nlohmann_json::nlohmann_json ${EDLIB_ARCHIVE})

# Take musl's elementary functions under names of our own; see core/Math.h. The core uses only
# the first few, and the rest are for the user's C++.
find_file(MUSL_ARCHIVE libc.a PATHS /usr/lib/x86_64-linux-musl NO_DEFAULT_PATH REQUIRED)
set(muslFunctions log log1p exp pow sin cos tan atan acos acosh asin asinh atan2 atanh cbrt cosh erf
                  erfc exp10 exp2 expm1 hypot j0 j1 jn lgamma log10 log2 sincos sinh tanh tgamma
                  y0 y1 yn)
list(TRANSFORM muslFunctions APPEND f OUTPUT_VARIABLE floatFunctions)
list(APPEND muslFunctions ${floatFunctions})
foreach(function IN LISTS muslFunctions)
  list(APPEND mathWanted -u ${function})
  list(APPEND mathKept --keep-global-symbol ${function})
  list(APPEND mathRenamed --redefine-sym ${function}=gpssc_musl_${function})
endforeach()
add_custom_command(
  OUTPUT math.o
  COMMAND ${GNU_LD} -r ${mathWanted} ${MUSL_ARCHIVE} -o musl.o
  COMMAND ${CMAKE_OBJCOPY} ${mathKept} musl.o
  COMMAND ${CMAKE_OBJCOPY} ${mathRenamed} musl.o math.o
  DEPENDS ${MUSL_ARCHIVE}
  VERBATIM)

add_library(gpsscRuntime STATIC math.o foreign/Calls.cpp)
add_library(gpsscBitcode OBJECT)
add_subdirectory(core)
add_subdirectory(library)
add_subdirectory(report)
add_subdirectory(experiment)
target_link_libraries(gpsscRuntime PUBLIC gpsscCommon
                      PRIVATE CLI11::CLI11 Boost::headers nlohmann_json::nlohmann_json)

add_library(gpsscMain OBJECT experiment/Main.cpp)
target_link_libraries(gpsscMain PRIVATE gpsscRuntime)

target_compile_options(gpsscBitcode PRIVATE -emit-llvm -O2 -g0)
set_target_properties(gpsscBitcode PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

# What is not inlined is called in runtime.o, so its definition can go.
add_custom_command(
  OUTPUT ${resources}/core.bc
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/llvm-link $<TARGET_OBJECTS:gpsscBitcode> -o linked.bc
  COMMAND gpssc-trim-bitcode linked.bc ${resources}/core.bc
  DEPENDS gpsscBitcode $<TARGET_OBJECTS:gpsscBitcode> gpssc-trim-bitcode
  COMMAND_EXPAND_LISTS VERBATIM)

function(find_toolchain_files result)
  foreach(name IN LISTS ARGN)
    execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=${name} OUTPUT_VARIABLE path
                    OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
    list(APPEND paths ${path})
  endforeach()
  set(${result} ${paths} PARENT_SCOPE)
endfunction()
find_toolchain_files(startFiles crt1.o crti.o crtbeginT.o)
find_toolchain_files(systemLibraries libstdc++.a libm.a libgcc.a libgcc_eh.a libc.a)
find_toolchain_files(endFiles crtend.o crtn.o)
set(systemLibraries ${systemLibraries} PARENT_SCOPE)
set(muslFunctions ${muslFunctions} PARENT_SCOPE)

# LLVM may call these from generated code.
foreach(function memcpy memmove memset trunc ceil floor fmod sqrt)
  list(APPEND libraryCalls -u ${function})
endforeach()
add_custom_command(
  OUTPUT ${resources}/runtime.o
  COMMAND ${GNU_LD} -r -static --strip-debug --discard-locals --force-group-allocation
          -T ${CMAKE_CURRENT_SOURCE_DIR}/Prelink.ld ${libraryCalls} ${startFiles}
          $<TARGET_OBJECTS:gpsscMain>
          --whole-archive $<TARGET_FILE:gpsscRuntime> $<TARGET_FILE:gpsscCommon> --no-whole-archive
          ${EDLIB_ARCHIVE} --start-group ${systemLibraries} --end-group ${endFiles}
          -o ${resources}/runtime.o
  DEPENDS Prelink.ld gpsscRuntime gpsscCommon gpsscMain $<TARGET_OBJECTS:gpsscMain>
  COMMAND_EXPAND_LISTS VERBATIM)

add_custom_target(gpsscResources ALL DEPENDS ${resources}/core.bc ${resources}/runtime.o)
install(FILES ${resources}/core.bc ${resources}/runtime.o DESTINATION ${GPSSC_RESOURCE_DIR})
