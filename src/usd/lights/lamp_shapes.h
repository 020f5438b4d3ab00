// The surfaces of UsdLux's area lights, in their own space.
#pragma once
#include "usd/lights/translator.h"

namespace motu::usd {

/// It faces -z. From there its uvs show a picture the right way round.
Lamp::Triangles rect_lamp(double width, double height);
/// About x, without caps: a prism of the same area.
Lamp::Triangles cylinder_lamp(double radius, double length);

/// Once `linear` has stretched it.
double area_of(const Lamp& lamp, const Matrix3<double>& linear);

}  // namespace motu::usd
