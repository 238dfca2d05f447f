#include "base/os/process.hpp"
#include "base/os/sandbox/spawner.hpp"
#include "tools/families.hpp"
#include "transport/cli/cli.hpp"

int main(int argc, char** argv) {
  using namespace deskhand;
  os::prepare_process();
  if (argc > 1 && argv[1] == os::spawner_argument)
    os::run_spawner(argc > 2 && argv[2] == os::spawner_confined);
  return transport::run_cli(argc, argv, {tools::gateway_families, tools::workspace_families});
}
