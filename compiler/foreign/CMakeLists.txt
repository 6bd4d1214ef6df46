add_stage(Foreign . NEEDS gpsscSource ${CMAKE_DL_LIBS} SOURCES Load.cpp)

# The rest is a plug-in, so that a model with no C++ does not wait for Clang to load.
set(resources ${PROJECT_BINARY_DIR}/${GPSSC_RESOURCE_DIR})
find_library(CLANG_LIBRARY clang-cpp PATHS ${LLVM_LIBRARY_DIRS} NO_DEFAULT_PATH REQUIRED)
add_library(gpsscForeignPlugin MODULE
            Absentees.cpp CallBuilder.cpp Entries.cpp Globals.cpp Guards.cpp Parse.cpp Plugin.cpp)
set_target_properties(gpsscForeignPlugin PROPERTIES PREFIX "" OUTPUT_NAME foreign
                      LIBRARY_OUTPUT_DIRECTORY ${resources})
target_link_libraries(gpsscForeignPlugin PRIVATE ${CLANG_LIBRARY} gpsscLLVM fmt::fmt-header-only)
target_link_options(gpsscForeignPlugin PRIVATE LINKER:--no-undefined)
string(JOIN " " functions ${muslFunctions})
target_compile_definitions(
  gpsscForeignPlugin PRIVATE GPSSC_MUSL_FUNCTIONS="${functions}"
  GPSSC_CLANG_RESOURCE_DIR="${LLVM_LIBRARY_DIRS}/clang/${LLVM_VERSION_MAJOR}")
# glibc's libm.a is a linker script that names the archives.
foreach(library IN LISTS systemLibraries)
  file(STRINGS ${library} group LIMIT_INPUT 1024 REGEX "^GROUP")
  string(REGEX MATCHALL "/[^ ]+" members "${group}")
  if(NOT members)
    set(members ${library})
  endif()
  list(APPEND archives ${members})
endforeach()
string(JOIN : archives ${archives})
set_source_files_properties(Absentees.cpp PROPERTIES
                            COMPILE_DEFINITIONS GPSSC_SYSTEM_ARCHIVES="${archives}")
add_dependencies(gpsscResources gpsscForeignPlugin)

configure_file(${PROJECT_SOURCE_DIR}/include/gpssc/gpssc.h ${resources}/include/gpssc.h COPYONLY)
install(TARGETS gpsscForeignPlugin DESTINATION ${GPSSC_RESOURCE_DIR})
install(FILES ${resources}/include/gpssc.h DESTINATION ${GPSSC_RESOURCE_DIR}/include)
