// What a compiled model and its MPI relay say to each other over their socket.
#pragma once

#include <cerrno>
#include <cstdint>
#include <sys/socket.h>

namespace gpssc::rt::relay {

/// The relay speaks first.
struct Greeting {
  int32_t rank, ranks, ranksOnThisMachine;
};

/// Precedes a message. `peer` is the rank that it is for, or that it came from.
struct Envelope {
  /// As a peer: the model has nothing more to say.
  static constexpr int32_t Goodbye = -1;

  int32_t peer, lane, size;
};

/// These two return false if the other side has gone.
inline bool sendAll(int socket, const void *bytes, size_t size) {
  for (size_t done = 0; done < size;) {
    const ssize_t sent =
        send(socket, static_cast<const char *>(bytes) + done, size - done, MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR)
      return false;
    done += sent < 0 ? 0 : sent;
  }
  return true;
}

inline bool receiveAll(int socket, void *bytes, size_t size) {
  for (size_t done = 0; done < size;) {
    const ssize_t received = recv(socket, static_cast<char *>(bytes) + done, size - done, 0);
    if (received == 0 || (received < 0 && errno != EINTR))
      return false;
    done += received < 0 ? 0 : received;
  }
  return true;
}

} // namespace gpssc::rt::relay
