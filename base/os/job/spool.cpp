#include "base/os/job/spool.hpp"

#include <cstring>

namespace deskhand::os {
namespace {

constexpr uint64_t data_start = 128;

/// Where the byte at `offset` lies in the file, and how many follow it there. The ring is one append larger
/// than the tail, so that a write in progress touches nothing that counts as kept.
std::pair<uint64_t, uint64_t> locate(const SpoolHeader& header, uint64_t offset) {
  const uint64_t ring = header.tail_bytes + Spool::max_append;
  const uint64_t at =
      offset < header.head_bytes ? offset : header.head_bytes + ((offset - header.head_bytes) % ring);
  return {data_start + at, header.head_bytes + ring - at};
}

}  // namespace

Result<Spool> Spool::create(Fd file, uint64_t most_bytes, bool takes_input) {
  Spool spool(std::move(file));
  TRY(spool.publish(
      {.head_bytes = most_bytes / 2, .tail_bytes = most_bytes / 2, .takes_input = takes_input}));
  return spool;
}

SpoolHeader Spool::header() const {
  // A read may overlap a write; two equal reads did not.
  const auto read = [&] { return read_at(file_.get(), 0, sizeof(SpoolHeader)).value_or(""); };
  std::string bytes = read();
  for (std::string again; (again = read()) != bytes;) bytes = std::move(again);
  SpoolHeader header;
  if (bytes.size() != sizeof header || !bytes.starts_with({header.magic.data(), header.magic.size()})) {
    return {.status = JobStatus::interrupted};
  }
  std::memcpy(&header, bytes.data(), sizeof header);
  return header;
}

Result<> Spool::publish(const SpoolHeader& header) const {
  return write_at(file_.get(), 0, {reinterpret_cast<const char*>(&header), sizeof header});
}

Result<Spool::Slice> Spool::read(uint64_t offset, size_t most) const {
  const SpoolHeader before = header();
  const bool has_gap = before.tail_start() > before.head_bytes;
  Slice slice{offset < before.head_bytes ? offset : std::max(offset, before.tail_start())};
  slice.offset = std::min(slice.offset, before.written);
  const uint64_t end = std::min(slice.offset + most,
                                has_gap && offset < before.head_bytes ? before.head_bytes : before.written);
  for (uint64_t at = slice.offset; at < end;) {
    const auto [position, room] = locate(before, at);
    const uint64_t size = std::min(room, end - at);
    slice.bytes += TRY(read_at(file_.get(), position, size));
    at += size;
  }
  // The keeper may have gone round the ring meanwhile.
  const uint64_t kept_from = header().tail_start();
  if (end <= before.head_bytes || kept_from <= std::max(slice.offset, before.head_bytes)) return slice;
  if (slice.offset < before.head_bytes) {
    slice.bytes.resize(before.head_bytes - slice.offset);
  } else {
    slice.bytes.erase(0, kept_from - slice.offset);
    slice.offset = kept_from;
  }
  return slice;
}

void Spool::append(SpoolHeader& header, std::string_view bytes) const {
  while (!bytes.empty() && header.write_error == 0) {
    const auto [position, room] = locate(header, header.written);
    const std::string_view part = bytes.substr(0, std::min(room, max_append));
    if (write_at(file_.get(), position, part)) {
      header.written += part.size();
    } else {
      header.write_error = errno;
    }
    bytes.remove_prefix(part.size());
    std::ignore = publish(header);
  }
}

std::string signal_name(int number) {
  const char* name = sigabbrev_np(number);
  return name == nullptr ? fmt::format("SIG{}", number) : fmt::format("SIG{}", name);
}

}  // namespace deskhand::os
