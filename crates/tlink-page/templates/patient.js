// One patient's view: it holds what is chosen and filtered, and keeps the note, the evidence and the timeline in step.

/** Pixels for the bars on A4 or Letter paper. */
const PRINTED_WIDTH = 450;

class PatientView {
  noteView = new NoteView((event) => this.chooseInNote(event));
  zoom = new Zoom(
    () => this.axis,
    () => this.refilter(),
  );
  tree = new Tree(
    (row, isOpen) => {
      const element = drawRow(row, isOpen, this.axis, this.width);
      return Object.assign(element, { ariaSelected: row.item !== undefined && row.item === this.chosen });
    },
    (row) => {
      const item = row.episode ? row.children[0]?.item : row.item;
      this.choose(item?.standing ? item : null, item?.note ?? row.note ?? this.note);
    },
  );

  constructor() {
    byId("notes").onchange = ({ target }) => this.turnTo(target.selectedIndex);
    byId("previous").onclick = () => this.turnBy(-1);
    byId("next").onclick = () => this.turnBy(1);
    byId("confidence").oninput = () => this.refilter();
    this.tabs = {};
    for (const [list, { name }] of Object.entries(LISTS)) {
      const input = Object.assign(make("input"), { type: "radio", name: "list", value: list });
      input.onchange = () => this.showList(list);
      this.tabs[list] = { input, size: make("small") };
      byId("lists").append(make("label", input, name, this.tabs[list].size));
    }
    new ResizeObserver(() => this.patient && this.paint()).observe(byId("rows"));
  }

  open(number) {
    const { notes, events, episodes } = (this.patient = readPatient(number));
    const written = notes.filter((note) => note.day !== null).map((note) => [note.day, note.day]);
    const drawn = [...episodes, ...events.filter((event) => !event.pasted)].filter((own) => own.start);
    this.ranges = [...written, ...drawn.flatMap((own) => [own.start, own.end])];
    this.zoom.offer(new Axis(this.ranges).days);
    fill(
      byId("notes"),
      notes.map((note) => new Option(`${note.date ?? "Undated"} · ${note.id}`)),
    );
    const hasScores = events.some((event) => "score" in event || event.inside?.score);
    byId("confidence-filter").hidden = !hasScores;
    Object.assign(this, { note: notes[0], chosen: null, list: "timeline" });
    this.tree.toggled.clear();
    this.tree.current = null;
    this.refilter();
    // A note with no dates and no links would otherwise open on an empty list.
    if (!this.trees.timeline.size && this.trees.unplaced.size) this.showList("unplaced");
    this.choose(null, notes[0]);
  }

  refilter() {
    const threshold = byId("confidence").value / 100;
    const { period } = this.zoom;
    this.filter = { pattern: searchPattern(byId("search").value), threshold, period };
    byId("threshold").value = threshold ? `≥ ${percent(threshold)}` : "any";
    this.axis = new Axis(this.ranges, period);
    this.trees = outline(this.patient, this.filter);
    for (const [list, tab] of Object.entries(this.tabs)) tab.size.textContent = this.trees[list].size;
    // A row that was closed by hand must not hide a match.
    if (this.filter.pattern) this.tree.toggled.clear();
    this.noteView.show(this.note, this.filter);
    this.noteView.highlight(this.chosen);
    this.showList(this.list);
  }

  showList(list) {
    this.list = list;
    this.tabs[list].input.checked = true;
    byId("scale").hidden = byId("bar-key").hidden = list !== "timeline" || !this.axis.knots.length;
    fill(byId("status"), [this.status()]);
    this.tree.show(this.trees[list].rows, Boolean(this.filter.pattern));
    byId("rows").scrollTop = 0;
    this.paint();
  }

  /** Turns to another list if this one has no match. */
  goToFirstMatch() {
    const list = [this.list, ...Object.keys(LISTS)].find((list) => this.trees[list].size);
    if (list && list !== this.list) this.showList(list);
    byId("rows").focus();
    const row = this.tree.rows.find((row) => row.item || (this.filter.pattern && row.episode));
    if (row) this.tree.moveTo(row);
    else this.choose(null, this.note);
  }

  /** What the list holds, and what the filters keep from it. */
  status() {
    const { pattern, period } = this.filter;
    const unfiltered = outline(this.patient, { ...this.filter, threshold: 0 })[this.list].size;
    const doubted = unfiltered - this.trees[this.list].size;
    const parts = [
      LISTS[this.list].about,
      !this.trees[this.list].size && (pattern ? "No event in this list matches." : "There are no events in this list."),
      doubted > 0 && `The confidence filter hides ${count(doubted, "event")}.`,
      period && this.list === "timeline" && `Only events with a date in ${period.name} are shown.`,
    ];
    // A model misses events, so a search must also say what it finds in the text itself.
    const notes = pattern ? this.patient.notes.flatMap((note, i) => (pattern.test(note.text) ? [i] : [])) : [];
    if (notes.length) {
      const button = make("button.link", `Find it in the text of ${count(notes.length, "note")}`);
      button.onclick = () => {
        this.turnTo(notes.find((i) => i > this.patient.notes.indexOf(this.note)) ?? notes[0]);
        this.noteView.scrollTo(".found");
      };
      parts.push(button);
    }
    return parts.filter(Boolean).map((part) => [part, " "]);
  }

  paint() {
    const hasAxis = !byId("scale").hidden;
    this.width = byId("axis").clientWidth || byId("rows").clientWidth * 0.6;
    if (hasAxis) fill(byId("axis"), this.axis.draw(this.width, (name) => this.zoom.toggle(name)));
    this.tree.backdrop = hasAxis && this.axis.guides(this.patient.notes, this.note);
    this.tree.paint();
  }

  choose(event, note) {
    const { notes } = this.patient;
    if (note !== this.noteView.note) this.noteView.show(note, this.filter);
    Object.assign(this, { chosen: event, note });
    byId("notes").selectedIndex = notes.indexOf(note);
    byId("previous").disabled = note === notes[0];
    byId("next").disabled = note === notes.at(-1);
    this.noteView.highlight(event);
    showEvidence(event);
    this.paint();
  }

  chooseInNote(event) {
    if (listOf(event) !== this.list) this.showList(listOf(event));
    this.choose(event, event.note);
    this.tree.reveal(event.key);
  }

  turnTo(index) {
    const note = this.patient.notes[index];
    if (!note) return;
    this.choose(null, note);
    this.tree.reveal(note.key);
  }

  turnBy(step) {
    this.turnTo(this.patient.notes.indexOf(this.note) + step);
  }

  /** Every list in full, since paper can be neither scrolled nor opened. */
  printed() {
    const { pattern, threshold, period } = this.filter;
    const filters = [
      pattern && `search “${byId("search").value}”`,
      threshold > 0 && `confidence ≥ ${percent(threshold)}`,
      period?.name,
    ].filter(Boolean);
    const isOpen = (row) => !row.episode;
    const lists = Object.entries(LISTS).filter(([list]) => this.trees[list].size);
    return [
      filters.length > 0 && make("p", `Filtered: ${filters.join(", ")}.`),
      lists.map(([list, { name, about }]) => [
        make("h2", name),
        about && make("p", about),
        list === "timeline" &&
          this.axis.knots.length > 0 && [
            make(
              "p.key",
              Array.from(byId("bar-key").children, (entry) => entry.cloneNode(true)),
            ),
            make("div.scale", make("div"), make("div.axis", this.axis.draw(PRINTED_WIDTH))),
          ],
        flatten(this.trees[list].rows, isOpen).map((row) => drawRow(row, isOpen(row), this.axis, PRINTED_WIDTH)),
      ]),
    ];
  }
}
