// Data streams: lists of lines in memory, loaded by OPEN and written back only by CLOSE.
#include "gpssc/runtime/core/Strings.h"
#include "gpssc/runtime/library/Procedures.h"

namespace gpssc::rt {

struct DataStreams {
  using allocator_type = std::pmr::polymorphic_allocator<>;
  explicit DataStreams(const allocator_type &arena) : streams(arena) {}

  struct Stream {
    using allocator_type = DataStreams::allocator_type;
    explicit Stream(const allocator_type &arena) : path(arena), lines(arena) {}

    /// Empty for a stream that lives only in memory.
    std::pmr::string path;
    std::pmr::deque<std::pmr::string> lines;
    /// Counts from 0, and may lie past the end.
    size_t position = 0;
    bool isOpen = false, isChanged = false;
    int firstError = 0;
  };

  std::pmr::map<int64_t, Stream> streams;
};

namespace {

using Stream = DataStreams::Stream;

/// World's codes.
enum Error : uint8_t {
  Unreadable = 11,
  ReadWhileClosed = 22,
  NoRoomToWrite = 31,
  WriteWhileClosed = 32,
  Unwritable = 41,
  CloseWhileClosed = 43,
  SeekWhileClosed = 51,
};

/// The most empty lines that one replacement may add before itself.
constexpr size_t LongestGap = 10'000'000;

Stream &streamOf(Simulation &sim, At at, int64_t number) {
  if (number < 1)
    fail(sim, at, FaultKind::NotPositive, "a data stream's number", number);
  if (!sim.dataStreams)
    sim.dataStreams = &sim.arena.make<DataStreams>();
  return sim.dataStreams->streams[number];
}

double record(Stream &stream, Error error) {
  if (!stream.firstError)
    stream.firstError = error;
  return error;
}

/// Lets the guard against standing still see what reading or writing a file costs.
void chargeForFile(Simulation &sim, std::string_view text) {
  constexpr int64_t StepsPerFile = 500, BytesPerStep = 8;
  sim.fuel -= StepsPerFile + std::ssize(text) / BytesPerStep;
}

double open(const Arguments &arguments, Stream &stream) {
  if (stream.isOpen)
    return 0;
  const std::string path = arguments.text(1);
  if (!path.empty()) {
    const std::optional<std::string> text = arguments.sim.host.readFile(path);
    if (!text)
      return record(stream, Unreadable);
    if (text->find('\0') != std::string::npos)
      fail(arguments.sim, arguments.at, FaultKind::NotTextFile, path);
    chargeForFile(arguments.sim, *text);
    for (const std::string_view line : linesOf(*text))
      stream.lines.emplace_back(line);
  }
  stream.path = path;
  stream.isOpen = true;
  return 0;
}

/// A file that was only read is left as it is.
double close(const Arguments &arguments, Stream &stream) {
  if (!stream.isOpen) {
    record(stream, CloseWhileClosed);
  } else if (!stream.path.empty() && stream.isChanged) {
    std::string text;
    for (const std::pmr::string &line : stream.lines)
      (text += line) += "\r\n";
    chargeForFile(arguments.sim, text);
    if (!arguments.sim.host.writeFile(std::string(stream.path), text))
      record(stream, Unwritable);
  }
  const int error = stream.firstError;
  arguments.sim.dataStreams->streams.erase(arguments.integer(0));
  return error;
}

Value read(const Arguments &arguments, Stream &stream) {
  if (!stream.isOpen)
    record(stream, ReadWhileClosed);
  std::string line;
  if (stream.position < stream.lines.size())
    line = stream.lines[stream.position++];
  return makeString(arguments.sim, arguments.at, std::move(line));
}

double insert(const Arguments &arguments, Stream &stream) {
  if (!stream.isOpen)
    return record(stream, WriteWhileClosed);
  stream.position = std::min(stream.position, stream.lines.size());
  stream.lines.emplace(stream.lines.begin() + static_cast<ptrdiff_t>(stream.position++),
                       arguments.text(1));
  stream.isChanged = true;
  return 0;
}

double seek(const Arguments &arguments, Stream &stream) {
  if (!stream.isOpen) {
    record(stream, SeekWhileClosed);
    return 0;
  }
  const auto position = static_cast<size_t>(std::max<int64_t>(arguments.integer(1), 1) - 1);
  return static_cast<double>(std::exchange(stream.position, position) + 1);
}

} // namespace

std::vector<std::string_view> linesOf(std::string_view text) {
  if (text.starts_with("\xEF\xBB\xBF"))
    text.remove_prefix(3);
  if (text.ends_with('\x1A'))
    text.remove_suffix(1);
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    text.remove_prefix(lines.emplace_back(text.substr(0, text.find_first_of("\r\n"))).size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<size_t>(text.size(), 1));
  }
  return lines;
}

std::vector<std::string> unsavedFiles(const Simulation &sim) {
  std::vector<std::string> paths;
  if (sim.dataStreams)
    for (const auto &[number, stream] : sim.dataStreams->streams)
      if (stream.isChanged && !stream.path.empty())
        paths.emplace_back(stream.path);
  return paths;
}

Value callStreamProcedure(Builtin procedure, const Arguments &arguments) {
  Stream &stream = streamOf(arguments.sim, arguments.at, arguments.integer(0));
  switch (procedure) {
  case Builtin::Open: return {open(arguments, stream)};
  case Builtin::Close: return {close(arguments, stream)};
  case Builtin::Read: return read(arguments, stream);
  case Builtin::Write: return {insert(arguments, stream)};
  default: return {seek(arguments, stream)};
  }
}

COLD_OPERATION(bool, HasLine, double number) {
  Stream &stream = streamOf(run.sim, at, truncate(number));
  if (!stream.isOpen)
    record(stream, ReadWhileClosed);
  return stream.position < stream.lines.size();
}

COLD_OPERATION(double, ReplaceLine, double number, Value line) {
  Stream &stream = streamOf(run.sim, at, truncate(number));
  if (!stream.isOpen)
    return record(stream, WriteWhileClosed);
  if (stream.position > stream.lines.size() + LongestGap)
    return record(stream, NoRoomToWrite);
  stream.lines.resize(std::max(stream.lines.size(), stream.position + 1));
  stream.lines[stream.position++] = toText(run.sim, at, line);
  stream.isChanged = true;
  return 0;
}

} // namespace gpssc::rt
