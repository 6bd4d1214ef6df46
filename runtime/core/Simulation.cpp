// Setting up a model and its replications.
#include "gpssc/runtime/core/Simulation.h"

namespace gpssc::rt {

Model::Model(ModelInfo modelInfo, const Body &body) : info(std::move(modelInfo)), body(body) {
  for (const FunctionInfo &function : info.functions)
    functions.emplace_back(function);
  for (const std::string &text : info.texts)
    texts.push_back({text, /*reached=*/true});
  initialNames.resize(info.names.size());
  for (uint32_t i = 1; i < info.names.size(); ++i) {
    namesBySpelling[info.names[i].spelling] = NameId{i};
    if (info.names[i].block)
      initialNames[i].value = {static_cast<double>(info.names[i].block)};
  }
}

NameId Model::findName(std::string_view spelling) const {
  const auto found = namesBySpelling.find(upperCase(spelling));
  return found == namesBySpelling.end() ? NameId::None : found->second;
}

Simulation::Simulation(const Model &model, const RunOptions &options, Host &host)
    : blockCounts(model.info.blocks.size()), substreams(model.info.drawSites),
      names(model.initialNames), blocks(model.info.blocks.size()), routines(model.body.routines),
      nameCount(std::ssize(names)), model(model), options(options), host(host),
      transactions(Transaction::recordSize(model.info.facts)) {}

Simulation::Owner Simulation::create(const Model &model, const RunOptions &options, Host &host) {
  void *memory = operator new(sizeof(Simulation) + model.info.fixedEntities * sizeof(EntitySlot),
                              std::align_val_t{alignof(Simulation)});
  Owner sim(new (memory) Simulation(model, options, host));
  for (uint32_t slot = 0; slot < model.info.fixedEntities; ++slot)
    new (&sim->fixedEntity(slot)) Entity();
  return sim;
}

void Simulation::Deleter::operator()(Simulation *sim) const {
  sim->~Simulation();
  operator delete(sim, std::align_val_t{alignof(Simulation)});
}

void Simulation::restart(uint64_t replicationNumber) {
  if (eventSlots.isClosed() || !model.info.facts.eventSlots)
    calendar.clear();
  static_cast<RunState &>(*this) = {};
  replication = replicationNumber;
  std::ranges::fill(blockCounts, BlockCounts());
  std::ranges::fill(blocks, BlockState());
  std::ranges::copy(model.initialNames, names.begin());
  for (Substream &substream : substreams)
    substream.at = {};
  for (uint32_t slot = 0; slot < model.info.fixedEntities; ++slot)
    fixedEntity(slot).number = 0;
  arena.rewind();
  transactions.rewind();
  if (stringHeap.bytes)
    stringHeap = {};
}

} // namespace gpssc::rt
