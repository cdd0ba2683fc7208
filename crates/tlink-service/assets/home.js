// Sends the note to /extract, and draws the answer. Strings only ever become text nodes, so a note cannot become markup.
"use strict";

const EXAMPLE = {
  date: "2024-05-10",
  text: `She has had rectal bleeding since March 2024. No fever. Colonoscopy on 3 May showed a sigmoid mass. Warfarin was stopped on 28 April.
FAMILY HISTORY: Her mother had colon cancer.
PLAN: Sigmoid colectomy next week.`,
};
const STANDINGS = [
  ["happened", "Happened to the patient"],
  ["planned", "Planned or expected"],
  ["hypothetical", "Possible, conditional or general"],
  ["negated", "Denied or not found"],
  ["other-person", "About someone else"],
];
const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");

const byId = (id) => document.getElementById(id);

/** `make("span.tag", "drug")`. A child that is false, null or undefined is left out. */
function make(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.className = classes.join(" ");
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}

/** `3 May 2024`, `May 2024` or `2024`. */
function spoken(date) {
  const [, year, month, day] = /^(\d{4})-(\d\d)(?:-(\d\d))?$/.exec(date) ?? [];
  return year ? [day && Number(day), MONTHS[month - 1], year].filter(Boolean).join(" ") : date;
}

function range(earliest, latest) {
  if (earliest && latest) return earliest === latest ? spoken(latest) : `${spoken(earliest)} to ${spoken(latest)}`;
  if (earliest) return `${spoken(earliest)} or later`;
  return latest ? `by ${spoken(latest)}` : "not known";
}

function when({ date, anchor, days_earliest: fewest, days_latest: most }) {
  if (date) return spoken(date);
  if (!anchor) return "No date";
  return `Day ${fewest}${most === fewest ? "" : most ? ` to ${most}` : " or later"} from ${anchor}`;
}

/** The note's text with a mark for each entity, and each entity's mark. One that overlaps another shares its mark. */
function marked(text, entities) {
  // Offsets count code points, and JavaScript's strings do not.
  const [characters, parts, marks] = [Array.from(text), [], new Map()];
  const words = (begin, end) => characters.slice(begin, end).join("");
  const spans = entities.flatMap((entity) => entity.spans.map(([begin, end]) => ({ begin, end, entity })));
  let done = 0;
  for (const { begin, end, entity } of spans.sort((a, b) => a.begin - b.begin || b.end - a.end)) {
    if (begin >= done) {
      const look = entity.type === "TIMEX3" ? "time" : entity.dates.standing === "happened" ? "happened" : "apart";
      parts.push(words(done, begin), make(`mark.${look}`, words(begin, end)));
      done = end;
    }
    if (!marks.has(entity)) marks.set(entity, parts.at(-1));
  }
  return [make("span", parts, words(done)), marks];
}

function row(event, mark) {
  const { dates, properties } = event;
  const name = make("button.link", make("bdi", event.text));
  name.title = "Show in the note";
  name.addEventListener("click", () => {
    document.querySelector("mark.chosen")?.classList.remove("chosen");
    mark?.classList.add("chosen");
    mark?.scrollIntoView({ block: "nearest" });
  });
  const details = [
    ...[properties.Dose, properties.Result].map((detail) => detail && make("bdi", detail)),
    properties.Kind && make("span.tag", properties.Kind),
    ...[properties.Concept ?? []].flat().map((concept) => make("bdi.tag.term", concept)),
    dates.conflict === "true" && make("span.tag.conflict", "evidence conflicts"),
    dates.standing !== "happened" && properties.Reason && make("small", "because of “", make("bdi", properties.Reason), "”"),
  ];
  const what = [name, details.filter(Boolean).map((detail) => [" ", detail])];
  const cells = [when(dates), what, range(dates.start_earliest, dates.start_latest), range(dates.end_earliest, dates.end_latest)];
  return make("tr", cells.map((cell) => make("td", cell)));
}

/** Draws an annotated note, and gives a line that sums it up. */
function draw(note) {
  const isShown = ({ type, dates, properties }) => type === "EVENT" && dates && (properties.Kind !== "other" || properties.Concept);
  const key = (event) => event.dates.date ?? "none";
  const events = note.entities.filter(isShown).sort((a, b) => (key(a) > key(b)) - (key(a) < key(b)));
  const [text, marks] = marked(note.text, [...events, ...note.entities.filter((entity) => entity.type === "TIMEX3")]);
  const tables = STANDINGS.map(([standing, caption]) => {
    const rows = events.filter((event) => event.dates.standing === standing).map((event) => row(event, marks.get(event)));
    const headings = ["Date", "Event", "Started", "Ended"].map((heading) => Object.assign(make("th", heading), { scope: "col" }));
    return rows.length && make("table", make("caption", caption), make("thead", make("tr", headings)), make("tbody", rows));
  });
  byId("marked").replaceChildren(text);
  byId("tables").replaceChildren(make("div", tables));
  const advice = note.date ? "" : " Give the day on which the note was written, and words such as “yesterday” get dates too.";
  return `${events.length || "No"} event${events.length === 1 ? "" : "s"} found.${advice}`;
}

function say(status, error = "", hasResult = false) {
  byId("status").textContent = status;
  byId("error").textContent = error;
  byId("result").hidden = !hasResult;
}

let current;
let hasExampleDate = false;

byId("form").addEventListener("submit", async (event) => {
  event.preventDefault();
  // An earlier note's answer must not appear beside this one.
  current?.abort();
  const { signal } = (current = new AbortController());
  const token = byId("token").value.trim();
  const headers = { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) };
  const body = JSON.stringify({ id: "note", text: byId("text").value, date: byId("date").value || undefined });
  say("Reading the note…");
  try {
    const response = await fetch("extract", { method: "POST", headers, body, signal });
    const answer = await response.json();
    if (response.ok) say(draw(answer), "", true);
    else say("", response.status === 401 ? "The token is missing or wrong." : `The note was not read: ${answer.error}.`);
  } catch {
    if (!signal.aborted) say("", "The service did not answer. Check that it is still running.");
  }
});

byId("example").addEventListener("click", () => {
  [byId("text").value, byId("date").value, hasExampleDate] = [EXAMPLE.text, EXAMPLE.date, true];
  byId("form").requestSubmit();
});

// The example's date must not be taken for that of the note that replaces it.
byId("text").addEventListener("input", () => {
  if (hasExampleDate && !byId("text").value.includes(EXAMPLE.text.slice(0, 20))) [byId("date").value, hasExampleDate] = ["", false];
});
byId("date").addEventListener("input", () => (hasExampleDate = false));

byId("text").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) byId("form").requestSubmit();
});
