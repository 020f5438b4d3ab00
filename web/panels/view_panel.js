/** @import { Commands } from "../commands.js" */
/** @import { Session } from "../link/session.js" */
/** @import { Vec2 } from "../math/vector.js" */
/** @import { Workspace } from "../workspace.js" */
import { degrees, distance, radians } from "../math/vector.js";
import { button, checkbox, choice, row, section, vectorField } from "../widgets/controls.js";
import { html } from "../widgets/dom.js";
import { numberField } from "../widgets/number_field.js";
import { toast } from "../widgets/toast.js";

/** The width of the frame that focal lengths are given for, in millimetres. */
const FILM_WIDTH = 36;
/** A camera whose file gives no focus has it this far away, or farther. */
const UNFOCUSED = 1e6;

/** @type {(session: Session, commands: Commands) => HTMLElement} */
function cameraSection(session, commands) {
  const { camera } = session.state;
  const subjectDistance = () => {
    const { focus_distance = 1, eye, target } = camera.value ?? {};
    return focus_distance >= UNFOCUSED && eye && target ? distance(eye, target) : focus_distance;
  };
  const fov = numberField({ label: "Field of view", min: 0.1, max: 175, slider: [5, 120], unit: "°" }, (value) =>
    session.setLens({ fov: value }),
  );
  const lens = numberField(
    { label: "Focal length", min: 1, max: 10_000, slider: [10, 400], log: true, unit: "mm", digits: 3 },
    (value) => session.setLens({ fov: 2 * degrees(Math.atan(FILM_WIDTH / 2 / value)) }),
  );
  const aperture = numberField({ label: "Aperture", min: 0, step: () => subjectDistance() / 4000 }, (value) =>
    session.setLens({ lens_radius: value, focus_distance: subjectDistance() }),
  );
  const focus = numberField({ label: "Focus distance", min: 1e-9, log: true }, (value) =>
    session.setLens({ focus_distance: value }),
  );
  camera.watch((value) => {
    if (!value) return;
    fov.set(value.fov);
    lens.set(FILM_WIDTH / 2 / Math.tan(radians(value.fov) / 2));
    aperture.set(value.lens_radius);
    focus.set(value.focus_distance);
  });

  const name = html("input", {
    class: "text",
    "aria-label": "Name for this view",
    placeholder: "Name",
    required: true,
    maxlength: 100,
    autocomplete: "off",
  });
  const keep = button({ label: "Keep this view as a camera, in the edit file", icon: "plus" });
  keep.type = "submit";
  const form = html("form", { class: "value" }, name, keep);
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const text = name.value.trim();
    await session.caughtUp();
    if ((await session.ask("save_camera", { name: text })) === undefined) return;
    toast(`Kept the view as the camera "${text}".`);
    form.reset();
    name.blur();
  });

  return section("Camera", [
    row("Field of view", fov.element, "Across the picture's width"),
    row("Focal length", lens.element, `The same, for a frame ${FILM_WIDTH} mm wide`),
    row("Aperture", aperture.element, "The lens's radius in scene units. At 0 everything is sharp."),
    row("Focus", [focus.element, commands.button("focus")], "The distance that is sharp, in scene units"),
    row("Keep view as", form),
    row("", commands.button("copyView", "Copy as options")),
  ]);
}

/** @type {(session: Session, commands: Commands) => HTMLElement} */
function renderSection(session, commands) {
  const samples = numberField(
    { label: "Samples", min: 1, max: 2 ** 20, slider: [1, 16384], log: true, integer: true },
    (value) => session.set({ samples: value }),
  );
  const bounces = numberField({ label: "Bounces", min: 0, max: 1024, slider: [0, 16], integer: true }, (value) =>
    session.set({ max_depth: value }),
  );
  const grey = checkbox("Grey materials", (value) => session.set({ grey: value }));
  const lod = checkbox("Coarse bounces", (value) => session.set({ lod: value }));
  const follows = checkbox("Fit the window", (value) => session.set({ follow_window: value }));
  /** @param {number[] | undefined} wanted */
  const fix = (wanted) => session.set({ size: /** @type {Vec2} */ (wanted), follow_window: false });
  const size = vectorField({ label: "Picture", min: 1, max: 8192, integer: true, step: () => 2 }, fix, [
    "width",
    "height",
  ]);
  const own = button({ label: "Use the scene's own size, to see its framing", icon: "camera" }, () =>
    fix(session.state.scene.value?.size),
  );
  session.state.settings.watch((settings) => {
    if (!settings) return;
    samples.set(settings.samples);
    bounces.set(settings.max_depth);
    grey.set(settings.grey);
    lod.set(settings.lod);
    follows.set(settings.follow_window);
    size.set(settings.size);
  });
  return section("Render", [
    row("Samples", samples.element, "Rendering rests at this many for each pixel"),
    row("Bounces", bounces.element),
    row("", grey.element),
    row("", lod.element, "Diffuse bounces see coarser geometry in the distance. The first use loads the scene again"),
    row("Size", [size.element, own], "In pixels"),
    row("", follows.element),
    row(
      "Region",
      [commands.button("region", "Draw"), commands.button("clearRegion", "Clear")],
      "Only the region is refined",
    ),
  ]);
}

/** @type {(workspace: Workspace) => HTMLElement} */
function navigationSection({ upAxis, flySpeed }) {
  const up = choice("Up axis", (value) => {
    upAxis.value = value ? Number(value) : null;
  });
  up.offer([
    ["", "Automatic"],
    ["0", "X"],
    ["1", "Y"],
    ["2", "Z"],
  ]);
  const speed = numberField(
    { label: "Fly speed", min: 0.01, max: 100, slider: [0.1, 10], log: true, unit: "×", digits: 2 },
    (value) => {
      flySpeed.value = value;
    },
  );
  speed.set(flySpeed.value);
  return section("Navigation", [
    row("Up axis", up.element, "What orbits turn about"),
    row("Fly speed", speed.element, "Times a speed that follows the distance to what is ahead"),
  ]);
}

/** @type {(session: Session, workspace: Workspace, commands: Commands) => HTMLElement} */
export const viewPanel = (session, workspace, commands) =>
  html("div", {}, cameraSection(session, commands), renderSection(session, commands), navigationSection(workspace));
