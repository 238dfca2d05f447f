#include "transport/cli/cli.hpp"

#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include "base/text/strings.hpp"
#include "base/text/utf8.hpp"
#include "transport/cli/grammar.hpp"

namespace deskhand::transport {
namespace {

Result<> run(int argc, char** argv, const Toolbox& toolbox) {
  cli::Invocation given = TRY(cli::parse_command_line(argc, argv));
  if (given.command == nullptr) {
    cli::say(given.text);
    return {};
  }
  given.options.toolbox = toolbox;
  OwnerClient client(TRY(Home::from(os::own_environment())), toolbox.gateway());
  return given.command(client, given.options);
}

}  // namespace

int run_cli(int argc, char** argv, const Toolbox& toolbox) {
  // Standard output may be carrying MCP.
  spdlog::set_default_logger(spdlog::stderr_logger_mt("deskhand"));
  spdlog::flush_on(spdlog::level::info);
  Result<> outcome;
  try {
    outcome = run(argc, argv, toolbox);
  } catch (const std::exception& exception) {
    outcome = fail(codes::internal, "{}", exception.what());
  }
  if (outcome) return EXIT_SUCCESS;
  std::ignore = os::write_all(
      2, fmt::format("deskhand: {}\n",
                     text::replace_all(text::make_visible(outcome.error().message), "\n", " ")));
  return EXIT_FAILURE;
}

}  // namespace deskhand::transport
