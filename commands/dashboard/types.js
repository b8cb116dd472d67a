// @ts-check
// The shapes that the daemon sends. This file is only read by the type checker.

/**
 * @typedef {object} Run
 * @property {string} id
 * @property {string} result
 * @property {string} title
 * @property {string} suite
 * @property {string} session
 * @property {string | null} source
 * @property {string | null} ended
 * @property {number} started_ms
 * @property {number | null} duration_ms
 * @property {number} steps_done
 * @property {number} steps_total
 * @property {number} heals
 * @property {number} model_calls
 * @property {number} cost_usd
 *
 * @typedef {object} Test
 * @property {Run} latest
 * @property {number} runs
 * @property {string[]} recent
 * @property {number} flips
 * @property {boolean} flaky
 * @property {number | null} median_ms
 * @property {number} heals
 * @property {number} model_calls
 * @property {number} cost_usd
 *
 * @typedef {object} Listing
 * @property {{name: string, tests: number, failed: number}[]} suites
 * @property {Record<string, number>} counts
 * @property {Test[]} tests
 * @property {Run[]} runs
 * @property {{tests: number, runs: number}} total
 * @property {number} next
 *
 * @typedef {{x: number, y: number, width: number, height: number}} Box
 * @typedef {{blob: string, mark?: Box | null}} Frame
 *
 * @typedef {object} Row One event. Each kind has some of the optional fields.
 * @property {number} ref
 * @property {number} ms
 * @property {string} kind
 * @property {string} text
 * @property {string} [by]
 * @property {number} [tab]
 * @property {string} [url]
 * @property {string | null} [url_after]
 * @property {string | null} [caption]
 * @property {string | null} [error]
 * @property {string} [effect]
 * @property {string[]} [console]
 * @property {string[]} [network]
 * @property {boolean} [passed]
 * @property {{check: string, pass: boolean, seen?: string}[]} [results]
 * @property {string} [blob]
 * @property {number} [after]
 * @property {boolean} [leads]
 * @property {Box | null} [mark]
 * @property {number} [step]
 * @property {string} [status]
 * @property {number} [confidence]
 * @property {string} [reason]
 * @property {string | null} [escalated]
 *
 * @typedef {object} Links What a story works out about a row.
 * @property {number} index
 * @property {number} [inStep]
 * @property {Frame} [frameBefore]
 * @property {Frame} [frameAfter]
 * @property {Row} [decision]
 * @property {Row} [heal]
 * @property {Moment} [lastAction]
 * @typedef {Row & Links} Moment
 *
 * @typedef {{n: number, title: string, status: string, note: string, admin: boolean}} Step
 * @typedef {{step: number, severity: string, what: string, expected: string, actual: string, workaround: string}} Finding
 * @typedef {{id: string, title: string, command: string | null, status: string, result: {note: string, output: string} | null}} Checkpoint
 *
 * @typedef {object} Viewed
 * @property {Run} run
 * @property {string} folder
 * @property {string | null} stream
 * @property {Step[]} steps
 * @property {string[]} notes
 * @property {Finding[]} findings
 * @property {Checkpoint[]} checkpoints
 * @property {Row[]} rows
 *
 * @typedef {object} Waiting
 * @property {{question: string, choices: string[]} | null} question
 * @property {{what: string, layer: string, confidence: number, reason: string} | null} suggestion
 * @property {boolean} pilot
 * @typedef {{next: number, kinds: string[], rows: Row[], live: Waiting | null}} News
 * @typedef {{project: string, live: Run[], waiting: number, next: number}} Overview
 *
 * @typedef {[string, boolean][][]} Diff
 * @typedef {object} Card
 * @property {string} id
 * @property {string} text
 * @property {string} state
 * @property {boolean} stale
 * @property {string[]} [stale_reasons]
 * @property {{path: string}[]} files
 * @property {string} [kind]
 * @property {string} repo
 * @property {string} branch
 * @property {string} [branch_state]
 * @property {boolean} global
 * @property {boolean} unconfirmed
 * @property {number} version
 * @property {string} [conflict]
 * @property {{id: string}} [revises]
 * @property {string} [superseded_by]
 * @property {string[]} [proposed_revisions]
 * @property {{title: string, first_line: number, lines: string[], omitted: number}[]} [code]
 * @property {{id: string, text: string, state: string}[]} [similar]
 * @property {Diff | null} [diff]
 * @typedef {{t: string, kind: string, summary: string, conclusion: string, text?: string, diff?: Diff | null, decision?: string, channel?: string, branch?: string, revises?: string}} Change
 *
 * @typedef {object} Place What a view is given. All that it starts ends with `signal`.
 * @property {string} name What follows the view's own name in the address.
 * @property {URLSearchParams} query
 * @property {AbortSignal} signal
 * @property {(from: {since: number, stream?: string | null}, hear: (news: News) => void) => void} follow
 * @property {() => Promise<Overview>} overview
 * @property {(hash: string) => void} remember Changes the address, and not the view.
 * @property {() => void} reload
 * @typedef {{element: HTMLElement, title: string, keys: import("./dom.js").Key[]}} View
 */

export {};
