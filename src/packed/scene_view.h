#pragma once
#include "packed/geometry_records.h"
#include "packed/light_records.h"
#include "packed/material_records.h"
#include "packed/medium_records.h"
#include "packed/texture_records.h"

namespace motu {

/// All that kernels read of a scene.
struct SceneView {
  GeometryView geometry;
  MaterialTable materials;
  TextureTable textures;
  LightTable lights;
  MediumTable media;
  // A scene pays only for what it has.
  bool has_emitting_surfaces = false;  ///< That a ray can hit.
  bool has_cut_outs = false;           ///< Shapes with alpha.
  bool has_media = false;              ///< Water.
  bool has_hollow_shapes = false;
  bool has_subsurface = false;
  bool has_tinted_shadows = false;
  bool has_shadowless_shapes = false;   ///< That bounce rays hit and shadow rays do not.
  bool has_shadow_only_shapes = false;  ///< The other way round.
  bool has_linking = false;             ///< Some shape or instance has other than the default channels.

  /// Of a shape or an instance.
  void note_controls(const Visibility& visibility, LightChannels lit_by) {
    has_shadowless_shapes |= visibility.bounce && !visibility.shadow;
    has_shadow_only_shapes |= visibility.shadow && !visibility.bounce;
    has_linking |= lit_by != default_channels;
  }

  MOTU_FN bool moves() const { return geometry.moves || lights.has_motion; }
  /// Something may happen to a ray between its surfaces.
  MOTU_FN bool has_volumes() const { return media.count > 0 || has_hollow_shapes || has_subsurface; }
  MOTU_FN bool links_lights() const { return has_linking || lights.has_linking; }
  /// A veil stops bounce rays, but lets shadow rays through.
  MOTU_FN bool has_veils() const { return has_tinted_shadows || has_shadowless_shapes; }
};

}  // namespace motu
