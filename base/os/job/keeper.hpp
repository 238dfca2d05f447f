#pragma once

#include <functional>

#include "base/os/job/program.hpp"
#include "base/os/sockets.hpp"

namespace deskhand::os {

/// The descriptors of a request to a keeper, in order. The packet's bytes name those that are present.
namespace keeper_fd {
inline constexpr char program = 'p';
inline constexpr char output = 'o';
inline constexpr char gateway = 'g';
/// A second spool, to keep standard error apart.
inline constexpr char errors = 'e';
/// Where a later gateway connects.
inline constexpr char listener = 'l';
/// The program's standard input and output, in place of the keeper's pipes.
inline constexpr char own_input = '<';
inline constexpr char own_output = '>';
}  // namespace keeper_fd

/// Makes this process the parent of one job: it starts the program when told to, spools its output,
/// enforces the time limit, reaps the whole tree and records how it ended. `confine` runs in the program's
/// process just before exec, sharing the keeper's memory.
[[noreturn]] void keep_job(Packet request, const std::function<bool(const Program&)>& confine);

}  // namespace deskhand::os
