#pragma once

#include "transport/cli/commands.hpp"

namespace deskhand::transport::cli {

Result<> skills_list(OwnerClient& client, const Options& options);
Result<> skills_info(OwnerClient& client, const Options& options);
Result<> skills_new(OwnerClient& client, const Options& options);
Result<> skills_generate(OwnerClient& client, const Options& options);
Result<> skills_validate(OwnerClient& client, const Options& options);
Result<> skills_enable(OwnerClient& client, const Options& options);
Result<> skills_disable(OwnerClient& client, const Options& options);
Result<> skills_run(OwnerClient& client, const Options& options);
Result<> skills_install(OwnerClient& client, const Options& options);
Result<> skills_search(OwnerClient& client, const Options& options);
Result<> skills_publish(OwnerClient& client, const Options& options);
Result<> skills_uninstall(OwnerClient& client, const Options& options);

}  // namespace deskhand::transport::cli
