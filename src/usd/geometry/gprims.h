// USD's gprims as calls to a sink, for the stage importer and the render delegate alike.
//
// Each `add_gprim` throws `BadArrays`, without the prim's name, if the arrays that
// make the shape do not fit together. A primvar that does not fit is left out and reported.
#pragma once
#include <pxr/imaging/pxOsd/subdivTags.h>

#include <optional>
#include <vector>

#include "motu/diagnostics.h"
#include "motu/scene_sink.h"
#include "usd/geometry/primvar.h"
#include "usd/lights/parameters.h"
#include "usd/looks/face_values.h"

namespace motu::usd {

/// What is wrong with a gprim's own arrays, as against what a sink throws.
class BadArrays : public Error {
 public:
  using Error::Error;
};

struct MeshData {
  VtIntArray face_sizes, indices, holes;
  VtVec3fArray points;  ///< Every point at the first key, then at the second, and so on.
  int keys = 1;
  Primvar normals;                     ///< Read only if the scheme is "none".
  std::vector<VtValue> later_normals;  ///< None, or their values at each key after the first.
  bool left_handed = false;
  TfToken scheme;  ///< "catmullClark", "loop", "bilinear" or "none".
  PxOsdSubdivTags tags;
  int level = 0;                    ///< Of subdivision, unless a rule of the `Refiner` says otherwise.
  std::vector<VtIntArray> subsets;  ///< The faces of each. A face that is in several belongs to the first.
};

struct CurveData {
  VtIntArray point_counts;
  VtIntArray indices;  ///< Hydra's optional indices into the points.
  VtVec3fArray points;
  int keys = 1;
  TfToken type, basis, wrap;
  Primvar widths;   ///< With none, 1.
  Primvar normals;  ///< With some, the curves are ribbons. Else they are round, unless `motu:curveForm` is "flat".
};

/// A sphere for each point. With several keys they are instances of new objects.
struct PointData {
  VtVec3fArray points;
  int keys = 1;
  Primvar widths;  ///< With none, 1.
};

/// One of UsdGeom's basic shapes, about the origin.
struct SolidData {
  enum class Kind : std::uint8_t { cube, sphere, cylinder, cone, capsule, plane };

  Kind kind = Kind::cube;
  int axis = 2;
  double height = 2;                         ///< A cube's size; of a capsule, without its caps.
  double bottom_radius = 1, top_radius = 1;  ///< A sphere and a cone read only the first.
  double width = 2, length = 2;              ///< Of a plane.
};

/// From a prim's attributes, by their names in its schema. Throws `BadArrays` for a value that is out of range.
SolidData read_solid(SolidData::Kind kind, const ParameterLookup& attributes);

/// Where a gprim finds its primvars and its looks.
class Wardrobe {
 public:
  static constexpr int whole = -1;  ///< In place of a subset: the gprim, or its faces that are in none.

  virtual ~Wardrobe() = default;

  /// Its own, or an inherited one.
  virtual Primvar primvar(const TfToken& name) = 0;
  /// The first that holds texture coordinates. It stands in for a missing "st".
  virtual Primvar any_uv_set() = 0;
  /// The name of the uvs to bake into, or empty if there are none. Unset unless the gprim is to be ready for baking.
  virtual std::optional<TfToken> bake_uv_set(const TfToken& /*read_by_material*/) { return {}; }
  /// The result must last until the next call.
  virtual const BoundLook& bind(int subset, const PrimvarLookup& primvars) = 0;
  /// False leaves that subset out.
  virtual bool wants(int /*subset*/, const BoundLook&) { return true; }
  /// Called before the sink gets that subset, to add what the look does not say: visibility, light links, a mesh
  /// light's emission. A hit's face id is then as `AuthoredFaces` takes it.
  virtual void complete(int subset, PtexFaces faces, Appearance& appearance) = 0;
};

struct Destination {
  SceneSink& sink;  ///< It must be or lead to a `Refiner`.
  Diagnostics& diagnostics;
  ObjectId parent;
  Transform parent_from_shape;
  std::string_view path;  ///< Of the prim: the shape's name, and the place of findings.
  bool double_sided = false;
  bool keeps_face_ids = false;  ///< Even where no texture needs them, and they take memory.
};

/// One call for the faces in no subset and then one for each subset, but none for a part without faces.
void add_gprim(const MeshData& mesh, Wardrobe& wardrobe, const Destination& to);
void add_gprim(const CurveData& curves, Wardrobe& wardrobe, const Destination& to);
void add_gprim(const PointData& points, Wardrobe& wardrobe, const Destination& to);
void add_gprim(const SolidData& solid, Wardrobe& wardrobe, const Destination& to);

/// Once `linear` has stretched it, for a light whose power is normalised. A subdivision surface has that of its cage.
double area_of(const MeshData& mesh, const Matrix3<double>& linear);
double area_of(const PointData& points, const Matrix3<double>& linear);
double area_of(const SolidData& solid, const Matrix3<double>& linear);

/// Leads from a hit's face id to the place in `face_sizes` of the face that it belongs to.
class AuthoredFaces {
 public:
  AuthoredFaces(const VtIntArray& face_sizes, PtexFaces faces);
  int operator()(std::uint32_t face_id) const;

 private:
  std::vector<std::uint32_t> ends_;  ///< Of each face's ids. None if each has one.
};

/// Counts the faces that a stage would have at each level of subdivision, with each prototype counted once.
class FaceBudget {
 public:
  static constexpr int max_level = 2;
  static constexpr double max_faces = 20e6;

  void count(const VtIntArray& face_sizes, const TfToken& scheme);
  /// The highest level that keeps what has been counted under `max_faces`, or 0.
  int level() const;
  double faces_at(int level) const;

 private:
  double polygons_ = 0, cage_faces_ = 0, level_1_faces_ = 0;
};

}  // namespace motu::usd
