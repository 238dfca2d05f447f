#pragma once

#include "actors/context.hpp"

namespace deskhand {

/// The parts that a gateway on this home shares, opened or made. The caller must hold the home's lock.
Result<std::unique_ptr<Context>> open_context(caf::actor_system& system, const Home& home,
                                              const std::optional<Workspace>& workspace,
                                              std::vector<Family> families);

/// A running gateway without its ways in.
class Gateway {
 public:
  /// Creates the home if it is absent. Fails with codes::busy if another process has it.
  static Result<std::unique_ptr<Gateway>> open(const Home& home, const std::optional<Workspace>& workspace,
                                               std::vector<Family> families);

  /// Finishes the calls in flight, commits the store and ends the actors. Jobs go on.
  ~Gateway();

  Context& context();

  /// Safe on any thread; `reply` comes on another.
  void call(Request request, Reply<mcp::ToolResult> reply);

  /// Asks the calls in flight to answer now, and waits a few seconds for them. Returns whether all did.
  bool drain();

 private:
  struct State;
  explicit Gateway(std::unique_ptr<State> state);
  std::unique_ptr<State> state_;
};

}  // namespace deskhand
