#include "base/os/virtual_pointer.hpp"

#include <linux/input-event-codes.h>
#include <sys/socket.h>

#include "base/os/sockets.hpp"
#include "base/time.hpp"

namespace deskhand::os {
namespace {

constexpr uint32_t display = 1;
constexpr uint32_t registry = 2;
constexpr std::string_view manager_interface = "zwlr_virtual_pointer_manager_v1";
constexpr size_t word = sizeof(uint32_t);

enum PointerRequest : uint8_t { motion_absolute = 1, button = 2, frame = 4, axis_discrete = 7 };

uint32_t now() {
  return static_cast<uint32_t>(std::chrono::floor<Millis>(Clock::now().time_since_epoch()).count());
}

uint32_t word_at(std::string_view bytes, size_t index) {
  uint32_t value = 0;
  bytes.substr(std::min(index * word, bytes.size())).copy(reinterpret_cast<char*>(&value), word);
  return value;
}

}  // namespace

Result<VirtualPointer> VirtualPointer::connect(const std::string& socket_path) {
  VirtualPointer mouse;
  mouse.socket_ = TRY(connect_to(socket_path, Framing::stream));
  const timeval patience{5, 0};
  setsockopt(mouse.socket_.get(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  mouse.request(display, 1, {registry});
  TRY(mouse.round_trip());
  if (mouse.manager_name_ == 0)
    return fail(codes::desktop,
                "This Wayland desktop takes no virtual pointer. Those built on wlroots, such as sway, do.");
  const uint32_t manager = ++mouse.last_id_;
  std::vector<uint32_t> binding(2 + (manager_interface.size() / word) + 1);
  binding[0] = mouse.manager_name_;
  binding[1] = manager_interface.size() + 1;
  manager_interface.copy(reinterpret_cast<char*>(&binding[2]), manager_interface.size());
  binding.insert(binding.end(), {1, manager});
  mouse.request(registry, 0, binding);
  mouse.request(manager, 0, {0, mouse.pointer_ = ++mouse.last_id_});
  TRY(mouse.round_trip());
  return mouse;
}

void VirtualPointer::request(uint32_t object, uint32_t opcode, const std::vector<uint32_t>& arguments) {
  std::vector<uint32_t> message = {object,
                                   static_cast<uint32_t>((arguments.size() + 2) * word << 16) | opcode};
  message.insert(message.end(), arguments.begin(), arguments.end());
  unsent_.append(reinterpret_cast<const char*>(message.data()), message.size() * word);
}

Result<> VirtualPointer::round_trip() {
  const uint32_t callback = ++last_id_;
  request(display, 0, {callback});
  TRY(write_all(socket_.get(), std::exchange(unsent_, {})));
  for (;;) {
    const size_t size = word_at(unread_, 1) >> 16;
    if (size < 2 * word || unread_.size() < size) {
      const std::string more = read_some(socket_.get());
      if (more.empty())
        return fail(codes::desktop, "The Wayland compositor did not take the pointer's input.");
      unread_ += more;
      continue;
    }
    const uint32_t object = word_at(unread_, 0);
    if (object == registry && size > 4 * word &&
        std::string_view(unread_).substr(4 * word).starts_with(manager_interface))
      manager_name_ = word_at(unread_, 2);
    unread_.erase(0, size);
    if (object == callback) return {};
  }
}

Result<> VirtualPointer::finish_frame() {
  request(pointer_, frame, {});
  return round_trip();
}

Result<> VirtualPointer::move(uint32_t x, uint32_t y, uint32_t width, uint32_t height) {
  // Into the pixel, so that rounding cannot end in the one before.
  request(pointer_, motion_absolute, {now(), (4 * x) + 1, (4 * y) + 1, 4 * width, 4 * height});
  return finish_frame();
}

Result<> VirtualPointer::set_button(uint32_t number, bool is_down) {
  request(pointer_, button, {now(), BTN_LEFT + number, is_down ? 1U : 0U});
  return finish_frame();
}

Result<> VirtualPointer::scroll(bool is_sideways, int32_t notches) {
  constexpr int32_t notch = 15 * 256;
  request(
      pointer_, axis_discrete,
      {now(), is_sideways ? 1U : 0U, static_cast<uint32_t>(notches * notch), static_cast<uint32_t>(notches)});
  return finish_frame();
}

}  // namespace deskhand::os
