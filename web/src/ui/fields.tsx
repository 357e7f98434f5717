// Labelled controls.

import type { ComponentChildren } from "preact";
import { report } from "../state/notices";

interface Labelled {
  label: string;
  hint?: string;
}

export function Field({ label, hint, children }: Labelled & { children: ComponentChildren }) {
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: the control is among the children
    <label class="field">
      <span>{label}</span>
      {children}
      {hint && <small>{hint}</small>}
    </label>
  );
}

interface Valued {
  value: string;
  onChange: (value: string) => void;
}

type TextProps = Labelled & Valued & { placeholder?: string; required?: boolean };

export function TextField({ label, hint, onChange, ...rest }: TextProps) {
  return (
    <Field label={label} hint={hint}>
      <input
        {...rest}
        autocomplete="off"
        onInput={(event) => onChange(event.currentTarget.value)}
      />
    </Field>
  );
}

/** A value that is its own label, or a value and its label. */
export type Option = string | readonly [value: string, label: string];

type SelectProps = Valued & { options: readonly Option[]; label?: string };

/** Outside a `Field`, give it a `label` for screen readers. */
export function Select({ options, value, onChange, label }: SelectProps) {
  // A choice that fails changes no state, so nothing else would put the old value back on show.
  async function choose(select: HTMLSelectElement) {
    try {
      await onChange(select.value);
    } catch (error) {
      select.value = value;
      report(error);
    }
  }
  return (
    <select aria-label={label} value={value} onChange={(event) => choose(event.currentTarget)}>
      {options.map((option) => {
        const [key, words] = typeof option === "string" ? [option, option] : option;
        return (
          <option key={key} value={key}>
            {words}
          </option>
        );
      })}
    </select>
  );
}

export function SelectField({ hint, ...rest }: Labelled & SelectProps) {
  return (
    <Field label={rest.label} hint={hint}>
      <Select {...rest} />
    </Field>
  );
}
