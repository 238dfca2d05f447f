#pragma once

#include <memory>
#include <vector>

#include "base/os/fd.hpp"

namespace deskhand::net {

/// Whether `pattern` (`host` or `*.domain`, either with an optional `:port`) covers a destination.
bool host_matches(std::string_view pattern, std::string_view host, std::string_view port);

/// An HTTP proxy that reaches allowed hosts only: the one way out of a private network. A name that
/// resolves to this computer or to a link-local address is refused; such an address must be allowed as it
/// is. It runs on a thread of its own, and is safe to call from any.
class Proxy {
 public:
  Proxy();
  ~Proxy();

  /// With `needs_pass`, its clients reach only what their pass names.
  void serve(os::Fd listener, bool needs_pass = false);

  /// The hosts that every client may reach.
  void allow(std::vector<std::string> patterns);

  /// A proxy password whose holder may reach these hosts too.
  std::string pass_for(const std::vector<std::string>& patterns) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace deskhand::net
