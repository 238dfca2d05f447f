#pragma once

#include "actors/context.hpp"

namespace deskhand {

/// Drops the checkpoints and baselines that are too old or too many, then the copies that nothing names. It
/// blocks, and waits for actors.
Result<> tidy_history(Context& context, int64_t now_ms);

}  // namespace deskhand
