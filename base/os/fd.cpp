#include "base/os/fd.hpp"

#include <poll.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <system_error>

namespace deskhand::os {
namespace {

std::string_view code_for(int number) {
  switch (number) {
    case ENOENT:
    case ENOTDIR:
      return codes::not_found;
    case ENOSPC:
    case EDQUOT:
      return codes::disk_full;
    case EEXIST:
      return codes::exists;
    default:
      return codes::io;
  }
}

/// Inherited streams may be non-blocking.
bool should_retry(int fd, short event) {
  pollfd waiting{fd, event, 0};
  return errno == EINTR || (errno == EAGAIN && poll(&waiting, 1, -1) != 0);
}

}  // namespace

Fd::~Fd() {
  const int pending = errno;
  if (number_ >= 0) close(number_);
  errno = pending;
}

std::unexpected<Error> fail_errno(std::string_view action, std::string_view subject, int number) {
  const std::string_view code = code_for(number);
  return fail(code, "Cannot {} {}: {}.{}", action, subject, std::generic_category().message(number),
              code == codes::disk_full ? " The disk is full; free some space and try again." : "");
}

Result<Fd> own(long returned, std::string_view action, std::string_view subject) {
  if (returned < 0) return fail_errno(action, subject);
  return Fd(static_cast<int>(returned));
}

Result<> check(long returned, std::string_view action, std::string_view subject) {
  if (returned < 0) return fail_errno(action, subject);
  return {};
}

Result<std::string> read_at(int fd, uint64_t offset, size_t most) {
  std::string bytes;
  TRY(read_into(bytes, fd, offset, most));
  return bytes;
}

Result<> read_into(std::string& bytes, int fd, uint64_t offset, size_t most) {
  bytes.clear();
  ssize_t count = 0;
  bytes.resize_and_overwrite(most, [&](char* begin, size_t) {
    size_t filled = 0;
    while (filled < most &&
           (count = pread(fd, begin + filled, most - filled, static_cast<off_t>(offset + filled))) > 0) {
      filled += static_cast<size_t>(count);
    }
    return filled;
  });
  return check(count, "read", "the file");
}

Result<> write_at(int fd, uint64_t offset, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = pwrite(fd, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    TRY(check(count, "write", "the file"));
    bytes.remove_prefix(static_cast<size_t>(count));
    offset += static_cast<size_t>(count);
  }
  return {};
}

std::string read_some(int fd) {
  std::array<char, 1 << 16> buffer;
  for (;;) {
    const ssize_t count = read(fd, buffer.data(), buffer.size());
    if (count >= 0) return {buffer.data(), static_cast<size_t>(count)};
    if (!should_retry(fd, POLLIN)) return {};
  }
}

Result<> write_all(int fd, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(fd, bytes.data(), bytes.size());
    if (count >= 0) {
      bytes.remove_prefix(static_cast<size_t>(count));
    } else if (!should_retry(fd, POLLOUT)) {
      return fail_errno("write to", "the stream");
    }
  }
  return {};
}

Result<Fd> memory_file(std::string_view bytes) {
  Fd file = TRY(own(memfd_create("deskhand", MFD_CLOEXEC), "create", "a memory file"));
  TRY(write_at(file.get(), 0, bytes));
  return file;
}

}  // namespace deskhand::os
