// What the server sends (docs/openapi.yaml), and what the dashboard's modules pass to each other.

// Debian ships these two libraries without their types.
declare const L: any;
declare const Chart: any;

type Scalar = string | number | boolean | null;
type Point = [x: number, y: number];

interface About {
  version: string;
  'max-ttl': number;
  overrides: boolean;
  'has-token': boolean;
  'may-change': boolean;
  upstream: { element: string; properties: Record<string, string | null> }[];
  tiles: string;
  'tiles-credit': string;
  history: boolean;
  timezone: string;
}

interface Source {
  source: string;
  time: number;
  value: number | null;
  status: string;
  since: number;
  'silent-at': number;
  picture: number | null;
  [attribute: string]: Scalar;
}

interface Road {
  width: number;
  cells: number[];
  carriageways?: string;
}

interface SourceDetail {
  source: string;
  zones?: string;
  distances?: Scalar;
  road?: Road;
  readings: { time: number; value: number | null }[];
}

interface Row {
  source: string;
  value: number;
  [attribute: string]: Scalar;
}

type Overrides = Record<string, Scalar>;

/** An entry of /api/cameras. */
interface Tuning {
  id: string;
  listed?: Overrides;
  overrides: Overrides;
}

interface Zone {
  name: string;
  corners: Point[];
  /** The metres along its four sides, as they were typed. */
  distances?: string[];
}

interface HistoryRow {
  source: string;
  time: number;
  value: number | null;
  count: number;
}

interface Jam {
  id: string;
  source: string;
  name: string | null;
  began: number;
  ended: number | null;
  duration: number;
  peak: number | null;
  carriageway?: string;
}

/** A row of /api/report. */
interface Place {
  source: string;
  name: string | null;
  value: number | null;
  jams: number;
  duration: number;
  uptime: number;
}

interface State {
  id: string;
  word: string;
  colour: string;
  /** An SVG path in a square of 16. */
  shape: string;
  /** Higher is more pressing. */
  rank: number;
}

/** A source that has no zones, or all the zones of one camera. */
interface Camera {
  id: string;
  name: string;
  position: [lat: number, lon: number] | null;
  sources: Source[];
  /** The most congested of `sources`, whose state is the camera's. */
  lead: Source;
  state: State;
}

interface Part<Item> {
  node: Element;
  show(item: Item): void;
}

interface Page {
  title: string;
  node: HTMLElement;
  /** Called once `node` is in the document, and then with each poll. */
  update(): void;
  close?(): void;
}
