// Setting up a model and its replications.
#include "gpssc/runtime/core/Simulation.h"

#include "gpssc/runtime/core/Draws.h"
#include "gpssc/runtime/core/Layout.h"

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
    : blocks(model.info.blocks.size()), routines(model.body.routines),
      nameCount(std::ssize(model.initialNames)), model(model), options(options), host(host),
      transactions(Transaction::recordSize(model.info.facts)) {}

Simulation::Owner Simulation::create(const Model &model, const RunOptions &options, Host &host) {
  const ModelInfo &info = model.info;
  const Layout layout(info);
  auto *memory =
      static_cast<std::byte *>(operator new(layout.size, std::align_val_t{alignof(Simulation)}));
  Owner sim(new (memory) Simulation(model, options, host));
  const auto place = [&]<class T>(Placed<T> &array, Layout::Array where, size_t count) {
    array = {reinterpret_cast<T *>(memory + where.first), count};
    std::uninitialized_value_construct_n(array.first, count);
  };
  place(sim->blockCounts, layout.blockCounts, info.blocks.size());
  place(sim->substreams, layout.substreams, info.drawSites);
  place(sim->literals, layout.literals, info.settings.size());
  place(sim->names, layout.names, info.names.size());
  for (uint32_t slot = 0; slot < model.info.fixedEntities; ++slot)
    new (&sim->fixedEntity(slot)) Entity();
  return sim;
}

void Simulation::Deleter::operator()(Simulation *sim) const {
  sim->~Simulation();
  operator delete(sim, std::align_val_t{alignof(Simulation)});
}

void Simulation::restart(uint64_t replicationNumber) {
  if (model.info.facts.eventLanes)
    lanes = {};
  calendar.clear();
  for (uint32_t kinds = kindsInUse; kinds; kinds &= kinds - 1)
    directories[std::countr_zero(kinds)] = {};
  // RMULT would throw the draws away.
  const bool drawsAhead = options.generator == Generator::Modern && !streamSalts;
  static_cast<RunState &>(*this) = {};
  replication = replicationNumber;
  restartDraws(*this, drawsAhead);
  std::ranges::fill(blockCounts, BlockCounts());
  std::ranges::fill(blocks, BlockState());
  std::ranges::copy(model.initialNames, names.begin());
  for (size_t i = 0; i < options.pins.size(); ++i)
    literals[i] = options.pins[i] ? options.pins[i]->raw : model.info.settings[i].written;
  for (uint32_t slot = 0; slot < model.info.fixedEntities; ++slot)
    fixedEntity(slot).number = 0;
  arena.rewind();
  transactions.rewind();
  if (stringHeap.bytes)
    stringHeap = {};
}

} // namespace gpssc::rt
