// One event's sentence, and the chain of evidence that placed it.

const VERDICTS = {
  planned: "Planned, and not known to have happened",
  negated: "Negated: did not happen, or was not found",
  hypothetical: "Hypothetical, and not known to have happened",
  other: "About someone other than the patient",
};

const capital = (words) => words[0].toUpperCase() + words.slice(1);
const scoreOf = ({ score }) => score !== undefined && [" ", make("span.score", `· confidence ${percent(score)}`)];

/** Each statement as a sentence, with where it comes from. */
function statementList(note, statements) {
  const name = (index) => {
    if (index === null) return ["the note's date", note.date && `, ${note.date}`];
    const item = note.items[index];
    if (item.standing) return [labelOf(item), item.standing !== "happened" && " ", standingTag(item)];
    return [make("bdi.mark.time", item.words), item.when && item.when !== item.words && `, ${item.when}`];
  };
  const source = ({ link, to }) => {
    if (link !== undefined) return "a link";
    return to === null ? "tense and context" : "the wording";
  };
  const sentence = (statement) => {
    const { from, verb, to, score } = statement;
    const basis = `from ${source(statement)}${score === undefined ? "" : `, ${percent(score)}`}`;
    // "The pain is going on" would say the opposite of a note that denies it.
    const isUnreal = verb === "is going on at" && note.items[from].standing !== "happened";
    return make(
      "li",
      name(from),
      ` ${isUnreal ? "refers to" : verb} `,
      name(to),
      " ",
      make("span.score", `(${basis})`),
    );
  };
  return make("ol", statements.map(sentence));
}

function verdict(event) {
  const { standing, when, place } = event;
  if (standing !== "happened")
    return make("p.verdict.apart", when ? `${capital(when)}, and not known to have happened` : VERDICTS[standing]);
  if (event.start) return make("p.verdict", capital(when), scoreOf(event));
  const words = place ? "Ordered, but not dated" : "Not placed: nothing in the note dates or orders it";
  return make("p.verdict.apart", words, when && ` (${when})`, scoreOf(event));
}

function hint() {
  const keys = (...names) => names.map((name) => [make("kbd", name), " "]);
  return make(
    "div.hint",
    make("p", "Choose an event, in the note or on the timeline, to see its sentence and what placed it."),
    make("p", keys("↑", "↓"), "move through the timeline, and ", keys("←", "→"), "close and open its rows."),
    make("p", "In the note, ", keys("←", "→"), "move between events. ", keys("[", "]"), "turn to another note."),
    make("p", keys("/"), "searches, and ", keys("Esc"), "clears the search."),
  );
}

function showEvidence(event) {
  const pane = byId("evidence");
  pane.scrollTop = 0;
  if (!event) return fill(pane, [hint()]);
  const { note, limits, conflicts = [], evidence = [] } = event;
  const told = new Set([...evidence, ...conflicts.flatMap((conflict) => conflict.evidence)].map((step) => step.link));
  const links = note.links.filter(
    ({ from, to, link }) => !told.has(link) && [from, to].some((i) => note.items[i] === event),
  );
  const source = [note.id, note.date ?? "undated note", event.section, ...(event.details ?? [])].filter(Boolean);
  const [start, end] = limits ?? [];
  fill(pane, [
    make(
      "h2",
      labelOf(event),
      event.concepts?.map((concept) => make("span.tag.term", make("bdi", concept))),
    ),
    verdict(event),
    event.reason && make("p.source", "Set apart by “", make("bdi", event.reason), "”."),
    event.pasted && make("p.source", "An earlier note has this sentence. It counts once, with that note's date."),
    start !== end && make("p.source", `Start: ${start ?? "unknown"}. End: ${end ?? "unknown"}.`),
    make("blockquote", excerpt(event, event.sentence, "mark")),
    make(
      "p.source",
      source.map((part, i) => [i > 0 && " · ", make("bdi", part)]),
    ),
    evidence.length > 0 && [
      make("h3", event.start ? "What placed it" : "The time that the note speaks of"),
      statementList(note, evidence),
    ],
    conflicts.map(({ claim, evidence }) =>
      make("div.conflicts", make("h3", "Conflict"), make("p", `${claim}.`), statementList(note, evidence)),
    ),
    links.length > 0 && [make("h3", evidence.length ? "Its other links" : "Its links"), statementList(note, links)],
  ]);
}
