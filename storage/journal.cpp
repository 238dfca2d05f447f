#include "storage/journal.hpp"

#include <zlib.h>

#include "base/os/paths.hpp"
#include "base/os/saving.hpp"
#include "base/packing.hpp"

namespace deskhand::storage {
namespace {

uint64_t checksum(std::string_view bytes) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

Changes unpack_changes(Unpacker in) {
  Changes changes;
  while (!in.rest.empty()) {
    Change& change = changes.emplace_back(static_cast<Table>(in.number()));
    change.key = in.bytes();
    if (in.number() != 0) change.value = in.bytes();
  }
  return changes;
}

}  // namespace

Result<Journal> Journal::open(const std::string& folder) {
  Journal journal;
  journal.files_ = {TRY(os::open_private(os::join(folder, "journal-0"))),
                    TRY(os::open_private(os::join(folder, "journal-1")))};
  return journal;
}

Result<std::map<uint64_t, Changes>> Journal::recover(uint64_t committed) const {
  std::map<uint64_t, Changes> frames;
  for (const os::Fd& file : files_) {
    const std::string content = TRY(os::read_at(file.get(), 0, TRY(os::inspect(file)).size));
    for (Unpacker in{content};;) {
      const std::string_view body = in.bytes();
      if (body.empty() || in.number() != checksum(body)) break;
      Unpacker frame{body};
      if (const uint64_t number = frame.number(); number > committed) frames[number] = unpack_changes(frame);
    }
  }
  return frames;
}

Result<> Journal::restart(uint64_t committed) {
  for (const os::Fd& file : files_) TRY(os::truncate(file));
  offset_ = 0;
  last_frame_ = committed;
  return {};
}

Result<> Journal::append(const Changes& changes) {
  Packer body;
  body.number(last_frame_ + 1);
  for (const Change& change : changes) {
    body.number(std::to_underlying(change.table)).bytes(change.key).number(change.value ? 1 : 0);
    if (change.value) body.bytes(*change.value);
  }
  Packer frame;
  frame.packed.reserve(body.packed.size() + 16);
  frame.bytes(body.packed).number(checksum(body.packed));
  TRY(os::write_at(current_file().get(), offset_, frame.packed));
  offset_ += frame.packed.size();
  ++last_frame_;
  return {};
}

void Journal::switch_files() {
  current_ = 1 - current_;
  offset_ = 0;
}

}  // namespace deskhand::storage
