// Making and updating elements. Text goes in as text, never as markup.

/**
 * @template {Element} Kind
 * @param {string} id
 * @param {new () => Kind} kind
 */
export function find(id, kind) {
  const element = document.getElementById(id);
  if (element instanceof kind) return element;
  throw new Error(`the page has no ${kind.name} #${id}`);
}

/** @param {string} id */
export const part = (id) => find(id, HTMLElement);

/** @typedef {Record<string, string | number>} Attributes */

/**
 * @template {Element} Kind
 * @param {Kind} element
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
function dressed(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/** @type {(tag: string, attributes?: Attributes, ...children: (Node | string)[]) => HTMLElement} */
export const html = (tag, attributes = {}, ...children) =>
  dressed(document.createElement(tag), attributes, children);

/** @type {(tag: string, attributes?: Attributes, ...children: (Node | string)[]) => SVGElement} */
export const svg = (tag, attributes = {}, ...children) =>
  dressed(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/**
 * Text that has not changed is left alone, or a screen reader would say it again.
 * @param {string} id
 * @param {string} text
 */
export function write(id, text) {
  if (part(id).textContent !== text) part(id).replaceChildren(prose(text));
}

/**
 * Text in which no line breaks at the dash of a move.
 * @param {string} text
 */
export function prose(text) {
  const pieces = text.split(/\b([a-z]\d{1,2}-[a-z]\d{1,2})\b/);
  const nodes = pieces.map((piece, at) =>
    at % 2 ? html("span", { class: "move" }, piece) : piece,
  );
  return text && html("span", {}, ...nodes);
}

/**
 * Unlike a disabled button, one that is marked so keeps the focus.
 * @param {string} id
 * @param {boolean} isUsable
 */
export function enable(id, isUsable) {
  part(id).setAttribute("aria-disabled", String(!isUsable));
}

/** @type {(id: string, action: () => unknown) => void} */
export function onClick(id, action) {
  const isUsable = () => part(id).getAttribute("aria-disabled") !== "true";
  part(id).addEventListener("click", () => isUsable() && action());
}

/**
 * A double click counts as one, but on the buttons that step. Its second click may land on a button
 * that has only just come there, while quick taps on two dots are both meant.
 */
export function ignoreSecondClicks() {
  /** @type {Element | null} */
  let last = null;
  const screen = (/** @type {MouseEvent} */ event) => {
    const button = event.target instanceof Element ? event.target.closest("button") : null;
    const isMeant = button?.matches(button === last ? ".step" : ".step, #dots button");
    last = button;
    if (event.detail > 1 && !isMeant) event.stopPropagation();
  };
  addEventListener("click", screen, { capture: true });
}

export function isFocusInSight() {
  const focused = document.activeElement;
  return focused !== document.body && Boolean(focused?.getClientRects().length);
}

/** @param {string[]} ids to scroll to no further than is needed. If not all fit, the last wins. */
export function bringIntoSight(...ids) {
  for (const id of ids) part(id).scrollIntoView({ block: "nearest" });
}

/**
 * Brings a part into sight once for each new thing that it has to say.
 * @type {(id: string) => (news: unknown) => void}
 */
export function newsIn(id) {
  /** @type {unknown} */
  let before = null;
  return (news) => {
    if (news && news !== before) bringIntoSight(id);
    before = news;
  };
}

/** With the words above it, and as many of the buttons below it as fit. */
export const scrollToBoard = () => bringIntoSight("play", "turn");

export function isBoardInSight() {
  const { top, bottom } = part("board").getBoundingClientRect();
  return bottom > 0 && top < innerHeight;
}

/**
 * Buttons that are one stop for the Tab key, with the arrow keys to move among them.
 * Each has a key, and stays the same element while it is listed, so focus and clicks survive.
 */
export class ButtonGroup {
  /** How many make a row. In a list, that is one. */
  columns = 1;
  /** @type {Map<string, HTMLElement>} */
  #buttons = new Map();
  #container;
  #visited = "";

  /**
   * @param {string} id
   * @param {(key: string) => void} onChoose
   * @param {(key: string | null) => void} onPoint told of the button with the pointer or the focus
   */
  constructor(id, onChoose, onPoint = () => {}) {
    this.#container = part(id);
    const listen = this.#container.addEventListener.bind(this.#container);
    listen("click", (event) => {
      const key = keyOf(event.target);
      if (key !== null) onChoose(key);
    });
    listen("pointerover", (event) =>
      onPoint(event.pointerType === "touch" ? null : keyOf(event.target)),
    );
    listen("pointerleave", () => onPoint(null));
    listen("focusout", () => onPoint(null));
    listen("focusin", (event) => {
      this.#visited = keyOf(event.target) ?? "";
      this.#makeTabStop(this.#buttons.get(this.#visited));
      onPoint(keyOf(event.target));
    });
    listen("keydown", (event) => this.#moveFocus(event));
  }

  /** @param {{key: string, label: string, attributes?: Attributes, children?: (Node | string)[]}[]} items */
  show(items) {
    const before = this.#buttons;
    const hadFocus = this.#container.contains(document.activeElement);
    this.#buttons = new Map();
    for (const { key, label, attributes = {}, children = [] } of items) {
      const button = before.get(key) ?? html("button", { type: "button" });
      dressed(button, { ...attributes, "data-key": key, "aria-label": label }, []);
      button.replaceChildren(...children);
      this.#buttons.set(key, button);
    }
    const buttons = [...this.#buttons.values()];
    if (String([...before.keys()]) !== String([...this.#buttons.keys()])) {
      const isList = this.#container.matches("ol, ul");
      this.#container.replaceChildren(
        ...buttons.map((each) => (isList ? html("li", {}, each) : each)),
      );
    }
    // Until a person goes to a button, the stop is the first, however the order changes.
    const visited = this.#buttons.has(this.#visited) ? this.#visited : "";
    const stop = this.#buttons.get(visited) ?? buttons[0];
    this.#makeTabStop(stop);
    if (hadFocus) this.focus();
    this.#visited = visited;
  }

  /** An empty group holds the focus itself, until its buttons come. */
  focus() {
    const stop = [...this.#buttons.values()].find((button) => button.tabIndex === 0);
    (stop ?? this.#container).focus({ preventScroll: true });
  }

  /** @param {HTMLElement | undefined} stop */
  #makeTabStop(stop) {
    for (const button of this.#buttons.values()) button.tabIndex = button === stop ? 0 : -1;
  }

  /** @param {KeyboardEvent} event */
  #moveFocus(event) {
    const keys = [...this.#buttons.keys()];
    const [at, { columns }] = [keys.indexOf(keyOf(event.target) ?? ""), this];
    /** @type {Record<string, number>} */
    const places = {
      ArrowUp: at - columns,
      ArrowDown: at + columns,
      ArrowLeft: columns === 1 || at % columns > 0 ? at - 1 : at,
      ArrowRight: columns === 1 || (at + 1) % columns > 0 ? at + 1 : at,
      Home: 0,
      End: keys.length - 1,
    };
    if (!(event.key in places) || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    this.#buttons.get(keys[places[event.key]])?.focus();
  }
}

/** @param {EventTarget | null} [target] a button of a group, or something in one */
export function keyOf(target) {
  return (target instanceof Element && target.closest("button")?.dataset.key) || null;
}
