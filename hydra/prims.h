// The prims of the render index. They hold nothing, and only write to the `Journal`.
#pragma once
#include <pxr/imaging/hd/instancer.h>
#include <pxr/imaging/hd/light.h>
#include <pxr/imaging/hd/material.h>
#include <pxr/imaging/hd/renderSettings.h>
#include <pxr/imaging/hd/repr.h>
#include <pxr/imaging/hd/rprim.h>

#include "hydra/scene/journal.h"

namespace motu::hydra {

inline Journal& journal_of(HdRenderParam* param) { return *static_cast<Journal*>(param); }

/// Of any type of geometry.
class GprimProxy final : public HdRprim {
 public:
  GprimProxy(const TfToken& type, const SdfPath& path) : HdRprim(path), type_(type) {}

  HdDirtyBits GetInitialDirtyBitsMask() const override { return HdChangeTracker::AllSceneDirtyBits; }
  const TfTokenVector& GetBuiltinPrimvarNames() const override {
    static const TfTokenVector names{HdTokens->points, HdTokens->normals, HdTokens->widths};
    return names;
  }

  void Sync(HdSceneDelegate* delegate, HdRenderParam* param, HdDirtyBits* dirty, const TfToken& /*repr*/) override {
    _UpdateVisibility(delegate, dirty);
    _UpdateInstancer(delegate, dirty);
    HdInstancer::_SyncInstancerAndParents(delegate->GetRenderIndex(), GetInstancerId());
    journal_of(param).write(&Changes::gprims, GetId(), {delegate, *dirty, type_, GetPrimId()});
    *dirty = HdChangeTracker::Clean;
  }
  void Finalize(HdRenderParam* param) override { journal_of(param).write(&Changes::gprims, GetId(), {}); }

 protected:
  HdDirtyBits _PropagateDirtyBits(HdDirtyBits dirty) const override { return dirty; }
  void _InitRepr(const TfToken& repr, HdDirtyBits* /*dirty*/) override {
    if (std::ranges::none_of(_reprs, _ReprComparator(repr))) _reprs.emplace_back(repr, nullptr);
  }

 private:
  TfToken type_;
};

class InstancerProxy final : public HdInstancer {
 public:
  using HdInstancer::HdInstancer;

  void Sync(HdSceneDelegate* delegate, HdRenderParam* param, HdDirtyBits* dirty) override {
    _UpdateInstancer(delegate, dirty);
    journal_of(param).write(&Changes::instancers, GetId(), {delegate, *dirty});
  }
  void Finalize(HdRenderParam* param) override { journal_of(param).write(&Changes::instancers, GetId(), {}); }
};

class MaterialProxy final : public HdMaterial {
 public:
  explicit MaterialProxy(const SdfPath& path) : HdMaterial(path) {}

  HdDirtyBits GetInitialDirtyBitsMask() const override { return AllDirty; }
  void Sync(HdSceneDelegate* delegate, HdRenderParam* param, HdDirtyBits* dirty) override {
    journal_of(param).write(&Changes::materials, GetId(), {delegate, std::exchange(*dirty, Clean)});
  }
  void Finalize(HdRenderParam* param) override { journal_of(param).write(&Changes::materials, GetId(), {}); }
};

class LightProxy final : public HdLight {
 public:
  LightProxy(const TfToken& type, const SdfPath& path) : HdLight(path), type_(type) {}

  HdDirtyBits GetInitialDirtyBitsMask() const override { return AllDirty; }
  void Sync(HdSceneDelegate* delegate, HdRenderParam* param, HdDirtyBits* dirty) override {
    _UpdateInstancer(delegate, dirty);
    HdInstancer::_SyncInstancerAndParents(delegate->GetRenderIndex(), GetInstancerId());
    journal_of(param).write(&Changes::lights, GetId(), {delegate, std::exchange(*dirty, Clean), type_});
  }
  void Finalize(HdRenderParam* param) override { journal_of(param).write(&Changes::lights, GetId(), {}); }

 private:
  TfToken type_;
};

/// The render pass looks these up by itself.
class SettingsProxy final : public HdRenderSettings {
 public:
  explicit SettingsProxy(const SdfPath& path) : HdRenderSettings(path) {}
};

}  // namespace motu::hydra
