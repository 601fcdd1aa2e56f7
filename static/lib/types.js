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
 * @property {string | null} [files] where the files of a `web` game or a `viewer` are
 * @property {string | null} [viewer]
 * @property {{extension: string}} [replay_file]
 * @property {{page: string, size: number[], buttons?: string[]} | null} [web]
 * @property {Play} play
 * @property {boolean} clips
 * @property {boolean} [video] the server draws its runs
 *
 * @typedef {object} Play the manifest's: see docs/play.md
 * @property {Record<string, string[]>} [keys]
 * @property {Record<string, string[]>[]} [shared_keys]
 * @property {Record<string, string[]>} [pad]
 * @property {string[]} [pointer]
 * @property {{stick?: string[] | false, buttons?: string[]}} [touch]
 * @property {string} [resumed]
 * @property {string} [help]
 * @property {HudItem[]} [hud]
 * @property {string} [ghost]
 * @property {Record<string, string>} [sounds]
 * @property {string[]} [shake]
 *
 * @typedef {object} HudItem
 * @property {string} [text]
 * @property {string} [pips]
 * @property {string} [bar]
 * @property {string | number} [max]
 * @property {string} [label]
 * @property {string} [shape]
 * @property {string} [if]
 * @property {string} [at]
 * @property {string} [color]
 * @property {boolean} [large]
 *
 * @typedef {object} Board
 * @property {string} id
 * @property {string} title
 * @property {string} game
 * @property {string} default_version
 * @property {boolean} signed_in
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
 * @property {boolean} guests
 * @property {boolean} archived
 * @property {string} zone
 * @property {{as: string, decimals: number, unit: string} | null} display
 * @property {{of: string, by: string} | null} overall
 * @property {string[]} defaults
 * @property {{period: string, seed: number | null, ends_at: string | null, rescoring?: boolean}} current
 *
 * @typedef {object} Player
 * @property {string} id
 * @property {string} name
 * @property {boolean} [guest]
 * @property {boolean} [banned]
 * @property {string} [created_at]
 * @property {string} [external_id]
 *
 * @typedef {object} Entry
 * @property {Record<string, number>} stats
 * @property {number} rank
 * @property {number} value
 * @property {number} score
 * @property {number} frames
 * @property {string} run
 * @property {Player} player
 * @property {string} version
 * @property {string} submitted_at
 *
 * @typedef {object} Entries
 * @property {string} period
 * @property {number} total
 * @property {string | null} next
 * @property {string | null} prev
 * @property {Entry[]} entries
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
 * @property {number | null} claimed_score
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
 * @property {number} [frames]
 * @property {string} inputs
 * @property {string} [file] in base64, in place of `inputs`, where the game has its own
 * @property {number} [hash_every]
 * @property {string[]} [hashes]
 *
 * @typedef {object} Watchable
 * @property {Game} game
 * @property {Replay} replay
 * @property {boolean} [verified]
 * @property {{url: string, token: string | null}} [video] for a run that the server has
 *
 * @typedef {{from: number, to: number, of_from: number, of_to: number}} Stretch
 * @typedef {object} Flag
 * @property {string} code
 * @property {string} detail
 * @property {number} [frame]
 * @property {string} [of]
 * @property {Stretch[]} [stretches]
 *
 * @typedef {{seal_every: number, fps: number, seals: {frame: number, seconds: number}[]}} Pace
 * @typedef {object} AuditEvent
 * @property {string} id
 * @property {string} at
 * @property {string} actor
 * @property {string} action
 * @property {string | null} board
 * @property {string | null} player
 * @property {string | null} run
 * @property {string | null} name
 * @property {string | null} subject
 * @property {string | null} reason
 * @property {Record<string, unknown> | null} details
 *
 * @typedef {object} Evidence
 * @property {Flag[]} flags
 * @property {string | null} value_text
 * @property {boolean} queued
 * @property {boolean} decided
 * @property {AuditEvent[]} history
 * @property {Pace | null} pace
 * @property {string} [output]
 *
 * @typedef {Run & Evidence} AdminRun
 *
 * @typedef {Record<string, string | undefined>} Query
 */
export {};
