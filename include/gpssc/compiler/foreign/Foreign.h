// The foreign stage: from the user's C and C++ files to bitcode, and what sema needs to know of it.
//
// Each function that the model can call gets an entry, which takes and gives the IR's values. Each
// call of an accessor in gpssc.h becomes a call of a routine that sema has yet to write. So the
// passes see all that the C++ does to the model, and need know nothing of C++.
#pragma once

#include "gpssc/compiler/source/Source.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace gpssc::foreign {

/// How a C++ type passes to or from the model.
enum class Crossing : uint8_t { Nothing, Truth, Signed, Unsigned, Real, Text, MutableText };

struct Function {
  struct Parameter {
    std::string name;
    Crossing crossing;

    bool isText() const { return crossing >= Crossing::Text; }
  };

  std::string name;
  SourceLocation location;
  Crossing result = Crossing::Nothing;
  std::vector<Parameter> parameters;
  /// Why the model cannot call it, if it cannot.
  std::string obstacle;
  /// What `foreign.call` knows it by.
  std::string entry;
};

/// One call of an accessor.
struct Access {
  enum Kind : uint8_t { Clock, Parameter, SetParameter, Savevalue, SetSavevalue, Random, Evaluate };

  Kind kind;
  SourceLocation location;
  /// The name or the expression, if it is a constant.
  std::optional<std::string> text;

  bool takesText() const { return kind != Clock && kind != Random; }
  bool takesNumber() const {
    return kind == SetParameter || kind == SetSavevalue || kind == Random;
  }
};
/// Its routine takes the number of the entity, if the name is not a constant, and then the
/// accessor's own number.
inline std::string accessRoutine(size_t index) { return "access." + std::to_string(index); }

/// The entry that each replication calls first. It makes the global variables anew.
constexpr std::string_view StartEntry = "program.start";
/// In the bitcode, these come before the name of an entry and of a routine.
constexpr std::string_view EntryPrefix = "foreign.", RoutinePrefix = "routine.";

/// A call of a library function whose result would not follow from the replication alone.
struct Hazard {
  std::string_view function, remedy;
  SourceLocation location;
};

/// A function or variable that the code uses, and that nothing defines.
struct Absentee {
  std::string name;
  SourceLocation location;
};

struct Program {
  std::vector<Function> functions;
  std::vector<Access> accesses;
  std::vector<Hazard> hazards;
  std::vector<Absentee> absentees;
  /// Empty if there are no files.
  std::string bitcode;
};

struct Request {
  std::vector<std::string> paths;
  /// The folder that holds gpssc.h.
  std::string headers;
  bool usesColour = false;
};

/// Adds the files, and the headers of the user's that they include, to `sources`. Gives nothing if
/// Clang finds errors, which it prints itself. Only this loads Clang, from the plug-in at that
/// path.
std::optional<Program> compile(const Request &request, const std::string &plugin, Sources &sources);

/// Loads a file into the model's sources, and gives its index.
using AddSource = llvm::function_ref<uint16_t(const std::string &path)>;
/// The plug-in's one export. Returns whether the files are free of errors.
extern "C" bool gpssc_compileForeign(const Request &request, AddSource addSource, Program &program);

} // namespace gpssc::foreign
