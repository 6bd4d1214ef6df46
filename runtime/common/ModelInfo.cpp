// ModelInfo travels from the compiler to the executable as MessagePack, so that neither side
// depends on how the other lays its structures out.
#include "gpssc/runtime/common/ModelInfo.h"

#include <nlohmann/json.hpp>

template <> struct nlohmann::adl_serializer<std::optional<gpssc::CellType>> {
  static void to_json(json &encoded, const std::optional<gpssc::CellType> &type) {
    encoded = type ? json(*type) : json();
  }
  static void from_json(const json &encoded, std::optional<gpssc::CellType> &type) {
    type = encoded.is_null() ? std::nullopt : std::optional(encoded.get<gpssc::CellType>());
  }
};

namespace gpssc {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SourceLocation, line, column, file)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Deferred, code)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Facts, proven, cells, eventSlots, eventLanes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SourceText, path, lines)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(NameInfo, spelling, block)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BlockInfo, verb, location, countedWith, probe)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FunctionInfo::Point, x, y, computed)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FunctionInfo, shape, isRandom, points)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SettingInfo, kind, target, type, written)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Mention, kind, name, number, slot)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StartInfo, location, prints)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ProcedureInfo, name, arity, isExperiment, entry)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ModelInfo, dialect, files, names, blocks, texts, functions,
                                   settings, mentions, computedKinds, starts, actsWithoutStart,
                                   procedures, drawSites, fixedEntities, decimals, facts)

std::vector<uint8_t> encode(const ModelInfo &model) { return nlohmann::json::to_msgpack(model); }

ModelInfo decode(std::span<const uint8_t> bytes) {
  return nlohmann::json::from_msgpack(bytes.begin(), bytes.end()).get<ModelInfo>();
}

} // namespace gpssc
