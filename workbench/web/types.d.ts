// The shapes of what the server sends. The Rust of the same names says what each field means.

type Child = Node | string | number | false | null | undefined | Child[];
type Sighting = [thing: string, room: number];

interface Scene {
  rooms: { name: string; x: number; y: number }[];
  links: { from: number; to: number; is_open: boolean }[];
  things: Sighting[];
}

interface Step {
  action: string;
  added: string[];
  removed: string[];
  appeared: Sighting[];
  vanished: Sighting[];
}

interface Track {
  title: string;
  steps: Step[];
  utilities: number[];
  ending: string | null;
}

interface Replay {
  scene: Scene | null;
  tracks: Track[];
  picture: string | null;
}

interface Fault {
  severity: "error" | "warning";
  code: string;
  message: string;
  text: string;
}

interface DomainEdit {
  action: string;
  part: "precondition" | "add" | "delete";
  change: "add" | "remove";
  atom: string;
}

interface Repair {
  add: string[];
  remove: string[];
  edits: DomainEdit[];
  plan: string[];
}

interface Explanation {
  conflicting_goals: string[];
  causes: {
    depth: number;
    condition: string;
    reason: string;
    file: string | null;
    line: number | null;
  }[];
  repairs: Repair[];
}

interface Decomposition {
  made: number;
  branches: {
    depth: number;
    task: string;
    method: string | null;
    is_done: boolean;
    is_ready: boolean;
  }[];
  choices: string[];
  facts: string[];
  is_goal: boolean;
}

interface PlanReport {
  caveats: string[];
  policy?: string[];
  goal_probability?: { value: number };
  expected_cost?: { value: number };
  reasons?: { step: number; agent: string; goal: string }[];
  missing_motives?: { agent: string; action: string; add: string }[];
  is_story: boolean;
  picture: string | null;
  status: string;
  cost: number | null;
  plan: string[] | null;
  explanation: Explanation | null;
}

interface Diagnosis {
  hint: "unreachable" | "unknown" | { plan?: string[]; gamble?: string[] };
  explanation: Explanation | null;
}

interface TestResult {
  name: string;
  status: "passed" | "failed" | "unknown";
  reason: string | null;
  counterexample: string[] | null;
  problem: string | null;
  file: string;
  line: number;
}

interface Legend {
  text: string;
  kinds: { mark: string; name: string; is_solid: boolean; colour: string }[];
  floor: string;
  start: string | null;
}

interface TilePlay {
  text: string;
  player: [number, number] | null;
  steps: string[];
  choices: string[];
  values: [fluent: string, value: number][];
  goal: [part: string, holds: boolean][];
  is_goal: boolean;
}

interface QuestEvent {
  type: string;
  quest: string;
  goal: string;
  events?: string[];
  cause?: string | null;
  reason?: string;
  text?: string;
  character?: string;
  action?: string;
}

interface Story {
  outline: { name: string; goals: string[]; parts: number[] }[];
  root: number;
  open: { quest: string; goal: string | null; plan: string[] }[];
  status: string;
  objective: { action: string; text: string } | null;
  ending: [goal: string, text: string] | null;
  mishaps: [action: string, text: string][];
  scores: Record<string, number>;
  log: { input: string; events: QuestEvent[] }[];
  refusal: string | null;
}

interface DeadEnd {
  quests: string[];
  causes: string[];
  stranded_by?: QuestEvent;
  story: { scores: Record<string, number>; inputs: object[] };
}

interface QuestCheck {
  dead_ends: DeadEnd[];
  risks: DeadEnd[];
  endings: { quest: string; goal: string; reachable: boolean }[];
  outcomes: QuestCheck["endings"];
  coverage: { complete: boolean; states: number };
}

interface Frame {
  sprites: { kind: string; corner: [number, number]; size: [number, number] }[];
  facing: [number, number];
  ticks: number;
  outcome: string;
  counts: [string, number][];
}

interface Trouble {
  tile: [number, number];
  weight: number;
  words: string;
}

type Listing = Record<
  "spaces" | "libraries" | "zelda" | "platformer",
  string[]
>;

interface Catalogue {
  folder: string | null;
  worlds: {
    domain: string;
    problem: string;
    personas: string | null;
    is_hierarchy: boolean;
  }[];
  tiles: { domain: string; problem: string; is_bundled: boolean }[];
  unopened: { file: string; why: string }[];
  own: Listing;
  bundled: Listing;
  agents: string[];
  studies: string[];
}

/** All that a view needs to be shown again. It is the page's address. */
interface Place {
  view?: string;
  domain?: string;
  problem?: string;
  personas?: string;
  /** A persona file to play in place of the world's own. */
  fitted?: string;
  space?: string;
  genome?: string;
  repair?: { add: string[]; remove: string[] };
  steps?: string[];
  at?: number;
  persona?: string;
  library?: string;
  scores?: Record<string, number>;
  inputs?: object[];
  game?: "zelda" | "platformer";
  level?: string;
  mode?: string;
  who?: string;
  source?: string;
  /** A tile map as it is painted. It is in no address. */
  map?: string;
  seed?: number;
  /** What a studio on another port hands over. */
  drafts?: [string, string][];
}

/** What a view is given. `signal` ends when the view is replaced or its work is cancelled. */
interface Visit {
  place: Place;
  signal: AbortSignal;
  catalogue: Catalogue;
  isTiles: boolean;
}

/** How a game's or a space's tiles look, and what they are called by their marks. */
interface Art {
  tile: number;
  brushes: Record<string, string>;
  blank: string;
  solid: string;
  start: string | null;
  draw(pen: CanvasRenderingContext2D, rows: string[], scale: number): void;
}

/** A level as it is painted. */
interface Level {
  game: "zelda" | "platformer";
  text: string;
}
