#include "gpssc/runtime/experiment/Progress.h"

#include <algorithm>
#include <array>
#include <condition_variable>
#include <deque>
#include <fmt/format.h>
#include <mutex>
#include <sys/ioctl.h>
#include <unistd.h>

namespace gpssc::rt {
namespace {

std::string abridged(double number) {
  size_t thousands = 0;
  while (number >= 999.5 && thousands < 4) {
    number /= 1000;
    ++thousands;
  }
  return fmt::format("{:.3g}{}", number, std::array{"", "k", "M", "G", "T"}[thousands]);
}

std::string duration(double seconds) {
  const auto whole = static_cast<uint64_t>(std::min(seconds + 0.5, 1e12));
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

/// A line that wrapped could not be drawn over.
void paint(std::string_view line) {
  winsize size{};
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col)
    line = line.substr(0, size.ws_col - 1);
  static_cast<void>(std::fputs(fmt::format("\r{}\x1b[K", line).c_str(), stderr));
}

} // namespace

Progress::Progress(bool isOpenEnded) {
  if (isatty(STDERR_FILENO))
    painter = std::jthread([=, this](const std::stop_token &stop) { show(stop, isOpenEnded); });
}

void Progress::show(const std::stop_token &stop, bool isOpenEnded) const {
  using Clock = std::chrono::steady_clock;
  constexpr size_t Width = 20, Remembered = 50;
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any pause;
  // The rate is over the last times that the count moved, so it forgets what was only read back.
  std::deque<std::pair<Clock::time_point, uint64_t>> history{{Clock::now(), 0}};
  bool painted = false;
  while (!pause.wait_for(lock, stop, std::chrono::milliseconds(200),
                         [&] { return stop.stop_requested(); })) {
    const uint64_t count = done, all = std::max<uint64_t>({total, count, 1});
    const Clock::time_point now = Clock::now();
    if (count != history.back().second)
      history.emplace_back(now, count);
    if (history.size() > Remembered)
      history.pop_front();
    const double rate = static_cast<double>(count - history.front().second) /
                        std::chrono::duration<double>(now - history.front().first).count();
    const double share = static_cast<double>(count) / static_cast<double>(all);
    std::string line = fmt::format(
        "[{:<{}}] {:3}%  {} of {}{}", std::string(static_cast<size_t>(share * Width), '#'), Width,
        static_cast<int>(100 * share), abridged(static_cast<double>(count)),
        abridged(static_cast<double>(all)), isOpenEnded ? "+" : "");
    if (rate > 0)
      line += fmt::format("  {}/s  {}{} left", abridged(rate), isOpenEnded ? "at least " : "",
                          duration(static_cast<double>(all - count) / rate));
    paint(line);
    painted = true;
  }
  if (painted)
    paint("");
}

} // namespace gpssc::rt
