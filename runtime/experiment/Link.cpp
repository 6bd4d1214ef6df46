#include "gpssc/runtime/experiment/Link.h"

#include "gpssc/runtime/experiment/Messages.h"
#include "gpssc/runtime/library/Command.h"

#include <csignal>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

// The relay's executable. It is empty if gpssc was built where there was no MPI.
asm(".pushsection .rodata\n"
    "gpssc_relay_begin: .incbin \"" GPSSC_RELAY "\"\n"
    "gpssc_relay_end:\n"
    ".popsection");
extern "C" [[gnu::visibility("hidden")]] const char gpssc_relay_begin[], gpssc_relay_end[];

namespace gpssc::rt {
namespace {

/// MPICH and Slurm set the first; Open MPI the second.
int ranksStarted() {
  for (const char *name : {"PMI_SIZE", "OMPI_COMM_WORLD_SIZE"})
    if (const char *value = std::getenv(name))
      return static_cast<int>(std::clamp(parseNumber(value).value_or(1), 1.0, 1e9));
  return 1;
}

[[noreturn]] void becomeRelay(std::string_view program, int socket) {
  // Ctrl-C is for the model, which still needs the relay to wind the job up.
  static_cast<void>(std::signal(SIGINT, SIG_IGN));
  std::string name = "gpssc-relay", descriptor = std::to_string(socket);
  const std::array<char *, 3> arguments{name.data(), descriptor.data(), nullptr};
  const int file = memfd_create(name.c_str(), MFD_CLOEXEC);
  if (file >= 0 && write(file, program.data(), program.size()) == std::ssize(program) &&
      fcntl(socket, F_SETFD, 0) == 0)
    fexecve(file, arguments.data(), environ);
  std::perror("gpssc-relay");
  _exit(WrongUsage);
}

[[noreturn]] void failToReachRanks() { refuse("the connection to the other MPI ranks is lost"); }

} // namespace

std::unique_ptr<Link> Link::join() {
  const int ranks = ranksStarted();
  if (ranks == 1)
    return nullptr;
  const std::string_view program(gpssc_relay_begin, gpssc_relay_end);
  if (program.empty())
    refuse(
        "the gpssc that compiled this model was built without MPI; install libmpich-dev and build "
        "both again, or use --shard");
  std::array<int, 2> ends{};
  const pid_t child =
      socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0 ? fork() : -1;
  if (child < 0)
    throw std::system_error(errno, std::generic_category(), "cannot start MPI");
  if (child == 0)
    becomeRelay(program, ends[1]);
  close(ends[1]);

  relay::Greeting job{};
  if (!relay::receiveAll(ends[0], &job, sizeof job))
    refuse("MPI did not start; this model needs the library of the MPI that gpssc was built with");
  auto link = std::make_unique<Link>(ends[0], child, job);
  if (job.ranks != ranks) {
    link->sayGoodbye();
    refuse("this mpirun is not of the MPI that gpssc was built with; on Debian, use mpirun.mpich");
  }
  return link;
}

Link::Link(int socket, int relayProcess, const relay::Greeting &job)
    : job(job), socket(socket), relayProcess(relayProcess), listener([this] { listen(); }) {}

Link::~Link() {
  shutdown(socket, SHUT_WR);
  listener.join();
  close(socket);
  waitpid(relayProcess, nullptr, 0);
}

void Link::send(Lane lane, std::string_view message) {
  if (message.size() > INT32_MAX)
    refuse("a message between MPI ranks may be at most 2 GiB long");
  const relay::Envelope envelope{lane.rank, lane.number, static_cast<int32_t>(message.size())};
  const std::scoped_lock lock(sending);
  if (!relay::sendAll(socket, &envelope, sizeof envelope) ||
      !relay::sendAll(socket, message.data(), message.size()))
    failToReachRanks();
}

void Link::sayGoodbye() { send({relay::Envelope::Goodbye, 0}, {}); }

std::string Link::receive(Lane lane) {
  std::unique_lock lock(receiving);
  Mailbox &mailbox = mailboxes[lane];
  mailbox.filled.wait(lock, [&] { return isClosed || !mailbox.messages.empty(); });
  if (mailbox.messages.empty())
    failToReachRanks();
  std::string message = std::move(mailbox.messages.front());
  mailbox.messages.pop_front();
  return message;
}

void Link::listen() {
  for (relay::Envelope envelope{}; relay::receiveAll(socket, &envelope, sizeof envelope);) {
    std::string message(envelope.size, '\0');
    if (!relay::receiveAll(socket, message.data(), message.size()))
      break;
    const std::scoped_lock lock(receiving);
    Mailbox &mailbox = mailboxes[{envelope.peer, envelope.lane}];
    mailbox.messages.push_back(std::move(message));
    mailbox.filled.notify_one();
  }
  const std::scoped_lock lock(receiving);
  isClosed = true;
  for (auto &[lane, mailbox] : mailboxes)
    mailbox.filled.notify_all();
}

} // namespace gpssc::rt
