// Undoes the shortcuts that the scheduler takes while nobody looks at the chains.
#include "gpssc/runtime/core/Moves.h"

namespace gpssc::rt {

static void restorePlaces(Simulation &sim) {
  const auto placeChain = [](Chain &chain, Place place) {
    for (Transaction *x = chain.first(); x; x = x->link)
      x->place = place;
  };
  const auto placeAll = [](const auto &members, Place place) {
    for (Transaction *x : members)
      x->place = place;
  };
  sim.transactions.forEachLive([](Transaction &x) { x.place = Place::Active; });
  placeChain(sim.currentEvents, Place::Current);
  sim.forEach<Facility>([&](Facility &facility) { placeChain(facility.delay, Place::Delayed); });
  sim.forEach<Storage>([&](Storage &storage) { placeChain(storage.delay, Place::Delayed); });
  sim.forEach<UserChain>([&](const UserChain &chain) {
    if (chain.members)
      placeAll(*chain.members, Place::Linked);
  });
  for (const BlockState &block : sim.blocks)
    if (block.parties)
      for (const auto &[family, party] : *block.parties)
        placeAll(party.members, Place::Matching);
}

static void countOwned(Simulation &sim) {
  sim.transactions.forEachLive([](Transaction &x) { x.facilitiesOwned = 0; });
  sim.forEach<Facility>([](const Facility &facility) {
    if (facility.owner)
      ++facility.owner->facilitiesOwned;
  });
}

void settleChains(Simulation &sim) {
  disbandConvoys(sim);
  sim.forEach<UserChain>(sortUserChain);
  if (Run(sim)[Fact::PairedFacilities])
    countOwned(sim);
  if (Run(sim).keepsPlaces())
    return;
  // The calendar knows its members by their places, so it is asked first.
  const std::vector<Transaction *> future = futureEvents(sim);
  restorePlaces(sim);
  for (Transaction *x : future)
    x->place = Place::Future;
}

} // namespace gpssc::rt
