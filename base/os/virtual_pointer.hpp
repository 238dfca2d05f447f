#pragma once

#include <vector>

#include "base/os/fd.hpp"

namespace deskhand::os {

/// A mouse on a wlroots compositor, through zwlr_virtual_pointer_v1. Debian 12 has no program that places
/// one, nor the protocol's description for libwayland, and the few messages are simple.
class VirtualPointer {
 public:
  static Result<VirtualPointer> connect(const std::string& socket_path);

  /// To (x, y) of a desktop that is `width` by `height`.
  Result<> move(uint32_t x, uint32_t y, uint32_t width, uint32_t height);
  /// 0 is the left button, 1 the right and 2 the middle.
  Result<> set_button(uint32_t number, bool is_down);
  Result<> scroll(bool is_sideways, int32_t notches);

 private:
  void request(uint32_t object, uint32_t opcode, const std::vector<uint32_t>& arguments);
  /// Returns when the compositor has handled all before.
  Result<> round_trip();
  Result<> finish_frame();

  Fd socket_;
  std::string unsent_;
  std::string unread_;
  uint32_t last_id_ = 2;
  uint32_t manager_name_ = 0;
  uint32_t pointer_ = 0;
};

}  // namespace deskhand::os
