#include "storage/contents.hpp"

#include <zstd.h>

#include "base/crypto.hpp"
#include "base/os/paths.hpp"
#include "base/os/saving.hpp"
#include "base/time.hpp"

namespace deskhand::storage {
namespace {

constexpr int compression_level = 1;
constexpr uint64_t block_bytes = 4096;

uint64_t on_disk(uint64_t size) {
  return (size + block_bytes - 1) / block_bytes * block_bytes;
}

std::string compress(std::string_view bytes) {
  thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                                  ZSTD_freeCCtx);
  std::string packed;
  packed.resize_and_overwrite(ZSTD_compressBound(bytes.size()), [&](char* begin, size_t room) {
    const size_t size =
        ZSTD_compressCCtx(context.get(), begin, room, bytes.data(), bytes.size(), compression_level);
    return ZSTD_isError(size) != 0 ? 0 : size;
  });
  if (packed.empty()) throw std::bad_alloc();
  return packed;
}

}  // namespace

Contents::Contents(std::string folder, std::string_view key)
    : folder_(std::move(folder)),
      name_key_(crypto::digest({"name"}, key)),
      seal_key_(crypto::digest({"seal"}, key)) {}

Result<std::string> Contents::Lease::put(std::string_view bytes) {
  std::string hash = crypto::digest({bytes}, contents_.name_key_);
  {
    const std::lock_guard lock(contents_.mutex_);
    contents_.leased_.insert(hashes_.emplace_back(hash));
    if (contents_.spared_) contents_.spared_->insert(hash);
  }
  if (contents_.has(hash)) return hash;
  const std::string packed = crypto::seal(compress(bytes), hash, contents_.seal_key_);
  TRY(os::put_file(contents_.path_of(hash), packed, os::private_file));
  contents_.new_bytes_ += on_disk(packed.size());
  return hash;
}

Contents::Lease::~Lease() {
  const std::lock_guard lock(contents_.mutex_);
  for (const std::string& hash : hashes_) contents_.leased_.erase(contents_.leased_.find(hash));
}

Contents::Sweep::Sweep(Contents& contents) : contents_(contents) {
  const std::lock_guard lock(contents_.mutex_);
  contents_.spared_.emplace(contents_.leased_.begin(), contents_.leased_.end());
  contents_.new_bytes_ = 0;
}

Contents::Sweep::~Sweep() {
  const std::lock_guard lock(contents_.mutex_);
  contents_.spared_.reset();
}

std::unordered_map<std::string, uint64_t> Contents::Sweep::sizes() const {
  constexpr int64_t draft_life_ms = 3'600'000;
  std::unordered_map<std::string, uint64_t> sizes;
  for (const os::Entry& shelf : os::list_folder(contents_.folder_)) {
    const std::string folder = os::join(contents_.folder_, shelf.name);
    for (const os::Entry& entry : os::list_folder(folder)) {
      const std::string path = os::join(folder, entry.name);
      const os::FileInfo info = os::inspect(path).value_or(os::FileInfo{});
      if (const auto hash = crypto::from_hex(shelf.name + entry.name)) {
        sizes[*hash] = on_disk(info.size);
      } else if (os::is_draft_name(entry.name) &&
                 (info.changed_ns / 1'000'000) + draft_life_ms < epoch_ms()) {
        os::remove_file(path);
      }
    }
  }
  return sizes;
}

void Contents::Sweep::remove(const std::string& hash) {
  const std::lock_guard lock(contents_.mutex_);
  if (!contents_.spared_->contains(hash)) os::remove_file(contents_.path_of(hash));
}

std::string Contents::path_of(const std::string& hash) const {
  return os::join(folder_, crypto::hex(hash).insert(2, "/"));
}

// A power cut can leave a new file empty.
bool Contents::has(const std::string& hash) const {
  return os::inspect(path_of(hash)).value_or(os::FileInfo{}).size > 0;
}

Result<std::string> Contents::get(const std::string& hash) const {
  const auto file = os::open_file(path_of(hash));
  if (!file && file.error().code == codes::not_found) return fail(codes::not_found, "Its copy is gone.");
  if (!file) return std::unexpected(file.error());
  const auto packed = crypto::unseal(TRY(file->read_all()), hash, seal_key_);
  if (!packed) {
    os::remove_file(path_of(hash));  // or it would stand for that content again
    return fail(codes::io, "Its copy is damaged.");
  }
  std::string bytes(ZSTD_getFrameContentSize(packed->data(), packed->size()), '\0');
  if (ZSTD_decompress(bytes.data(), bytes.size(), packed->data(), packed->size()) != bytes.size())
    throw std::bad_alloc();
  return bytes;
}

}  // namespace deskhand::storage
