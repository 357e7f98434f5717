// The answer: the results, the reasons, and what would change the decision.

import { change } from "../editor/change";
import { contents } from "../state/contents";
import { reading, table } from "../state/folder";
import { notify } from "../state/notices";
import { stale } from "../state/work";
import { sentences } from "../ui/FailureMessage";
import { asTyped } from "../ui/numbers";
import {
  applicant,
  type Change,
  type Explanation,
  inputs,
  origin,
  setCell,
  stops,
} from "./applicant";

const MOST_REASONS = 5;
const MOST_LARGE = 5;
const VERBS = { raise: "rose", lower: "fell", set: "changed" };

export function Verdict({ found }: { found: Explanation }) {
  const decision = found.outputs.find(({ name }) => name === found.decision);
  const others = found.outputs.filter((output) => output !== decision);
  return (
    <>
      <section class="card row" aria-label="Result" aria-live="polite">
        {found.scored ? (
          <div class={`row wrap grow results ${others.length > MOST_LARGE ? "many" : ""}`}>
            {[...(decision ? [decision] : []), ...others].map((output) => (
              <div
                key={output.name}
                class={output === decision ? tone(output.name, output.value) : ""}
              >
                <span>{output.label}</span>
                <b>{output.shown || "no result"}</b>
              </div>
            ))}
          </div>
        ) : (
          <div class="grow">
            <h2 class="bad">Not scored</h2>
            {faults(found).map((words) => (
              <p key={words}>{words}</p>
            ))}
          </div>
        )}
        <button
          type="button"
          disabled={stale.value}
          title="Writes this applicant's values, and their result, into the rule file"
          onClick={() => keepAsTest(found)}
        >
          Keep as a test
        </button>
      </section>
      {found.scored && (
        <div class="columns" style={{ "--least": "22em" }}>
          <Reasons found={found} />
          {found.changes && <Changes changes={found.changes} />}
        </div>
      )}
    </>
  );
}

/** A decision's values run from the best to the worst. */
function tone(name: string, value: unknown) {
  const values = contents.value.value?.variables.find((each) => each.name === name)?.values ?? [];
  return `decision ${value === values[0] ? "good" : value === values.at(-1) ? "bad" : "warn"}`;
}

function faults({ inputs, lets, note }: Explanation): string[] {
  const named = [...inputs, ...lets].filter(({ state, treatment }) => treatment && stops(state));
  return named.length
    ? named.map(({ label, treatment }) => `${label}: ${treatment}.`)
    : [sentences(note)];
}

async function keepAsTest({ outputs, decision, scored }: Explanation) {
  const main = outputs.find(({ name }) => name === decision) ?? outputs[0];
  const isRow =
    origin.value && JSON.stringify(origin.value.cells) === JSON.stringify(applicant.value);
  const who = isRow ? `row ${origin.value?.row}` : "a case";
  const name =
    scored && main ? `${who} whose ${main.label} is ${main.shown}` : `${who} that is not scored`;
  await change("add-test", {
    table: table.value,
    reading: reading.value,
    applicant: applicant.value,
    name,
  });
  notify("Kept as a test at the end of the rule file, with this applicant's values.");
}

function Reasons({ found: { reasons, reason_codes, no_reasons } }: { found: Explanation }) {
  return (
    <section class="card stack">
      <h2>What counted against</h2>
      {reasons.length === 0 && (
        <p class="quiet">{no_reasons ? sentences(no_reasons) : "Nothing did."}</p>
      )}
      {reasons.length > 0 && (
        <ol class="reasons">
          {reasons.slice(0, MOST_REASONS).map((reason, place) => (
            <li key={reason}>
              {reason} {reason_codes[place] && <span class="badge">{reason_codes[place]}</span>}
            </li>
          ))}
        </ol>
      )}
    </section>
  );
}

function Changes({ changes }: { changes: Change[] }) {
  const inputOf = ({ input }: Change) => inputs.value.find(({ name }) => name === input);
  function tryIt(each: Change) {
    const [{ input, value }, percent] = [each, inputOf(each)?.percent];
    setCell(
      input,
      typeof value === "string" ? value : asTyped(value, percent) + (percent ? "%" : ""),
    );
  }
  return (
    <section class="card stack">
      <h2>What would change it</h2>
      {changes.length === 0 && <p class="quiet">No one input was found that is enough alone.</p>}
      <div class="stack tight">
        {changes.map((each) => (
          <div class="row" key={`${each.input} ${each.result} ${each.shown}`}>
            <p class="grow">
              <b>{each.result}</b> if {each.label} {VERBS[each.direction]} from {each.now} to{" "}
              {each.shown}
            </p>
            {!inputOf(each)?.scaled && (
              <button type="button" class="link" onClick={() => tryIt(each)}>
                Try it
              </button>
            )}
          </div>
        ))}
      </div>
    </section>
  );
}
