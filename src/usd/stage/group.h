#pragma once
#include <optional>
#include <string>
#include <vector>

#include "motu/scene_sink.h"

namespace motu::usd {

/// An object that the sink hears of only once there is something to put in it.
class Group {
 public:
  explicit Group(std::string name) : name_(std::move(name)) {}
  static Group world() {
    Group group("world");
    group.id_ = ObjectId::world;
    return group;
  }

  ObjectId open(SceneSink& sink) {
    if (!id_) id_ = sink.add_object(name_);
    return *id_;
  }
  void close(SceneSink& sink) const {
    if (id_) sink.close_object(*id_);
  }
  /// Call it with about the number of points or instances that were added.
  void count(double size) { size_ += size; }

  bool empty() const { return size_ == 0; }
  double size() const { return size_; }
  ObjectId id() const { return *id_; }  ///< Unless it is empty.

  /// Calls `fill(group, group_from_content)` to place something by `keys`. If they move, that is in a new object.
  template <class Fill>
  void place(SceneSink& sink, const std::string& name, const std::vector<Transform>& keys, const Fill& fill) {
    if (keys.size() == 1) return fill(*this, keys[0]);
    Group moving(name);
    fill(moving, Transform());
    moving.close(sink);
    if (moving.empty()) return;
    sink.add_instance(open(sink), moving.id(), keys);
    count(moving.size());
  }

  // Only in a still import.
  std::uint32_t scope = 0;  ///< Where `Movers` lists what it keeps out of this object.
  bool varies = false;      ///< There is some such thing.

 private:
  std::string name_;
  std::optional<ObjectId> id_;
  double size_ = 0;
};

}  // namespace motu::usd
