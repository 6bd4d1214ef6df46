// The source stage: from the bytes of a file to the text of a model.
#pragma once

#include "gpssc/runtime/common/ModelInfo.h"

#include <deque>
#include <stdexcept>

namespace gpssc {

/// A file that cannot be read, or that is not a model. The message does not repeat its name.
struct SourceError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct DecodedFile {
  /// Lines end in \n, the last one too. Text that came with its encoding is UTF-8; any other is
  /// left as it is, since only comments and strings can hold more than ASCII.
  std::string text;
  /// From the settings in a file that GPSS World saved.
  bool isSavedByWorld = false, sixPlaces = false, usesOtherStreams = false;
};

/// Takes plain text, RTF, or World's container around RTF.
DecodedFile decodeFile(std::string_view bytes);
/// `rtf` starts at the document's opening brace. The result is UTF-8.
std::string rtfToText(std::string_view rtf);

/// The model's file and those that it includes.
class Sources {
public:
  static constexpr size_t MaxBytes = size_t{64} << 20;
  static constexpr size_t MaxFiles = 1000;

  /// Returns the file's index.
  uint16_t load(const std::string &path);
  uint16_t add(const std::string &path, std::string_view bytes);

  const DecodedFile &operator[](uint16_t file) const { return decoded[file]; }
  const std::vector<SourceText> &files() const { return texts; }

private:
  std::deque<DecodedFile> decoded;
  std::vector<SourceText> texts;
  size_t bytesLoaded = 0;
};

} // namespace gpssc
