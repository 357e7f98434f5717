// The folder's files, the chosen table, and how to read it.

import { computed, signal } from "@preact/signals";
import { call, keepToFolder } from "../server/call";

export interface Entry {
  name: string;
  stamp: string;
}

interface Listing {
  name: string;
  identity: string;
  rules: Entry[];
  tables: Entry[];
  models: Entry[];
}

export interface Reading {
  sheet?: string | null;
  encoding?: string | null;
  separator?: string | null;
  header?: boolean | null;
  decimal?: string | null;
  dates?: string | null;
  columns?: Record<string, string> | null;
}

export type Readings = Record<string, { stamp: string; reading: Reading }>;

export const folder = signal<Listing>({
  name: "",
  identity: "",
  rules: [],
  tables: [],
  models: [],
});
export const table = signal<string | null>(null);
export const readings = signal<Readings>({});

/** Whether the dialog that matches inputs with columns is open. */
export const matchingColumns = signal(false);

const stampOf = (name: string | null) =>
  folder.value.tables.find((entry) => entry.name === name)?.stamp ?? "";

export const tableStamp = computed(() => stampOf(table.value));

/** Answers about a table lapse when it changes, since they may no longer be true of it. */
export function readingOf(name: string | null): Reading {
  const kept = readings.value[name ?? ""];
  return kept?.stamp === stampOf(name) ? kept.reading : {};
}

export const reading = computed(() => readingOf(table.value));

export function readAs(change: Reading, name = table.value) {
  if (!name) return;
  const kept = { stamp: stampOf(name), reading: { ...readingOf(name), ...change } };
  readings.value = { ...readings.value, [name]: kept };
}

export async function refreshFolder() {
  const found = await call<Listing>("listing");
  keepToFolder(found.identity);
  if (JSON.stringify(found) !== JSON.stringify(folder.value)) folder.value = found;
}
