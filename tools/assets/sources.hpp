#pragma once

#include "actors/road/call.hpp"

/// Where a picture's bytes come from.
namespace deskhand::tools::assets {

/// A file that ChatGPT attaches to a call.
struct Attachment {
  std::string url;
  std::string id;
  std::string mime_type;
  std::string name;

  void describe(json::Fields& fields) {
    fields.required("download_url", url).within(1, 8000);
    fields.required("file_id", id);
    fields.optional("mime_type", mime_type);
    fields.optional("file_name", name);
  }
};

enum class Hosts : bool { any_public, chatgpts };

/// Every hop is checked. No message holds the URL, which may be signed.
Task<std::string> download(Call& call, std::string url, Hosts hosts, size_t most_bytes);

/// The real path of the newest file in assets.downloadsDir with one of these endings.
Result<std::string> newest_download(Call& call, int64_t since_seconds,
                                    const std::vector<std::string>& endings);

}  // namespace deskhand::tools::assets
