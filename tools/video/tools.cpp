#include "actors/job/step.hpp"
#include "actors/road/guards.hpp"
#include "base/crypto.hpp"
#include "base/text/strings.hpp"
#include "base/text/wrapping.hpp"
#include "tools/assets/checks.hpp"
#include "tools/families.hpp"
#include "tools/shell/output.hpp"
#include "tools/shell/running.hpp"
#include "tools/video/publish.hpp"
#include "tools/video/render.hpp"

namespace deskhand::tools {
namespace video {
namespace {

bool has_program(const Call& call, std::string_view name) {
  return !os::find_program(name, call.snapshot().program_environment.at("PATH")).empty();
}

Result<> check_ffmpeg(const Call& call) {
  return has_program(call, "ffmpeg")
             ? Result<>()
             : fail(codes::not_found, "Video Studio needs FFmpeg. The owner can install the package ffmpeg.");
}

struct Save : Project {
  static constexpr ToolInfo info{"video_studio_project", Risk::change, Profile::coding,
                                 "Create or replace a narrated video's project, from scenes or from a script "
                                 "with a scene for each sentence."};
  std::string id;
  std::string script;

  void describe(json::Fields& fields) {
    fields.optional("projectId", id);
    Project::describe(fields);
    fields.optional("script", script).within(0, 20'000);
  }

  /// A copy, so that the project stays whole and FFmpeg never sees a name that it could take for more.
  static Result<std::pair<std::string, std::string>> load_picture(Call& call, const std::string& path) {
    const os::OpenFile file = TRY(os::open_file(TRY(guarded<ReadablePath>(call, path))));
    if (std::cmp_greater(file.info.size, call.settings().assets.max_bytes))
      return fail(codes::too_large, "{} is larger than assets.maxAssetBytes.", path);
    std::string bytes = TRY(file.read_all());
    const auto picture = assets::examine(bytes);
    if (!picture || picture->size.width == 0)
      return fail(codes::image, "{} is not a whole PNG, JPEG, WebP or GIF picture.", path);
    return std::pair(fmt::format("image-{:.12}.{}", crypto::sha256_hex(bytes),
                                 picture->mime_type.substr(picture->mime_type.find('/') + 1)),
                     std::move(bytes));
  }

  Task<Output> run(Call& call) {
    if (script.empty() == scenes.empty())
      co_return fail(codes::invalid, R"(Give either "scenes" or "script".)");
    for (std::string& sentence : text::sentences_of(script)) scenes.push_back({std::move(sentence)});
    if (id.empty()) id = "video-" + crypto::random_hex(4);
    folder = CO_TRY(folder_of(call, id));
    std::map<std::string, std::string> files;
    for (Scene& scene : scenes) {
      if (!scene.picture.empty())
        scene.picture = files.insert(CO_TRY(load_picture(call, scene.picture))).first->first;
    }
    const std::string text = json::to_text(static_cast<const Project&>(*this));
    if (CO_TRY(json::from_text<Project>(text)).scenes.empty())
      co_return fail(codes::invalid, "The script has no words.");
    files["project.json"] = CO_TRY(json::Document::parse(text)).root().pretty() + "\n";
    const auto turn = CO_TRY(co_await call.take_turn(folder));
    Coverage::Targets targets;
    for (const auto& [name, bytes] : files)
      targets[CO_TRY(guarded<WritablePath>(call, os::join(folder, name)))] = false;
    CO_TRY(co_await call.coverage.cover_files(std::move(targets)));
    for (const auto& [name, bytes] : files) CO_TRY(put(call, name, bytes));
    co_return Output{.data =
                         json::object_of("projectId", id, "folder", folder, "scenes", std::ssize(scenes))};
  }
};

struct List {
  static constexpr ToolInfo info{"video_studio_list", Risk::read, Profile::coding,
                                 "The video projects, and which narrators are at hand."};

  void describe(json::Fields&) {}

  static Task<Text<>> run(Call& call) {
    const std::string root(os::parent_of(CO_TRY(Project::folder_of(call, "any"))));
    const auto state = [](bool is_there) { return is_there ? "ready" : "missing"; };
    std::string lines = fmt::format("FFmpeg {}, espeak-ng {}, VOICEVOX {}. Projects in {}:\n",
                                    state(has_program(call, "ffmpeg")), state(has_program(call, "espeak-ng")),
                                    state(CO_TRY(co_await has_voicevox(call))), root);
    auto entries = os::list_folder(root);
    std::ranges::sort(entries, {}, &os::Entry::name);
    for (const os::Entry& entry : entries) {
      if (std::ssize(lines) > call.settings().security.max_output_bytes)
        co_return Text<>{lines + "[There are more; see list_files.]"};
      if (const auto project = Project::load(call, entry.name))
        lines += fmt::format("{} {}, {} scenes{}\n", entry.name, json::quote(project->title),
                             project->scenes.size(), project->rendered(call) ? ", rendered" : "");
      else if (os::inspect(os::join(root, entry.name + "/project.json")))
        lines += fmt::format("{} is broken. {}\n", entry.name, project.error().message);
    }
    co_return Text<>{lines};
  }
};

struct Render : ForProject {
  static constexpr ToolInfo info{
      "video_studio_render", Risk::execute, Profile::coding,
      "Narrate a project, and render it with captions and a thumbnail. A long one goes on as a job."};

  Task<Text<JobFacts>> run(Call& call) const {
    CO_TRY(check_ffmpeg(call));
    const Project loaded = CO_TRY(project(call));
    auto turn = CO_TRY(co_await call.take_turn(loaded.folder));
    const auto speeches = CO_TRY(co_await narrate(call, loaded));
    const JobHandle job =
        CO_TRY(co_await JobHandle::start(call, CO_TRY(render_order(call, loaded, speeches))));
    turn.reset();
    CO_TRY(co_await see_through(call, job));
    co_return output_overview(call, job, 4000);
  }
};

struct Check : ForProject {
  static constexpr ToolInfo info{
      "video_studio_review", Risk::read, Profile::coding,
      "A rendered video's facts, frames from it, and what each platform's upload would say."};

  static std::vector<std::string> problems_in(json::View probe, const Project& project) {
    std::vector<std::string> problems = {"It has no H.264 picture of the right size.", "It has no sound."};
    for (const json::View stream : probe["streams"].items()) {
      const image::Size size = size_of(project.shape);
      if (stream["codec_name"].text() == "h264" && stream["width"].integer() == size.width &&
          stream["height"].integer() == size.height)
        problems[0].clear();
      if (stream["codec_type"].text() == "audio") problems[1].clear();
    }
    const double seconds = std::strtod(std::string(probe["format"]["duration"].text()).c_str(), nullptr);
    if (project.seconds > 0 && seconds > static_cast<double>(project.seconds) + 0.5)
      problems.push_back(fmt::format("The speech makes it longer than {} s.", project.seconds));
    std::erase(problems, "");
    return problems;
  }

  Task<Output> run(Call& call) const {
    CO_TRY(check_ffmpeg(call));
    const Project loaded = CO_TRY(project(call));
    const std::string path = CO_TRY(loaded.rendered(call));
    const auto run = [&](std::vector<std::string> words) {
      return run_step(call, {{.arguments = std::move(words), .folder = "/"}}, codes::io);
    };
    const json::Document probe = CO_TRY(json::Document::parse(CO_TRY(output_of(
        CO_TRY(co_await run({"ffprobe", "-v", "error", "-of", "json", "-show_entries",
                             "format=duration,size:stream=codec_type,codec_name,width,height,r_frame_rate",
                             "-f", "mp4", path}))))));
    const std::string frames = CO_TRY(output_of(CO_TRY(co_await run(
        {"ffmpeg", "-v", "error", "-f", "mp4", "-i", path, "-vf",
         fmt::format("fps=6/{},scale=400:-2,tile=3x2:padding=4", probe.root()["format"]["duration"].text()),
         "-frames:v", "1", "-q:v", "4", "-f", "mjpeg", "-"}))));
    std::map<std::string, Upload> uploads;
    for (const Platform platform : {Platform::youtube, Platform::tiktok, Platform::instagram})
      uploads[std::string(name_of(platform))] = Upload::of(loaded, platform);
    const auto beside = [&](const char* stem, const char* ending) {
      return os::join(loaded.folder, loaded.name_for(stem, ending));
    };
    co_return Output{.data = call.redactor()->apply(json::object_of(
                         "video", path, "thumbnail", beside("thumbnail", "jpg"), "captions",
                         beside("captions", "srt"), "format", json::Raw{probe.root()["format"].dump()},
                         "streams", json::Raw{probe.root()["streams"].dump()}, "problems",
                         problems_in(probe.root(), loaded), "uploads", uploads)),
                     .image = mcp::Image{"image/jpeg", crypto::base64(frames)}};
  }
};

}  // namespace
}  // namespace video

Family video_family() {
  using namespace video;
  return {"videoStudio",
          2,
          {declare<Save>(), declare<List>(), declare<Render>(), declare<Check>(), publish_tool()},
          {},
          Reach::anywhere,
          true};
}

}  // namespace deskhand::tools
