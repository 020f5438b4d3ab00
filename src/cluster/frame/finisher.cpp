#include "cluster/frame/finisher.h"

#include "render/fill_pixels.h"

namespace motu::cluster {
namespace {

/// `typical_luminance` of the means of blocks, in which the noise of a few samples has evened out. 0 if it is black.
float block_luminance(const Picture& picture) {
  constexpr int side = 16;
  const int width = picture.window.width(), height = picture.window.height(), columns = (width + side - 1) / side;
  Picture blocks;
  blocks.rgba.resize(std::size_t{4} * columns * ((height + side - 1) / side));
  const float* from = picture.rgba.data();
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x, from += 4) {
      const auto pixels =
          static_cast<float>(std::min(side, width - x / side * side) * std::min(side, height - y / side * side));
      float* to = &blocks.rgba[std::size_t{4} * (y / side * columns + x / side)];
      for (int channel = 0; channel < 3; ++channel) to[channel] += from[channel] / pixels;
    }
  }
  return std::ranges::any_of(blocks.rgba, [](float value) { return value > 0; }) ? typical_luminance(blocks) : 0;
}

}  // namespace

Finisher::Finisher(RegionStore& regions, Post post, Hold hold, const std::function<void(std::exception_ptr)>& fail)
    : regions_(regions), post_(std::move(post)), hold_(std::move(hold)), developing_(fail), denoising_(fail) {}

void Finisher::begin(const Begin& view) {
  end();
  view_ = view.view;
  layout_ = view.layout;
}

void Finisher::end() {
  view_ = 0;
  assemblies_.clear();
}

void Finisher::take(Finish finish) {
  developing_.add(
      [this, finish = std::move(finish), layout = layout_](const std::stop_token&) { develop(finish, layout); });
}

void Finisher::develop(const Finish& finish, const Layout& layout) {
  const Finishing& finishing = finish.order.finishing.value();
  const bool denoises = finishing.denoising != Finishing::Denoising::none;
  std::set<Aov> layers = finishing.look ? std::set<Aov>{} : finishing.layers;
  if (denoises) layers.insert({Aov::albedo, Aov::normal});
  std::optional<Picture> picture = regions_.develop(finish.to, layers);
  if (!picture) return;
  if (!denoises) {
    const float luminance = block_luminance(*picture);
    return hand_in({finish.order.gather, finish.to.region, std::move(*picture), {}, luminance}, finish.order, layout);
  }
  // Samples go on coming, so every neighbour gets its border from this one picture. Then they leave no seam.
  for (int region = 0; region < layout.region_count(); ++region) {
    const PixelBox shared = intersection(layout.surroundings(region), picture->window);
    if (shared.width() > 0 && shared.height() > 0)
      post_(finish.owners[region], Border{{finish.to.view, region}, finish.order, cropped(*picture, shared)});
  }
}

void Finisher::take(Border border) {
  if (border.order.gather < latest_denoising_) return;
  if (latest_denoising_.exchange(border.order.gather) != border.order.gather) assemblies_.clear();
  const PixelBox box = layout_.surroundings(border.to.region);
  Assembly& assembly =
      assemblies_
          .try_emplace(border.to.region, Picture{border.pixels.width, border.pixels.height, box}, pixel_count(box))
          .first->second;
  paste(border.pixels, assembly.picture);
  assembly.missing_pixels -= pixel_count(border.pixels.window);
  if (assembly.missing_pixels > 0) return;

  denoising_.add([this, to = border.to, order = std::move(border.order), picture = std::move(assembly.picture),
                  layout = layout_](const std::stop_token&) mutable {
    hold_(to.view, true);
    denoise(to, order, std::move(picture), layout);
    hold_(to.view, false);
  });
  assemblies_.erase(border.to.region);
}

void Finisher::denoise(const Address& address, const Order& order, Picture surroundings, const Layout& layout) {
  const auto is_wanted = [&](double /*share*/) { return view_ == address.view && latest_denoising_ == order.gather; };
  if (!is_wanted(0)) return;
  if (!denoiser_) denoiser_.emplace();
  const Finishing& finishing = order.finishing.value();
  Piece piece{order.gather, address.region, cropped(surroundings, layout.region(address.region))};
  Picture& picture = piece.picture;
  piece.typical_luminance = block_luminance(picture);
  std::erase_if(picture.layers, [&](const auto& layer) { return !finishing.layers.contains(layer.first); });

  if (finishing.denoising == Finishing::Denoising::best) {
    if (!denoiser_->denoise({std::move(surroundings), finishing.typical_luminance.value()}, picture, is_wanted)) return;
  } else {
    if (!denoiser_->denoise_frame(surroundings, is_wanted, finishing.typical_luminance)) return;
    surroundings.layers.clear();
    picture.noisy = std::exchange(picture.rgba, cropped(surroundings, picture.window).rgba);
    picture.metadata = std::move(surroundings.metadata);
  }
  hand_in(std::move(piece), order, layout);
}

void Finisher::hand_in(Piece piece, const Order& order, const Layout& layout) {
  const Finishing& finishing = order.finishing.value();
  // A rank with another OpenColorIO config leaves this to the head.
  if (finishing.look && looks_.matches(*finishing.look, order.look_on_head)) {
    piece.jpeg = encode_region(piece.picture, looks_.of(*finishing.look), layout, finishing.will_be_enlarged);
    piece.picture = {};
  }
  post_(head, std::move(piece));
}

}  // namespace motu::cluster
