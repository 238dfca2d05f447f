#include "tools/files/text_file.hpp"

#include "base/crypto.hpp"
#include "base/os/saving.hpp"

namespace deskhand::tools {

Result<> check_file_size(const Call& call, const std::string& path, uint64_t size) {
  const int64_t most = call.settings().security.max_file_size_bytes;
  if (std::cmp_less_equal(size, most)) return {};
  return fail(codes::too_large, "{} would take {} bytes, and the limit for a whole file is {} ({}).", path,
              size, most, call.context.workspace ? "--max-file-bytes" : "security.maxFileSizeBytes");
}

Result<TextFile> TextFile::load(const Call& call, const std::string& real, std::string_view named_encoding) {
  TextFile loaded{real, TRY(os::open_file(real))};
  TRY(check_file_size(call, real, loaded.file.info.size));
  std::string bytes = TRY(loaded.file.read_all());
  loaded.encoding = TRY(text::detect_encoding(bytes, named_encoding));
  loaded.text = TRY(text::decode(std::move(bytes), loaded.encoding));
  return loaded;
}

Result<std::string> encode_change(const Call& call, const std::string& path, std::string_view bytes,
                                  const text::Encoding& encoding, const std::string& text,
                                  std::string changed) {
  TRY(call.redactor()->check_no_new_marks(text, changed));
  if (!encoding.is_utf8() && !bytes.empty() && text::encode(text, encoding).value_or("") != bytes) {
    return fail(codes::encoding,
                "Storing {} as {} would alter bytes outside the edit, so nothing was changed.", path,
                encoding.name);
  }
  std::string stored = TRY(text::encode(std::move(changed), encoding));
  TRY(check_file_size(call, path, stored.size()));
  return stored;
}

Result<std::string> TextFile::save(const Call& call, std::string changed) const {
  const std::string bytes = TRY(encode_change(call, path, encoding.is_utf8() ? "" : TRY(file.read_all()),
                                              encoding, text, std::move(changed)));
  TRY(store(call, path, file, bytes));
  return crypto::sha256_hex(bytes);
}

Result<std::string> create_text_file(const Call& call, const std::string& real, std::string content,
                                     const text::Encoding& encoding) {
  const std::string bytes = TRY(encode_change(call, real, "", encoding, "", std::move(content)));
  TRY(os::create_file(real, bytes, call.context.workspace ? os::private_file : 0666));
  return crypto::sha256_hex(bytes);
}

Result<> store(const Call& call, const std::string& path, const os::OpenFile& old, std::string_view bytes) {
  if (call.is_cancelled()) return fail(codes::cancelled, "The call was cancelled, and nothing was changed.");
  return os::replace_file(path, old, bytes, is_mounted_in_jobs(call, path));
}

bool is_mounted_in_jobs(const Call& call, const std::string& path) {
  return os::parent_of(path) == call.context.home.user && !call.context.programs->poller.is_idle();
}

Result<std::string> sha256_of(const os::OpenFile& file) {
  return crypto::sha256_hex(TRY(file.read_all()));
}

}  // namespace deskhand::tools
