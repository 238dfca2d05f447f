#include "tools/video/narration.hpp"

#include <re2/re2.h>

#include "actors/job/step.hpp"
#include "actors/road/fetch.hpp"
#include "actors/road/guards.hpp"
#include "base/crypto.hpp"
#include "base/net/url.hpp"

namespace deskhand::tools::video {
namespace {

constexpr size_t max_speech_bytes = 64 << 20;

/// espeak-ng does not know the length when it writes the header.
Result<int64_t> duration_of(std::string_view wave) {
  uint32_t bytes_a_second = 0;
  const size_t format = wave.find("fmt "), data = wave.find("data");
  if (wave.starts_with("RIFF") && data != std::string_view::npos && format < data && format + 20 <= data)
    wave.copy(reinterpret_cast<char*>(&bytes_a_second), 4, format + 16);
  if (bytes_a_second == 0) return fail(codes::io, "The narration is no WAV file.");
  return static_cast<int64_t>(wave.size() - data) * 1000 / bytes_a_second;
}

Task<std::string> ask_voicevox(Call& call, std::string path, std::string words, std::string body) {
  const Settings::VideoStudio& settings = call.settings().video_studio;
  const std::string url =
      net::with_query(settings.voicevox_url + path,
                      {{"speaker", std::to_string(settings.voicevox_speaker)}, {"text", words}});
  auto answer = co_await fetch(
      call, {.url = url, .headers = {{"Content-Type", "application/json"}}, .body = std::move(body)},
      max_speech_bytes);
  if (answer && answer->status == 200) co_return std::move(answer->body);
  co_return fail(codes::io, "VOICEVOX failed: {}. Repeating the call goes on from this scene.",
                 answer ? fmt::format("status {}", answer->status) : answer.error().message);
}

Task<std::string> speak(Call& call, std::string words, Language language, bool with_voicevox) {
  static const RE2 kanji(R"(\p{Han})");
  if (with_voicevox)
    co_return co_await ask_voicevox(
        call, "/synthesis", "", CO_TRY(co_await ask_voicevox(call, "/audio_query", std::move(words), "{}")));
  if (RE2::PartialMatch(words, kanji))
    co_return fail(codes::invalid,
                   "espeak-ng cannot read kanji. Set the language ja, and start VOICEVOX or give each scene "
                   "its \"reading\" in kana.");
  if (os::find_program("espeak-ng", call.snapshot().program_environment.at("PATH")).empty())
    co_return fail(
        codes::not_found,
        "Narration takes espeak-ng, or VOICEVOX for Japanese. The owner can install the package espeak-ng.");
  co_return output_of(
      CO_TRY(co_await run_step(call,
                               {{.arguments = {"espeak-ng", "-v", language == Language::ja ? "ja" : "en-us",
                                               "-b", "1", "--stdout", "--stdin"},
                                 .folder = "/",
                                 .input = words + "\n"}},
                               codes::io)));
}

}  // namespace

Task<bool> has_voicevox(Call& call) {
  const auto answer = co_await fetch(call,
                                     {.method = "GET",
                                      .url = call.settings().video_studio.voicevox_url + "/version",
                                      .time_limit = Millis(1000)},
                                     1000);
  co_return answer && answer->status == 200;
}

Task<std::vector<Speech>> narrate(Call& call, const Project& project) {
  const bool with_voicevox = project.language == Language::ja && CO_TRY(co_await has_voicevox(call));
  const std::string voice = with_voicevox ? std::to_string(call.settings().video_studio.voicevox_speaker)
                                          : std::string(name_of(project.language));
  std::vector<Speech> speeches;
  for (const Scene& scene : project.scenes) {
    const std::string& words = scene.reading.empty() ? scene.text : scene.reading;
    const std::string name = fmt::format("speech-{:.12}.wav", crypto::hex(crypto::digest({voice, words})));
    const auto kept = guarded<ReadablePath>(call, os::join(project.folder, name));
    const std::string wave =
        CO_TRY(kept ? os::read_at(CO_TRY(os::open_file(*kept)).fd.get(), 0, max_speech_bytes)
                    : co_await speak(call, words, project.language, with_voicevox));
    speeches.push_back({name, CO_TRY(duration_of(wave))});
    if (!kept) CO_TRY(project.put(call, name, wave));
  }
  co_return speeches;
}

}  // namespace deskhand::tools::video
