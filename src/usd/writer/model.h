// The contents of a model.usd: meshes and curves, with their materials.
#pragma once
#include <vector>

#include "usd/writer/materials.h"

namespace motu::usd_out {

/// Gathers shapes in USD's arrays, so that another thread can turn them into prims.
class Model {
 public:
  /// Meshes that follow each other with one name become the children of one prim.
  void add(const Mesh& mesh, std::string_view name, Look look);
  void add(const Curves& curves, std::string_view name, Look look);

  bool empty() const { return groups_.empty() && strands_.empty(); }
  std::size_t points() const { return points_; }
  void define_in(const Prim& root) const;

 private:
  struct Points {
    pxr::VtVec3fArray still, blown;

    Points(std::span<const Vec3f> all, int keys);
    /// `margin` widens the extent.
    void set_on(const Prim& prim, float margin) const;
  };
  struct Quads {
    Points points;
    pxr::VtVec3fArray normals;
    pxr::VtIntArray corners;

    void set_on(const Prim& prim) const;
  };
  struct Group {
    std::string name;
    Look look;
    std::vector<Quads> meshes;
  };
  struct Strands {
    std::string name;
    Look look;
    Points points;
    Curves::Form form;
    bool like_pbrt;
    pxr::VtIntArray counts;
    /// These have a value at each end of each segment.
    pxr::VtFloatArray widths;
    pxr::VtVec2fArray st;
    pxr::VtVec3fArray normals;

    void set_on(const Prim& prim) const;
  };

  std::vector<Group> groups_;
  std::vector<Strands> strands_;
  std::size_t points_ = 0;
};

}  // namespace motu::usd_out
