#pragma once

#include <array>

#include "base/json/shape.hpp"
#include "base/os/fd.hpp"

namespace deskhand::os {

enum class JobStatus : uint8_t { queued, running, succeeded, failed, cancelled, timed_out, interrupted };
DESKHAND_ENUM_NAMES(JobStatus, "queued", "running", "succeeded", "failed", "cancelled", "timed_out",
                    "interrupted");

/// The start of a spool file, as it lies on disk. Keepers outlive upgrades, so this layout is fixed.
struct SpoolHeader {
  std::array<char, 8> magic = {'d', 'h', 's', 'p', 'o', 'o', 'l', '1'};
  /// The first `head_bytes` and the last `tail_bytes` of the output are kept.
  uint64_t head_bytes = 0;
  uint64_t tail_bytes = 0;
  uint64_t written = 0;
  int64_t started_ms = 0;
  int64_t finished_ms = 0;
  /// Of the program itself, whose children may still run. -1 and 0 until it ends.
  int32_t exit_code = -1;
  int32_t signal = 0;
  /// The errno that made the keeper drop output.
  int32_t write_error = 0;
  uint32_t unread_input = 0;
  JobStatus status = JobStatus::queued;
  bool takes_input = false;
  std::array<char, 6> reserved = {};

  bool operator==(const SpoolHeader&) const = default;
  bool has_ended() const { return status > JobStatus::running; }
  bool program_exited() const { return has_ended() || exit_code >= 0 || signal != 0; }
  /// Where the kept tail begins; `head_bytes` if nothing is dropped.
  uint64_t tail_start() const { return std::max(head_bytes + tail_bytes, written) - tail_bytes; }
  uint64_t kept_bytes() const { return std::min(written, head_bytes + tail_bytes); }
};
static_assert(sizeof(SpoolHeader) == 72);

/// A job's state and output in one bounded file. The keeper writes; anyone may read meanwhile.
class Spool {
 public:
  static constexpr size_t max_append = 1 << 18;

  struct Slice {
    /// Past the offset asked for, if that part was dropped.
    uint64_t offset = 0;
    std::string bytes;
  };

  explicit Spool(Fd file) : file_(std::move(file)) {}
  static Result<Spool> create(Fd file, uint64_t most_bytes, bool takes_input);

  const Fd& file() const { return file_; }

  /// A damaged file reads as an interrupted job without output.
  SpoolHeader header() const;
  Result<> publish(const SpoolHeader& header) const;

  /// Stops short at the end of the output, and where the head meets a dropped part.
  Result<Slice> read(uint64_t offset, size_t most) const;

  /// Adds `bytes`, moves `header` on and publishes it.
  void append(SpoolHeader& header, std::string_view bytes) const;

 private:
  Fd file_;
};

/// "SIGKILL" for 9.
std::string signal_name(int number);

}  // namespace deskhand::os
