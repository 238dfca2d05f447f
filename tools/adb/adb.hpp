#pragma once

#include "actors/job/job_handle.hpp"

namespace deskhand::tools::adb {

/// One device and its state, as `adb devices` lists it.
struct Listed {
  std::string serial;
  std::string state;
  std::string model;
};

Task<std::vector<Listed>> list_devices(Call& call);

/// One call's hold on a device. Other calls for it wait meanwhile.
class Device {
 public:
  /// The only one, if `serial` is empty.
  static Task<Device> take(Call& call, std::string serial);

  const std::string& serial() const { return serial_; }
  DeviceScreen& screen() const { return *screen_; }

  /// adb with these arguments, for this device. It runs in the sandbox, so the path rules hold for it.
  JobOrder order(std::vector<std::string> arguments) const;
  /// The device's shell sees each as one word.
  Task<std::string> run_there(std::vector<std::string> words) const;

 private:
  explicit Device(Call& call) : call_(call) {}

  Call& call_;
  std::string program_;
  std::string serial_;
  std::shared_ptr<DeviceScreen> screen_;
};

}  // namespace deskhand::tools::adb
