#include "gpssc/runtime/experiment/Manifest.h"

#include "gpssc/runtime/experiment/Files.h"
#include "gpssc/runtime/experiment/Messages.h"

#include <nlohmann/json.hpp>

template <class T> struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(json &target, const std::optional<T> &value) {
    target = value ? json(*value) : json();
  }
  static void from_json(const json &source, std::optional<T> &value) {
    value = source.is_null() ? std::nullopt : std::optional(source.get<T>());
  }
};

template <> struct nlohmann::adl_serializer<gpssc::SourceText> {
  static void to_json(json &target, const gpssc::SourceText &file) {
    target = {{"path", file.path}, {"lines", file.lines}};
  }
  static void from_json(const json &source, gpssc::SourceText &file) {
    source.at("path").get_to(file.path);
    source.at("lines").get_to(file.lines);
  }
};

namespace gpssc::rt {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Design::Factor, name, levels, stride)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Design, factors, pointCount, isGrid)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(MeasureName, name, meaning)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Tolerance, amount, isRelative)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Goal, measure, maximises, indifference)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Shard, index, count)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Study, title, source, seed, design, measures, discovers,
                                   choosesWarmup, conditions, replayOptions, replications, shard,
                                   confidence, percentiles, baseline, precision, goal)

namespace {

using Json = nlohmann::json;

constexpr std::string_view FormatName = "gpssc study";
constexpr int FormatVersion = 1;

/// Whether everything that is used as an index or a divisor is in range.
bool isSound(const Study &study) {
  const Design &design = study.design;
  const auto hasLevels = [](const Design::Factor &it) { return it.stride && !it.levels.empty(); };
  const auto isPercentage = [](double level) { return level >= 0 && level <= 100; };
  const Shard shard = study.shard.value_or(Shard());
  return design.pointCount && design.pointCount <= Design::MostPoints &&
         std::ranges::all_of(design.factors, hasLevels) && !study.measures.empty() &&
         study.replications && shard.index < shard.count && study.baseline < design.pointCount &&
         std::ranges::all_of(study.percentiles, isPercentage) &&
         (!study.goal || study.goal->measure < study.measures.size());
}

} // namespace

Manifest Manifest::read(const std::filesystem::path &folder) {
  const std::filesystem::path path = folder / FileName;
  const std::optional<std::string> text = readDataFile(path);
  if (!text || text->empty())
    refuse("{} holds no study: it has no readable {}", folder.string(), FileName);
  try {
    const Json document = Json::parse(*text);
    if (document.at("format") != FormatName || document.at("version") != FormatVersion)
      refuse("{} is in version {} of the format, and this gpssc reads only version {}",
             path.string(), document.at("version").dump(), FormatVersion);
    Manifest manifest{document.at("study").get<Study>()};
    for (const Json &input : document.at("inputs")) {
      const auto bytes = input.at("nameBytes").get<std::vector<uint8_t>>();
      manifest.inputs[{bytes.begin(), bytes.end()}] = input.at("digest");
    }
    if (!isSound(manifest.study))
      refuse("{} is damaged: its figures do not fit together", path.string());
    return manifest;
  } catch (const Json::exception &error) {
    refuse("{} is damaged, or is not gpssc's: {}", path.string(), error.what());
  }
}

bool Manifest::write(const std::filesystem::path &folder) const {
  Json files = Json::array();
  // JSON cannot hold a name that is not UTF-8, and the file must be found again.
  for (const auto &[name, digest] : inputs)
    files.push_back({{"name", name},
                     {"nameBytes", std::vector<uint8_t>(name.begin(), name.end())},
                     {"digest", digest}});
  const Json document{
      {"format", FormatName}, {"version", FormatVersion}, {"study", study}, {"inputs", files}};
  return replaceDataFile(folder / FileName,
                         document.dump(1, ' ', false, Json::error_handler_t::replace) + '\n');
}

std::string differences(const std::map<std::string, std::string> &found,
                        const std::map<std::string, std::string> &wanted) {
  std::map<std::string, std::pair<std::string, std::string>> both;
  for (const auto &[name, value] : found)
    both[name] = {value, "none"};
  for (const auto &[name, value] : wanted)
    both.try_emplace(name, "none", "").first->second.second = value;
  std::vector<std::string> differing;
  for (const auto &[name, values] : both) {
    // A digest would tell the reader nothing.
    const bool isLegible = name.starts_with("--") && name != "--command";
    if (values.first != values.second)
      differing.push_back(
          isLegible ? fmt::format("{} ({}, not {})", name, values.first, values.second) : name);
  }
  return someOf(differing);
}

} // namespace gpssc::rt
