// Which stream a draw comes from.
//
// Under the legacy generator, all sites that name a stream share it, as in World. Under the modern
// one each has its own substream, so that a change in one part of a model leaves the draws of the
// others as they were.
#include "gpssc/runtime/core/Draws.h"

#include "gpssc/runtime/core/Math.h"

namespace gpssc::rt {
namespace {

bool usesHStreams(const Simulation &sim) {
  return sim.model.info.policies().generator == Policies::OwnGenerator::H;
}

OriginalStream &originalStream(Simulation &sim, uint32_t stream) {
  if (usesHStreams(sim))
    return sim.hStreams.in(sim.arena).try_emplace(stream, HStream::Spacing * stream).first->second;
  return sim.worldStreams.in(sim.arena).try_emplace(stream, stream).first->second;
}

[[gnu::noinline]] void switchStream(Simulation &sim, At at, DrawSite site, int64_t number) {
  if (number < 1 || !std::in_range<int32_t>(number))
    fail(sim, at, FaultKind::BadStream, number);
  const auto stream = static_cast<uint32_t>(number);
  Substream &substream = sim.substreams[static_cast<size_t>(site)];
  if (substream.at.batches) {
    auto &parked = sim.parkedSubstreams.in(sim.arena);
    parked[{site, substream.at.stream}] = substream;
  }
  substream.at = {};
  if (sim.parkedSubstreams)
    if (const auto node = sim.parkedSubstreams->extract({site, stream}))
      substream = node.mapped();
  substream.at.stream = stream;
  if (sim.options.generator == Generator::Legacy)
    substream.at.legacy = &originalStream(sim, stream);
}

Substream &substreamOf(Simulation &sim, At at, DrawSite site, int64_t stream) {
  Substream &substream = sim.substreams[static_cast<size_t>(site)];
  if (substream.at.stream != stream || stream == 0)
    switchStream(sim, at, site, stream);
  return substream;
}

/// A legacy stream that has used up its period goes on with the modern generator.
OriginalStream *legacyOf(const Substream &substream) {
  OriginalStream *legacy = substream.at.legacy;
  return legacy && !legacy->isExhausted() ? legacy : nullptr;
}

void refill(const Simulation &sim, Substream &substream) {
  SubstreamKey key{sim.options.seed, sim.replication, substream.at.stream,
                   static_cast<uint32_t>(&substream - sim.substreams.begin())};
  if (sim.streamSalts) {
    // An odd multiplier spreads small operands over the whole key without collisions.
    constexpr uint64_t GoldenRatio = 0x9E3779B97F4A7C15;
    if (const auto salt = sim.streamSalts->find(key.stream); salt != sim.streamSalts->end())
      key.seed ^= salt->second * GoldenRatio;
  }
  // Many at once are cheaper each, but a short replication would waste them.
  substream.at.left = substream.at.batches < 4 ? BatchSize : Substream::Capacity;
  const auto batch = std::span(substream.values).subspan(Substream::First, substream.at.left);
  makeBatch(key, substream.at.batches, substream.variate, batch);
  substream.at.batches += batch.size() / BatchSize;
  substream.next = batch.back();
}

double takeModern(Simulation &sim, Substream &substream, Variate variate) {
  substream.variate = variate;
  if (!substream.at.left)
    refill(sim, substream);
  return substream.take();
}

} // namespace

/// A site that drew in the last replication is likely to again. Filling all those now lets the CPU
/// work on several at once.
void restartDraws(Simulation &sim, bool fillsAhead) {
  for (Substream &substream : sim.substreams) {
    const Substream::Position last = std::exchange(substream.at, {});
    const bool drew = last.batches > 1 || (last.batches && last.left < BatchSize);
    if (drew && fillsAhead) {
      substream.at.stream = last.stream;
      refill(sim, substream);
    }
  }
}

double Draws::slowly(Simulation &sim, At at, DrawSite site, int64_t stream, Variate variate) {
  Substream &substream = substreamOf(sim, at, site, stream);
  OriginalStream *legacy = legacyOf(substream);
  if (!legacy)
    return takeModern(sim, substream, variate);
  return variate == Variate::Fraction ? legacy->fraction() : legacy->exponential();
}

int64_t Draws::slowlyBelow(Simulation &sim, At at, DrawSite site, int64_t stream, int64_t n) {
  Substream &substream = substreamOf(sim, at, site, stream);
  if (OriginalStream *legacy = legacyOf(substream))
    return static_cast<int64_t>(legacy->below(n));
  return scale(takeModern(sim, substream, Variate::Fraction), n);
}

bool Draws::slowlyHappens(Simulation &sim, At at, DrawSite site, int64_t stream,
                          double probability) {
  Substream &substream = substreamOf(sim, at, site, stream);
  OriginalStream *legacy = legacyOf(substream);
  if (!legacy)
    return takeModern(sim, substream, Variate::Fraction) < probability;
  // 1 - 0.9 falls just short of 100 thousandths.
  return legacy->happens(truncate(probability * 1000 + 1e-9));
}

double Draws::positiveFraction() {
  for (;;)
    if (const double u = fraction(); u > 0)
      return u;
}

std::optional<double> Draws::takeSpareNormal() {
  Substream::Position &position = substreamOf(sim, at, site, stream).at;
  if (position.legacy)
    return std::exchange(sim.legacySpareNormal, std::nullopt);
  return std::exchange(position.spareNormal, std::nullopt);
}

void Draws::keepSpareNormal(double deviate) {
  Substream::Position &position = substream().at;
  (position.legacy ? sim.legacySpareNormal : position.spareNormal) = deviate;
}

INLINE_OPERATION(double, RandomDigits, DrawSite site, int64_t stream) {
  return static_cast<double>(Draws(run.sim, at, site, stream).below(1000));
}

INLINE_OPERATION(double, RandomFraction, DrawSite site, int64_t stream) {
  return Draws(run.sim, at, site, stream).fraction();
}

/// The same operand starts the same sequence again, under either generator.
COLD_OPERATION(void, Reseed, int64_t number, int64_t seed) {
  Simulation &sim = run.sim;
  const auto stream = static_cast<uint32_t>(number);
  if ((seed < 0 && !usesHStreams(sim)) || seed % int64_t{LehmerModulus} == 0)
    fail(sim, at, FaultKind::BadSeed, seed);
  if (sim.options.generator == Generator::Legacy && usesHStreams(sim))
    sim.hStreams.in(sim.arena).insert_or_assign(stream, HStream(seed));
  else if (sim.options.generator == Generator::Legacy)
    sim.worldStreams.in(sim.arena).insert_or_assign(stream, WorldStream(seed));
  sim.streamSalts.in(sim.arena)[stream] = seed;
  for (Substream &substream : sim.substreams)
    if (substream.at.stream == stream)
      substream.at = {};
  if (sim.parkedSubstreams)
    std::erase_if(*sim.parkedSubstreams,
                  [&](const auto &parked) { return parked.first.second == stream; });
}

} // namespace gpssc::rt
