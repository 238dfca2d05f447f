#include "transport/cli/desktop.hpp"

#include "actors/gateway.hpp"
#include "config/protected_paths.hpp"

namespace deskhand::transport::cli {
namespace {

Result<os::Command> trusted_command(const Home& home, std::vector<std::string> words) {
  const os::PathRules rules(
      path_policy(load_settings(home).value_or(Settings()), home, os::own_environment(), os::own_program()));
  os::Command command{std::move(words), os::own_environment()};
  const std::string& path = command.environment["PATH"] = trusted_search_path(os::variable("PATH"), rules);
  std::string program = trusted_program(command.arguments[0], path, rules);
  if (program.empty()) return fail(codes::not_found, "`{}` is not installed.", command.arguments[0]);
  command.arguments[0] = std::move(program);
  return command;
}

bool has_wayland() {
  return !os::variable("WAYLAND_DISPLAY").empty();
}

bool has_x11() {
  return !os::variable("DISPLAY").empty();
}

}  // namespace

Result<> run_trusted(const Home& home, std::vector<std::string> words, std::string_view input) {
  os::Command command = TRY(trusted_command(home, std::move(words)));
  const os::Fd file = TRY(os::memory_file(input));
  command.fds[0] = file.get();
  return os::run(std::move(command));
}

bool copy_to_clipboard(const Home& home, std::string_view text) {
  return (has_wayland() && run_trusted(home, {"wl-copy"}, text)) ||
         (has_x11() && (run_trusted(home, {"xclip", "-selection", "clipboard"}, text) ||
                        run_trusted(home, {"xsel", "--clipboard", "--input"}, text)));
}

bool open_in_browser(const Home& home, const std::string& url) {
  if (!has_wayland() && !has_x11()) return false;
  // It may last as long as the browser does.
  const auto command = trusted_command(home, {"xdg-open", url});
  return command && os::spawn(*command);
}

}  // namespace deskhand::transport::cli
