// The trade-off curve, and the moves of the cut-off along it.

import { batch, computed, signal } from "@preact/signals";
import { replaceText, text } from "../editor/view";
import { call, Failure } from "../server/call";
import { FollowingJob } from "../server/following";
import { file } from "../state/document";
import { reading, table, tableStamp } from "../state/folder";
import { stored } from "../state/stored";
import { soundWork, type Work } from "../state/work";

type Interval = [number, number] | null;

export interface StrategyRow {
  cutoff: number;
  approved: number;
  approval_rate: number;
  bad_rate: number | null;
  bad_rate_interval: Interval;
  expected_loss: number | null;
  profit: number | null;
  profit_interval: Interval;
}

export interface Strategy {
  output: string;
  approve_if: "<" | "<=" | ">" | ">=";
  basis: "outcomes" | "model" | null;
  target: string | null;
  rows: number;
  unscored: number;
  knocked_out: number;
  overrides: number;
  table: StrategyRow[];
  today: StrategyRow | null;
  chosen: StrategyRow | null;
  warnings: string[];
}

export const settings = stored("cutoff", () => [file.value, table.value], {
  gain: null as string | null,
  loss: null as string | null,
  weight: null as string | null,
  output: null as string | null,
  outcomes: true,
  bad: [] as string[],
  good: [] as string[],
});

/** All but the text that a curve's figures depend on. */
const basis = computed(() =>
  JSON.stringify([file.value, table.value, tableStamp.value, reading.value, settings.value]),
);

const lastMoves = signal({ basis: "", start: "", made: new Map<string, StrategyRow>() });

/**
 * The texts that moves have made from `start`, each with its figures. Every move is made from
 * `start`, so the curve holds still, and a band that one move closes the next can open again.
 */
const moves = computed(() =>
  lastMoves.value.basis === basis.value
    ? lastMoves.value
    : { start: "", made: new Map<string, StrategyRow>() },
);

/** Where the handle is, while it is ahead of the text. */
export const held = signal<StrategyRow | null>(null);
/** What the library says of the cut-off that made a text. */
const said = signal({ text: "", warnings: [] as string[] });
export const warnings = computed(() => (said.value.text === text.value ? said.value.warnings : []));

type Ask = Work & { goal: object };

export const curving = new FollowingJob<Strategy, Ask>("strategy", () => {
  const work = soundWork.value;
  if (!work || !table.value) return null;
  const { gain, loss, ...rest } = settings.value;
  const { start, made } = moves.value;
  return {
    ...work,
    text: made.has(work.text) ? start : work.text,
    stamps: [tableStamp.value], // saving changes nothing here
    goal: gain && loss ? settings.value : rest,
  };
});

export const curve = computed(() => {
  const last = curving.last.value;
  return last?.asked.file === file.value && last.asked.table === table.value ? last : null;
});

/** Whether the curve is that of the text in the editor, and so may be moved along. */
export const isCurrent = computed(() => {
  const start = curving.current.value?.asked.text;
  const { made } = moves.value;
  return text.value === start || (moves.value.start === start && made.has(text.value));
});

/** The row of the cut-off in the text, or of the handle while that is being moved. */
export const position = computed(() => {
  const last = curve.value;
  const isMoved = moves.value.start === last?.asked.text;
  const made = isMoved ? moves.value.made.get(text.value) : null;
  return held.value ?? made ?? last?.value.today ?? null;
});

/** Writes the row's cut-off into the text, as one step to undo. */
export async function moveTo(row: StrategyRow, warnings?: string[]) {
  const [last, name] = [curve.value, file.value];
  if (!last) return;
  const start = last.asked.text;
  held.value = row;
  try {
    const ask = { file: name, text: start, cutoff: row.cutoff, output: settings.value.output };
    const isToday = row.cutoff === last.value.today?.cutoff;
    const moved = isToday ? start : await call<string>("move-cutoff", ask);
    if (held.value !== row) return; // a later move has taken over
    if (!isCurrent.value || curve.value !== last) {
      throw new Failure("The text changed at the same moment, so this was not done. Try again.");
    }
    batch(() => {
      const made = new Map(moves.value.start === start ? moves.value.made : []);
      lastMoves.value = { basis: basis.value, start, made: made.set(moved, row) };
      said.value = { text: moved, warnings: warnings ?? [] };
      replaceText(moved);
    });
    // A move that changes a second rule may have closed a band, which the library can tell.
    if (!warnings && last.value.today && newLines(start, moved).length > 1) {
      chosenFor(last.asked, { at: row.cutoff }).then(({ warnings }) => {
        if (text.value === moved) said.value = { text: moved, warnings };
      });
    }
  } finally {
    if (held.value === row) held.value = null;
  }
}

/** Moves to the cut-off that the library finds for a figure, such as `{ approve: 0.7 }`. */
export async function aimFor(goal: object) {
  const last = curve.value;
  if (!last) return;
  const { chosen, warnings } = await chosenFor(last.asked, goal);
  if (chosen && curve.value === last) await moveTo(chosen, warnings);
}

function chosenFor(ask: Ask, goal: object) {
  return call<Strategy>("choose-cutoff", { ...ask, goal: { ...ask.goal, ...goal } });
}

export function newLines(before: string, after: string) {
  const old = new Set(before.split("\n"));
  return after.split("\n").filter((line) => !old.has(line));
}
