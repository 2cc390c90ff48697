/** The JSON form of the server's messages, as far as the page reads them. Types only. */

/**
 * @typedef {"attacker" | "defender"} Side
 * @typedef {{x: number, y: number}} Point
 * @typedef {{op: string} & Record<string, unknown>} Request
 *
 * @typedef {{event: "figure", id: number, side: Side, type: number, group: number, x: number, y: number,
 *     facing: number, activity: string, men: number}} FigureEvent
 * @typedef {{event: "step", id: number, x: number, y: number, facing: number}
 *     | {event: "face", id: number, facing: number}
 *     | {event: "act", id: number, activity: string}
 *     | {event: "men", id: number, men: number}
 *     | {event: "gone", id: number}} FigureChange
 * @typedef {{event: "launch", id: number, shot: string, x: number, y: number, to_x: number, to_y: number,
 *     age: number}} LaunchEvent
 * @typedef {FigureEvent | FigureChange | LaunchEvent | {event: "land", id: number}
 *     | {event: "cell", x: number, y: number, terrain: number, height: number}} FieldEvent
 * @typedef {{tick: number, events: FieldEvent[]}} Delta
 * @typedef {{tick?: number, revision?: number, terrain: string, heights: string, events: FieldEvent[]}} Snapshot
 *
 * @typedef {{name: string, kind: string, phase: string, players: string[], spectators: number, title: string,
 *     open: boolean, watchable?: boolean, kept_for?: string[], rated?: boolean,
 *     campaign?: import("./campaigns.js").CampaignInfo}} RoomInfo
 * @typedef {{map: string, title: string, set: number, mixed: boolean}} BattleInfo
 * @typedef {{replay: string, started: number, room: string, title: string, players: string[],
 *     winner_slot?: number, length: number, ticks_per_second?: number, playable: boolean,
 *     drawn: boolean}} ReplayInfo
 * @typedef {{room: string, slot: number, code?: string, token?: string}} Entered
 * @typedef {{slot: number, name: string, bot: string, skill: string, connected: boolean, pauses_left: number,
 *     wants_auto_resolve: boolean, has_charged: boolean, assist: boolean, stand_in: boolean}} Seat
 * @typedef {{phase: string, seats: Seat[], spectators: number, hold: string, hold_slot?: number,
 *     hold_ms: number, kind: string, order_delay?: number, owner?: number, locked: boolean,
 *     kept_for: string[], contest?: import("./contest.js").Contest, paused_by?: number,
 *     stalemate_tick?: number}} RoomState
 * @typedef {{revision: number, map: string, title: string, description: string, rules: string, siege: boolean,
 *     custom_armies: boolean, defender_slot: number, tiers: number[], shields: number[], ready: boolean[],
 *     attacker_army: number[], defender_army: number[], attacker_budget: number,
 *     defender_budget: number, prices: number[]}} Setup
 * @typedef {{title: string, rules?: string, defender_slot: number, ticks_per_second: number, shields?: number[],
 *     replay?: string}} TakeField
 * @typedef {{name: string, slot: number, entered: number[], survivors: number[], rating: number,
 *     left_out?: number[], calculated?: number[], departure?: string}} SideResult
 * @typedef {{winner: Side | "none", ending: string, tick: number, attacker: SideResult, defender: SideResult,
 *     replay?: string, verified: boolean}} Result
 * @typedef {{replay: string, tick: number, length: number, playing: boolean, speed: number, seeking: boolean,
 *     result?: Result}} ReplayState
 * @typedef {{url?: string, request: string, fields: Record<string, unknown>}} Redirect
 *
 * @typedef {{name: string, player?: number, report?: number, doing?: string, room?: string, registered?: boolean,
 *     stock?: boolean, takes_challenges?: boolean, moderator?: boolean, muted?: boolean}} Person As far as is known.
 * @typedef {{player: number, time: number, name: string, text: string, registered: boolean}} Line
 * @typedef {{player: number, name: string, room: string, code: string}} Challenge
 * @typedef {{report: number, time: number, reporter: string, name: string, registered: boolean, room?: string,
 *     reason: string, lines: Line[]}} Report
 * @typedef {{slot?: number, player?: number, number?: number, name: string, text: string, notice: boolean}} RoomLine
 * @typedef {{code: string, message: string, refused?: string, fatal: boolean}} Refusal
 */

/**
 * @typedef {object} Messages By "op".
 * @property {{server: string, program: string, ticks_per_second: number, messages_per_second: number,
 *     name: string, registered: boolean, needs_account: boolean, needs_password: boolean, player: number,
 *     motd?: string}} greeting
 * @property {{name: string, key: string}} registered
 * @property {{name: string}} renamed
 * @property {Refusal} error
 * @property {{offset: number, total: number, rooms: RoomInfo[]}} rooms
 * @property {{offset: number, total: number, battles: BattleInfo[]}} battles
 * @property {{offset: number, total: number, replays: ReplayInfo[]}} replays
 * @property {Entered} entered
 * @property {object} left
 * @property {object} pong
 * @property {Redirect} redirect
 * @property {RoomState} room_state
 * @property {Setup} setup_state
 * @property {Snapshot} preview
 * @property {RoomLine} chat
 * @property {{total: number, here: boolean, people: Person[]}} people
 * @property {{moderator: boolean}} rights
 * @property {{lines: Line[], recent: boolean}} lobby_lines
 * @property {Challenge} challenged
 * @property {{total: number, reports: Report[]}} reports
 * @property {TakeField} take_field
 * @property {Snapshot} snapshot
 * @property {Delta} delta
 * @property {Result} result
 * @property {ReplayState} replay_state
 */

export {};
