#pragma once

#include "actors/job/job_handle.hpp"
#include "base/text/lines.hpp"

namespace deskhand {

/// A program that an actor talks to. Its streams are sockets of ours, so a message passes neither the keeper
/// nor a spool. It ends with this object.
class PipedProgram {
 public:
  /// Its functions are called on other threads, and may be after this object has gone.
  struct Plan {
    Caller caller;
    std::string tool;
    std::vector<Grant> grants;
    /// It is kept until the program has ended.
    std::function<Task<JobOrder>(Call&)> order;
    text::LineSplitter messages;
    /// At the end of their input, most programs save their state and leave.
    Millis time_to_leave;
    std::function<void(text::LineSplitter::Line)> hear;
    /// How it ended, as the rest of a sentence, or why it did not start. It comes last.
    std::function<void(Result<std::string>)> ended;
  };

  static Result<std::unique_ptr<PipedProgram>> start(Context& context, Plan plan);
  ~PipedProgram() { stop_.request_stop(); }

  /// Never waits. False if too much is unread already.
  bool send(std::string bytes);

 private:
  struct Streams {
    os::Fd input;
    os::Fd output;
    std::atomic<size_t> queued_bytes = 0;
  };

  std::shared_ptr<Streams> streams_ = std::make_shared<Streams>();
  std::stop_source stop_;
  Workers writer_{1};
};

}  // namespace deskhand
