#include "tools/video/render.hpp"

#include <numeric>

#include "base/text/strings.hpp"
#include "base/text/wrapping.hpp"

namespace deskhand::tools::video {
namespace {

constexpr int64_t frame_rate = 30;
constexpr int64_t pause_ms = 300;
constexpr int caption_size = 68;
constexpr int title_size = 110;
constexpr int margin = 70;

constexpr const char* script = R"sh(set -eo pipefail
video=$1 thumbnail=$2 ms=$3; shift 3
draft=.$RANDOM-$video; trap 'rm -f "$draft"' EXIT
ffmpeg -nostdin -v error -y -progress pipe:1 "$@" "$draft" | while IFS== read -r key value; do
  if [[ $key == out_time_us && $value =~ ^[0-9]+$ ]]; then echo "$((value / ms / 10 > 99 ? 99 : value / ms / 10))%"; fi
done
ffmpeg -nostdin -v error -y -i "$draft" -frames:v 1 -q:v 3 -update 1 "$thumbnail"
mv -f "$draft" "$video"
echo "100%: $PWD/$video")sh";

/// In frames. What `seconds` leaves after the speech is shared out evenly.
std::vector<int64_t> scene_lengths(const Project& project, const std::vector<Speech>& speeches) {
  std::vector<int64_t> frames(speeches.size());
  std::ranges::transform(speeches, frames.begin(), [](const Speech& speech) {
    return (speech.duration_ms + pause_ms) * frame_rate / 1000;
  });
  const int64_t spare = (project.seconds * frame_rate) - std::reduce(frames.begin(), frames.end());
  for (int64_t frame = 0; frame < spare; ++frame) ++frames[frame % frames.size()];
  return frames;
}

/// Titles and captions, as ASS to burn in and as SRT to upload.
class Subtitles {
 public:
  explicit Subtitles(const Project& project) : width_(size_of(project.shape).width) {
    const int height = size_of(project.shape).height;
    const char* font = project.language == Language::ja ? "Noto Sans CJK JP" : "sans-serif";
    ass = fmt::format(
        "[Script Info]\nScriptType: v4.00+\nPlayResX: {0}\nPlayResY: {1}\nWrapStyle: 0\n\n[V4+ Styles]\n"
        "Format: Name, Fontname, Fontsize, PrimaryColour, OutlineColour, Bold, BorderStyle, Outline, "
        "Alignment, MarginL, MarginR, MarginV\n"
        "Style: Caption,{2},{3},&H00FFFFFF,&H00000000,-1,1,5,2,{5},{5},{6}\nStyle: "
        "Card,{2},{4},&H00FFFFFF,&H00000000,-1,1,0,5,{5},{5},0\n"
        "Style: Heading,{2},{4},&H00FFFFFF,&H00000000,-1,1,6,8,{5},{5},{7}\n\n[Events]\nFormat: Start, End, "
        "Style, Text\n",
        width_, height, font, caption_size, title_size, margin,
        height / (project.shape == Shape::tall ? 6 : 12), height / 12);
  }

  void add_title(std::string_view words, const char* style, int64_t start, int64_t end) {
    add_event(style, text::wrap(words, columns(title_size)), start, end);
  }

  /// Two lines at a time, each for its share of the speech; the last stays until `end`.
  void add_captions(std::string_view words, int64_t start, int64_t speech_ms, int64_t end) {
    std::vector<std::vector<std::string>> captions;
    size_t total = 0;
    for (const std::string& sentence : text::sentences_of(words)) {
      size_t count = 0;
      for (std::string& line : text::wrap(sentence, columns(caption_size))) {
        total += text::columns_of(line);
        (count++ % 2 == 0 ? captions.emplace_back() : captions.back()).push_back(std::move(line));
      }
    }
    size_t done = 0;
    for (int64_t from = start; const auto& lines : captions) {
      for (const std::string& line : lines) done += text::columns_of(line);
      const int64_t to = done == total ? end : start + static_cast<int64_t>(speech_ms * done / total);
      add_event("Caption", lines, from, to);
      srt += fmt::format("{}\n{},{:03} --> {},{:03}\n{}\n\n", ++count_, clock(from), from % 1000, clock(to),
                         to % 1000, fmt::join(lines, "\n"));
      from = to;
    }
  }

  std::string ass;
  std::string srt;

 private:
  static std::string clock(int64_t ms) {
    return fmt::format("{:02}:{:02}:{:02}", ms / 3'600'000, ms / 60'000 % 60, ms / 1000 % 60);
  }

  size_t columns(int font_size) const { return (width_ - (2 * margin)) * 2 / font_size; }

  void add_event(const char* style, std::vector<std::string> lines, int64_t start, int64_t end) {
    // A word joiner after a backslash keeps it from starting a command.
    for (std::string& line : lines)
      line = text::replace_all(text::replace_all(text::replace_all(line, "\\", "\\\u2060"), "{", "\\{"), "\r",
                               " ");
    ass += fmt::format("Dialogue: {}.{:02},{}.{:02},{},{}\n", clock(start), start % 1000 / 10, clock(end),
                       end % 1000 / 10, style, fmt::join(lines, "\\N"));
  }

  int width_;
  int count_ = 0;
};

}  // namespace

Result<JobOrder> render_order(Call& call, const Project& project, const std::vector<Speech>& speeches) {
  constexpr auto colours = std::to_array({"1f3a5f", "3d2b56", "14463c", "5a2a27"});
  const auto [width, height] = size_of(project.shape);
  const auto frames = scene_lengths(project, speeches);
  Subtitles subtitles(project);
  std::vector<std::string> inputs;
  std::string graph, parts;
  int64_t elapsed = 0;
  for (size_t i = 0; i < frames.size(); ++i) {
    const Scene& scene = project.scenes[i];
    const int64_t start = elapsed * 1000 / frame_rate, end = (elapsed += frames[i]) * 1000 / frame_rate;
    const bool is_card = scene.picture.empty();
    subtitles.add_title(is_card && scene.title.empty() ? project.title : scene.title,
                        is_card ? "Card" : "Heading", start, end);
    subtitles.add_captions(scene.text, start, speeches[i].duration_ms, end);
    inputs.insert(inputs.end(), {"-f", is_card ? "lavfi" : "image2", "-i",
                                 is_card ? fmt::format("color=0x{}:s={}x{}:d=1",
                                                       colours.at(i % colours.size()), width, height)
                                         : scene.picture,
                                 "-f", "wav", "-i", speeches[i].name});
    // A still is scaled once, and then repeated.
    graph += fmt::format(
        "[{0}:v]trim=end_frame=1,scale={2}:{3}:force_original_aspect_ratio=decrease:force_divisible_by=2,pad="
        "{2}:{3}:-1:-1,setsar=1,format=yuv420p,"
        "loop={4}:1,settb=1/"
        "{5},setpts=N,fps={5}[v{0}];[{1}:a]aresample=48000,aformat=channel_layouts=stereo,apad,atrim=end_"
        "sample={6}[a{0}];",
        2 * i, (2 * i) + 1, width, height, frames[i] - 1, frame_rate, frames[i] * 48'000 / frame_rate);
    parts += fmt::format("[v{0}][a{0}]", 2 * i);
  }
  TRY(project.put(call, project.name_for("captions", "ass"), subtitles.ass));
  TRY(project.put(call, project.name_for("captions", "srt"), subtitles.srt));
  JobOrder order{
      .program = {.arguments = {"/bin/bash", "-c", script, "render", project.name_for("video", "mp4"),
                                project.name_for("thumbnail", "jpg"),
                                std::to_string(elapsed * 1000 / frame_rate)},
                  .folder = project.folder},
      .title = fmt::format("Render {} in {}", os::name_in(project.folder), name_of(project.shape)),
      .cover = Cover::none};
  auto& arguments = order.program.arguments;
  arguments.insert(arguments.end(), inputs.begin(), inputs.end());
  arguments.insert(arguments.end(), {"-filter_complex",
                                     fmt::format("{}{}concat=n={}:v=1:a=1[all][a];[all]ass={}[v]", graph,
                                                 parts, frames.size(), project.name_for("captions", "ass")),
                                     "-map",
                                     "[v]",
                                     "-map",
                                     "[a]",
                                     "-r",
                                     std::to_string(frame_rate),
                                     "-c:v",
                                     "libx264",
                                     "-preset",
                                     "superfast",
                                     "-tune",
                                     "stillimage",
                                     "-crf",
                                     "21",
                                     "-c:a",
                                     "aac",
                                     "-movflags",
                                     "+faststart"});
  return order;
}

}  // namespace deskhand::tools::video
