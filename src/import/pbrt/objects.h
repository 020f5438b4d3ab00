#pragma once
#include <set>
#include <string>
#include <unordered_map>

#include "import/pbrt/context.h"

namespace motu::pbrt {

/// The objects by name. v3 may define a name again, and v4 may use one before it is defined.
class Objects {
 public:
  explicit Objects(Context& context) : context_(context) {}

  ObjectId begin(const Place& place, const std::string& name);
  void end(const Place& place, ObjectId object);
  void add_instance(const Place& place, ObjectId parent, const std::string& name, const Transform& transform);

  /// Keeps `object` open until `finish`, for a shape that has to wait.
  void hold_open(ObjectId object);
  void finish(const Place& place);

 private:
  struct Object {
    ObjectId id;
    bool defined;
  };
  struct EarlyUse {
    std::string name;
    Place place;
  };

  ObjectId add(const Place& place, const std::string& name);

  Context& context_;
  std::unordered_map<std::string, Object> by_name_;
  std::vector<EarlyUse> early_uses_;
  std::set<ObjectId> held_open_;
};

}  // namespace motu::pbrt
