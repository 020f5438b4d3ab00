#include <fmt/format.h>

#include <cmath>

#include "cli/frame_range.h"
#include "fuzz/files.h"
#include "fuzz/target.h"
#include "image/package.h"
#include "motu/refine.h"
#include "motu/selection.h"
#include "support/scratch_folder.h"
#include "usd/lights/ies.h"
#include "usd/materialx/document.h"

namespace motu::fuzz {
namespace {

void read_ies(std::string_view text) {
  const usd::IesProfile profile(text);
  for (const double polar : {0., 10., 45., 90., 135., 180.}) {
    for (const double turn : {0., 30., 90., 180., 200., 300., 360.}) {
      const double candelas = profile.intensity(polar, turn);
      ensure(std::isfinite(candelas) && candelas >= 0, "an intensity is negative or not finite");
    }
  }
}

void read_package(std::string_view bytes) {
  const testing::ScratchFolder folder;
  const std::string package = folder.write("a.usdz", bytes);
  const std::string name = bytes.find("b.usdz") == std::string_view::npos ? "[c.png]" : "[b.usdz[c.png]]";
  ensure(read_packaged_file(package + name).value_or("").size() < bytes.size(), "a file is larger than its package");
}

/// An option's value, and on a second line the name that it is tried on.
void read_option(char kind, std::string_view text) {
  const std::size_t end = std::min(text.find('\n'), text.size());
  const std::string value(text.substr(0, end)), name(text.substr(std::min(end + 1, text.size())));
  if (kind == 'F') {
    const std::vector<double> frames = cli::parse_frames(value);
    ensure(!frames.empty() && std::isfinite(frames.back()), "a range has no frames, or ends in none");
    cli::path_at_frame(name, frames.back());
  } else {
    matches_pattern(SubdivisionRule::parse(value).pattern, name);
  }
}

/// The first byte chooses the parser.
void read_small_input(std::string_view input) {
  if (input.starts_with('P')) {
    read_package(input);
  } else if (input.starts_with('<')) {
    usd::translate_materialx(input, "look.mtlx");  // It opens none of the files that it names.
  } else if (input.starts_with('F') || input.starts_with('S')) {
    read_option(input[0], input.substr(1));
  } else {
    read_ies(input);
  }
}

/// A zip archive's entry, without compression.
std::string stored_entry(const std::string& name, const std::string& bytes) {
  std::string header = "PK\3\4" + std::string(26, 0);
  header[18] = header[22] = static_cast<char>(bytes.size());
  header[26] = static_cast<char>(name.size());
  return header + name + bytes;
}

std::string ies_text(int type, const char* turns) {
  return fmt::format(
      "IESNA:LM-63-2002\n[TEST] A lamp\nTILT=INCLUDE\n1\n2\n0 90\n1 0.9\n1 1000 2 3 3 {} 1 0.1 0.1 0\n1 1 60\n"
      "0 45 90\n{}\n100 80 10\n90,70,5\n+80 60 0\n",
      type, turns);
}

constexpr const char* materialx_text = R"(<materialx version="1.38" colorspace="lin_rec709" fileprefix="maps/">
<xi:include href="other.mtlx"/>
<input name="rough" type="float" value="0.5"/>
<nodegraph name="G">
<input name="gain" type="vector2" value="0.5, 1"/>
<image name="I" type="color3">
<input name="file" type="filename" value="a.png"/>
<input name="texcoord" type="vector2" interfacename="gain"/>
</image>
<output name="dim" type="color3" nodename="I"/>
</nodegraph>
<output name="out" type="color3" nodegraph="G"/>
<standard_surface name="S" type="surfaceshader">
<input name="base_color" type="color3" nodegraph="G" output="dim" channels="bgr"/>
<input name="coat_color" type="color3" output="out"/>
<input name="specular_roughness" type="float" interfacename="rough"/>
<input name="thin_walled" type="boolean" value="true"/>
</standard_surface>
<surfacematerial name="M" type="material">
<input name="surfaceshader" type="surfaceshader" nodename="S"/>
</surfacematerial>
</materialx>)";

}  // namespace

Target small_target() {
  return {read_small_input,
          {ies_text(1, "0 120 240"), ies_text(1, "90 180 270"), ies_text(2, "-90 0 90"), ies_text(3, "0 45 90"),
           "TILT=NONE\n1 -1 1 2 1 1 2 0 0 0 1 1 9\n0 180\n0\n5 1\n",
           stored_entry("a.usda", "#usda 1.0") + stored_entry("c.png", "texels"),
           stored_entry("b.usdz", stored_entry("c.png", "texels")), "F-2:3x0.5\nshot.###.##.exr", "F1001\n####.exr",
           "S2:is*/[a-c]?m\nisBeach/palm/leaf", "S0:Set/*\n/World/Set/Chair", materialx_text},
          literals_in("src/usd/materialx")};
}

}  // namespace motu::fuzz
