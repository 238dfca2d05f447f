#pragma once

#include "base/os/job/spool.hpp"
#include "base/os/saving.hpp"
#include "config/home.hpp"

namespace deskhand {

/// Where a listed job's files are. Every name is its id, a dot and a suffix.
struct JobPaths {
  JobPaths(const Home& home, const std::string& id)
      : output(os::join(home.jobs(), id + ".out")),
        errors(os::join(home.jobs(), id + ".err")),
        socket(os::join(home.jobs(), id + ".sock")) {}

  std::string output;
  std::string errors;
  std::string socket;

  /// A keeper whose files are gone ends its job.
  void remove() const {
    for (const std::string* path : {&output, &errors, &socket}) os::remove_file(*path);
  }
};

/// Records that a job's keeper went without saying how the job ended. Returns the header.
inline os::SpoolHeader settle(const os::Spool& spool) {
  os::SpoolHeader header = spool.header();
  if (header.has_ended()) return header;
  header.status = os::JobStatus::interrupted;
  header.takes_input = false;
  std::ignore = spool.publish(header);
  return header;
}

}  // namespace deskhand
