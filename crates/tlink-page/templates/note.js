// The text of one note, with its events and times marked.

class NoteView {
  pane = byId("text");

  /** `choose(event)` hears of each event that is clicked or reached by a key. */
  constructor(choose) {
    this.pane.onclick = ({ target }) => {
      const item = this.pieces.find((piece) => piece.element === target)?.item;
      if (item?.standing) choose(item);
    };
    this.pane.onkeydown = (event) => {
      const step = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
      if (!step || event.altKey || event.shiftKey) return;
      const events = this.note.events.filter((item) => item === this.chosen || passes(item, this.filter));
      const next = events[events.indexOf(this.chosen) + step];
      if (next) choose(next);
      event.preventDefault();
    };
  }

  show(note, filter) {
    if (note !== this.note) this.pane.scrollTop = 0;
    Object.assign(this, { note, filter, pieces: [] });
    const { text, items } = note;
    // Where marks overlap, an event wins over a time and a short one over a long one, so that each can be clicked.
    const length = (item) => item.spans.reduce((sum, [begin, end]) => sum + end - begin, 0);
    const layers = items.toSorted((a, b) => Boolean(a.standing) - Boolean(b.standing) || length(b) - length(a));
    const owners = new Int32Array(text.length).fill(-1);
    layers.forEach((item, layer) => item.spans.forEach((span) => owners.fill(layer, ...span)));
    const found = new Uint8Array(text.length);
    for (const hit of filter.pattern ? text.matchAll(new RegExp(filter.pattern, "giu")) : []) {
      found.fill(1, hit.index, hit.index + hit[0].length);
    }
    const pasted = new Uint8Array(text.length);
    for (const item of items) if (item.pasted) pasted.fill(1, ...item.sentence);
    const children = [];
    for (let begin = 0, end = 1; begin < text.length; end++) {
      if (owners[end] === owners[begin] && found[end] === found[begin] && pasted[end] === pasted[begin]) continue;
      const [item, words] = [layers[owners[begin]], text.slice(begin, end)];
      const element = item ? this.mark(item, words) : found[begin] || pasted[begin] ? make("span", words) : words;
      if (found[begin]) element.classList.add("found");
      if (pasted[begin]) element.classList.add("pasted");
      if (item) this.pieces.push({ item, element, begin, end });
      children.push(element);
      begin = end;
    }
    fill(this.pane, children);
  }

  mark(item, words) {
    if (!item.standing) return Object.assign(make("span.mark.time", words), { title: item.when ?? "" });
    const element = make(item.standing === "happened" ? "span.mark.happened" : "span.mark.apart", words);
    element.classList.toggle("term", "concepts" in item);
    element.classList.toggle("filtered", !isConfident(item.score, this.filter));
    element.title = item.standing === "happened" ? (item.when ?? "") : LISTS[item.standing].name;
    return element;
  }

  /** Picks out an event, and the words that its evidence cites. */
  highlight(event) {
    this.chosen = event;
    const steps = [...(event?.evidence ?? []), ...(event?.conflicts ?? []).flatMap((conflict) => conflict.evidence)];
    const cited = new Set(steps.flatMap((step) => [step.from, step.to]).map((item) => this.note.items[item]));
    for (const { item, element, begin, end } of this.pieces) {
      const isChosen = Boolean(event?.spans.some(([from, to]) => from <= begin && end <= to));
      element.classList.toggle("chosen", isChosen);
      element.classList.toggle("cited", !isChosen && cited.has(item));
    }
    this.scrollTo(".chosen");
  }

  scrollTo(selector) {
    const element = this.pane.querySelector(selector);
    if (element) bringIntoView(this.pane, element.offsetTop - 24, element.offsetHeight + 48);
  }
}
