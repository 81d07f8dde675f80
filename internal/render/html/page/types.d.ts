// What tsc needs to check the typed scripts: the parts of the document that they
// read, and the helpers that they take from the scripts without types.

type LifeKind = "growing" | "kept" | "result" | "scratch" | "op";
type ByLife = Record<LifeKind, number>;
/** A part of a bar: a kind, or the objects that have no life. */
type LifePart = LifeKind | "unknown";
type LifeSplit = Record<LifePart, number>;

interface Place { module: string; file: string; line: number }
interface Frame extends Place { function: string }
interface Diagnosis extends Frame { group: number; key: string; name: string; variant?: string; expr: string; type: string; cause: string }

interface Amount { objects: number; bytes: number }
interface Link { kind: string; name: string; type?: string }
interface Holder extends Amount { path: Link[] | null }
interface Alive extends Amount { holders?: Holder[] }
interface Reservation { size: number; allocs_ratio: number; bytes_ratio: number }

interface Sizes {
  unit: "bytes" | "elements" | "entries";
  samples: number;
  min: number;
  median: number;
  p90: number;
  max: number;
  reserve?: Reservation;
  reserve_max: Reservation;
}

interface Life {
  kind: LifeKind;
  shares: ByLife;
  byte_shares?: ByLife;
  max_alive: number;
  unused_share?: number;
  duplicate_share?: number;
  held_by?: string;
  holders?: Holder[];
  pinned_share?: number;
  retained_bytes_per_op?: number;
  sizes?: Sizes;
  at_end?: Alive;
  at_peak?: Alive;
}

interface GoroutineLeak { started_at: Frame; waits_at: Frame; state: string; count: number; stack_bytes: number; per_op?: number }

interface Lives {
  missing?: string;
  ops?: number;
  allocs_per_op: ByLife;
  bytes_per_op: ByLife;
  unknown_allocs_per_op: number;
  unknown_bytes_per_op: number;
  goroutines?: GoroutineLeak[];
  at_end?: Alive;
  at_peak?: Alive;
}

interface Site { diagnosis: Diagnosis; workload: Workload; count: number; bytes: number; steady: boolean; life?: Life }
interface Workload { id: string; label: string; sites: Site[]; lives?: Lives; retained_bytes_per_op?: number }
interface Measurement { side: "before" | "after"; workloads: Workload[]; diagnoses: Diagnosis[] }
interface Comparison { changes?: { sites: { key: string; old_key?: string }[] }[] }
interface SiteRow { diagnosis: Diagnosis; sites: Site[]; allocs: number }
interface Scope { m: Measurement; workloads: Workload[]; sites: Site[]; rows: SiteRow[] }
interface View { name: string; showsAll?: boolean }
interface FlameBox { samples: { site?: Site; value: number }[]; lives?: LifeSplit }
interface Column<Row> { title: string; hint?: string; value(row: Row): string | number; cell(row: Row): Content }

type Followed = Workload & { lives: Lives };
type LivedSite = Site & { life: Life };

type Content = Node | string | false | null | undefined | Content[];
type State = Record<string, string | undefined>;
type Fields = Record<string, string | number | undefined>;
type Attributes = Record<string, string | number | boolean | undefined | (() => void) | Record<string, string | number>>;

declare const doc: { before?: Measurement; after: Measurement; comparison?: Comparison };

declare function h(selector: string, first?: Attributes | Content, ...children: Content[]): HTMLElement;
declare function prose(text: string): Content;
declare function note(text: string | false): Content;
declare function tag(text: string, tone?: string): HTMLElement;
declare function tile(label: string, value: Content, detail?: Content): HTMLElement;
declare function empty(text: string): HTMLElement;
declare function twoLines(first: Content, ...second: Content[]): Content;
declare function choice(field: string, label: string, options: [string, string][], current: string): HTMLElement;
declare function workloadPicker(): HTMLElement;
declare function sidePicker(): Content;

declare function number(x: number): string;
declare function size(bytes: number): string;
declare function percent(share: number): string;
declare function plural(n: number, noun: string): string;
declare function shortName(name: string): string;

declare function sum<T>(items: T[], value: (item: T) => number): number;
declare function largestFirst<T>(items: T[], value: (item: T) => number): T[];
declare function groupBy<T, K>(items: T[], key: (item: T) => K): T[][];
declare function cached<K, V>(map: Map<K, V>, key: K, make: () => V): V;

declare function drawView(): void;
declare function currentScope(): Scope;
declare function scopeOf(m: Measurement, id?: string): Scope;
declare function lineAt(m: Measurement, place: Place): { text: string } | undefined;
declare function hasOps(w: Workload): boolean;
declare function perOp(w: Workload, total: number): number;
declare function siteLink(m: Measurement, diagnosis: Diagnosis, fields?: Fields): string;
declare function siteName(diagnosis: Diagnosis): string;
declare function briefWhere(place: Place): string;
declare function placeLink(m: Measurement, place: Place): HTMLElement;
