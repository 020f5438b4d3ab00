// The shapes of the messages in docs/viewer-protocol.md and docs/edit-requests.md.
/** @import { Vec2, Vec3 } from "../math/vector.js" */

/** Names something in the scene. It goes back to the server as it came. @typedef {Record<string, unknown>} Target */
/** @typedef {{ lower: Vec3, upper: Vec3 }} Bounds */

/**
 * @typedef {object} Camera
 * @property {string} name
 * @property {boolean} moved
 * @property {Vec3} eye
 * @property {Vec3} target
 * @property {Vec3} up
 * @property {boolean} [panorama] The picture shows all directions, and `window` is of the view that a move gives.
 * @property {number} fov
 * @property {number} lens_radius
 * @property {number} focus_distance
 * @property {Vec3[]} axes Right, up and forward.
 * @property {number[]} window Left, right, bottom and top, one unit ahead.
 */
/**
 * @typedef {object} Settings
 * @property {Vec2} size
 * @property {boolean} follow_window
 * @property {number[] | null} region
 * @property {number} samples
 * @property {number} max_depth
 * @property {boolean} denoise
 * @property {boolean} grey
 * @property {boolean} lod
 * @property {string | null} show
 * @property {number} exposure
 * @property {{ display: string, view: string } | null} transform
 */
/**
 * @typedef {object} Scene
 * @property {number} generation
 * @property {Vec3} lower
 * @property {Vec3} upper
 * @property {Vec3} up
 * @property {string[]} cameras
 * @property {Vec2} size
 * @property {string} cache
 * @property {Record<string, number>} counts
 * @property {Record<string, number>} bytes
 */
/**
 * @typedef {object} Load
 * @property {string} name
 * @property {"opening" | "reading" | "building" | "ready" | "failed"} stage
 * @property {number} done
 * @property {number} known
 * @property {number} seconds
 * @property {string | null} error
 */
/** @typedef {{ kind: string, message: string, where: string, count: number }} Warning */

/**
 * @typedef {object} Field
 * @property {string} key
 * @property {string} label
 * @property {"number" | "color" | "vector" | "bool" | "choice" | "channels" | "material" | "texture" | "text"} type
 * @property {unknown} value
 * @property {string} [group]
 * @property {string} [help]
 * @property {string} [text]
 * @property {number} [min]
 * @property {number} [max]
 * @property {number} [step]
 * @property {Vec2} [slider]
 * @property {boolean} [log]
 * @property {boolean} [edited]
 * @property {boolean} [takes_texture]
 * @property {string[]} [options]
 * @property {{ label: string, target: Target }} [texture]
 */
/**
 * @typedef {object} Section
 * @property {string} kind
 * @property {string} label
 * @property {Target} target
 * @property {string[]} actions
 * @property {string[]} [notes]
 * @property {Field[]} fields
 */
/** @typedef {"move" | "rotate" | "scale"} GizmoMode */
/** @typedef {{ target: Target, matrix: number[], pivot: Vec3 | null, modes: GizmoMode[] }} Placement */
/**
 * @typedef {object} Description
 * @property {Target} target
 * @property {string} kind
 * @property {string} [form] Of a light.
 * @property {string} label
 * @property {{ label: string, text: string }[]} facts
 * @property {{ label: string, target: Target }[]} parents
 * @property {Bounds | null} bounds
 * @property {Placement | null} gizmo
 * @property {Section[]} sections
 */
/**
 * @typedef {object} Row
 * @property {string} kind
 * @property {string} [form] Of a light.
 * @property {string} label
 * @property {string} [detail]
 * @property {Target} [node]
 * @property {number} [children]
 * @property {Target} [target]
 * @property {boolean} [visible]
 * @property {boolean} [edited]
 * @property {boolean} [removed]
 * @property {string} [problem]
 */
/** @typedef {{ total: number, rows: Row[] }} Page */
/**
 * @typedef {object} Marker
 * @property {string} kind
 * @property {string} [form] Of a light.
 * @property {string} label
 * @property {Target} target
 * @property {boolean} visible
 * @property {Vec3 | null} position
 * @property {Vec3 | null} direction
 */
/** @typedef {{ op: "set" | "move" | "add" | "duplicate" | "remove" | "reset" } & Record<string, unknown>} Operation */

/**
 * @typedef {object} State
 * @property {Load} load
 * @property {Scene} scene
 * @property {Camera} camera
 * @property {Settings} settings
 * @property {Description} selection
 * @property {{ revision: number, entries: number, undo: string | null, redo: string | null }} edits
 * @property {{ view: number, samples: number }} sampling
 * @property {{ file: string | null, error: string | null, note: string | null }} saving
 * @property {{ total: number, list: Warning[] }} warnings
 * @property {{ name: string, views: string[] }[]} displays
 */
/**
 * The results that the page uses, by the type of request.
 * @typedef {object} Results
 * @property {{ position: Vec3, depth: number } | null} pick
 * @property {{ options: string, command: string }} command
 * @property {{ targets: (Target | null)[] }} edit
 * @property {Page} rows
 * @property {Page} search
 * @property {{ path: { node: Target | null, index: number }[] }} locate
 * @property {{ markers: Marker[] }} markers
 */
/** @typedef {keyof Results | "camera" | "set" | "select" | "reload" | "undo" | "redo" | "save_camera"} RequestType */
/**
 * @template {RequestType} Type
 * @typedef {Type extends keyof Results ? Results[Type] : unknown} Result
 */

/**
 * @typedef {object} Frame
 * @property {"frame"} type
 * @property {number} view
 * @property {Camera} camera
 * @property {"jpeg" | "png"} format
 * @property {number} width
 * @property {number} height
 * @property {Vec2} size
 * @property {boolean} coarse
 * @property {boolean} denoised
 * @property {boolean} final
 * @property {number} samples
 * @property {number} seconds
 * @property {number} rays
 * @property {Record<string, number>} breakdown
 * @property {{ resident: number, scene: number, textures: number }} memory
 * @property {Vec2 | null} range
 */
/** @typedef {{ type: "mask", width: number, height: number }} Mask */

/** Equal for equal targets. @type {(target: Target | null | undefined) => string} */
export const keyOf = (target) => JSON.stringify(target ?? null);
