# One library for each stage. A stage links only what it builds on.

add_library(gpsscLLVM INTERFACE)
target_include_directories(gpsscLLVM SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(gpsscLLVM INTERFACE LLVM)

function(add_stage name folder)
  cmake_parse_arguments(PARSE_ARGV 2 stage "" "" "SOURCES;NEEDS")
  list(TRANSFORM stage_SOURCES PREPEND ${folder}/)
  add_library(gpssc${name} STATIC ${stage_SOURCES})
  target_link_libraries(gpssc${name} PUBLIC ${stage_NEEDS})
endfunction()

add_stage(Source source NEEDS gpsscCommon gpsscLLVM SOURCES Diagnostics.cpp Rtf.cpp Source.cpp)
add_stage(Syntax syntax NEEDS gpsscSource
          SOURCES AstPrinter.cpp Expressions.cpp FieldForms.cpp FieldLines.cpp FieldParser.cpp
                  Parser.cpp Plus.cpp Recognition.cpp Scanner.cpp Statements.cpp)
add_stage(IR ir NEEDS gpsscCommon gpsscLLVM
          SOURCES FlowGraph.cpp IR.cpp Parser.cpp Printer.cpp Verifier.cpp)
add_stage(Sema sema NEEDS gpsscSyntax gpsscIR
          SOURCES Blocks.cpp Commands.cpp Context.cpp EntityBlocks.cpp Expressions.cpp
                  FlowBlocks.cpp Functions.cpp OperandChecks.cpp Procedures.cpp References.cpp
                  Control.cpp FlowMistakes.cpp Foreign.cpp Literals.cpp Numbering.cpp Sema.cpp
                  Types.cpp UseMistakes.cpp)
add_subdirectory(passes)
add_stage(Codegen codegen NEEDS gpsscIR lldELF lldCommon
          SOURCES CarryState.cpp Codegen.cpp Dispatch.cpp LineTables.cpp Link.cpp Optimise.cpp
                  Sharing.cpp Translate.cpp)
string(JOIN : libraries ${systemLibraries})
set_source_files_properties(codegen/Link.cpp PROPERTIES
                            COMPILE_DEFINITIONS GPSSC_SYSTEM_LIBRARIES="${libraries}")
add_subdirectory(foreign)
add_stage(Inspect inspect NEEDS gpsscSyntax gpsscPasses SOURCES Diagram.cpp Remarks.cpp)
add_stage(Driver driver NEEDS gpsscForeign gpsscSema gpsscInspect gpsscCodegen CLI11::CLI11
          SOURCES CommandLine.cpp Driver.cpp)
target_compile_definitions(gpsscDriver PRIVATE GPSSC_VERSION="${PROJECT_VERSION}"
                           GPSSC_RESOURCE_DIR="${GPSSC_RESOURCE_DIR}")
