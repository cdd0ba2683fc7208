// The index of patients, the way between it and a patient, and the keys that work everywhere.

const entries = JSON.parse(byId("entries").textContent);
const view = new PatientView();
const search = byId("search");
const isOnPatient = () => !byId("patient").hidden;
const nameOf = (entry) => (entry.hasPatient ? entry.name : `Note ${entry.name}`);

function showHeader(name, summary, onPatient) {
  fill(byId("name"), [make("bdi", name)]);
  byId("summary").textContent = summary.filter(Boolean).join(" · ");
  byId("patient").hidden = !onPatient;
  byId("index").hidden = onPatient;
  byId("back").hidden = !onPatient || entries.length === 1;
  byId("confidence-filter").hidden = true;
  search.value = "";
}

function showPatient(number) {
  const entry = entries[number];
  const name = entry.hasPatient ? `Patient ${entry.name}` : nameOf(entry);
  showHeader(name, [count(entry.notes, "note"), entry.written, count(entry.events, "event")], true);
  view.open(number);
}

function showIndex() {
  const patients = entries.filter((entry) => entry.hasPatient).length;
  const others = entries.length - patients;
  showHeader("Patients", [count(patients, "patient"), others && `${count(others, "note")} with no patient`], false);
  const { query = "", top = 0, page = 0, left } = place;
  search.value = query;
  filterIndex();
  byId(`entry-${left}`)?.focus({ preventScroll: true });
  byId("index").scrollTop = top;
  if (page) scrollTo(0, page);
}

/** Where the reader is: a `patient` by number, or the index as they left it. It holds no name and no text of a note. */
let place = history.state ?? {};

function show() {
  if (entries.length === 1) showPatient(0);
  else if (entries[place.patient]) showPatient(place.patient);
  else showIndex();
}

/** A notebook's frame has no history of its own. */
function remember(method, state) {
  if (window === window.top) history[method]({ ...state, query: undefined }, "");
}

function openPatient(patient) {
  index = { query: search.value, top: byId("index").scrollTop, page: scrollY, left: patient };
  remember("replaceState", index);
  remember("pushState", (place = { patient }));
  show();
  byId("name").focus();
}

/** The index as it was left, with its search, which the browser is not given. */
let index = {};

window.onpopstate = ({ state }) => {
  place = state?.patient === undefined ? { ...state, query: index.query } : state;
  show();
};

byId("back").onclick = () => (window === window.top ? history.back() : window.onpopstate({ state: index }));

function filterIndex() {
  const pattern = searchPattern(search.value);
  const byName = new Intl.Collator("en", { numeric: true });
  const sorted = [...entries.entries()].sort(([, a], [, b]) => b.hasPatient - a.hasPatient || byName.compare(a.name, b.name));
  const rows = sorted.flatMap(([number, entry]) => {
    if (pattern && ![entry.name, ...entry.concepts].some((name) => pattern.test(name))) return [];
    const button = Object.assign(make("button.link", make("bdi", nameOf(entry))), { id: `entry-${number}` });
    const terms = entry.concepts.map((name) => [make("span.tag.term", make("bdi", name)), " "]);
    const cells = [button, `${entry.notes}`, entry.written ?? "undated", `${entry.events}`, terms];
    const row = make(
      "tr",
      cells.map((cell) => make("td", cell)),
    );
    return [Object.assign(row, { onclick: () => openPatient(number) })];
  });
  fill(byId("patients"), rows);
  byId("no-patients").textContent = rows.length ? "" : pattern ? "No patient or term matches." : "There are no notes.";
}

search.oninput = () => (isOnPatient() ? view.refilter() : filterIndex());

document.onkeydown = (event) => {
  // Some keyboards type a bracket with Alt, or with Ctrl and Alt together.
  if (event.metaKey || (event.ctrlKey && !event.altKey)) return;
  if (event.key === "Escape" && search.value) {
    search.value = "";
    search.oninput();
  } else if (event.target === search) {
    if (!["Enter", "ArrowDown"].includes(event.key)) return;
    if (isOnPatient()) view.goToFirstMatch();
    else byId("patients").querySelector("button")?.focus();
  } else if (event.key === "/") search.select();
  else if (isOnPatient() && ["[", "]"].includes(event.key)) view.turnBy(event.key === "]" ? 1 : -1);
  else return;
  event.preventDefault();
};

window.onbeforeprint = () => isOnPatient() && fill(byId("printed"), view.printed());
window.onafterprint = () => fill(byId("printed"), []);

show();
