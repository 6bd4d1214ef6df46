# From a command line to a plan.
target_sources(gpsscRuntime PRIVATE
  Factors.cpp Files.cpp Measures.cpp Options.cpp Plan.cpp PointsFile.cpp Script.cpp Settings.cpp
  Messages.cpp)
# Running it.
target_sources(gpsscRuntime PRIVATE Horizon.cpp Link.cpp PlainRun.cpp Ranks.cpp Simulator.cpp)
# What shows a run or a study to the user.
target_sources(gpsscRuntime PRIVATE Diversion.cpp Inspectors.cpp SummaryPage.cpp SummaryPlots.cpp)
# Conducting a study and keeping its results, which takes no compiled model.
target_sources(gpsscRuntime PRIVATE
  Archive.cpp Batch.cpp Contest.cpp Ledger.cpp Manifest.cpp Merge.cpp OutFolder.cpp Progress.cpp
  Records.cpp Schedule.cpp Sketch.cpp Statistics.cpp Study.cpp Summary.cpp Sweep.cpp Tally.cpp
  WorkQueue.cpp)

# This library becomes part of the runtime's archive, and so of runtime.o.
find_library(CSV_ARCHIVE libcsv.a REQUIRED)
find_path(CEREAL_HEADERS cereal/cereal.hpp REQUIRED)
set(libraries ${CMAKE_CURRENT_BINARY_DIR}/libraries.o)
add_custom_command(
  OUTPUT ${libraries}
  COMMAND ${GNU_LD} -r --whole-archive ${CSV_ARCHIVE} -o ${libraries}
  DEPENDS ${CSV_ARCHIVE}
  VERBATIM)
target_sources(gpsscRuntime PRIVATE ${libraries})

# Every model carries the MPI relay, or an empty file in its place.
set(MPI_CXX_SKIP_MPICXX ON)
set(MPI_EXECUTABLE_SUFFIX .mpich CACHE STRING "Picks one of several MPIs")
find_package(MPI COMPONENTS CXX)
set(relay ${CMAKE_CURRENT_BINARY_DIR}/relay)
if(MPI_FOUND)
  add_executable(gpssc-relay ${PROJECT_SOURCE_DIR}/tools/gpssc-relay/Main.cpp)
  target_link_libraries(gpssc-relay PRIVATE MPI::MPI_CXX)
  add_custom_command(OUTPUT ${relay} COMMAND ${CMAKE_STRIP} $<TARGET_FILE:gpssc-relay> -o ${relay}
                     DEPENDS gpssc-relay VERBATIM)
else()
  add_custom_command(OUTPUT ${relay} COMMAND ${CMAKE_COMMAND} -E touch ${relay} VERBATIM)
endif()

add_custom_target(gpsscCarried DEPENDS ${libraries} ${relay})
add_dependencies(gpsscRuntime gpsscCarried)
set_source_files_properties(Link.cpp TARGET_DIRECTORY gpsscRuntime PROPERTIES
  COMPILE_DEFINITIONS GPSSC_RELAY="${relay}" OBJECT_DEPENDS ${relay})
set_source_files_properties(Plan.cpp TARGET_DIRECTORY gpsscRuntime PROPERTIES
  COMPILE_DEFINITIONS GPSSC_VERSION="${PROJECT_VERSION}")
