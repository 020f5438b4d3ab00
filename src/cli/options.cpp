#include "cli/options.h"

#include <CLI/CLI.hpp>
#include <fmt/ranges.h>

#include <limits>
#include <ranges>

#include "cli/frame_range.h"
#include "cli/numbers.h"
#include "cli/pbrt_arguments.h"
#include "motu/bake.h"
#include "motu/error.h"
#include "motu/render.h"

namespace motu::cli {
namespace {

/// Adds an option whose one value `read` takes, or refuses by returning false.
CLI::Option* add(CLI::App& command, const std::string& name, const char* value_name, const std::string& help,
                 const std::string& expected, const std::function<bool(const std::string&)>& read) {
  const auto checked = [=](const std::string& text) {
    if (!read(text)) throw Error("{} is \"{}\"; expected {}", name, text, expected);
  };
  return command.add_option_function<std::string>(name, checked, help)->type_name(value_name);
}

/// Lets an option from `add` be given many times.
void repeatable(CLI::Option* option) { option->trigger_on_parse(); }

template <class T>
struct Range {
  T lowest, highest;
  const char* text;
};

constexpr int most = std::numeric_limits<int>::max();
constexpr Range<int> from_zero{0, most, "a whole number, 0 or more"}, from_one{1, most, "a whole number, 1 or more"};
constexpr Range<std::uint32_t> seeds{0, 0xffffffff, "a whole number from 0 to 4294967295"};
template <class T>
constexpr Range<T> positive{std::numeric_limits<T>::min(), std::numeric_limits<T>::max(), "a number above 0"};

template <class T, class Destination>
void add_number(CLI::App& command, const std::string& name, const char* value_name, const char* help, Range<T> range,
                Destination& destination) {
  add(command, name, value_name, help, range.text, [range, &destination](const std::string& text) {
    const std::vector<T> numbers = parse_numbers<T>(text);
    if (numbers.size() != 1 || numbers[0] < range.lowest || numbers[0] > range.highest) return false;
    destination = numbers[0];
    return true;
  });
}

void add_scene(CLI::App& command, std::string& scene, LoadOptions& loading) {
  command
      .add_option("SCENE", scene, "A pbrt or USD file, the Moana Island's folder, or demo:S for the demo at scale S")
      ->required()
      ->type_name("");
  command.add_flag_callback("--no-cache", [&] { loading.use_cache = false; }, "Neither read nor write the scene cache");
  const auto add_patterns = [&](const char* name, const char* help, std::vector<std::string>& patterns) {
    repeatable(add(command, name, "PATTERN", help, "a name, or a glob such as 'isBeach*'",
                   [&patterns](const std::string& text) { return !patterns.emplace_back(text).empty(); }));
  };
  add_patterns("--only", "Load only the objects, shapes and materials that match; may be repeated",
               loading.selection.only);
  add_patterns("--exclude", "Leave out those that match; may be repeated", loading.selection.exclude);
  add(command, "--dialect", "v3|v4", "Which pbrt a scene is for; by default its text decides", "v3 or v4",
      [&](const std::string& text) {
        for (const PbrtDialect dialect : {PbrtDialect::v3, PbrtDialect::v4})
          if (const std::string name = name_of(dialect);
              text == name || text == name.substr(1) || text == "pbrt-" + name)
            loading.dialect = dialect;
        return loading.dialect.has_value();
      });
  RefinerOptions& refinement = loading.refinement;
  repeatable(add(command, "--subdivide", "N[:PATTERN]",
                 "Subdivide meshes, or those that match, N times; may be repeated", "", [&](const std::string& text) {
                   refinement.rules.push_back(SubdivisionRule::parse(text));
                   return true;
                 }));
  add(command, "--texture-memory", "GB", "The most memory for the texture cache; the default is 2",
      "gigabytes, above 0 and at most 1000000", [&](const std::string& text) {
        const std::vector<double> n = parse_numbers<double>(text);
        if (n.size() == 1 && n[0] > 0 && n[0] <= 1e6) refinement.texture_memory = std::llround(n[0] * 1e9);
        return refinement.texture_memory.has_value();
      });
}

void add_one_frame(CLI::App& command, LoadOptions& loading) {
  add(command, "--frames", "FRAME", "The frame of an animated stage; by default its first",
      "one frame; only \"motu render\" takes a range", [&](const std::string& text) {
        const std::vector<double> frames = parse_frames(text);
        loading.frame = frames[0];
        return frames.size() == 1;
      });
}

std::optional<Aov> find_aov(std::string_view name) {
  const auto found = std::ranges::find(aov_names, name);
  return found == aov_names.end() ? std::nullopt : std::optional(static_cast<Aov>(found - aov_names.begin()));
}

void add_show_options(CLI::App& command, Overrides& overrides) {
  const std::string names = fmt::to_string(fmt::join(aov_names, ", "));
  CLI::Option* show = add(command, "--show", "NAME", "Draw a layer in place of the picture: " + names,
                          "one of: " + names, [&](const std::string& text) {
                            overrides.show = find_aov(text);
                            return overrides.show.has_value();
                          });
  add(command, "--show-range", "[LOW,]HIGH", "The cost or depth at the ends of the colour scale",
      "HIGH or LOW,HIGH, with 0 <= LOW < HIGH",
      [&](const std::string& text) {
        std::vector<float> n = parse_numbers<float>(text);
        if (n.size() == 1) n.insert(n.begin(), 0);
        if (n.size() == 2 && 0 <= n[0] && n[0] < n[1]) overrides.show_range = {n[0], n[1]};
        return overrides.show_range.has_value();
      })
      ->needs(show);
}

void add_layer_options(CLI::App& command, Overrides& overrides) {
  command.option_defaults()->group("Layers");
  const std::string names = fmt::to_string(fmt::join(aov_names, ", "));
  repeatable(add(command, "--aov", "NAME,...", "Add layers to EXR output: " + names + ", or all",
                 "all, or names between commas from: " + names, [&](const std::string& text) {
                   for (const auto name : text | std::views::split(',')) {
                     const std::string_view wanted(name.begin(), name.end());
                     if (wanted != "all" && !find_aov(wanted)) return false;
                     for (const std::string_view known : aov_names)
                       if (wanted == known || wanted == "all") overrides.layers.insert(*find_aov(known));
                   }
                   return !text.empty();
                 }));
  add_show_options(command, overrides);
}

void add_material_option(CLI::App& command, Overrides& overrides) {
  add(command, "--override-material", "diffuse", "Give every surface one grey material", "diffuse",
      [&](const std::string& text) {
        overrides.grey = true;
        return text == "diffuse";
      });
}

void add_lod_options(CLI::App& command, LoadOptions& loading, Overrides& overrides) {
  command.add_flag_callback(
      "--lod", [&] { loading.lod = overrides.lod = true; }, "Let diffuse bounces see coarser geometry in the distance");
  add_number(command, "--lod-bias", "B", "How many times its error away that must be; the default is 4",
             Range<float>{1, 1e6f, "a number from 1 to 1000000"}, overrides.lod_bias);
  command.get_option("--lod-bias")->needs("--lod");
}

void add_edits(CLI::App& command, const char* help, std::optional<std::filesystem::path>& edits) {
  add(command, "--edits", "FILE", help, "a file name",
      [&](const std::string& text) { return !edits.emplace(text).empty(); });
}

void add_color_options(CLI::App& command, float& exposure_stops, std::optional<OcioNames>& ocio) {
  add_number(command, "--exposure", "STOPS", "Brighten the picture before the view transform",
             Range<float>{-100, 100, "stops from -100 to 100"}, exposure_stops);
  const auto add_name = [&](const char* option, const char* help, std::string OcioNames::* name) {
    add(command, option, "NAME", help, "a name", [&ocio, name](const std::string& text) {
      if (!ocio) ocio.emplace();
      (*ocio).*name = text;
      return !text.empty();
    });
  };
  add_name("--ocio-display", "A display of the OpenColorIO config: $OCIO, else the built-in one", &OcioNames::display);
  add_name("--ocio-view", "One of its views. With no --ocio option, plain sRGB is used", &OcioNames::view);
  add_name("--ocio-space", "The config's name for linear Rec.709, if motu cannot find it", &OcioNames::working_space);
}

void add_report_options(CLI::App& command, RenderCommand& render) {
  add(command, "--stats", "FILE", "Write times, counts and memory as JSON", "a file name",
      [&](const std::string& text) { return !render.stats.emplace(text).empty(); });
  command.add_flag("--quiet", render.quiet, "Print only errors, and faults that change the picture");
}

void add_output_options(CLI::App& command, RenderCommand& render) {
  command.option_defaults()->group("Output");
  command
      .add_option("-o,--output,--outfile", render.outputs,
                  "An .exr, .pfm, .png, .jpg, .tga or .qoi to write; may be repeated")
      ->allow_extra_args(false)
      ->type_name("FILE");
  add(command, "--frames", "FIRST[:LAST[xSTEP]]", "The frames to render, each to its own files: -o shot.####.exr", "",
      [&](const std::string& text) { return !(render.frames = parse_frames(text)).empty(); });
  command.add_flag("--skip-existing", render.skip_existing, "Leave out the frames whose pictures exist");
  add(command, "--product", "NAME", "Only this render product of a USD stage, with its own settings",
      "a prim's name or path", [&](const std::string& text) { return !render.product.emplace(text).empty(); });
  command.add_flag("--denoise", render.overrides.denoise, "Denoise with Open Image Denoise");
  command.add_flag("--transparent", render.overrides.transparent, "Give the backdrop an alpha of 0");
  add_report_options(command, render);
}

void add_checkpoint_options(CLI::App& command, RenderCommand& render) {
  CLI::Option* file = add(command, "--checkpoint", "FILE", "Save the work there as it goes, and resume from it",
                          "a file name", [&](const std::string& text) {
                            render.loading.identify = true;
                            return !render.checkpoint.emplace(text).empty();
                          });
  add_number(command, "--checkpoint-interval", "SECONDS", "Between saves; by default they cost under 2% of the time",
             positive<double>, render.checkpoint_interval);
  command.get_option("--checkpoint-interval")->needs(file);
}

void add_size(CLI::App& command, const char* help, Overrides& overrides) {
  add(command, "--size", "WxH", help, "WIDTHxHEIGHT, such as 1280x720", [&](const std::string& text) {
    const std::vector<int> n = parse_numbers<int>(text, 'x');
    if (n.size() == 2 && n[0] > 0 && n[1] > 0) overrides.size = {n[0], n[1]};
    return overrides.size.has_value();
  });
}

void add_framing_options(CLI::App& command, Overrides& overrides) {
  command.option_defaults()->group("Framing");
  add_size(command, "The picture's size in pixels", overrides);
  add(command, "--crop", "X0,Y0,X1,Y1", "Render only these pixels, from the top left, ends excluded",
      "X0,Y0,X1,Y1 in pixels, with 0 <= X0 < X1 and 0 <= Y0 < Y1", [&](const std::string& text) {
        const std::vector<int> n = parse_numbers<int>(text);
        if (n.size() == 4 && 0 <= n[0] && n[0] < n[2] && 0 <= n[1] && n[1] < n[3])
          overrides.crop = {n[0], n[1], n[2], n[3]};
        return overrides.crop.has_value();
      });
  add(command, "--look-at", "X,Y,Z,X,Y,Z[,UP]", "The eye, its target, and which way is up (0,1,0)",
      "6 or 9 numbers between commas: the eye, its target and, if not 0,1,0, up", [&](const std::string& text) {
        std::vector<double> n = parse_numbers<double>(text);
        if (n.size() == 6) n.insert(n.end(), {0, 1, 0});
        if (n.size() == 9) overrides.look_at = {{n[0], n[1], n[2]}, {n[3], n[4], n[5]}, {n[6], n[7], n[8]}};
        return overrides.look_at.has_value();
      });
  add_number(command, "--fov", "DEGREES", "The horizontal field of view",
             Range<double>{std::nextafter(0., 1), std::nextafter(180., 0), "degrees above 0 and under 180"},
             overrides.fov);
  add_number(command, "--lens-radius", "R", "Depth of field, in scene units; 0 is a pinhole",
             Range<double>{0, 1e9, "a number from 0 to 1e9"}, overrides.lens_radius);
  add_number(command, "--focus-distance", "D", "Where the picture is sharp; after --look-at, at its target",
             positive<double>, overrides.focus_distance);
  add(command, "--shutter", "FACTOR|OPEN,CLOSE", "Scale motion blur (0 is off), or set the times, from 0 to 1",
      "a factor of 0 or more, or OPEN,CLOSE with OPEN <= CLOSE", [&](const std::string& text) {
        const std::vector<double>& n = overrides.shutter = parse_numbers<double>(text);
        return (n.size() == 1 && n[0] >= 0) || (n.size() == 2 && n[0] <= n[1]);
      });
}

void add_camera_option(CLI::App& command, Overrides& overrides) {
  add(command, "--camera", "NAME|FILE.json", "One of the scene's cameras, or a camera file", "a name or a .json file",
      [&](const std::string& text) { return !overrides.camera.emplace(text).empty(); });
}

void add_sampling_options(CLI::App& command, Overrides& overrides) {
  command.option_defaults()->group("Sampling");
  add_number(command, "--max-depth", "N", "The most bounces of a path", from_zero, overrides.max_depth);
  add_number(command, "--seed", "N", "Chooses the noise", seeds, overrides.seed);
  add_number(command, "--clamp", "X", "Dim samples that are brighter than this", positive<float>, overrides.clamp);
  add(command, "--light-selection", "tree|power", "How a path picks a light; the default is tree", "tree or power",
      [&](const std::string& text) {
        overrides.light_selection = text == "tree" ? LightSelection::tree : LightSelection::power;
        return text == "tree" || text == "power";
      });
}

void add_effort_options(CLI::App& command, const char* help, Overrides& overrides) {
  add_number(command, "--spp", "N", help, from_one, overrides.samples_per_pixel);
  add_number(command, "--time-limit", "SECONDS", "Stop after this long, or at --spp if that comes first",
             positive<double>, overrides.time_limit);
}

void add_threads(CLI::App& command, std::optional<int>& threads) {
  command.option_defaults()->group("Machine");
  add_number(command, "--threads", "N", "By default, one for each core that may be used",
             Range<int>{1, 4096, "a whole number from 1 to 4096"}, threads);
}

void add_device_options(CLI::App& command, Overrides& overrides) {
  add(command, "--device", "cpu", "What to render on", "cpu", [](const std::string& text) { return text == "cpu"; });
  add(command, "--target", "avx512|avx2|portable", "The instruction set; by default the best that this CPU has",
      "avx512, avx2 or portable", [&](const std::string& text) {
        for (const Target target : {Target::avx512, Target::avx2, Target::portable})
          if (text == name_of(target)) overrides.target = target;
        return overrides.target.has_value();
      });
}

void add_strictness(CLI::App& command, Strictness& strictness) {
  command.option_defaults()->group("Faults in the scene");
  CLI::Option* keep_going = command.add_flag_callback(
      "--keep-going", [&] { strictness = Strictness::keep_going; }, "Render despite missing files and features");
  command.add_flag_callback(
             "--strict", [&] { strictness = Strictness::strict; }, "Stop on fallbacks too")
      ->excludes(keep_going);
}

/// pbrt_arguments.h has their other spellings. As in pbrt, the last of each counts.
void add_pbrt_options(CLI::App& command, Overrides& overrides, std::optional<int>& threads) {
  command.option_defaults()->group("As in pbrt")->take_last();
  add(command, "--nthreads", "N", "As --threads; 0 is the default", "a whole number from 0 to 4096",
      [&](const std::string& text) {
        const std::vector<int> n = parse_numbers<int>(text);
        if (n.size() == 1 && n[0] > 0) threads = n[0];
        return n.size() == 1 && n[0] >= 0 && n[0] <= 4096;
      });
  CLI::Option* crop = command.get_option("--crop");
  add(command, "--cropwindow", "X0,X1,Y0,Y1", "Render only this part, in shares of the picture; or four words",
      "four numbers from 0 to 1: X0,X1,Y0,Y1",
      [&](const std::string& text) {
        const std::vector<float> n = parse_numbers<float>(text);
        if (n.size() == 4) overrides.crop_window = {n[0], n[1], n[2], n[3]};
        return n.size() == 4;
      })
      ->excludes(crop);
  add(command, "--pixelbounds", "X0,X1,Y0,Y1", "Render only these pixels, ends excluded",
      "four whole numbers: X0,X1,Y0,Y1",
      [&](const std::string& text) {
        const std::vector<int> n = parse_numbers<int>(text);
        if (n.size() == 4) overrides.pixel_bounds = {n[0], n[1], n[2], n[3]};
        return n.size() == 4;
      })
      ->excludes(crop);
  add(command, "--pixel", "X,Y", "Render only this pixel", "two whole numbers: X,Y", [&](const std::string& text) {
    const std::vector<int> n = parse_numbers<int>(text);
    if (n.size() != 2 || std::max(n[0], n[1]) == most) return false;
    overrides.pixel_bounds = {n[0], n[0] + 1, n[1], n[1] + 1};
    return true;
  })->excludes(crop);
  command.add_flag("--quick", overrides.quick, "A quarter of the scene's width and height, at one sample");
  command.add_flag("--disable-pixel-jitter", overrides.disable_jitter, "Sample the centres of pixel, lens and shutter");
  command.add_flag("--disable-texture-filtering", overrides.disable_texture_filtering,
                   "Read the textures in view at their finest level");
  command.add_flag("--force-diffuse", overrides.force_diffuse, "Make every material diffuse, keeping its albedo");
  for (const char* name : {"--spp", "--seed"}) command.get_option(name)->take_last();
}

void add_render_options(CLI::App& command, RenderCommand& render, std::optional<int>& threads) {
  Overrides& overrides = render.overrides;
  add_scene(command, render.scene, render.loading);
  add_edits(command, "Apply the edits that motu view saved", render.edits);
  add_material_option(command, overrides);
  add_output_options(command, render);
  add_checkpoint_options(command, render);
  add_layer_options(command, overrides);
  command.option_defaults()->group("Colour in PNG and JPEG");
  add_color_options(command, render.exposure_stops, render.ocio);
  add_framing_options(command, overrides);
  add_camera_option(command, overrides);
  add_sampling_options(command, overrides);
  add_lod_options(command, render.loading, overrides);
  add_effort_options(command, "Samples for each pixel", overrides);
  add_threads(command, threads);
  add_device_options(command, overrides);
  add_strictness(command, render.strictness);
  add_pbrt_options(command, overrides, threads);
}

void add_what_to_bake(CLI::App& command, BakeCommand& bake) {
  command.option_defaults()->group("What to bake");
  CLI::Option* object = add(command, "--object", "NAME", "The objects, shapes or materials that match; may be repeated",
                            "a name, or a glob such as 'wall*'",
                            [&](const std::string& text) { return !bake.bake.objects.emplace_back(text).empty(); });
  repeatable(object);
  command.add_flag("--all", bake.all, "Every shape that does not emit")->excludes(object);
  add_number(command, "--copy", "N", "Of the instances that show a shape, only this one, from 0", seeds,
             bake.bake.copy);
  const std::string modes = fmt::to_string(fmt::join(Bake::mode_names, ", "));
  const auto find_mode = [](const std::string& text) {
    const auto found = std::ranges::find(Bake::mode_names, text);
    return found == Bake::mode_names.end() ? std::nullopt
                                           : std::optional(static_cast<Bake::Mode>(found - Bake::mode_names.begin()));
  };
  add(command, "--mode", "MODE", "One of " + modes + "; the default is the first", "one of: " + modes,
      [&bake, find_mode](const std::string& text) {
        bake.bake.mode = find_mode(text).value_or(bake.bake.mode);
        return find_mode(text).has_value();
      });
  add_number(command, "--distance", "D", "How far occlusion and bent normals look; by default without end",
             positive<float>, bake.distance);
  bake.loading.bake_uvs.emplace();
  add(command, "--uvs", "NAME", "A USD primvar; by default a mesh's second set, or else its only one", "a name",
      [&](const std::string& text) { return !bake.loading.bake_uvs.emplace(text).empty(); });
}

void add_bake_options(CLI::App& command, BakeCommand& bake, std::optional<int>& threads) {
  Overrides& overrides = bake.overrides;
  add_scene(command, bake.scene, bake.loading);
  add_one_frame(command, bake.loading);
  add_edits(command, "Apply the edits that motu view saved", bake.edits);
  add_material_option(command, overrides);
  add_what_to_bake(command, bake);
  command.option_defaults()->group("Output");
  command
      .add_option(
          "-o,--output", bake.outputs,
          "An image or a .ptx; may be repeated. <object> in its name gives each shape a map, and <UDIM> each tile")
      ->required()
      ->allow_extra_args(false)
      ->type_name("FILE");
  add_size(command, "A map's size in texels; the default is 1024x1024. Ptex faces share that many", overrides);
  add_number(command, "--face-size", "N", "Or each Ptex face has this many a side: a power of two", from_one,
             bake.face_size);
  add_number(command, "--padding", "N", "How many texels colours spread off the charts; the default is 16",
             Range<int>{0, BakeOptions::most_padding, "a whole number from 0 to 256"}, bake.padding);
  command.add_flag("--denoise", overrides.denoise, "Denoise with Open Image Denoise's lightmap filter");
  command.add_flag("--skip-existing", bake.skip_existing, "Leave out the maps whose files exist");
  add_report_options(command, bake);
  add_checkpoint_options(command, bake);
  command.option_defaults()->group("Light in PNG and JPEG");
  add_color_options(command, bake.exposure_stops, bake.ocio);
  add_sampling_options(command, overrides);
  add_lod_options(command, bake.loading, overrides);
  add_effort_options(command, "Samples for each texel", overrides);
  add_threads(command, threads);
  add_device_options(command, overrides);
  add_strictness(command, bake.strictness);
}

void add_view_options(CLI::App& command, ViewCommand& view, std::optional<int>& threads) {
  Overrides& overrides = view.overrides;
  add_scene(command, view.scene, view.loading);
  add_one_frame(command, view.loading);
  add_edits(command, "Apply these edits, and save new ones there; by default a new file", view.edits);
  add_material_option(command, overrides);
  command.option_defaults()->group("Server");
  add_number(command, "--port", "N", "0 picks a free one; by default the first free one from 8700",
             Range<int>{0, 65535, "a whole number from 0 to 65535"}, view.port);
  add(command, "--address", "ADDRESS", "Where to listen; the default is 127.0.0.1. Nothing is encrypted",
      "an address of this machine", [&](const std::string& text) { return !(view.address = text).empty(); });
  command.add_flag_callback("--no-browser", [&] { view.opens_browser = false; }, "Only print the URL");
  command.option_defaults()->group("Picture");
  command.add_flag("--denoise", overrides.denoise, "Denoise with Open Image Denoise");
  command.add_flag("--transparent", overrides.transparent, "Give the backdrop an alpha of 0");
  add_show_options(command, overrides);
  add_color_options(command, view.exposure_stops, view.ocio);
  add_framing_options(command, overrides);
  add_camera_option(command, overrides);
  add_sampling_options(command, overrides);
  add_lod_options(command, view.loading, overrides);
  add_number(command, "--spp", "N", "Where refinement ends; by default the scene's, and at least 1024", from_one,
             overrides.samples_per_pixel);
  add_threads(command, threads);
  add_device_options(command, overrides);
  command.add_flag_callback(
      "--no-first-hit-cache", [&] { view.first_hit_cache = false; }, "Trace camera rays again after every edit");
}

void add_bench_options(CLI::App& command, BenchCommand& bench, std::optional<int>& threads) {
  add_scene(command, bench.scene, bench.loading);
  add_one_frame(command, bench.loading);
  add_edits(command, "Apply the edits that motu view saved", bench.edits);
  add_material_option(command, bench.overrides);
  command.option_defaults()->group("Measuring");
  constexpr int most_frames = 1'000'000;
  add_number(command, "--warmup", "N", "Frames of each camera that are not counted; the default is 64",
             Range<int>{0, most_frames, "a whole number from 0 to 1000000"}, bench.warmup_frames);
  add_number(command, "--measure", "N", "Frames that are; the default is 64",
             Range<int>{1, most_frames, "a whole number from 1 to 1000000"}, bench.measured_frames);
  command.add_flag("--denoise,!--no-denoise", bench.denoise, "Whether to denoise each frame; the default is to");
  command.add_flag("--json", bench.json, "Print JSON, with every frame's time");
  add_framing_options(command, bench.overrides);
  repeatable(add(command, "--camera", "A,B", "The cameras to measure in turn: names, or camera files",
                 "names or .json files between commas", [&](const std::string& text) {
                   for (const auto name : text | std::views::split(','))
                     if (bench.cameras.emplace_back(name.begin(), name.end()).empty()) return false;
                   return !text.empty();
                 }));
  add_sampling_options(command, bench.overrides);
  add_lod_options(command, bench.loading, bench.overrides);
  add_threads(command, threads);
  add_device_options(command, bench.overrides);
  add_strictness(command, bench.strictness);
}

void add_demo_options(CLI::App& command, DemoCommand& demo) {
  command.add_option("DIR", demo.folder, "The folder to write in")->required()->type_name("");
  add_number(command, "--scale", "S", "1 has the counts of the Moana Island; the default is 0.01", positive<double>,
             demo.options.scale);
  command.add_flag("--dense", demo.options.dense, "261 M unique quads and 10 M curve segments at scale 1");
  add_number(command, "--seed", "N", "Chooses the island", seeds, demo.options.seed);
  add(command, "--format", "pbrt-v4|pbrt-v3|json|usd", "The files' format; the default is pbrt-v4",
      "pbrt-v4, pbrt-v3, json or usd", [&](const std::string& text) {
        demo.format = text == "json"      ? DemoFormat::json
                      : text == "usd"     ? DemoFormat::usd
                      : text == "pbrt-v3" ? DemoFormat::pbrt_v3
                                          : DemoFormat::pbrt_v4;
        return demo.format != DemoFormat::pbrt_v4 || text == "pbrt-v4";
      });
  command.add_flag_callback("--no-wind", [&] { demo.options.wind = false; }, "Let nothing move");
}

void add_merge_options(CLI::App& command, MergeCommand& merge) {
  command.add_option("FILE", merge.inputs, "EXR renders or checkpoints")->required()->type_name("");
  command.add_option("-o,--output", merge.outputs, "An .exr, .pfm, .png, .jpg, .tga or .qoi to write; may be repeated")
      ->required()
      ->allow_extra_args(false)
      ->type_name("FILE");
  command.add_flag("--denoise", merge.denoise, "Denoise the result; the files need albedo and normals");
  command.add_flag("--ignore-scene", merge.ignore_scene, "Join renders whose scenes have different names or files");
  command.option_defaults()->group("Colour in PNG and JPEG");
  add_color_options(command, merge.exposure_stops, merge.ocio);
}

void add_cache_options(CLI::App& command, CacheCommand& cache) {
  add(command, "ACTION", "", "list (the default) or clear", "list or clear", [&](const std::string& text) {
    cache.action = text == "clear" ? CacheCommand::Action::clear : CacheCommand::Action::list;
    return text == "list" || text == "clear";
  });
}

}  // namespace

std::optional<Invocation> parse_command_line(int argc, const char* const* argv) {
  CLI::App app("A path tracer for very large scenes.", "motu");
  app.set_version_flag("--version", "motu " MOTU_VERSION);
  app.require_subcommand(0, 1);
  app.get_formatter()->column_width(34);
  app.get_formatter()->right_column_width(76);
  app.footer("Try: motu render demo:0.01 -o island.png");
  Invocation invocation;
  const auto add_command = [&](const char* name, const char* help, const auto& command) -> CLI::App& {
    return *app.add_subcommand(name, help)->footer("")->callback([&] { invocation.command = command; });
  };

  RenderCommand render;
  add_render_options(add_command("render", "Render a scene. Options override the scene file.", render), render,
                     invocation.threads);

  BakeCommand bake;
  add_bake_options(add_command("bake", "Bake light or occlusion into an object's UVs, or into Ptex.", bake), bake,
                   invocation.threads);

  ViewCommand view;
  add_view_options(add_command("view", "Explore and edit a scene in a browser.", view), view, invocation.threads);

  InfoCommand info;
  CLI::App& info_app = add_command("info", "Describe a scene: its counts, cameras, memory and faults.", info);
  add_scene(info_app, info.scene, info.loading);
  info_app.add_flag("--lod", info.loading.lod, "Build the coarser geometry too, and count its memory");
  add_one_frame(info_app, info.loading);
  info_app.add_flag("--json", info.json, "Print JSON, with every object's name");
  add_threads(info_app, invocation.threads);

  BenchCommand bench;
  add_bench_options(add_command("bench", "Time frames of one sample a pixel.", bench), bench, invocation.threads);

  DemoCommand demo;
  CLI::App& demo_app = add_command("demo", "Write the demo island in DIR.", demo);
  add_demo_options(demo_app, demo);
  add_threads(demo_app, invocation.threads);

  MergeCommand merge;
  CLI::App& merge_app = add_command("merge", "Join crops, or renders with different seeds.", merge);
  add_merge_options(merge_app, merge);
  add_threads(merge_app, invocation.threads);

  CacheCommand cache;
  add_cache_options(add_command("cache", "List or clear the scene cache.", cache), cache);

  std::vector<std::string> words(argv + std::min(argc, 1), argv + argc);
  if (!words.empty() && words[0] == "render") {
    RespeltArguments respelt = respell_pbrt_arguments({argv + 2, argv + argc});
    words.resize(1);
    words.insert(words.end(), respelt.words.begin(), respelt.words.end());
    render.unused_options = std::move(respelt.dropped);
  }
  std::ranges::reverse(words);  // As CLI11 takes them.

  try {
    app.parse(words);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return {};
  } catch (const CLI::ParseError& error) {
    const std::string command = app.get_subcommands().empty() ? "" : app.get_subcommands()[0]->get_name() + " ";
    throw Error("{}; see \"motu {}--help\"", error.what(), command);
  }
  if (app.get_subcommands().empty())
    throw Error("expected a command: render, bake, view, info, bench, demo, merge or cache; see \"motu --help\"");
  return invocation;
}

}  // namespace motu::cli
