#include "gpssc/runtime/foreign/Calls.h"

#include "gpssc/runtime/common/Excerpt.h"
#include "gpssc/runtime/core/Strings.h"

#include <charconv>
#include <csignal>
#include <cxxabi.h>
#include <fmt/format.h>
#include <unistd.h>

namespace gpssc::rt {

constinit thread_local ForeignCall gpssc_foreign_call{};

namespace {

Simulation &simulation() { return *gpssc_foreign_call.sim; }
At caller() { return {gpssc_foreign_call.x, gpssc_foreign_call.location}; }

[[noreturn]] void failAtCall(std::string_view what) {
  fail(simulation(), caller(), FaultKind::ForeignFailure,
       fmt::format("{} {}", gpssc_foreign_call.function, what));
}

/// Memory may be spoilt, so this allocates nothing, and no other replication goes on.
void reportCrash(int signal) {
  const ForeignCall &call = gpssc_foreign_call;
  if (!call.function) {
    static_cast<void>(std::signal(signal, SIG_DFL));
    static_cast<void>(std::raise(signal));
    return;
  }
  static std::atomic_flag isReported;
  while (isReported.test_and_set())
    pause();
  std::array<char, 4096> text;
  const char *end =
      fmt::format_to_n(
          text.data(), text.size(),
          "{}:{}:{}: error: the program crashed in or after this call of {}: {}\n"
          "note: at clock {}, transaction {}, in replication {}; to find the place, build with -g "
          "and run it under gdb\n",
          call.sim->model.info.files[call.location.file].path, call.location.line,
          call.location.column, call.function,
          signal == SIGABRT ? "it aborted"
          : signal == SIGSEGV || signal == SIGBUS
              ? "it used memory that is not its own, or its recursion went too deep"
              : "the processor refused an instruction",
          call.sim->clock, call.x ? call.x->number : 0, call.sim->replication)
          .out;
  std::ignore = write(STDERR_FILENO, text.data(), end - text.data());
  static_cast<void>(std::fflush(stdout));
  _exit(1);
}

/// What the user's code keeps on one thread.
class ThreadState {
public:
  ThreadState() {
    // The handler needs a stack of its own to report that the usual one has run out.
    const stack_t stack{.ss_sp = signalStack.data(), .ss_size = signalStack.size()};
    sigaltstack(&stack, nullptr);
    struct sigaction action{};
    action.sa_handler = reportCrash;
    action.sa_flags = SA_ONSTACK;
    for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT})
      sigaction(signal, &action, nullptr);
  }
  ThreadState(const ThreadState &) = delete;
  ThreadState &operator=(const ThreadState &) = delete;
  ~ThreadState() {
    // The simulation has gone.
    gpssc_foreign_call = {};
    const stack_t none{.ss_flags = SS_DISABLE};
    sigaltstack(&none, nullptr);
  }

  std::vector<std::byte> globals;
  std::vector<std::pair<void (*)(void *), void *>> destructors;

private:
  std::vector<std::byte> signalStack{size_t{1} << 16};
};

ThreadState &threadState() {
  thread_local ThreadState state;
  return state;
}

std::string typeOfException() {
  const char *symbol = abi::__cxa_current_exception_type()->name();
  const std::unique_ptr<char, decltype(&std::free)> name(
      abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr), std::free);
  return name ? name.get() : symbol;
}

struct EndCatch {
  ~EndCatch() { abi::__cxa_end_catch(); }
};

/// Whether the exception being handled is the runtime's own.
bool endsTheRun() {
  const std::type_info *type = abi::__cxa_current_exception_type();
  return type &&
         (*type == typeid(Fault) || *type == typeid(Interrupted) || *type == typeid(Exited));
}

[[noreturn]] void rethrowAsFault() {
  if (endsTheRun())
    throw;
  try {
    throw;
  } catch (const std::exception &error) {
    failAtCall(fmt::format("threw {}: {}", typeOfException(), error.what()));
  } catch (const char *text) {
    failAtCall(fmt::format("threw \"{}\"", text ? text : ""));
  } catch (...) {
    failAtCall(fmt::format("threw an exception of type {}", typeOfException()));
  }
}

} // namespace

void gpssc_foreign_begin(uint64_t size, uint64_t alignment) {
  ThreadState &state = threadState();
  state.globals.assign(size + alignment, {});
  void *start = state.globals.data();
  size_t room = state.globals.size();
  gpssc_foreign_call.globals = static_cast<std::byte *>(std::align(alignment, size, start, room));
}

int gpssc_foreign_at_end(void (*destroy)(void *), void *object, void *) {
  threadState().destructors.emplace_back(destroy, object);
  return 0;
}

int gpssc_foreign_at_exit(void (*action)()) {
  return gpssc_foreign_at_end([](void *later) { reinterpret_cast<void (*)()>(later)(); },
                              reinterpret_cast<void *>(action), nullptr);
}

const char *gpssc_foreign_text(double raw, bool mayBeChanged) {
  Value value{raw};
  if (mayBeChanged || !value.isString())
    value = makeString(simulation(), caller(), toText(simulation(), caller(), value));
  return value.string().text.c_str();
}

double gpssc_foreign_string(const char *text) {
  if (!text)
    failAtCall("returned a null pointer, not text");
  return makeString(simulation(), caller(), text).raw;
}

double gpssc_foreign_number(const char *name) {
  const std::string_view spelling = name ? name : "";
  uint32_t number = 0;
  if (const auto [end, error] = std::from_chars(spelling.begin(), spelling.end(), number);
      error == std::errc() && end == spelling.end())
    return number;
  const NameId id = simulation().model.findName(spelling);
  if (id == NameId::None)
    failAtCall(fmt::format("asked for \"{}\", but the model has no such name", spelling));
  return static_cast<double>(gpssc_NameNumber(Run(simulation()), caller(), id));
}

void gpssc_foreign_fail(SourceLocation where, const char *what) {
  const ForeignCall &call = gpssc_foreign_call;
  if (!where.line)
    failAtCall(fmt::format("failed: {}", what ? what : ""));
  fail(simulation(), {call.x, where}, FaultKind::ForeignFailure,
       fmt::format("{} ({}, called at {})", what ? what : "", call.function,
                   describeLocation(simulation().model.info.files, call.location)));
}

void gpssc_foreign_fail_assertion(SourceLocation where, const char *condition) {
  gpssc_foreign_fail(where, fmt::format("the assertion {} does not hold", condition).c_str());
}

void gpssc_foreign_misfit(double number, const char *what) {
  failAtCall(fmt::format(fmt::runtime(what), number));
}

void gpssc_foreign_caught(void *exception) {
  abi::__cxa_begin_catch(exception);
  const EndCatch endCatch;
  rethrowAsFault();
}

void *gpssc_foreign_begin_catch(void *exception) {
  void *object = abi::__cxa_begin_catch(exception);
  if (!endsTheRun())
    return object;
  const EndCatch endCatch;
  throw;
}

void destroyForeignGlobals(bool hasFailed) {
  ForeignCall &call = gpssc_foreign_call;
  if (!call.globals)
    return;
  std::exception_ptr first;
  for (auto &destructors = threadState().destructors; !destructors.empty();) {
    const auto [destroy, object] = destructors.back();
    destructors.pop_back();
    call = {call.sim, nullptr, {}, "the destructor of a global variable", call.globals};
    try {
      try {
        destroy(object);
      } catch (...) {
        rethrowAsFault();
      }
    } catch (...) {
      first = first ? first : std::current_exception();
    }
  }
  if (first && !hasFailed)
    std::rethrow_exception(first);
}

} // namespace gpssc::rt
