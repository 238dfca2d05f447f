#include "actors/job/excerpt.hpp"

#include "base/text/utf8.hpp"

namespace deskhand {

Result<Excerpt> excerpt(const Call& call, const os::Spool& spool, const os::SpoolHeader& state,
                        uint64_t offset, size_t most) {
  const uint64_t kept_from =
      offset >= state.head_bytes && state.written > state.kept_bytes() ? state.tail_start() : 0;
  offset = std::clamp(offset, kept_from, state.written);
  const uint64_t from = offset - std::min(offset - kept_from, Redactor::margin);
  const os::Spool::Slice slice =
      TRY(spool.read(from, std::min(state.written, offset + most + Redactor::margin) - from));
  const std::string_view bytes = slice.bytes;
  const size_t wanted = std::min(offset - std::min(offset, slice.offset), bytes.size());
  const size_t begin = bytes.size() - text::tail(bytes, bytes.size() - wanted).size();
  std::string_view shown = text::head(bytes.substr(begin), most);
  if (!state.has_ended() && slice.offset + begin + shown.size() == state.written)
    shown = text::whole_characters(shown);
  return Excerpt{call.redactor()->apply(bytes, begin, begin + shown.size()), slice.offset + begin,
                 slice.offset + begin + shown.size()};
}

Result<std::string> last_output(const Call& call, const os::Spool& spool, const os::SpoolHeader& state,
                                size_t most) {
  return TRY(excerpt(call, spool, state, state.written - std::min<uint64_t>(state.written, most), most)).text;
}

std::string sandbox_hint(const Call& call, std::string_view output, bool has_failed) {
  const auto& security = call.settings().security;
  if (security.sandbox == Switch::off || output.empty()) return {};
  if (output.contains("Read-only file system") || output.contains("EROFS") ||
      output.contains("Device or resource busy")) {
    return fmt::format(
        "The sandbox keeps that path read-only. Commands cannot add or replace entries directly in the home "
        "folder or beside a "
        "protected file, though create_directory and write can. For {}: approval_request with the path and "
        "write true",
        security.mode == Mode::strict ? "a path outside security.allowedDirectories"
                                      : "a system folder or start-up file");
  }
  if (!has_failed) return {};
  if (output.contains("failed to sign") || output.contains("load public key")) {
    return "Signing keys are hidden. Ask the owner to commit, or for the key with approval_request";
  }
  if ((output.contains("bwrap") || output.contains("unshare")) &&
      (output.contains("No space left") || output.contains("ENOSPC"))) {
    return "The sandbox allows no mount namespace inside it. Run the program without its own sandbox";
  }
  if (security.mode != Mode::strict) return {};
  if (output.contains("403") || output.contains("resolve host") ||
      output.contains("Network is unreachable") || output.contains("EAI_AGAIN")) {
    return "Strict mode reaches only security.allowedHosts, through its proxy. For another: approval_request "
           "with the host";
  }
  if (output.contains("not a git repository") || output.contains("No such file or directory")) {
    return "Strict mode hides the home folder outside security.allowedDirectories. For a path there: "
           "approval_request with the path";
  }
  return {};
}

}  // namespace deskhand
