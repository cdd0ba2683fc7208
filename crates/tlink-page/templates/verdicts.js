// The reviewer's verdicts: in the browser's storage, and as a CSV.

const COLUMNS = ["patient", "concept", "verdict", "first", "tlink_first", "stratum", "weight"];
const VERDICTS = { accepted: "accepted", corrected: "corrected", never: "never happened", unsure: "cannot tell" };

/** A year, a month or a day in ISO form, or null if the text is none of these. */
function isoPeriod(text) {
  const [, year, month, day] = /^(\d{4})(?:[-/.](\d\d?)(?:[-/.](\d\d?))?)?$/.exec(text.trim()) ?? [];
  const iso = [year, month, day].filter(Boolean).map((part) => part.padStart(2, "0")).join("-");
  return year && new Date(Date.UTC(year, (month ?? 1) - 1, day ?? 1)).toISOString().startsWith(iso) ? iso : null;
}

/** The rows of a CSV as this page or a spreadsheet saves it. */
function parseCsv(text) {
  const separator = /[,;\t]/.exec(text)?.[0] ?? ",";
  const cells = new RegExp(`(?:"((?:[^"]|"")*)"|([^${separator}\\r\\n]*))(${separator}|\\r\\n?|\\n|$)`, "gy");
  const rows = [[]];
  for (const [, quoted, plain, end] of text.matchAll(cells)) {
    rows.at(-1).push((quoted?.replaceAll('""', '"') ?? plain).trim().replace(/^'(?=[\s=+\-@'])/, ""));
    if (end !== separator) rows.push([]);
  }
  return rows;
}

class Verdicts {
  /** By each question's place: its `verdict`, and any `first` that the reviewer typed. */
  given = {};
  /** Whether they outlive a reload. */
  isStored = true;

  constructor({ key, questions }) {
    Object.assign(this, { key: `tlink-review-${key}`, questions });
    this.withStorage((storage) => (this.given = JSON.parse(storage.getItem(this.key)) ?? {}));
  }

  withStorage(use) {
    try {
      use(localStorage);
    } catch {
      this.isStored = false;
    }
  }

  /** Keeps what another tab has stored meanwhile. */
  add(verdicts) {
    this.withStorage((storage) => Object.assign(this.given, JSON.parse(storage.getItem(this.key))));
    Object.assign(this.given, verdicts);
    this.withStorage((storage) => storage.setItem(this.key, JSON.stringify(this.given)));
  }

  /** Every question has a row, so that those not yet reviewed still count in the weights. */
  toCsv() {
    const cell = (value) => `"${`${value ?? ""}`.replace(/^(?=[\t\r\n]|\s*[=+\-@])/, "'").replaceAll('"', '""')}"`;
    const rows = this.questions.map(({ patient, concept, first, stratum, weight }, at) => {
      const own = this.given[at] ?? {};
      return [patient, concept, own.verdict, own.verdict === "accepted" ? first : own.first, first, stratum, weight];
    });
    return [COLUMNS, ...rows].map((row) => `${row.map(cell).join(",")}\r\n`).join("");
  }

  /** Takes all the verdicts of a file and gives their number, or takes none and throws an error that names the row. */
  load(text) {
    const rows = parseCsv(text);
    const start = rows.findIndex((row) => COLUMNS.slice(0, 4).every((name) => row.some((own) => own.toLowerCase() === name)));
    if (start < 0) throw new Error("it has no header with patient, concept, verdict and first");
    const header = rows[start].map((name) => name.toLowerCase());
    const places = new Map(this.questions.map(({ patient, concept }, at) => [JSON.stringify([patient, concept]), at]));
    const loaded = {};
    rows.forEach((row, line) => {
      const [patient, concept, said, typed] = COLUMNS.map((name) => row[header.indexOf(name)] ?? "");
      if (line <= start || !said) return;
      const [at, verdict, first] = [places.get(JSON.stringify([patient, concept])), said.toLowerCase(), isoPeriod(typed)];
      if (at === undefined) throw new Error(`row ${line + 1} is not in this sample`);
      if (!Object.hasOwn(VERDICTS, verdict)) throw new Error(`row ${line + 1} has an unknown verdict`);
      if (verdict === "corrected" && typed && !first) throw new Error(`the date in row ${line + 1} is not as 2024-03-15`);
      loaded[at] = verdict === "corrected" ? { verdict, first } : { verdict };
    });
    this.add(loaded);
    return Object.keys(loaded).length;
  }
}
