#include "storage/checkpoints.hpp"

#include <charconv>

#include "base/crypto.hpp"
#include "base/packing.hpp"

namespace deskhand::storage {
namespace {

constexpr int name_base = 36;
constexpr std::string_view horizon_key = "undo-horizon";
constexpr size_t short_hash_bytes = 12;
/// LMDB's keys end at 511 bytes.
constexpr size_t key_path_bytes = 400;

std::string key_of(Position position) {
  return Packer().number(position).packed;
}

std::string short_hash(std::string_view text) {
  return crypto::digest({text}).substr(0, short_hash_bytes);
}

void pack(Packer& out, const Version& version) {
  out.number((uint64_t{std::to_underlying(version.form)} << 32) | version.mode)
      .bytes(version.content)
      .number(version.shared_inode);
}

Version unpack_version(Unpacker& in) {
  const uint64_t both = in.number();
  return {static_cast<Version::Form>(both >> 32), static_cast<uint32_t>(both), std::string(in.bytes()),
          in.number()};
}

void pack(Packer& out, const Origin& origin) {
  out.number(origin.id).bytes(origin.tool).bytes(origin.title).bytes(origin.conversation).bytes(origin.job);
}

Origin unpack_origin(Unpacker& in) {
  return {in.number(), std::string(in.bytes()), std::string(in.bytes()), std::string(in.bytes()),
          std::string(in.bytes())};
}

}  // namespace

std::string checkpoint_name(Position id) {
  std::array<char, 16> digits{};
  return {digits.data(), std::to_chars(digits.begin(), digits.end(), id, name_base).ptr};
}

Position checkpoint_id(std::string_view name) {
  Position id = 0;
  return std::from_chars(name.begin(), name.end(), id, name_base).ptr == name.end() ? id : 0;
}

Change Checkpoint::stored_at(Position position) const {
  Packer out;
  pack(out, origin);
  out.number(static_cast<uint64_t>(time_ms)).bytes(folder).number(is_shared ? 1 : 0);
  for (const Step& step : steps) {
    pack(out.bytes(step.path), step.before);
    pack(out, step.after);
  }
  return {Table::checkpoints, key_of(position), std::move(out.packed)};
}

std::vector<Step> StoredCheckpoint::steps() const {
  std::vector<Step> all;
  for (Unpacker in{packed_steps}; !in.rest.empty();)
    all.push_back({std::string(in.bytes()), unpack_version(in), unpack_version(in)});
  return all;
}

void scan_checkpoints(const Transaction& view, std::optional<Position> from,
                      const std::function<bool(StoredCheckpoint&)>& visit) {
  const auto unpack = [&](std::string_view key, std::string_view value) {
    Unpacker in{value};
    StoredCheckpoint stored{
        Unpacker{key}.number(),
        {unpack_origin(in), static_cast<int64_t>(in.number()), std::string(in.bytes()), in.number() != 0},
        in.rest};
    return visit(stored);
  };
  view.scan(Table::checkpoints, unpack, from ? Transaction::Order::ascending : Transaction::Order::descending,
            from.value_or(0) > 0 ? key_of(*from - 1) : "");
}

Change checkpoint_removal(Position position) {
  return {Table::checkpoints, key_of(position), std::nullopt};
}

Position horizon_of(const Transaction& view) {
  return Unpacker{view.get(Table::meta, horizon_key).value_or("")}.number();
}

Change horizon_at(Position position) {
  return {Table::meta, std::string(horizon_key), key_of(position)};
}

Change ProjectRecord::stored() const {
  Packer out;
  out.bytes(root).number(next).number(is_complete ? 1 : 0);
  for (const Origin& job : running) pack(out, job);
  return {Table::projects, short_hash(root), std::move(out.packed)};
}

Change ProjectRecord::removal() const {
  return {Table::projects, short_hash(root), std::nullopt};
}

std::vector<ProjectRecord> projects_in(const Transaction& view) {
  std::vector<ProjectRecord> projects;
  view.scan(Table::projects, [&](std::string_view, std::string_view value) {
    Unpacker in{value};
    ProjectRecord project{std::string(in.bytes()), in.number(), in.number() != 0};
    while (!in.rest.empty()) project.running.push_back(unpack_origin(in));
    projects.push_back(std::move(project));
    return true;
  });
  return projects;
}

Change baseline_change(const ProjectRecord& project, std::string_view relative_path,
                       const std::optional<BaselineEntry>& entry) {
  Change change{Table::baselines, short_hash(project.root).append(relative_path.substr(0, key_path_bytes))};
  if (relative_path.size() >= key_path_bytes) change.key += short_hash(relative_path);
  if (!entry) return change;
  Packer out;
  pack(out.bytes(relative_path).number(entry->stamp), entry->version);
  change.value = std::move(out.packed);
  return change;
}

void scan_baseline(const Transaction& view, const std::string& root,
                   const std::function<void(std::string_view relative_path, BaselineEntry)>& visit) {
  const std::string prefix = short_hash(root);
  const auto unpack = [&](std::string_view key, std::string_view value) {
    if (!key.starts_with(prefix)) return false;
    Unpacker in{value};
    const std::string_view path = in.bytes();
    const uint64_t stamp = in.number();
    visit(path, {unpack_version(in), stamp});
    return true;
  };
  view.scan(Table::baselines, unpack, Transaction::Order::ascending, prefix);
}

}  // namespace deskhand::storage
