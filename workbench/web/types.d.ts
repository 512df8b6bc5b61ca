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
  status: string;
  cost: number | null;
  plan: string[] | null;
  explanation: Explanation | null;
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
  mishaps: string[];
  deviations: string[];
  story: { scores: Record<string, number>; inputs: object[] };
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
  share: number;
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
}

/** What a view is given. `signal` ends when the view is replaced or its work is cancelled. */
interface Visit {
  place: Place;
  signal: AbortSignal;
  catalogue: Catalogue;
}

/** A level as it is painted. */
interface Level {
  game: "zelda" | "platformer";
  text: string;
}
