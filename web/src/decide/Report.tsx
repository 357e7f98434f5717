// The validation report, and its figures as a workbook.

import { Job } from "../server/job";
import { file } from "../state/document";
import { folder, readingOf, table } from "../state/folder";
import { stored } from "../state/stored";
import { stale, work } from "../state/work";
import { ColumnField, FileField, including, NameField, tableColumns } from "../ui/choices";
import { DownloadStatus } from "../ui/DownloadStatus";
import { Icon } from "../ui/Icon";

type Name = string | null;

const chosen = stored("report", () => [file.value, table.value], {
  by: [] as string[],
  period: null as Name,
  weight: null as Name,
  baseline: null as Name,
  challenger: null as Name,
});

const jobs = [new Job<string[]>("download-report"), new Job<string[]>("download-figures")] as const;

function download(job: Job) {
  const { baseline, challenger, by, ...rest } = chosen.value;
  const validation = { ...rest, by: by.length ? by : null };
  for (const each of jobs) each.clear();
  job.start({
    ...work.value,
    validation,
    baseline,
    baseline_reading: readingOf(baseline),
    challenger,
  });
}

export function Report() {
  const isBarred = stale.value || jobs.some((job) => job.progress.value);
  return (
    <section class="card stack" aria-label="Validation report">
      <div>
        <h2>Validation report</h2>
        <p class="quiet">
          {table.value
            ? `One page for a committee: the rules in words, and how they do on ${table.value}.`
            : "One page with the rules in words. Choose a table to add how well they do."}
        </p>
      </div>
      {table.value && <Options />}
      <div class="row wrap">
        <button type="button" class="primary" disabled={isBarred} onClick={() => download(jobs[0])}>
          <Icon name="download" />
          Download the report
        </button>
        <button type="button" disabled={isBarred || !table.value} onClick={() => download(jobs[1])}>
          Its figures as a workbook
        </button>
      </div>
      <DownloadStatus job={jobs[0]} />
      <DownloadStatus job={jobs[1]} />
    </section>
  );
}

function Options() {
  const { by, period, weight, baseline, challenger } = chosen.value;
  return (
    <>
      <div class="stack tight">
        <NameField
          label="Fairness by"
          hint="Compare the groups in a column, such as sex or age."
          none={by.length ? "Add another column…" : "None"}
          names={tableColumns().filter((name) => !by.includes(name))}
          value={null}
          onChange={(name) => name && chosen.set({ by: including(by, name, true) })}
        />
        {by.length > 0 && (
          <div class="row wrap">
            {by.map((name) => (
              <button
                type="button"
                key={name}
                aria-label={`Remove ${name}`}
                onClick={() => chosen.set({ by: including(by, name, false) })}
              >
                {name}
                <Icon name="close" />
              </button>
            ))}
          </div>
        )}
      </div>
      <div class="columns">
        <ColumnField
          label="Period"
          hint="A date, to follow the figures over time."
          value={period}
          onChange={(period) => chosen.set({ period })}
        />
        <ColumnField
          label="Weight"
          hint="How much each row counts."
          value={weight}
          onChange={(weight) => chosen.set({ weight })}
        />
        <FileField
          label="Baseline"
          hint="An earlier table, to measure drift from."
          among={folder.value.tables}
          except={table.value}
          value={baseline}
          onChange={(baseline) => chosen.set({ baseline })}
        />
        <FileField
          label="Challenger"
          hint="Another rule file, to compare with."
          among={folder.value.rules}
          except={file.value}
          value={challenger}
          onChange={(challenger) => chosen.set({ challenger })}
        />
      </div>
    </>
  );
}
