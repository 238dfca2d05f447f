#include "tools/video/render.hpp"

#include <numeric>

#include "base/text/strings.hpp"
#include "base/text/wrapping.hpp"

namespace deskhand::tools::video {
namespace {

constexpr int64_t frame_rate = 30;
constexpr int64_t pause_ms = 300;
constexpr int margin = 70;

/// A size is the height of a line, of which each font's letters fill a different share.
struct Font {
  const char* name;
  int caption_size;
  int title_size;
  /// The width of a column, in hundredths of the size.
  int column;
};
constexpr Font latin{"sans-serif", 62, 100, 58};
constexpr Font japanese{"Noto Sans CJK JP", 84, 132, 36};

constexpr const char* script = R"sh(set -eo pipefail
video=$1 thumbnail=$2 ms=$3 saved=$4; shift 4
draft=.$RANDOM-$video; trap 'rm -f "$draft"' EXIT
encode=(-map '[v]' -map '[a]' -c:v libx264 -preset superfast -tune stillimage -crf 21 -c:a aac
  -colorspace bt709 -color_primaries bt709 -color_trc bt709 -movflags +faststart)
ffmpeg -nostdin -v error -y -progress pipe:1 "$@" "${encode[@]}" "$draft" | while IFS== read -r key value; do
  if [[ $key == out_time_us && $value =~ ^[0-9]+$ ]]; then echo "$((value / ms / 10 > 99 ? 99 : value / ms / 10))%"; fi
done
ffmpeg -nostdin -v error -y -i "$draft" -frames:v 1 -vf scale=out_color_matrix=bt601 -q:v 3 -update 1 "$thumbnail"
# Dated as its project was, so that a change during the render makes it stale too.
touch -d "@$saved" "$draft"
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

/// Fits a picture on black, once, and then repeats it. Players take a video of this size for BT.709.
std::string still_filter(size_t input, image::Size size, int64_t frames) {
  return fmt::format(
      "[{0}:v]trim=end_frame=1,format=gbrap,premultiply=inplace=1,"
      "scale='max(2,min({1},{2}*a))':'max(2,min({2},{1}/a))':out_color_matrix=bt709:out_range=tv,"
      "format=yuv444p,pad={1}:{2}:-1:-1,setsar=1,format=yuv420p,"
      "loop={3}:1,settb=1/{4},setpts=N,fps={4}[v{0}];",
      input, size.width, size.height, frames - 1, frame_rate);
}

/// Titles and captions, as ASS to burn in and as SRT to upload.
class Subtitles {
 public:
  explicit Subtitles(const Project& project)
      : font_(project.language == Language::ja ? japanese : latin), width_(size_of(project.shape).width) {
    const int height = size_of(project.shape).height;
    ass = fmt::format(
        "[Script Info]\nScriptType: v4.00+\nPlayResX: {0}\nPlayResY: {1}\nWrapStyle: 0\n\n[V4+ Styles]\n"
        "Format: Name, Fontname, Fontsize, PrimaryColour, OutlineColour, Bold, BorderStyle, Outline, "
        "Alignment, MarginL, MarginR, MarginV\n"
        "Style: Caption,{2},{3},&H00FFFFFF,&H00000000,-1,1,5,2,{5},{5},{6}\nStyle: "
        "Card,{2},{4},&H00FFFFFF,&H00000000,-1,1,0,5,{5},{5},0\n"
        "Style: Heading,{2},{4},&H00FFFFFF,&H00000000,-1,1,6,8,{5},{5},{7}\n\n[Events]\nFormat: Start, End, "
        "Style, Text\n",
        width_, height, font_.name, font_.caption_size, font_.title_size, margin,
        height / (project.shape == Shape::tall ? 6 : 12), height / 12);
  }

  void add_title(std::string_view words, const char* style, int64_t start, int64_t end) {
    add_event(style, text::wrap(words, columns(font_.title_size)), start, end);
  }

  /// Two lines at a time, each for its share of the speech; the last stays until `end`.
  void add_captions(std::string_view words, int64_t start, int64_t speech_ms, int64_t end) {
    std::vector<std::vector<std::string>> captions;
    size_t total = 0;
    for (const std::string& sentence : text::sentences_of(words)) {
      size_t count = 0;
      for (std::string& line : text::wrap(sentence, columns(font_.caption_size))) {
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

  size_t columns(int font_size) const { return (width_ - (2 * margin)) * 100 / (font_size * font_.column); }

  void add_event(const char* style, std::vector<std::string> lines, int64_t start, int64_t end) {
    // A word joiner after a backslash keeps it from starting a command.
    for (std::string& line : lines)
      line = text::replace_all(text::replace_all(text::replace_all(line, "\\", "\\\u2060"), "{", "\\{"), "\r",
                               " ");
    ass += fmt::format("Dialogue: {}.{:02},{}.{:02},{},{}\n", clock(start), start % 1000 / 10, clock(end),
                       end % 1000 / 10, style, fmt::join(lines, "\\N"));
  }

  Font font_;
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
    const std::string card =
        fmt::format("color=0x{}:s={}x{}:d=1,format=rgb24", colours.at(i % colours.size()), width, height);
    const char* format = scene.picture.ends_with(".gif") ? "gif" : "image2";
    inputs.insert(inputs.end(), {"-f", is_card ? "lavfi" : format, "-i", is_card ? card : scene.picture, "-f",
                                 "wav", "-i", speeches[i].name});
    graph += still_filter(2 * i, size_of(project.shape), frames[i]);
    graph +=
        fmt::format("[{}:a]aresample=48000,aformat=channel_layouts=stereo,apad,atrim=end_sample={}[a{}];",
                    (2 * i) + 1, frames[i] * 48'000 / frame_rate, 2 * i);
    parts += fmt::format("[v{0}][a{0}]", 2 * i);
  }
  TRY(project.put(call, project.name_for("captions", "ass"), subtitles.ass));
  TRY(project.put(call, project.name_for("captions", "srt"), subtitles.srt));
  JobOrder order{
      .program = {.arguments = {"/bin/bash", "-c", script, "render", project.name_for("video", "mp4"),
                                project.name_for("thumbnail", "jpg"),
                                std::to_string(elapsed * 1000 / frame_rate),
                                fmt::format("{}.{:09}", project.saved_ns / 1'000'000'000,
                                            project.saved_ns % 1'000'000'000)},
                  .folder = project.folder},
      .title = fmt::format("Render {} in {}", os::name_in(project.folder), name_of(project.shape)),
      .cover = Cover::none};
  auto& arguments = order.program.arguments;
  arguments.insert(arguments.end(), inputs.begin(), inputs.end());
  graph += fmt::format("{}concat=n={}:v=1:a=1[all][a];[all]ass={}[v]", parts, frames.size(),
                       project.name_for("captions", "ass"));
  arguments.insert(arguments.end(), {"-filter_complex", graph, "-r", std::to_string(frame_rate)});
  return order;
}

}  // namespace deskhand::tools::video
