#pragma once

#include "actors/road/call.hpp"

namespace deskhand {

/// Whether undo is to cover a listed job. One that is `required` does not run without.
enum class Cover : uint8_t { if_possible, required, none };

std::string new_job_id();

struct JobOrder {
  os::Program program;
  /// What `shell_list` shows. Empty for a step of some tool, which is not listed and leaves no file.
  std::string title;
  bool errors_apart = false;
  Confinement confinement;
  /// Of a step.
  uint64_t most_output_bytes = 128 << 20;
  /// If open, its standard input and output; only its errors then go to the spool.
  std::array<os::Fd, 2> streams;
  Cover cover = Cover::if_possible;
  /// The coding agent that it is, if any.
  std::string agent;
  std::string id = new_job_id();
};

/// A tool's hold on a job. Reading needs no message, since the spool is a file.
class JobHandle {
 public:
  static Task<JobHandle> start(Call& call, JobOrder order);
  static Task<JobHandle> find(Call& call, std::string id);
  static Result<JobHandle> open(const Home& home, storage::JobRecord record);

  const storage::JobRecord& record() const { return record_; }
  const os::Spool& output() const { return *output_; }
  /// The same as `output`, unless the errors were kept apart.
  const os::Spool& errors() const { return errors_ ? *errors_ : *output_; }
  os::SpoolHeader state() const;

  /// Each returns when the job ends, at `until`, or when the call is interrupted, if not before.
  Task<> await_end(Call& call, Instant until) const;
  Task<> await_program_exit(Call& call, Instant until, uint64_t or_output_past = UINT64_MAX) const;
  Task<> await_output(Call& call, Instant until, uint64_t past) const;

  Task<> tell(Call& call, os::Order order, std::string argument = {}) const;
  Task<> give_input(Call& call, std::string bytes) const;
  /// Returns when the whole tree is gone, or at the call's deadline.
  Task<> cancel(Call& call) const;

 private:
  Task<> await(Call& call, AwaitJob condition) const;

  storage::JobRecord record_;
  bool was_admitted_ = false;
  std::shared_ptr<const os::Spool> output_;
  std::shared_ptr<const os::Spool> errors_;
};

}  // namespace deskhand
