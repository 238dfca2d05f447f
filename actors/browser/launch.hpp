#pragma once

#include "actors/job/piped_program.hpp"

namespace deskhand::browser {

/// Differs whenever a running browser would no longer be confined as the settings say.
std::string confinement_of(const Settings& settings);

/// Chromium in the sandbox, speaking DevTools on a pipe. `folder` is made for it, and removed when it ends.
/// `hear` gets each message, and last why it ended.
Result<std::unique_ptr<PipedProgram>> launch(Context& context, const BrowserKind& kind,
                                             const std::string& folder,
                                             const std::function<void(Result<json::Document>)>& hear);

}  // namespace deskhand::browser
