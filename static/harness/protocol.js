// What a host page (host.js) and the harness in the game's frame (frame/main.js) say to each other.
// The host gives a Config in the frame's name, because the game's first script needs the seed at
// once. After that it sends commands, and gets reports, by postMessage.

/** The newest behaviour. A game is published with one, and is played by that one for ever. */
export const HARNESS_VERSION = 1;
export const NAME_PREFIX = "runjudge:";
/** A replay has this many bits for buttons. Further buttons travel in the axes `key1` to `key3`. */
export const BUTTON_BITS = 31;

/**
 * @typedef {object} Web
 * @property {number[]} [size]
 * @property {string} [score]
 * @property {string} [over]
 * @property {string} [won]
 * @property {Record<string, string>} [stats]
 * @property {Record<string, string>} [storage]
 * @property {string[]} [buttons] all of them, where the game's own list stops at 31
 * @property {number} [harness]
 *
 * @typedef {object} Game
 * @property {number} [fps]
 * @property {number} [max_frames]
 * @property {string[]} buttons
 * @property {{name: string, min: number, max: number}[]} axes
 * @property {string[]} [stats]
 * @property {Web} web
 *
 * @typedef {object} Config
 * @property {Game} game
 * @property {number} seed
 * @property {Record<string, number>} start
 * @property {number} hashEvery
 * @property {boolean} unseen nobody looks or listens, so drawing and sound are left out
 * @property {boolean} skipWebgl WebGL is left out from its first picture, which can take seconds
 * @property {number[] | "all"} keep the canvases, by order of creation, that must be drawn even so
 * @property {boolean} keepState every canvas keeps its colours, transforms and the like
 * @property {string} [runFrom] an address that will give the seed, `start` and `hashEvery`
 * @property {boolean} trace
 * @property {string[] | null} expect the start of an earlier trace: the rest follows in a message
 *
 * @typedef {object} State
 * @property {number} frame how many frames have been played
 * @property {number} score
 * @property {"playing" | "won" | "lost"} outcome
 * @property {Record<string, number>} stats
 * @property {null | "over" | "left" | "max_frames"} ended
 *
 * @typedef {{message: string, place: string, frame: number}} GameError
 * @typedef {{frame: number, call: string, place: string}} Difference
 *
 * @typedef {object} Findings
 * @property {GameError[]} errors
 * @property {Record<string, string>} unread why an expression has never given a value
 * @property {string[]} constant the expressions whose value has never changed
 * @property {string[]} [trace] two characters for each call, a string for each frame
 * @property {string} [picture] a digest of all draw calls and changes to the document
 * @property {string} [text] a digest of all words shown
 * @property {Difference | null} [difference]
 */

/** @param {Game} game */
export const buttonsOf = (game) => game.web.buttons ?? game.buttons;
/** @param {Game} game */
export const sizeOf = (game) => game.web.size ?? [800, 600];
