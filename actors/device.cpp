#include "actors/actor.hpp"

namespace deskhand {
namespace {

constexpr size_t max_devices = 64;

/// One Android device. Its screen is lent to one call at a time, so that a reference means what was last
/// seen.
class Device {
 public:
  explicit Device(Self<DeviceActor>& self) : self_(self) {}

  void on(TakeDevice& wish) {
    waiting_.push_back(std::move(wish.reply));
    lend();
  }

  void on(DeviceFreed& returned) {
    screen_ = std::move(returned.screen);
    lend();
  }

  bool is_busy() const { return !screen_; }

 private:
  void lend() {
    if (!screen_ || waiting_.empty()) return;
    const auto lent = std::make_shared<DeviceScreen>(*std::exchange(screen_, std::nullopt));
    waiting_.front()(std::shared_ptr<DeviceScreen>(
        lent.get(), [lent, post = self_.mailbox()](DeviceScreen*) { post(DeviceFreed{std::move(*lent)}); }));
    waiting_.pop_front();
  }

  Self<DeviceActor>& self_;
  std::optional<DeviceScreen> screen_ = DeviceScreen();
  std::deque<Reply<std::shared_ptr<DeviceScreen>>> waiting_;
};

class DeviceTable {
 public:
  explicit DeviceTable(Self<DeviceTableActor>& self) : self_(self) {}

  void on(TakeDevice& wish) {
    const Owned<DeviceActor>* device = devices_.find(wish.serial);
    if (device == nullptr)
      device = &devices_.put(wish.serial,
                             self_.own<DeviceActor>(self_.system().spawn<Actor<Device, DeviceActor>>()));
    self_.send(**device, std::move(wish));
  }

  void lost(const caf::actor_addr& address) {
    devices_.erase_if([&](const auto& device) { return *device == address; });
  }

 private:
  Self<DeviceTableActor>& self_;
  LruMap<Owned<DeviceActor>> devices_{max_devices};
};

}  // namespace

DeviceTableActor spawn_device_table(caf::actor_system& system, Context&) {
  return system.spawn<Actor<DeviceTable, DeviceTableActor>>();
}

}  // namespace deskhand
