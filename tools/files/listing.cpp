#include "tools/files/listing.hpp"

namespace deskhand::tools {

Result<std::vector<os::Entry>> visible_entries(const Call& call, const std::string& real,
                                               const os::Fd& folder) {
  auto entries = TRY(os::list_folder(folder));
  if (!call.paths().below(real).empty()) {
    std::erase_if(entries, [&](const os::Entry& entry) {
      return call.paths().rule_for(os::join(real, entry.name)).access < os::Access::read_only;
    });
  }
  if (call.context.workspace)
    std::erase_if(entries, [](const os::Entry& entry) { return is_private_in_workspace(entry.name); });
  std::ranges::sort(entries, {}, &os::Entry::name);
  return entries;
}

}  // namespace deskhand::tools
