#include "cli/products.h"

#include "cli/console.h"
#include "cli/outputs.h"
#include "cli/prim_names.h"
#include "motu/image_io.h"

namespace motu::cli {
namespace {

bool shares_render(RenderSettings one, const RenderSettings& other) {
  one.layers = other.layers;
  return one == other;
}

const Product& named_product(const std::string& name, const std::vector<Product>& products) {
  if (const Product* found = find_by_name_or_path(products, name, "--product")) return *found;
  if (products.empty()) throw Error("--product is \"{}\", but the scene has no render products", name);
  std::vector<std::string_view> names(products.size());
  std::ranges::transform(products, names.begin(), &Product::name);
  throw Error("--product is \"{}\"; expected one of: {}", name, fmt::join(names, ", "));
}

/// The scene's own settings are those of its first product, as edits have left them.
void adopt_settings(const Product& product, SceneSettings& scene) {
  if (shares_render(product.render, scene.products[0].render)) return;
  RenderSettings settings = product.render;
  settings.frame_number = scene.render.frame_number;
  if (const auto edited = std::ranges::find(scene.cameras, settings.camera.name, &Camera::name);
      edited != scene.cameras.end() && !edited->name.empty()) {
    settings.camera.world_from_camera = edited->world_from_camera;
    settings.camera.later_keys = edited->later_keys;
    settings.camera.fov_degrees = edited->fov_degrees;
  }
  scene.render = settings;
}

bool lies_within(const std::filesystem::path& file, const std::filesystem::path& folder) {
  std::error_code failed;
  const std::filesystem::path way = std::filesystem::relative(std::filesystem::absolute(file), folder / ".", failed);
  return !failed && !way.empty() && *way.begin() != "..";
}

}  // namespace

std::vector<Product> choose_products(const RenderCommand& command, SceneSettings& scene, Diagnostics& diagnostics) {
  std::vector<Product> chosen;
  if (command.product) {
    adopt_settings(chosen.emplace_back(named_product(*command.product, scene.products)), scene);
  } else {
    for (const Product& product : scene.products) {
      if (shares_render(product.render, scene.products[0].render)) {
        chosen.push_back(product);
      } else if (command.outputs.empty()) {
        diagnostics.report(Finding::fallback, {product.name},
                           "a product with other settings than the first was left out; render it with --product");
      }
    }
  }
  for (const Product& product : chosen)
    scene.render.layers.insert(product.render.layers.begin(), product.render.layers.end());
  return chosen;
}

std::filesystem::path file_of(const Product& product, const RenderCommand& command, const SceneSource& source,
                              Diagnostics& diagnostics) {
  std::filesystem::path file = product.file;
  const bool with_layers = !product.render.layers.empty() || !command.overrides.layers.empty();
  const bool is_usable =
      printable(product.file) == product.file && (with_layers ? holds_layers(file) : is_picture_format(file));
  if (is_usable && (command.product || lies_within(file, ".") || lies_within(file, source.folder()))) return file;
  return default_output(product.file, with_layers, source, diagnostics);
}

void make_room_for(const std::filesystem::path& file) {
  std::error_code reported_below;
  if (file.has_parent_path()) std::filesystem::create_directories(file.parent_path(), reported_below);
  check_writable(file);
}

}  // namespace motu::cli
