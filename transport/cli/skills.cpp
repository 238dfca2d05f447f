#include "transport/cli/skills.hpp"

#include "base/text/strings.hpp"
#include "base/text/utf8.hpp"

namespace deskhand::transport::cli {
namespace {

std::string named(const Options& options) {
  return json::object_of("name", options.name);
}

void print_info(json::View skill) {
  say(fmt::format("{} {}, {}\n{}\n\n{}", styled(Style::bold, skill["name"].text()),
                  one_line(skill["version"].text(), 100), skill["state"].text(),
                  one_line(skill["description"].text(), 1000),
                  text::make_visible(text::trim(skill["summary"].text()))));
}

Result<> shelve(OwnerClient& client, const Options& options, std::string_view operation,
                const std::string& arguments) {
  const json::Document skill = TRY((Progress("Working"), client.call(operation, arguments)));
  const std::string_view name = skill.root()["name"].text();
  say(options.json ? skill.root().pretty()
                   : fmt::format("{1} is in {0}/{1}, disabled. To review it: deskhand skills enable {1}",
                                 client.home().skills(), name));
  return {};
}

}  // namespace

Result<> skills_list(OwnerClient& client, const Options& options) {
  print_table(TRY(client.call("skills.list")).root()["skills"], options.json, "", {"SKILL", "STATE", "DOES"},
              [](json::View skill) -> Row {
                return {one_line(skill["name"].text(), 100),
                        std::string(skill["problem"].exists() ? "broken" : skill["state"].text()),
                        one_line(skill["problem"].string().value_or(skill["description"].text()), 300)};
              });
  return {};
}

Result<> skills_info(OwnerClient& client, const Options& options) {
  const json::Document skill = TRY(client.call("skills.info", named(options)));
  options.json ? say(skill.root().pretty()) : print_info(skill.root());
  return {};
}

Result<> skills_new(OwnerClient& client, const Options& options) {
  return shelve(client, options, "skills.create",
                json::object_of("name", options.name, "description",
                                options.value.empty() ? options.name : options.value));
}

Result<> skills_generate(OwnerClient& client, const Options& options) {
  return shelve(client, options, "skills.generate",
                json::object_of("name", options.name, "description", options.value));
}

Result<> skills_install(OwnerClient& client, const Options& options) {
  const bool is_here = os::inspect(options.name).has_value();
  return shelve(
      client, options, "skills.install",
      json::object_of("url", is_here ? os::absolute(options.name, os::working_folder(), client.home().user)
                                     : options.name));
}

Result<> skills_validate(OwnerClient& client, const Options& options) {
  const json::Document verdict = TRY((Progress("Testing"), client.call("skills.validate", named(options))));
  say(options.json ? verdict.root().pretty()
                   : fmt::format("{}\n{} is valid.", text::make_visible(verdict.root()["tests"].text()),
                                 options.name));
  return {};
}

Result<> skills_enable(OwnerClient& client, const Options& options) {
  const json::Document skill = TRY(client.call("skills.info", named(options)));
  print_info(skill.root());
  if (!confirm("\nEnable it with these permissions?", options.assumes_yes))
    return fail(codes::invalid, "It was not enabled. To go ahead, add --yes.");
  TRY(client.call("skills.enable",
                  json::object_of("name", options.name, "digest", skill.root()["digest"].text())));
  say(options.name + " is enabled, until one of its files changes.");
  return {};
}

Result<> skills_disable(OwnerClient& client, const Options& options) {
  TRY(client.call("skills.disable", named(options)));
  say(options.name + " is disabled.");
  return {};
}

Result<> skills_run(OwnerClient& client, const Options& options) {
  const json::Document input = TRY(json::Document::parse(options.input));
  TRY(client.start());
  const json::Document answer =
      TRY((Progress("Running"),
           client.call("skills.run", json::object_of("name", options.name, "tool", options.value, "input",
                                                     json::Raw{input.root().dump()}))));
  say(answer.root()["result"].exists() ? text::make_visible(answer.root()["result"].pretty())
                                       : fmt::format("It goes on. To follow it: deskhand jobs tail {}",
                                                     answer.root()["processId"].text()));
  return {};
}

Result<> skills_search(OwnerClient& client, const Options& options) {
  const json::Document found =
      TRY((Progress("Searching"), client.call("skills.search", json::object_of("query", options.name))));
  print_table(found.root()["skills"], options.json, "No skill matches.", {"SKILL", "DOES", "URL"},
              [](json::View skill) -> Row {
                return {one_line(skill["name"].text(), 64), one_line(skill["description"].text(), 80),
                        one_line(skill["url"].string().value_or(skill["repository"].text()), 500)};
              });
  for (const json::View problem : found.root()["problems"].items())
    TRY(os::write_all(2, one_line(problem.text(), 500) + "\n"));
  return {};
}

Result<> skills_publish(OwnerClient& client, const Options& options) {
  const std::string path = os::absolute(options.value, os::working_folder(), client.home().user);
  say(TRY(client.call("skills.publish",
                      json::object_of("name", options.name, "path", path, "remote", options.remote)))
          .root()["message"]
          .text());
  return {};
}

Result<> skills_uninstall(OwnerClient& client, const Options& options) {
  say(TRY(client.call("skills.uninstall", named(options))).root()["message"].text());
  return {};
}

}  // namespace deskhand::transport::cli
