#include "gpssc/compiler/source/Source.h"

#include <fmt/format.h>
#include <fstream>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/Endian.h>
#include <llvm/Support/FileSystem.h>

namespace gpssc {
namespace {

/// The first four bytes of the files that GPSS World saves.
enum Magic : uint32_t { OlderModel = 2002, NewerModel = 2003, Report = 8003 };

uint32_t wordAt(std::string_view bytes, size_t offset) {
  return offset + 4 <= bytes.size() ? llvm::support::endian::read32le(bytes.data() + offset) : 0;
}

void readSettings(std::string_view bytes, DecodedFile &file) {
  constexpr size_t Streams = 58, SixPlaces = 74;
  constexpr uint32_t Tag = 3003;
  const size_t settings = wordAt(bytes, 0) == NewerModel ? 6410 : 48;
  // An editor that has been through the header has moved everything in it.
  if ((wordAt(bytes, settings) & 0xFFFF) != Tag)
    return;
  file.sixPlaces = wordAt(bytes, settings + SixPlaces) == 1;
  for (size_t offset = Streams; offset < SixPlaces; offset += 4)
    file.usesOtherStreams |= wordAt(bytes, settings + offset) != 1;
}

std::string withPlainLineEnds(std::string_view text) {
  // DOS ends a file with Ctrl-Z, and a later editor may have added a line end after it.
  const size_t padding = llvm::StringRef(text).rtrim({"\r\n\x1A\0", 4}).size();
  text = text.substr(0, text.find_first_of({"\x1A\0", 2}, padding));
  if (text.find('\0') != std::string_view::npos)
    throw SourceError("it is neither text nor a model saved by GPSS World; if it is UTF-16 text, "
                      "save it with a byte-order mark or as UTF-8");
  std::string plain;
  plain.reserve(text.size() + 1);
  for (size_t i = 0; i < text.size(); ++i)
    if (!text.substr(i).starts_with("\r\n"))
      plain += text[i] == '\r' ? '\n' : text[i];
  if (!plain.ends_with('\n'))
    plain += '\n';
  return plain;
}

} // namespace

DecodedFile decodeFile(std::string_view bytes) {
  const uint32_t magic = wordAt(bytes, 0);
  if (magic == Report)
    throw SourceError("it is a report that GPSS World saved, not a model");
  DecodedFile file;
  const bool isSaved = magic == OlderModel || magic == NewerModel;
  if (isSaved)
    readSettings(bytes, file);

  std::string converted;
  if (const llvm::ArrayRef raw(bytes.data(), bytes.size()); llvm::hasUTF16ByteOrderMark(raw)) {
    if (!llvm::convertUTF16ToUTF8String(raw, converted))
      throw SourceError("it starts as UTF-16 text, but is damaged");
    bytes = converted;
  } else if (bytes.starts_with("\xEF\xBB\xBF")) {
    bytes.remove_prefix(3);
  }

  // An editor may have spoilt the header. A font table tells such a file from plain text that only
  // mentions RTF in a comment.
  const size_t rtf = bytes.find("{\\rtf");
  if (rtf != std::string_view::npos &&
      (isSaved || rtf == 0 || bytes.find("{\\fonttbl", rtf) != std::string_view::npos)) {
    file.text = withPlainLineEnds(rtfToText(bytes.substr(rtf)));
    file.isSavedByWorld = isSaved || rtf != 0;
  } else if (isSaved)
    throw SourceError("GPSS World saved it, but it is cut short and holds no text");
  else
    file.text = withPlainLineEnds(bytes);
  if (llvm::StringRef(file.text).ltrim().starts_with("GPSS World Simulation Report"))
    throw SourceError("it is a report that GPSS World printed, not a model");
  return file;
}

uint16_t Sources::load(const std::string &path) {
  if (llvm::sys::fs::is_directory(path))
    throw SourceError("it is a folder");
  std::ifstream input(path, std::ios::binary);
  std::string bytes;
  // The size of a pipe is not known ahead, and need not be finite.
  for (std::array<char, 1 << 16> buffer; input && bytesLoaded + bytes.size() <= MaxBytes;) {
    input.read(buffer.data(), buffer.size());
    bytes.append(buffer.data(), input.gcount());
  }
  if (!input && !input.eof())
    throw SourceError(std::generic_category().message(errno));
  return add(path, bytes);
}

uint16_t Sources::add(const std::string &path, std::string_view bytes) {
  if ((bytesLoaded += bytes.size()) > MaxBytes || texts.size() == MaxFiles)
    throw SourceError(fmt::format("a model may have at most {} MiB of source in {} files",
                                  MaxBytes >> 20, MaxFiles));
  const std::string &text = decoded.emplace_back(decodeFile(bytes)).text;
  SourceText &source = texts.emplace_back(SourceText{path});
  for (const llvm::StringRef line : llvm::split(llvm::StringRef(text).drop_back(), '\n'))
    source.lines.push_back(line.str());
  return static_cast<uint16_t>(texts.size() - 1);
}

} // namespace gpssc
