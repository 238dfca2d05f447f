#include "tools/files/saving.hpp"

#include "base/os/saving.hpp"
#include "tools/files/text_file.hpp"

namespace deskhand::tools {

Result<> check_may_replace(const std::string& real, bool overwrite) {
  const auto old = os::inspect(real);
  if (old && old->kind != os::Kind::file)
    return fail(codes::invalid, "{} is not a file. Give the new file's full path.", real);
  if (old && !overwrite) return fail(codes::exists, "{} exists. Pass overwrite true to replace it.", real);
  return {};
}

Result<> save_bytes(const Call& call, const std::string& real, std::string_view bytes, bool overwrite) {
  TRY(check_may_replace(real, overwrite));
  if (!os::inspect(real))
    return os::create_file(real, bytes, call.context.workspace ? os::private_file : 0666);
  return store(call, real, TRY(os::open_file(real)), bytes);
}

}  // namespace deskhand::tools
