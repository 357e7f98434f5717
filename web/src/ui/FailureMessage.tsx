import { type Choice, type Failure, online } from "../server/call";
import { folder, matchingColumns, readAs, readingOf, table } from "../state/folder";
import { screen, show } from "../state/screen";
import { capitalised } from "./format";

const READING = ["sheet", "encoding", "separator", "header", "decimal", "dates", "columns"];

/** A failure as sentences. Where it asks how to read the table, each answer is a button. */
export function FailureMessage({ failure }: { failure: Failure | null | undefined }) {
  if (!failure || failure.kind === "Cancelled") return null;
  if (failure.kind === "Offline" && !online.value) return null; // a banner says it
  const asked = table.value
    ? failure.choices.filter(({ keyword }) => READING.includes(keyword))
    : [];
  // It may ask about another table than the chosen one, such as a report's baseline.
  const named = folder.value.tables.find(({ name }) => failure.message.startsWith(`${name} `));
  const about = named?.name ?? table.value;
  return (
    <div class={`message ${asked.length ? "warn" : "bad"}`} role="alert">
      <p>{failure.kind === "RuleFileError" ? MISTAKES : sentences(failure.message)}</p>
      {asked.filter(isAnswer).map((choice) => (
        <button type="button" key={choice.label} onClick={() => answer(choice, about)}>
          {choice.label}
        </button>
      ))}
      {asked.length > 0 && about === table.value && screen.value !== "start" && (
        <button type="button" onClick={() => show("start")}>
          See the table
        </button>
      )}
      {failure.kind === "LacksColumns" && (
        <button
          type="button"
          onClick={() => {
            matchingColumns.value = true;
          }}
        >
          Match the columns…
        </button>
      )}
      {failure.kind === "RuleFileError" && (
        <button type="button" onClick={() => show("edit")}>
          Go to Edit
        </button>
      )}
    </div>
  );
}

const MISTAKES = "The rule file has mistakes, which must be put right first.";

/** A sheet is named only as an example, and Start offers them all. */
const isAnswer = ({ keyword, value }: Choice) => value !== null && keyword !== "sheet";

function answer({ keyword, value }: Choice, name: string | null) {
  if (keyword !== "columns") readAs({ [keyword]: value }, name);
  else readAs({ columns: { ...readingOf(name).columns, ...Object(value) } }, name);
}

/** The library's messages are lines such as "no column ...\n  hint: choose ...". */
export function sentences(message: string): string {
  return message
    .replace(/\n\s*(hint|error): /g, (_, kind) => (kind === "hint" ? "\r" : "\n"))
    .replace(/[^\r\n]+/g, (line) => {
      const opened = /^[a-z-]+[ ,]/.test(line) ? capitalised(line) : line; // a file keeps its case
      return /[.?!:]$/.test(opened) ? opened : `${opened}.`;
    })
    .replaceAll("\r", " ")
    .replace(/\b([Aa])dd “/g, (_, first) => `${first === "A" ? "C" : "c"}hoose “`) // a control
    .replace(/`([^`\n]*)`/g, "‘$1’");
}
