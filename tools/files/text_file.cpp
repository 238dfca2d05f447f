#include "tools/files/text_file.hpp"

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

Result<> TextFile::save(const Call& call, std::string changed) const {
  TRY(call.redactor()->check_no_new_marks(text, changed));
  if (!encoding.is_utf8() && text::encode(text, encoding).value_or("") != TRY(file.read_all())) {
    return fail(codes::encoding,
                "Storing {} as {} would alter bytes outside the edit, so nothing was changed.", path,
                encoding.name);
  }
  const std::string bytes = TRY(text::encode(std::move(changed), encoding));
  TRY(check_file_size(call, path, bytes.size()));
  return os::replace_file(path, file, bytes);
}

Result<> create_text_file(const Call& call, const std::string& real, std::string content,
                          const text::Encoding& encoding) {
  TRY(call.redactor()->check_no_new_marks("", content));
  TRY(check_file_size(call, real, content.size()));
  return os::create_file(real, TRY(text::encode(std::move(content), encoding)),
                         call.context.workspace ? os::private_file : 0666);
}

}  // namespace deskhand::tools
