#include "config/settings.hpp"

/// The settings of the families beyond files and code.
namespace deskhand {

void Settings::Browser::describe(json::Fields& fields) {
  fields.optional("program", program, "The full path of Chromium or Chrome, if it is not on the PATH.");
  fields.optional("lastingProfile", has_lasting_profile,
                  "Let callers use a profile of Deskhand's own that keeps logins.");
  fields.optional("visible", is_visible, "Show the browser's window.");
  fields.tolerate_others();
}

void Settings::Adb::describe(json::Fields& fields) {
  fields.optional("program", program, "The full path of adb, if it is not on the PATH.");
  fields.optional("port", port, "Of the adb server.").within(1, 65535);
}

void Settings::Computer::describe(json::Fields& fields) {
  fields.optional("driver", driver, "How the desktop is reached.");
  fields.optional("maxSide", max_side, "A screenshot with a longer side is scaled down to this.")
      .within(200, 8192);
  fields
      .optional("untilMs", until_ms,
                "When desktop control ends, in milliseconds since 1970. `deskhand desktop on` sets it.")
      .within(0, INT64_MAX);
}

void Settings::Skills::describe(json::Fields& fields) {
  fields.optional("timeoutMs", timeout_ms, "The time limit of one run of a skill.").within(100, 86'400'000);
  fields.tolerate_others();
}

void Settings::SkillRegistry::describe(json::Fields& fields) {
  fields.optional("sources", sources, "URLs of JSON lists of skills to search.").within(0, 16);
  fields.tolerate_others();
}

void Settings::Assets::describe(json::Fields& fields) {
  fields.optional("maxAssetBytes", max_bytes, "The largest image that is saved.").within(1, 1 << 30);
  fields.optional("allowedMimeTypes", mime_types, "The kinds of image that are saved.");
  fields.optional("downloadsDir", downloads, "Where the newest download is looked for.");
  fields.tolerate_others();
}

void Settings::VideoStudio::describe(json::Fields& fields) {
  fields.optional("workspaceDir", folder, "Where video projects are kept.");
  fields.optional("voicevoxEndpoint", voicevox_url, "VOICEVOX narrates Japanese, if it answers here.");
  fields.optional("voicevoxSpeakerId", voicevox_speaker, "Its voice.").within(0, INT32_MAX);
  fields.optional("uploadUrls", upload_urls, "A platform's name and its upload page, if that has moved.");
  fields.tolerate_others();
}

}  // namespace deskhand
