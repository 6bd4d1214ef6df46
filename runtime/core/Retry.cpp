// Retry chains: how a transaction that TEST, GATE or TRANSFER has refused learns to try again.
#include "gpssc/runtime/core/Moves.h"

namespace gpssc::rt {

void noteWatched(Simulation &sim, RetryChain &chain) { sim.watched.push_back(&chain); }

void wakeSleepers(Run run, RetryChain &chain) {
  chain.hasSleepers = false;
  const RetryLink *link = chain.first;
  for (uint32_t i = 0; i < chain.size; ++i, link = link->next)
    if (link->transaction->place == Place::Retrying)
      readyAgain(run, *link->transaction);
}

void leaveRetryChains(Simulation &sim, Transaction &x) {
  for (RetryLink *link : x.extras->retries) {
    RetryChain &chain = *link->chain;
    link->previous->next = link->next;
    link->next->previous = link->previous;
    if (chain.first == link)
      chain.first = link->next;
    if (--chain.size == 0)
      chain = {};
    sim.arena.recycle(std::span(link, 1));
  }
  x.extras->retries.clear();
  x.flags &= ~Transaction::OnRetryChains;
}

INLINE_OPERATION(void, Watch) {
  run.sim.watching = true;
  run.sim.watched.clear();
}

INLINE_OPERATION(void, Unwatch) { run.sim.watching = false; }

COLD_OPERATION(void, Retry, uint32_t resume) {
  Simulation &sim = run.sim;
  Transaction &x = *at.x;
  sim.watching = false;
  // A scan would try it again at every event, and a condition on RN may then hold.
  if (run[Fact::Rescans] && sim.watched.empty())
    sim.watched.push_back(&sim.clockWatchers);
  if (sim.watched.empty())
    fail(sim, at, FaultKind::NeverRetried);

  auto &links = extrasOf(sim, x).retries;
  for (RetryChain *chain : sim.watched) {
    if (std::ranges::find(links, chain, &RetryLink::chain) != links.end())
      continue;
    RetryLink &link = sim.arena.make<RetryLink>();
    link = {&x, chain, &link, &link};
    if (chain->size++ == 0) {
      chain->first = &link;
    } else {
      link.next = chain->first;
      link.previous = chain->first->previous;
      link.previous->next = link.next->previous = &link;
    }
    links.push_back(&link);
  }
  for (const RetryLink *link : links)
    link->chain->hasSleepers = true;
  noteRefusal(x);
  x.flags |= Transaction::OnRetryChains;
  x.nextBlock = resume;
  x.place = Place::Retrying;
}

} // namespace gpssc::rt
