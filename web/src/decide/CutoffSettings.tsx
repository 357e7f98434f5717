// What the curve rests on, and the amounts that turn it into profit.

import { useId, useState } from "preact/hooks";
import { ChooseOutcome } from "../effect/ChooseOutcome";
import { contents } from "../state/contents";
import { Check, ColumnField, More, NameField, tableColumns } from "../ui/choices";
import { Field } from "../ui/fields";
import { count, counted } from "../ui/format";
import { curve, curving, isCurrent, moveTo, type Strategy, settings } from "./strategy";

const numberOutputs = () =>
  (contents.value.value?.variables ?? [])
    .filter(({ role, type }) => role === "output" && type === "number")
    .map(({ name }) => name);

export function CutoffSettings() {
  const strategy = curve.value?.value;
  const { gain, loss, weight, output, outcomes } = settings.value;
  const best = gain && loss ? strategy?.chosen : null;
  return (
    <>
      {strategy && <Basis strategy={strategy} />}
      <h3>Profit</h3>
      <p class="quiet small">Give both, each as a number or a column.</p>
      <AmountField label="Gain on a good loan" name="gain" />
      <AmountField label="Loss on a bad loan" name="loss" />
      <button
        type="button"
        disabled={!best || !isCurrent.value}
        onClick={() => best && moveTo(best)}
      >
        Move to the most profit
      </button>
      <More title="More options" isNeeded={Boolean(curving.failure.value?.choices.length)}>
        <ColumnField
          label="Weight"
          hint="How much each row counts, if the table is a sample."
          value={weight}
          onChange={(weight) => settings.set({ weight })}
        />
        <NameField
          label="Output"
          hint="The number to cut."
          none="The main one"
          names={numberOutputs()}
          value={output}
          onChange={(output) => settings.set({ output })}
        />
        <OutcomesField label="Bad outcome" name="bad" />
        <OutcomesField label="Good outcome" name="good" />
        <Check
          label="Use the outcomes"
          checked={outcomes}
          onChange={(outcomes) => settings.set({ outcomes })}
        />
      </More>
    </>
  );
}

function Basis({ strategy }: { strategy: Strategy }) {
  const { basis, target, rows, unscored, knocked_out, overrides } = strategy;
  const [choosing, setChoosing] = useState(false);
  const fixed = [
    [unscored, "unscored, and never approved"],
    [knocked_out, "refused or referred by other rules"],
    [overrides, "approved by other rules"],
  ] as const;
  return (
    <div class="stack tight basis">
      <h2>{counted(rows, "applicant")}</h2>
      <p>
        {basis === "outcomes" && `Bad rates are those of the outcomes in ${target}.`}
        {basis === "model" && "Bad rates are predicted by the rules, and not measured."}
        {basis === null && "With no outcomes, there are no bad rates."}
      </p>
      {basis !== "outcomes" && settings.value.outcomes && (
        <p>
          <button type="button" class="link" onClick={() => setChoosing(true)}>
            Choose the outcome column
          </button>
        </p>
      )}
      {fixed.map(
        ([number, words]) =>
          number > 0 && (
            <p key={words} class="quiet small">
              Whatever the cut-off, {count(number)} {number === 1 ? "is" : "are"} {words}.
            </p>
          ),
      )}
      {choosing && <ChooseOutcome onClose={() => setChoosing(false)} />}
    </div>
  );
}

/** Which outcomes are bad or good, for a file that does not say, as when it predicts classes. */
function OutcomesField({ label, name }: { label: string; name: "bad" | "good" }) {
  const values = (typed: string) => typed.split(",").flatMap((value) => value.trim() || []);
  return (
    <Field label={label} hint="One value, or several with commas between.">
      <input
        aria-label={label}
        autocomplete="off"
        placeholder="As the rule file says"
        defaultValue={settings.value[name].join(", ")}
        onChange={(event) => settings.set({ [name]: values(event.currentTarget.value) })}
      />
    </Field>
  );
}

/** What is typed counts once it is entered. */
function AmountField({ label, name }: { label: string; name: "gain" | "loss" }) {
  const list = useId();
  return (
    <Field label={label}>
      <input
        aria-label={label}
        list={list}
        autocomplete="off"
        defaultValue={settings.value[name] ?? ""}
        onChange={(event) => settings.set({ [name]: event.currentTarget.value.trim() || null })}
      />
      <datalist id={list}>
        {[...tableColumns(), ...numberOutputs()].map((each) => (
          <option key={each} value={each} />
        ))}
      </datalist>
    </Field>
  );
}
