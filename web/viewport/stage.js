/** @import { Camera } from "../link/protocol.js" */
/** @import { Session } from "../link/session.js" */
/** @import { Vec2, Vec3 } from "../math/vector.js" */
import { depthOf, projector, screenFrame, sightLine } from "../math/camera.js";
import { Signal, watchAll } from "../signal.js";
import { byId } from "../widgets/dom.js";

/** The picture on the screen as a window on the world. Pixels are CSS pixels from its top left. */
export class Projection {
  #project;

  /**
   * @param {Camera} camera
   * @param {Vec2} size
   */
  constructor(camera, size) {
    this.camera = camera;
    this.size = size;
    this.#project = projector(camera);
  }

  /** @type {(point: Vec3) => Vec2 | null} */
  pixelOf(point) {
    // Outlines and handles are drawn with straight lines, which a panorama would bend.
    const at = this.camera.panorama ? null : this.#project(point);
    return at && [at[0] * this.size[0], at[1] * this.size[1]];
  }

  /** @param {Vec2} pixel */
  sightLine([x, y]) {
    return sightLine(this.camera, [x / this.size[0], y / this.size[1]]);
  }

  /** The length in the world that one pixel covers at a point. @param {Vec3} point */
  pixelLength(point) {
    return (depthOf(this.camera, point) * screenFrame(this.camera).extent[0]) / this.size[0];
  }
}

/** The largest picture that the server makes. */
const LARGEST = { side: 8192, pixels: 2 ** 24 };
/** A window that is being resized restarts the render only when it has rested this long. */
const RESIZE_MS = 100;

/** Shows the frames, as large as the viewport allows, and asks for a picture of the viewport's size. */
export class Stage {
  viewport = byId("viewport");
  element = byId("stage");
  /** Of the frame on the screen, which the camera may be ahead of. What is drawn over the picture follows this. */
  projection = new Signal(/** @type {Projection | null} */ (null));
  #room = new Signal(/** @type {Vec2} */ ([1, 1]));

  /** @param {Session} session */
  constructor(session) {
    const canvas = /** @type {HTMLCanvasElement} */ (byId("picture"));
    session.frame.watch((frame) => {
      if (!frame) return;
      if (canvas.width !== frame.width || canvas.height !== frame.height)
        [canvas.width, canvas.height] = [frame.width, frame.height];
      canvas.getContext("2d", { alpha: false })?.drawImage(frame.bitmap, 0, 0);
      Object.assign(canvas.dataset, { view: frame.view, format: frame.format });
    });
    new ResizeObserver(() => {
      this.#room.value = [Math.max(this.viewport.clientWidth, 1), Math.max(this.viewport.clientHeight, 1)];
    }).observe(this.viewport);
    watchAll([session.frame, this.#room], () => {
      const frame = session.frame.value;
      if (frame) this.#letterbox(frame.camera, frame.size);
    });
    this.#followWindow(session);
  }

  /** Whether an event is on the picture or around it, and not on a button or a notice. @param {Event} event */
  holds(event) {
    return event.target === this.viewport || this.element.contains(/** @type {Node} */ (event.target));
  }

  /** @type {(event: MouseEvent) => Vec2} */
  pixelAt(event) {
    const box = this.element.getBoundingClientRect();
    return [event.clientX - box.left, event.clientY - box.top];
  }

  /** From 0 to 1 within the picture. @type {(event: MouseEvent) => Vec2} */
  pointAt(event) {
    const [x, y] = this.pixelAt(event);
    return [x / this.element.clientWidth, y / this.element.clientHeight];
  }

  /**
   * @param {Camera} camera
   * @param {Vec2} size
   */
  #letterbox(camera, size) {
    const room = this.#room.value;
    const zoom = Math.min(room[0] / size[0], room[1] / size[1]);
    const [width, height] = size.map((side) => Math.round(side * zoom));
    const shown = this.projection.value;
    if (shown && JSON.stringify([shown.camera, shown.size]) === JSON.stringify([camera, [width, height]])) return;
    // Whole pixels, so that a picture of the viewport's size is not resampled.
    const [left, top] = [(room[0] - width) >> 1, (room[1] - height) >> 1];
    Object.assign(this.element.style, {
      left: `${left}px`,
      top: `${top}px`,
      width: `${width}px`,
      height: `${height}px`,
    });
    this.element.hidden = false;
    this.projection.value = new Projection(camera, [width, height]);
  }

  /** Only what the user does in this tab asks for a size, so two tabs do not fight over it. @param {Session} session */
  #followWindow(session) {
    const { settings } = session.state;
    const fit = () => {
      if (!settings.value?.follow_window || document.hidden) return;
      const room = [this.viewport.clientWidth, this.viewport.clientHeight];
      const zoom = Math.min(1, LARGEST.side / Math.max(...room), Math.sqrt(LARGEST.pixels / (room[0] * room[1])));
      const [width, height] = room.map((side) => Math.max(Math.floor(side * zoom), 1));
      if (String(settings.value.size) !== String([width, height])) session.set({ size: [width, height] });
    };
    let timer = 0;
    this.#room.watch(() => {
      clearTimeout(timer);
      timer = setTimeout(fit, RESIZE_MS);
    });
    /** @type {boolean | undefined} */
    let followed;
    settings.watch((value) => {
      if (value?.follow_window !== followed && (followed === undefined || document.hasFocus())) queueMicrotask(fit);
      followed = value?.follow_window;
    });
    addEventListener("focus", fit);
    document.addEventListener("visibilitychange", fit);
  }
}
