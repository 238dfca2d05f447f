#include "base/async/task.hpp"

#include <spdlog/spdlog.h>

namespace deskhand {

Error current_exception_error() {
  std::string what = "unknown exception";
  try {
    throw;
  } catch (const std::exception& exception) {
    what = exception.what();
  } catch (...) {  // NOLINT(bugprone-empty-catch): reported below
  }
  spdlog::error("exception: {}", what);
  return fail(codes::internal, "This call failed inside the gateway ({}). Other calls are not affected.",
              what)
      .error();
}

}  // namespace deskhand
