// The five benchmark models in SystemC, with method processes, which are its quickest kind. Takes
// and prints what yardstick.cpp does.
#include <deque>
#include <functional>
#include <random>
#include <systemc>

namespace {

using sc_core::sc_event_queue;
using Draw = std::function<double()>;

/// The models' unit of time is a millisecond, which has a thousand million of the default ticks.
sc_core::sc_time timeOf(double units) { return {units, sc_core::SC_MS}; }
double now() { return sc_core::sc_time_stamp().to_seconds() * 1000; }

/// Calls `action` at the end of each delay.
class Timer : public sc_core::sc_module {
public:
  SC_HAS_PROCESS(Timer);
  Timer(const sc_core::sc_module_name &name, std::function<void()> action)
      : sc_module(name), action(std::move(action)) {
    SC_METHOD(ring);
    sensitive << events;
    dont_initialize();
  }
  explicit Timer(std::function<void()> action)
      : Timer(sc_core::sc_gen_unique_name("timer"), std::move(action)) {}

  void after(double delay) { events.notify(timeOf(delay)); }
  void cancel() { events.cancel_all(); }

private:
  void ring() { action(); }

  sc_event_queue events;
  std::function<void()> action;
};

class Station {
public:
  Station(int servers, Draw service, std::function<void()> passOn)
      : idle(servers), service(std::move(service)), passOn(std::move(passOn)) {}

  void arrive() {
    queue.push_back(now());
    if (idle)
      serve();
  }
  void clear(int servers) {
    ends.cancel();
    queue.clear();
    idle = servers;
  }

  double waited = 0, worked = 0;

private:
  void serve() {
    --idle;
    waited += now() - queue.front();
    queue.pop_front();
    const double time = service();
    worked += time;
    ends.after(time);
  }
  void depart() {
    ++idle;
    if (!queue.empty())
      serve();
    passOn();
  }

  int idle;
  Draw service;
  std::function<void()> passOn;
  std::deque<double> queue;
  Timer ends{[this] { depart(); }};
};

using Engine = std::mt19937_64;

Draw exponential(Engine &engine, double rate) {
  return [&engine, rate] { return std::exponential_distribution(rate)(engine); };
}
Draw uniform(Engine &engine, double low, double high) {
  return [&engine, low, high] { return std::uniform_real_distribution(low, high)(engine); };
}

void countDown(long &left) {
  if (--left == 0)
    sc_core::sc_stop();
}

void line(Engine &engine, int count, int servers, double rate, long customers) {
  std::deque<Station> stations;
  for (int next = 1; next <= count; ++next)
    stations.emplace_back(servers, exponential(engine, 1), [&, next] {
      next < count ? stations[next].arrive() : countDown(customers);
    });
  const Draw gap = exponential(engine, rate);
  Timer source([&] {
    source.after(gap());
    stations.front().arrive();
  });
  source.after(gap());
  sc_core::sc_start();
  std::cout << "queue " << stations.back().waited / now() << " utilisation "
            << stations.back().worked / now() / servers << '\n';
}

void hold(Engine &engine, long delays) {
  const Draw delay = exponential(engine, 1);
  Timer entities([&] {
    entities.after(delay());
    countDown(delays);
  });
  for (int i = 0; i < 100'000; ++i)
    entities.after(delay());
  sc_core::sc_start();
  std::cout << "clock " << now() << '\n';
}

/// A SystemC simulation cannot start again, so the days follow each other.
void barber(Engine &engine, long days) {
  Station shop(1, uniform(engine, 12, 20), [] {});
  const Draw gap = uniform(engine, 12, 24);
  double arrivals = 0;
  Timer source([&] {
    ++arrivals;
    source.after(gap());
    shop.arrive();
  });
  for (long day = 0; day < days; ++day) {
    source.after(gap());
    sc_core::sc_start(timeOf(480));
    source.cancel();
    shop.clear(1);
  }
  std::cout << "arrivals " << arrivals / static_cast<double>(days) << '\n';
}

} // namespace

int sc_main(int argc, char **argv) {
  const std::string_view model = argc == 3 ? argv[1] : "";
  const long size = argc == 3 ? std::strtol(argv[2], nullptr, 10) : 0;
  sc_core::sc_report_handler::set_actions(sc_core::SC_INFO, sc_core::SC_DO_NOTHING);
  Engine engine(size);
  if (model == "mm1")
    line(engine, 1, 1, 0.9, size);
  else if (model == "mmc")
    line(engine, 1, 100, 90, size);
  else if (model == "tandem")
    line(engine, 10, 1, 0.8, size);
  else if (model == "hold")
    hold(engine, size);
  else if (model == "barber")
    barber(engine, size);
  else
    return 2;
  return 0;
}
