// Sorting a patient's events into lists, and each list into a tree of rows.

/** Only the first list has bars, so that nothing in the others can be taken for a dated fact. */
const LISTS = {
  timeline: { name: "Timeline" },
  unplaced: { name: "Not placed", about: "The notes report these, but give them no date and no order." },
  planned: { name: "Planned", about: "Planned or expected when the note was written. These may never have happened." },
  negated: { name: "Negated", about: "The notes say that these did not happen, or were not found." },
  hypothetical: {
    name: "Hypothetical",
    about: "Possible, suspected or spoken of in general. The notes do not say that these happened.",
  },
  other: { name: "Other people", about: "These concern someone other than the patient." },
};

function listOf(event) {
  if (event.standing !== "happened") return event.standing;
  return event.place ? "timeline" : "unplaced";
}

/** Reads a patient's notes from the page, and gives each event and time a key and the way back to its note. */
function readPatient(number) {
  const notes = JSON.parse(byId(`notes-${number}`).textContent);
  let key = 0;
  for (const note of notes) {
    note.key = `note-${key++}`;
    for (const item of note.items) {
      Object.assign(item, { note, key: `item-${key++}`, words: note.text.slice(...item.label) });
    }
    for (const cycle of note.contradictions) {
      const conflict = { claim: "These links cannot all be true", evidence: cycle.map((link) => note.links[link]) };
      const members = new Set(conflict.evidence.flatMap(({ from, to }) => [note.items[from], note.items[to]]));
      for (const item of members) (item.conflicts ??= []).push(conflict);
    }
    note.events = note.items.filter((item) => item.standing);
  }
  const episodes = JSON.parse(byId(`episodes-${number}`).textContent);
  for (const episode of episodes) {
    episode.key = `episode-${key++}`;
    episode.mentions = episode.mentions.map(([note, item]) => notes[note].items[item]);
  }
  return { notes, events: notes.flatMap((note) => note.events), episodes };
}

const isConfident = (score, filter) => (score ?? 1) >= filter.threshold - 1e-6;

function passes(event, filter) {
  const matches = (text) => filter.pattern.test(text);
  return isConfident(event.score, filter) && (!filter.pattern || matches(event.words) || event.concepts?.some(matches));
}

/** The first and last days that are stated for an event. An open end reaches no further than these. */
function reach(event) {
  const days = [...event.start, ...event.end].filter((day) => day !== null);
  return [Math.min(...days), Math.max(...days)];
}

function likelyStart(event) {
  const [earliest, latest] = event.start;
  return earliest === null || latest === null ? reach(event)[0] : (earliest + latest) / 2;
}

const touches = ([first, last], period) => !period || (first < period.to && period.from <= last);

/** The rows of items that no other among them contains, with the rest inside. */
function nest(items, filter) {
  const rows = new Map(items.map((item) => [item, { key: item.key, item, children: [], open: true }]));
  const roots = [];
  for (const [item, row] of rows) {
    const container = item.inside && isConfident(item.inside.score, filter) && item.note.items[item.inside.item];
    (rows.get(container)?.children ?? roots).push(row);
  }
  return roots;
}

function heading(key, about, children) {
  return children.length ? [{ key, heading: key, about, children, open: true }] : [];
}

const KINDS = { problem: "Problems", drug: "Drugs", procedure: "Procedures", test: "Tests" };

/** A row for each episode that has a mention in sight, under the heading of its kind. Those with no date come last. */
function episodeRows(patient, filter) {
  const rows = patient.episodes.flatMap((episode) => {
    const own = filter.pattern?.test(episode.name) ? { ...filter, pattern: null } : filter;
    const items = episode.mentions.filter((item) => passes(item, own));
    const isInPeriod = !filter.period || (episode.start && touches(reach(episode), filter.period));
    if (!isInPeriod || !(items.length || (!own.pattern && !episode.mentions.length))) return [];
    const children = items.map((item) => ({ key: `${item.key}-${episode.key}`, item, children: [], isCopy: true }));
    const step = items[0]?.steps?.[0] ?? 0;
    return [{ key: episode.key, episode, children, day: episode.start ? likelyStart(episode) : 1e7 + step }];
  });
  const groups = Map.groupBy(
    rows.sort((a, b) => a.day - b.day),
    ({ episode }) => KINDS[episode.kind] ?? "Your terms",
  );
  return [...Object.values(KINDS), "Your terms"].flatMap((name) => heading(name, "", groups.get(name) ?? []));
}

/** Events that have only their note's date are folded into a row for the note, or they would bury the rest. */
function datedRows(events, patient, filter) {
  const rows = nest(
    events.filter((event) => event.place === "dated"),
    filter,
  );
  for (const row of rows) row.day = likelyStart(row.item);
  const current = Map.groupBy(
    events.filter((event) => event.place === "note"),
    (event) => event.note,
  );
  for (const note of patient.notes) {
    const items = current.get(note) ?? [];
    if (note.day === null || !(items.length || (!filter.pattern && touches([note.day, note.day], filter.period))))
      continue;
    const open = patient.notes.length === 1;
    rows.push({ key: note.key, note, size: items.length, day: note.day, children: nest(items, filter), open });
  }
  return rows.sort((a, b) => a.day - b.day);
}

/** Each run of linked events is drawn on steps of its own, since nothing orders one run against another. */
function orderedRows(ordered, filter) {
  const byNote = Map.groupBy(ordered, (event) => event.note);
  return Array.from(byNote).flatMap(([note, items]) => {
    const runs = new Set(items.map((item) => item.run));
    const events = new Set(items);
    const shown = note.items.filter((item) => (item.standing ? events.has(item) : runs.has(item.run)));
    return Array.from(Map.groupBy(shown, (item) => item.run).values()).flatMap((run) => {
      const rows = nest(
        run.sort((a, b) => a.steps[0] - b.steps[0]),
        filter,
      );
      rows[0].startsRun = true;
      return rows;
    });
  });
}

/** For each list, how many events pass the filter and the tree of their rows. */
function outline(patient, filter) {
  const lists = Map.groupBy(
    patient.events.filter((event) => passes(event, filter)),
    listOf,
  );
  const plain = (item) => ({ key: item.key, item, children: [] });
  const trees = {};
  for (const list of Object.keys(LISTS)) {
    const events = lists.get(list) ?? [];
    const [terms, others] = [true, false].map((isTerm) => events.filter((event) => "concepts" in event === isTerm));
    if (list !== "timeline") trees[list] = { size: events.length, rows: [...terms, ...others].map(plain) };
  }
  const all = lists.get("timeline") ?? [];
  const dated = all
    .filter((event) => event.place !== "ordered" && touches(reach(event), filter.period))
    .map((event) => ({ event, day: likelyStart(event) }))
    .sort((a, b) => a.day - b.day || a.event.note.day - b.event.note.day || a.event.rank - b.event.rank)
    .map(({ event }) => event);
  const ordered = filter.period ? [] : all.filter((event) => event.place === "ordered");
  // In a single month, years of chronic illness would otherwise come before all that the reader came for.
  const onAxis = datedRows(
    dated.filter((event) => !event.pasted),
    patient,
    filter,
  );
  const episodes = episodeRows(patient, filter);
  // A note with no dates is one story, which then leads.
  const isStory = patient.notes.every((note) => note.day === null) && ordered.length > dated.length;
  const inOrder = heading("In order", isStory ? "the story, from first to last" : "no dates: each group runs from left to right", orderedRows(ordered, filter));
  const beganEarlier = (row) => filter.period && row.day < filter.period.from;
  trees.timeline = {
    size: dated.length + ordered.length,
    rows: [
      ...(isStory ? inOrder : []),
      ...episodes,
      ...heading(
        "Every dated mention",
        "earliest first",
        onAxis.filter((row) => !beganEarlier(row)),
      ),
      ...heading("Probably began earlier", "and may reach into this period", onAxis.filter(beganEarlier)),
      ...(isStory ? [] : inOrder),
    ],
  };
  return trees;
}

/** The rows in reading order, each with its depth and its parent, without those inside a closed one. */
function flatten(roots, isOpen) {
  const rows = [];
  const pending = roots.map((row) => Object.assign(row, { depth: 0 })).reverse();
  while (pending.length) {
    const row = pending.pop();
    rows.push(row);
    if (!row.children.length || !isOpen(row)) continue;
    for (const child of row.children.toReversed())
      pending.push(Object.assign(child, { depth: row.depth + 1, parent: row }));
  }
  return rows;
}
