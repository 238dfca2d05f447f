#pragma once

#include <cerrno>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "base/result.hpp"

namespace deskhand::os {

/// Owns a file descriptor.
class Fd {
 public:
  Fd() = default;
  explicit Fd(int number) : number_(number) {}
  Fd(Fd&& other) noexcept : number_(other.release()) {}
  Fd& operator=(Fd other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Fd();

  int get() const { return number_; }
  int release() { return std::exchange(number_, -1); }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_ = -1;
};

/// "Cannot ACTION SUBJECT: reason.", with the code that fits `number`.
std::unexpected<Error> fail_errno(std::string_view action, std::string_view subject, int number = errno);

/// The outcome of a system call that returns a descriptor, or just a status.
Result<Fd> own(long returned, std::string_view action, std::string_view subject);
Result<> check(long returned, std::string_view action, std::string_view subject);

/// Fewer than `most` bytes only at the end of the file.
Result<std::string> read_at(int fd, uint64_t offset, size_t most);
/// The same, into a buffer that is used again.
Result<> read_into(std::string& bytes, int fd, uint64_t offset, size_t most);
Result<> write_at(int fd, uint64_t offset, std::string_view bytes);

/// What a stream has now, waiting if it has nothing. Empty at its end, or when it fails.
std::string read_some(int fd);
Result<> write_all(int fd, std::string_view bytes);

Result<Fd> memory_file(std::string_view bytes = {});

}  // namespace deskhand::os
