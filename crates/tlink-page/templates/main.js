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
  view.open(entry, number);
}

function showIndex() {
  const patients = entries.filter((entry) => entry.hasPatient).length;
  const others = entries.length - patients;
  showHeader("Patients", [count(patients, "patient"), others && `${count(others, "note")} with no patient`], false);
  filterIndex();
}

function filterIndex() {
  const pattern = searchPattern(search.value);
  const rows = entries.flatMap((entry, number) => {
    if (pattern && ![entry, ...entry.concepts].some(({ name }) => pattern.test(name))) return [];
    const button = Object.assign(make("button.link", make("bdi", nameOf(entry))), { id: `entry-${number}` });
    const terms = entry.concepts.map(({ name }) => [make("span.tag.term", make("bdi", name)), " "]);
    const cells = [button, `${entry.notes}`, entry.written ?? "undated", `${entry.events}`, terms];
    const row = make(
      "tr",
      cells.map((cell) => make("td", cell)),
    );
    row.onclick = () => {
      showPatient(number);
      byId("name").focus();
      byId("back").onclick = () => {
        showIndex();
        byId(button.id).focus();
      };
    };
    return [row];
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
    if (isOnPatient()) {
      byId("rows").focus();
      view.tree.moveTo(view.tree.rows.find((row) => row.item));
    } else byId("patients").querySelector("button")?.focus();
  } else if (event.key === "/") search.select();
  else if (isOnPatient() && ["[", "]"].includes(event.key)) view.turnBy(event.key === "]" ? 1 : -1);
  else return;
  event.preventDefault();
};

window.onbeforeprint = () => isOnPatient() && fill(byId("printed"), view.printed());
window.onafterprint = () => fill(byId("printed"), []);

if (entries.length === 1) showPatient(0);
else showIndex();
