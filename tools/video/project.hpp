#pragma once

#include "actors/road/call.hpp"
#include "base/image/raster.hpp"

/// A video project is a folder in videoStudio.workspaceDir, described by its project.json.
namespace deskhand::tools::video {

enum class Language : bool { en, ja };
DESKHAND_ENUM_NAMES(Language, "en", "ja");

enum class Shape : uint8_t { tall, wide, square };
DESKHAND_ENUM_NAMES(Shape, "9:16", "16:9", "1:1");

enum class Platform : uint8_t { youtube, tiktok, instagram };
DESKHAND_ENUM_NAMES(Platform, "youtube", "tiktok", "instagram");

image::Size size_of(Shape shape);

struct Scene {
  std::string text;
  std::string reading;
  std::string title;
  /// As a caller gives it, a path; in project.json, a name in the folder.
  std::string picture;

  void describe(json::Fields& fields);
};

struct Project {
  std::string title;
  std::string description;
  Language language = Language::en;
  Shape shape = Shape::tall;
  int64_t seconds = 0;
  std::vector<std::string> hashtags;
  std::vector<Scene> scenes;

  /// Real.
  std::string folder;
  /// When project.json was last changed.
  int64_t saved_ns = 0;

  void describe(json::Fields& fields);

  static Result<std::string> folder_of(Call& call, const std::string& id);
  static Result<Project> load(Call& call, const std::string& id);

  /// Of the files that a render makes, as in `video-9x16.mp4`.
  std::string name_for(std::string_view stem, std::string_view ending) const;
  /// The real path of the finished video; fails if there is none, or the project has changed since.
  Result<std::string> rendered(Call& call) const;
  /// Into the folder, under the path rules.
  Result<> put(Call& call, const std::string& name, std::string_view bytes) const;
};

/// What a platform's upload form gets, cut to its limits.
struct Upload {
  std::string title;
  std::string description;

  static Upload of(const Project& project, Platform platform);
  void describe(json::Fields& fields);
};

struct ForProject {
  std::string id;
  std::optional<Shape> shape;

  void describe(json::Fields& fields) {
    fields.required("projectId", id);
    fields.optional("aspectRatio", shape);
  }

  Result<Project> project(Call& call) const;
};

}  // namespace deskhand::tools::video
