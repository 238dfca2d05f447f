#include <re2/re2.h>

#include "base/crypto.hpp"
#include "base/net/url.hpp"
#include "base/text/strings.hpp"
#include "tools/assets/checks.hpp"
#include "tools/assets/sources.hpp"
#include "tools/families.hpp"
#include "tools/files/saving.hpp"
#include "tools/files/text_file.hpp"

namespace deskhand::tools {
namespace assets {
namespace {

struct Kept : Saved {
  Picture picture;
  std::string sha256;
};

/// The one way by which a picture reaches the disk.
Result<Kept> keep(const Call& call, std::string_view bytes, const std::string& real, bool overwrite,
                  const std::string& wanted_sha256 = {}) {
  const Settings::Assets& settings = call.settings().assets;
  if (std::ssize(bytes) > settings.max_bytes)
    return fail(codes::too_large, "The picture is larger than assets.maxAssetBytes, {}.", settings.max_bytes);
  Kept kept{{real, std::ssize(bytes)}, TRY(examine(bytes)), crypto::sha256_hex(bytes)};
  if (std::ranges::count(settings.mime_types, kept.picture.mime_type) == 0)
    return fail(codes::image, "{} is not in assets.allowedMimeTypes.", kept.picture.mime_type);
  if (!wanted_sha256.empty() && text::ascii_lower(wanted_sha256) != kept.sha256)
    return fail(codes::conflict, "The picture's SHA-256 is {}, not the one given. Nothing was saved.",
                kept.sha256);
  TRY(check_ending(real, kept.picture.mime_type));
  TRY(save_bytes(call, real, bytes, overwrite));
  return kept;
}

enum class Kind : uint8_t { base64, url, latest_download };
DESKHAND_ENUM_NAMES(Kind, "base64", "url", "latest_download");

struct Source {
  Kind kind = Kind::base64;
  std::string data;
  std::string url;
  std::string sha256;
  int64_t since_seconds = 600;
  std::vector<std::string> endings;

  void describe(json::Fields& fields) {
    fields.required("kind", kind);
    fields.optional("data", data);
    fields.optional("url", url).within(0, 8000);
    fields.optional("sha256", sha256);
    fields.optional("sinceSeconds", since_seconds).within(1, 31'536'000);
    fields.optional("allowedExtensions", endings);
  }

  Task<std::string> bytes(Call& call) const {
    static const RE2 wrapping(R"(^data:[^,]*,|\s+)");
    const auto most = static_cast<size_t>(call.settings().assets.max_bytes);
    if (kind == Kind::url) co_return co_await download(call, url, Hosts::any_public, most);
    if (kind == Kind::latest_download) {
      const std::string path = CO_TRY(newest_download(
          call, since_seconds,
          endings.empty() ? std::vector<std::string>{"png", "jpg", "jpeg", "webp", "gif", "svg"} : endings));
      call.notes.push_back("It is a copy of " + path);
      co_return os::read_at(CO_TRY(os::open_file(path)).fd.get(), 0, most + 1);
    }
    std::string plain = data;
    RE2::GlobalReplace(&plain, wrapping, "");
    std::ranges::replace(plain, '-', '+');  // the alphabet for URLs
    std::ranges::replace(plain, '_', '/');
    plain.append((4 - (plain.size() % 4)) % 4, '=');
    if (auto decoded = crypto::from_base64(plain); decoded && !decoded->empty())
      co_return std::move(*decoded);
    co_return fail(codes::invalid, "\"source.data\" is not base64.");
  }
};

struct SaveImage {
  static constexpr ToolInfo info{
      .name = "asset_save_image",
      .risk = Risk::change,
      .profile = Profile::coding,
      .description = "Save a picture from a source, or one attached to the chat as image_file.",
      .meta = R"({"openai/fileParams":["image_file"]})",
      .unrecorded = "data url download_url"};
  std::optional<Source> source;
  std::optional<Attachment> attachment;
  WritablePath destination;
  bool overwrite = false;

  void describe(json::Fields& fields) {
    fields.optional("source", source);
    fields.optional("image_file", attachment);
    fields.required("destination", destination);
    fields.optional("overwrite", overwrite);
  }

  std::string origin() const { return source ? std::string(name_of(source->kind)) : "attachment"; }

  Result<Review> review(const Call&) const {
    const std::string host = source ? net::Url::parse(source->url).value_or(net::Url()).host : "";
    return Review{fmt::format("{} {} with a picture from: {} {}", overwrite ? "Create or replace" : "Create",
                              destination.real, origin(), host)};
  }

  Task<Output> run(Call& call) const {
    if (source.has_value() == attachment.has_value())
      co_return fail(codes::invalid, R"(Give either "source" or "image_file".)");
    CO_TRY(check_may_replace(destination.real, overwrite));
    const std::string bytes =
        CO_TRY(source ? co_await source->bytes(call)
                      : co_await download(call, attachment.value_or(Attachment()).url, Hosts::chatgpts,
                                          call.settings().assets.max_bytes));
    const Kept kept = CO_TRY(keep(call, bytes, destination.real, overwrite, source ? source->sha256 : ""));
    co_return Output{.data =
                         json::object_of("path", kept.path, "bytes", kept.bytes, "mimeType",
                                         kept.picture.mime_type, "sha256", kept.sha256, "source", origin())};
  }
};

struct ImportImage {
  static constexpr ToolInfo info{.name = "import_image",
                                 .risk = Risk::change,
                                 .profile = Profile::minimal,
                                 .description = "Save a PNG, JPEG or WebP that is attached to the chat.",
                                 .meta = R"({"openai/fileParams":["file"]})",
                                 .unrecorded = "download_url"};
  Attachment attachment;
  WritablePath path;
  std::optional<std::string> expected;

  void describe(json::Fields& fields) {
    fields.required("file", attachment);
    fields.required("path", path);
    fields.optional("expectedSha256", expected, "Of the file to replace; without it, this only creates.");
  }

  Result<> check_old_file() const {
    const auto old = os::open_file(path.real);
    if (expected ? old && TRY(sha256_of(*old)) == text::ascii_lower(*expected) : !os::inspect(path.real))
      return {};
    return fail(codes::conflict, "{} {}.", path.text, expected ? "does not have that hash" : "exists");
  }

  Task<Output> run(Call& call) const {
    constexpr size_t most_bytes = 20 << 20;
    constexpr int64_t most_pixels = 40'000'000;
    constexpr int longest_side = 16'384;
    CO_TRY(check_old_file());
    const std::string bytes = CO_TRY(co_await download(call, attachment.url, Hosts::chatgpts, most_bytes));
    const auto [type, size] = CO_TRY(examine(bytes));
    if (size.width == 0 || type == "image/gif" ||
        (!attachment.mime_type.empty() && attachment.mime_type != type))
      co_return fail(codes::image,
                     "The file is {}. It must be a PNG, JPEG or WebP, and what its mime_type says.", type);
    if (int64_t{size.width} * size.height > most_pixels || std::max(size.width, size.height) > longest_side)
      co_return fail(codes::image, "The picture has over {} pixels, or a side over {}.", most_pixels,
                     longest_side);
    CO_TRY(check_old_file());
    const Kept kept = CO_TRY(keep(call, bytes, path.real, expected.has_value()));
    co_return Output{.data = json::object_of("path", path.text, "sha256", kept.sha256, "bytes", kept.bytes,
                                             "format", type.substr(type.find('/') + 1), "width",
                                             int64_t{size.width}, "height", int64_t{size.height})};
  }
};

}  // namespace
}  // namespace assets

Family assets_family() {
  return {"assetBridge", 2, {declare<assets::SaveImage>()}, {}, Reach::by_path_rules, true};
}

Tool import_image_tool() {
  return declare<assets::ImportImage>();
}

}  // namespace deskhand::tools
