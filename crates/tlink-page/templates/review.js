// One answer at a time, with its mentions and its patient's notes.

const sample = JSON.parse(byId("sample").textContent);
const verdicts = new Verdicts(sample);
const MOST_FOUND = 200;
const state = { at: 0, entries: [], entry: null, note: 0 };

const question = () => sample.questions[state.at];
const chart = () => sample.charts[question().chart];
const say = (words) => (byId("message").textContent = words);

/** The concept's mentions or, during a search, its matches. */
function entriesOf({ concept, source }) {
  const pattern = searchPattern(byId("search").value);
  const found = (note) =>
    Array.from(note.text.matchAll(new RegExp(pattern, "giu")), ({ index, 0: words }) => ({
      span: [index, index + words.length],
      sentence: [Math.max(0, index - 80), index + words.length + 80],
    }));
  const entries = chart().flatMap((note) =>
    (pattern ? found(note) : note.mentions.filter((mention) => mention.concepts.includes(concept))).map((own) => ({
      ...own,
      note,
      spans: [own.span],
      isSource: source?.[0] === note.id && source[1] === own.offset,
    })),
  );
  return pattern ? entries.slice(0, MOST_FOUND) : entries;
}

function drawEntry(entry) {
  const { note, standing, date, isSource } = entry;
  const tags = [
    isSource && make("span.tag.term", question().first ? "gives the date" : "earliest mention"),
    standing && standing !== "happened" && make("span.tag", standing),
    date && standing === "happened" && make("span.tag", date),
  ];
  const source = make("small", `Note of ${note.date ?? "no date"} · `, make("bdi", note.id));
  const element = make("div", source, tags, make("p", make("bdi", excerpt(entry, entry.sentence, "b"))));
  return (entry.element = Object.assign(element, { onclick: () => showEntry(entry) }));
}

function showEntries() {
  state.entries = entriesOf(question());
  const none = byId("search").value.trim() ? "Nothing in this patient's notes matches." : "No term of this concept is in the notes. Read or search them for other words.";
  fill(byId("mentions"), state.entries.length ? state.entries.map(drawEntry) : [make("p.empty", none)]);
  showEntry(state.entries.find((entry) => entry.isSource) ?? state.entries[0]);
}

function showEntry(entry) {
  state.entry = entry;
  for (const own of state.entries) own.element.classList.toggle("current", own === entry);
  if (entry) bringIntoView(byId("mentions"), entry.element.offsetTop, entry.element.offsetHeight);
  showNote(entry ? chart().indexOf(entry.note) : 0);
}

function showNote(index) {
  const note = chart()[index];
  if (!note) return;
  byId("notes").selectedIndex = state.note = index;
  const parts = [];
  let begin = 0;
  for (const entry of state.entries.filter((own) => own.note === note).sort((a, b) => a.span[0] - b.span[0])) {
    const [from, to] = entry.span;
    if (from < begin) continue;
    const mark = make(`span.mark.term.happened${entry === state.entry ? ".chosen" : ""}`, note.text.slice(from, to));
    parts.push(note.text.slice(begin, from), Object.assign(mark, { onclick: () => showEntry(entry) }));
    begin = to;
  }
  const pane = fill(byId("text"), [parts, note.text.slice(begin)]);
  pane.scrollTop = (pane.querySelector(".chosen")?.offsetTop ?? 0) - pane.clientHeight / 3;
}

function showQuestion(at) {
  if (!sample.questions[at]) return;
  state.at = at;
  const { patient, concept, first, answer, basis, conflict, stratum } = question();
  const given = verdicts.given[at];
  const done = Object.keys(verdicts.given).length;
  byId("summary").textContent = `${done} of ${sample.questions.length} reviewed`;
  const option = (own, at) => new Option(`${verdicts.given[at] ? "✓" : "○"} ${at + 1}. ${own.concept} · ${own.patient}`);
  fill(byId("questions"), sample.questions.map(option)).selectedIndex = at;
  const nothing = stratum === "unmentioned" ? "tlink found no mention" : "tlink found mentions, but no date on which it happened";
  fill(byId("answer"), [
    make("p.source", "Patient ", make("bdi", patient), ` · ${count(chart().length, "note")}`),
    make("h2", make("bdi", concept)),
    make("p.verdict", first ? `First happened: ${answer}` : nothing),
    first && make("p.source", `Basis: ${basis}.`, conflict && " The notes disagree."),
    given && make("p", `Your verdict: ${VERDICTS[given.verdict]}`, given.first && `, ${given.first}`),
  ]);
  byId("accept-words").textContent = first ? "Accept" : "Accept: it did not happen";
  for (const name of Object.keys(VERDICTS)) byId(name).ariaPressed = given?.verdict === name;
  [byId("previous").disabled, byId("next").disabled] = [at === 0, at === sample.questions.length - 1];
  byId("correction").hidden = true;
  byId("search").value = "";
  fill(byId("notes"), chart().map((note) => new Option(`${note.date ?? "Undated"} · ${note.id}`)));
  showEntries();
  const unstored = verdicts.isStored ? "" : "This browser does not let the page store anything: save before you close it.";
  say(done === sample.questions.length ? "Every answer has a verdict. Press S to save them." : unstored);
}

/** The first question after this one that has no verdict, going round, or else this one. */
function nextOpen(after) {
  const open = [...sample.questions.keys()].filter((at) => !verdicts.given[at]);
  return open.find((at) => at > after) ?? open[0] ?? Math.max(after, 0);
}

function decide(verdict) {
  verdicts.add({ [state.at]: verdict });
  showQuestion(nextOpen(state.at));
}

for (const verdict of ["accepted", "never", "unsure"]) byId(verdict).onclick = () => decide({ verdict });
byId("corrected").onclick = () => {
  byId("correction").hidden = false;
  byId("date").value = verdicts.given[state.at]?.first ?? question().first ?? "";
  byId("date").focus();
  byId("date").select();
};
byId("date").onkeydown = ({ key, target }) => {
  if (key !== "Enter") return;
  if (target.value.trim() && !isoPeriod(target.value)) return say("Write the year first: 2024-03-15, 2024-03 or 2024.");
  target.blur();
  decide({ verdict: "corrected", first: isoPeriod(target.value) });
};
byId("save").onclick = () => {
  const href = URL.createObjectURL(new Blob(["\ufeff", verdicts.toCsv()], { type: "text/csv" }));
  Object.assign(make("a"), { href, download: "verdicts.csv" }).click();
};
byId("load").onclick = () => byId("file").click();
byId("file").onchange = async ({ target }) => {
  try {
    const loaded = verdicts.load(await target.files[0].text());
    showQuestion(nextOpen(-1));
    say(`Loaded ${count(loaded, "verdict")}.`);
  } catch (error) {
    say(`Nothing was loaded: ${error.message}.`);
  }
  target.value = "";
};
byId("questions").onchange = ({ target }) => showQuestion(target.selectedIndex);
byId("previous").onclick = () => showQuestion(state.at - 1);
byId("next").onclick = () => showQuestion(state.at + 1);
byId("notes").onchange = ({ target }) => showNote(target.selectedIndex);
byId("search").oninput = showEntries;

const stepEntry = (step) => showEntry(state.entries[state.entries.indexOf(state.entry) + step] ?? state.entry);
const KEYS = {
  a: () => byId("accepted").click(),
  c: () => byId("corrected").click(),
  n: () => byId("never").click(),
  u: () => byId("unsure").click(),
  s: () => byId("save").click(),
  "/": () => byId("search").select(),
  "[": () => showNote(state.note - 1),
  "]": () => showNote(state.note + 1),
  arrowleft: () => showQuestion(state.at - 1),
  arrowright: () => showQuestion(state.at + 1),
  arrowup: () => stepEntry(-1),
  arrowdown: () => stepEntry(1),
};

document.onkeydown = (event) => {
  const key = event.key.toLowerCase();
  if (event.target.matches("input")) {
    if (key === "escape" || (key === "enter" && event.target.id === "search")) event.target.blur();
    if (key === "escape") showQuestion(state.at);
    return;
  }
  const isChord = event.metaKey || ((event.ctrlKey || event.altKey) && !"[]".includes(key));
  const isNative = key.startsWith("arrow") && event.target.matches("select, #text");
  if (isChord || isNative || !Object.hasOwn(KEYS, key) || (event.repeat && "anu".includes(key))) return;
  event.preventDefault();
  KEYS[key]();
};

showQuestion(nextOpen(-1));
