// The server's replies, as far as the pages read them. /openapi.json has them whole.

/**
 * @typedef {object} Game
 * @property {string} id
 * @property {string} version
 * @property {string} title
 * @property {number} fps
 * @property {number} players
 * @property {number} max_frames
 * @property {string[]} buttons
 * @property {{name: string, min: number, max: number}[]} axes
 * @property {{name: string, min: number, max: number, default: number}[]} start
 * @property {string[]} stats
 * @property {string | null} wasm
 * @property {boolean} clips
 *
 * @typedef {object} Board
 * @property {string} id
 * @property {string} title
 * @property {string} game
 * @property {string} default_version
 * @property {string[]} versions
 * @property {number} players
 * @property {string} metric
 * @property {string} order
 * @property {Record<string, number>} start
 * @property {string[]} outcomes
 * @property {string | number} seed
 * @property {string | {every: number}} reset
 * @property {string} tickets
 * @property {string} replays
 * @property {boolean} closed
 * @property {{period: string, seed: number | null, ends_at: string | null}} current
 *
 * @typedef {{id: string, name: string, guest?: boolean, banned?: boolean, created_at?: string, external_id?: string}} Player
 *
 * @typedef {object} Entry
 * @property {number} rank
 * @property {number} value
 * @property {number} score
 * @property {number} frames
 * @property {string} run
 * @property {Player} player
 * @property {string} version
 * @property {string} submitted_at
 *
 * @typedef {{period: string, total: number, next: string | null, prev: string | null, entries: Entry[]}} Entries
 *
 * @typedef {object} Run
 * @property {string} id
 * @property {string} board
 * @property {string} period
 * @property {string} status
 * @property {Player} player
 * @property {string} game
 * @property {string} version
 * @property {number} seed
 * @property {number | null} score
 * @property {number} claimed_score
 * @property {number | null} value
 * @property {number} frames
 * @property {string | null} outcome
 * @property {Record<string, number>} stats
 * @property {boolean} best
 * @property {number | null} rank
 * @property {string} submitted_at
 * @property {object} meta
 * @property {string} [code]
 * @property {string} [detail]
 * @property {{after: number, by: number}} [diverged]
 *
 * @typedef {object} Replay in `rle`, with every default filled in
 * @property {string} game
 * @property {string} version
 * @property {number} seed
 * @property {number} players
 * @property {Record<string, number>} start
 * @property {number} [score]
 * @property {string} inputs
 * @property {number} [hash_every]
 * @property {string[]} [hashes]
 *
 * @typedef {{game: Game, replay: Replay}} Watchable
 *
 * @typedef {{from: number, to: number, of_from: number, of_to: number}} Stretch
 * @typedef {{code: string, detail: string, frame?: number, of?: string, stretches?: Stretch[]}} Flag
 * @typedef {{seal_every: number, fps: number, seals: {frame: number, seconds: number}[]}} Pace
 * @typedef {object} AuditEvent
 * @property {string} id
 * @property {string} at
 * @property {string} actor
 * @property {string} action
 * @property {string | null} board
 * @property {string | null} player
 * @property {string | null} run
 * @property {string | null} reason
 * @property {object | null} details
 * @typedef {Run & {flags: Flag[], queued: boolean, decided: boolean, history: AuditEvent[], pace: Pace | null, output?: string}} AdminRun
 *
 * @typedef {Record<string, string | undefined>} Query
 */
export {};
