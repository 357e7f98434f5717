// The applicant in the form, and what the rules make of them.

import { batch, computed, signal } from "@preact/signals";
import { call } from "../server/call";
import { query } from "../server/query";
import { contents } from "../state/contents";
import { file } from "../state/document";
import { reading, table } from "../state/folder";
import { show } from "../state/screen";
import { soundWork } from "../state/work";

interface Shown {
  name: string;
  label: string;
  value: number | string | null;
  shown: string;
  state: string;
  treatment: string;
  grades: { term: string; grade: number | null; words: string }[];
}

export interface Result extends Shown {
  formula: string | null;
  base: number | null;
  unfired: number;
  rules: {
    line: number;
    condition: string;
    concludes: number | string | null;
    strength: number;
    contribution: number | null;
    role: string | null;
    phase: { lag: number; counts: "for" | "against" | "silent" } | null;
  }[];
}

export interface Change {
  input: string;
  label: string;
  direction: "raise" | "lower" | "set";
  value: number | string;
  shown: string;
  now: string;
  result: string;
}

export interface Explanation {
  note: string;
  scored: boolean;
  inputs: Shown[];
  lets: Shown[];
  outputs: Result[];
  reasons: string[];
  reason_codes: (string | null)[];
  no_reasons: string | null;
  decision: string | null;
  changes: Change[] | null;
}

interface ResultChart {
  name: string;
  title: string;
  notes: string[];
  svg: string;
}

/** What is typed for each input, by name. */
export const cells = signal<Record<string, string>>({});
/** The table's row that the form was filled from, and its cells as they were. */
export const origin = signal<{ row: number; cells: Record<string, string> } | null>(null);

export const inputs = computed(
  () => contents.value.value?.variables.filter(({ role }) => role === "input") ?? [],
);

export const applicant = computed(() =>
  Object.fromEntries(inputs.value.map(({ name }) => [name, cells.value[name] ?? ""])),
);

export function setCell(name: string, cell: string) {
  cells.value = { ...cells.value, [name]: cell };
}

export function clearForm() {
  batch(() => {
    cells.value = {};
    origin.value = null;
  });
}

file.subscribe(clearForm);
table.subscribe(() => {
  origin.value = null;
});

/** Goes to the Try screen with a row of the table, of which the first is 1. */
export async function tryRow(row: number) {
  await fillFromRow(row);
  show("try");
}

/** A row that arrives after the user has typed, or asked for another, is dropped. */
export async function fillFromRow(row: number) {
  const before = { ...cells.value };
  cells.value = before;
  const found = await call<Record<string, string>>("applicant", { ...soundWork.value, row });
  if (cells.value !== before) return;
  batch(() => {
    cells.value = found;
    origin.value = { row, cells: found };
  });
}

export const explanation = query<Explanation>("explain", () => {
  const asked = contents.value.asked;
  return asked
    ? { ...asked, table: table.value, reading: reading.value, applicant: applicant.value }
    : null;
});

/** These take longer to draw, so they wait for the explanation. */
export const charts = query<ResultChart[]>("explain-charts", () => explanation.value.asked ?? null);

/** Whether an input in this state leaves the applicant unscored. */
export const stops = (state: string) => !["ok", "skipped", "filled", "clamped"].includes(state);
