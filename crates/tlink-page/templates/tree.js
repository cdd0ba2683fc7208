// The scrolling tree of rows, with its mouse and keys. Only the rows in sight exist as elements.

const SPARE_ROWS = 10;

class Tree {
  roots = [];
  rows = [];
  /** The rows that the user opened or closed, by key. */
  toggled = new Map();
  current = null;
  pane = byId("rows");
  sheet = byId("sheet");

  /** `draw(row, isOpen)` makes a row's element, and `choose(row)` hears of each move to a row. */
  constructor(draw, choose) {
    Object.assign(this, { draw, choose });
    this.pane.onscroll = () => this.paint();
    this.pane.onkeydown = (event) => this.press(event);
  }

  isOpen = (row) => this.toggled.get(row.key) ?? (row.open || (this.opensAll && !row.episode));

  /** In a narrow window a row has its bars under its name. */
  get rowHeight() {
    return parseFloat(getComputedStyle(this.pane).getPropertyValue("--row"));
  }

  show(roots, opensAll) {
    Object.assign(this, { roots, opensAll });
    this.rows = flatten(roots, this.isOpen);
    this.fit();
  }

  fit() {
    this.sheet.style.height = `${this.rows.length * this.rowHeight}px`;
  }

  paint() {
    this.fit();
    const first = Math.max(0, Math.floor(this.pane.scrollTop / this.rowHeight) - SPARE_ROWS);
    const size = Math.ceil(this.pane.clientHeight / this.rowHeight) + 2 * SPARE_ROWS;
    this.pane.removeAttribute("aria-activedescendant");
    const elements = this.rows.slice(first, first + size).map((row, i) => {
      const element = this.draw(row, Boolean(this.isOpen(row)));
      element.id = `row-${first + i}`;
      element.style.top = `${(first + i) * this.rowHeight}px`;
      element.onclick = (event) => {
        if (!row.item || event.target.closest(".toggle")) this.toggle(row);
        this.moveTo(row);
      };
      if (row.key === this.current) {
        element.classList.add("current");
        this.pane.setAttribute("aria-activedescendant", element.id);
      }
      return element;
    });
    fill(this.sheet, [this.backdrop, elements]);
  }

  toggle(row) {
    this.toggled.set(row.key, !this.isOpen(row));
    this.show(this.roots, this.opensAll);
  }

  moveTo(row) {
    if (!row) return;
    this.current = row.key;
    bringIntoView(this.pane, this.rows.indexOf(row) * this.rowHeight, this.rowHeight);
    this.choose(row);
    this.paint();
  }

  /** Opens whatever hides the row with this key, and scrolls to it. Says whether there is one. */
  reveal(key) {
    const row = flatten(this.roots, () => true).find((row) => row.key === key);
    if (!row) return false;
    for (let above = row.parent; above; above = above.parent) this.toggled.set(above.key, true);
    this.show(this.roots, this.opensAll);
    this.current = key;
    bringIntoView(this.pane, this.rows.indexOf(row) * this.rowHeight, this.rowHeight);
    this.paint();
    return true;
  }

  press(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const index = this.rows.findIndex((row) => row.key === this.current);
    const row = this.rows[index];
    const page = Math.max(1, Math.floor(this.pane.clientHeight / this.rowHeight) - 1);
    const moves = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, Home: -Infinity, End: Infinity };
    const toggles = ["Enter", " ", row && this.isOpen(row) ? "ArrowLeft" : "ArrowRight"];
    if (event.key in moves) {
      this.moveTo(this.rows[Math.max(0, Math.min(index + moves[event.key], this.rows.length - 1))]);
    } else if (row?.children.length && toggles.includes(event.key)) {
      this.toggle(row);
      this.moveTo(row);
    } else if (event.key === "ArrowLeft") this.moveTo(row?.parent);
    else if (event.key === "ArrowRight") this.moveTo(row?.children[0]);
    else return;
    event.preventDefault();
  }
}
