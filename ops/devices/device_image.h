#pragma once

#include <mutex>

#include "core/data/source.h"
#include "ops/devices/ascend/npu.h"

namespace voxscope {

/// What a step on a device has to tell once its image has been used.
struct DeviceRecord {
  Index clipped = 0;
  /// Why the CPU computed the image after all: it could not be fetched.
  std::string late_reason;
};

/// A result of a step on a device. It stays there until the host reads it, and is then fetched whole, once.
/// So the next step can use it where it lies, and a fault cannot leave an image whose parts come from two
/// devices.
class DeviceImage : public Source {
 public:
  /// Gives all the voxels on the host, and counts what it clips.
  using Fetch = std::function<Tensor(const Context& context)>;

  struct Parts {
    /// The same image, for when `fetch` fails.
    SourcePtr on_cpu;
    bool falls_back = true;
    std::shared_ptr<const ascend::Npu> npu;
    /// Null unless it is on the device, and fit to be a step's input there.
    Tensor resident;
    Fetch fetch;
    Index clipped = 0;
  };
  explicit DeviceImage(Parts parts);

  Tensor read(const Region& region, const Context& context) const override;
  void fill(const Region& region, const Tensor& voxels, const Context& context) const override;
  bool is_in_memory() const override { return true; }

  /// Null unless the voxels are on that device.
  Tensor voxels_on(const ascend::Npu* npu) const;
  /// A step has taken it from there.
  void mark_passed_on() const { passed_on_ = true; }
  /// Whether it has gone to such a step, and never to the host.
  bool has_stayed_on_device() const;
  /// It changes only while the image is read.
  std::shared_ptr<const DeviceRecord> record() const { return record_; }

 private:
  void bring_to_host(const Context& context) const;

  mutable std::mutex mutex_;
  mutable Parts parts_;
  mutable Tensor on_host_;
  mutable std::atomic<bool> passed_on_ = false;
  std::shared_ptr<DeviceRecord> record_;
};

/// Null for any other Source.
const DeviceImage* as_device_image(const SourcePtr& source);

}  // namespace voxscope
