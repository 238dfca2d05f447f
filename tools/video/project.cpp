#include "tools/video/project.hpp"

#include <re2/re2.h>

#include "actors/road/guards.hpp"
#include "base/text/strings.hpp"
#include "base/text/utf8.hpp"
#include "tools/files/saving.hpp"
#include "tools/files/text_file.hpp"

namespace deskhand::tools::video {
namespace {

std::string first_characters(std::string_view words, size_t count) {
  size_t end = 0;
  for (; end < words.size() && (count > 0 || (words[end] & 0xC0) == 0x80); ++end)
    count -= (words[end] & 0xC0) == 0x80 ? 0 : 1;
  return std::string(words.substr(0, end));
}

}  // namespace

image::Size size_of(Shape shape) {
  return {shape == Shape::wide ? 1920 : 1080, shape == Shape::tall ? 1920 : 1080};
}

void Scene::describe(json::Fields& fields) {
  fields.required("text", text, "Spoken, and shown as captions.").within(1, 2000);
  fields.optional("reading", reading, "Spoken in its place.").within(0, 4000);
  fields.optional("title", title).within(0, 200);
  fields.optional("image", picture, "A path. Without one the scene is a title card.");
}

void Project::describe(json::Fields& fields) {
  fields.required("title", title).within(1, 300);
  fields.optional("description", description).within(0, 10'000);
  fields.optional("language", language);
  fields.optional("aspectRatio", shape);
  fields.optional("durationSeconds", seconds, "At least; longer speech is never cut.").within(0, 600);
  fields.optional("hashtags", hashtags).within(0, 30);
  fields.optional("scenes", scenes).within(0, 60);
}

Result<std::string> Project::folder_of(Call& call, const std::string& id) {
  static const RE2 plain(R"(\w[\w-]{0,79})");
  if (!RE2::FullMatch(id, plain))
    return fail(codes::invalid, "A projectId is up to 80 letters, digits, _ and -.");
  std::string folder = TRY(os::real_path(os::join(
      os::absolute(call.settings().video_studio.folder, call.context.home.user, call.context.home.user),
      id)));
  TRY(check_access(call, folder, os::Access::read_only));
  return folder;
}

Result<Project> Project::load(Call& call, const std::string& id) {
  static const RE2 picture(R"((\w[\w-]*\.\w+)?)");
  const std::string folder = TRY(folder_of(call, id));
  if (!os::inspect(folder))
    return fail(codes::not_found, "There is no project {}. video_studio_list shows them.", id);
  const std::string file = TRY(guarded<ReadablePath>(call, os::join(folder, "project.json")));
  const int64_t saved_ns = os::inspect(file).value_or(os::FileInfo()).modified_ns;
  const auto document = json::Document::parse(TRY(TextFile::load(call, file, "")).text, json::Origin::person);
  auto project = document ? json::read<Project>(document->root()) : std::unexpected(document.error());
  if (!project) return fail(codes::invalid, "In {}/project.json: {}", folder, project.error().message);
  if (project->scenes.empty() || !std::ranges::all_of(project->scenes, [](const Scene& scene) {
        return RE2::FullMatch(scene.picture, picture);
      }))
    return fail(codes::invalid,
                "{}/project.json needs a scene, and each image must be a plain name in that folder.", folder);
  project->folder = folder;
  project->saved_ns = saved_ns;
  return project;
}

std::string Project::name_for(std::string_view stem, std::string_view ending) const {
  return fmt::format("{}-{}.{}", stem, text::replace_all(name_of(shape), ":", "x"), ending);
}

Result<std::string> Project::rendered(Call& call) const {
  const std::string path = os::join(folder, name_for("video", "mp4"));
  const auto video = os::inspect(path);
  if (!video || video->modified_ns < saved_ns)
    return fail(codes::not_ready,
                "The project, as it is now, has not been rendered in {}. Call video_studio_render.",
                name_of(shape));
  return guarded<ReadablePath>(call, path);
}

Result<> Project::put(Call& call, const std::string& name, std::string_view bytes) const {
  return save_bytes(call, TRY(guarded<WritablePath>(call, os::join(folder, name))), bytes, true);
}

Upload Upload::of(const Project& project, Platform platform) {
  std::string tags;
  for (std::string tag : project.hashtags) {
    RE2::GlobalReplace(&tag, R"([^\pL\pN\pM_])", "");
    if (!tag.empty()) tags += (tags.empty() ? "\n\n#" : " #") + tag;
  }
  const std::string title = text::replace_all(project.title, "\n", " ");
  if (platform != Platform::youtube) {
    const std::string caption = project.description.empty() ? title : title + "\n\n" + project.description;
    return {"", first_characters(caption, 2200 - std::min<size_t>(tags.size(), 1000)) +
                    first_characters(tags, 1000)};
  }
  // YouTube refuses angle brackets, and counts a description in bytes.
  const auto safe = [](std::string_view words) {
    return text::replace_all(text::replace_all(words, "<", "‹"), ">", "›");
  };
  return {first_characters(safe(title), 100),
          std::string(text::trim(
              fmt::format("{}{}", text::head(safe(project.description), 4000), text::head(tags, 1000))))};
}

void Upload::describe(json::Fields& fields) {
  fields.required("title", title);
  fields.required("description", description);
}

Result<Project> ForProject::project(Call& call) const {
  Project loaded = TRY(Project::load(call, id));
  loaded.shape = shape.value_or(loaded.shape);
  return loaded;
}

}  // namespace deskhand::tools::video
