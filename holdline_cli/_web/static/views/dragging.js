// Telling a drag from dot to dot from a click, a slip, a scroll and a pinch.

import { canStartAt, dragLine, dropSelection, takeHoldOf } from "../model/actions.js";
import { boardOf } from "../model/state.js";
import { keyOf, part } from "./dom.js";

const LEAST_SHARE_OF_A_STEP = 0.5; // that a pointer has to go. Any less is a slip.
const RADIUS_OF_A_DOT = 26; // to a finger, in pixels, as is the next
const LEAST_WAY_ACROSS = 5; // before a finger's heading can be told
const STEEPEST_DIAGONAL = 1.5; // rise over run, from a shaky hand

/** @typedef {{x: number, y: number}} Spot on the screen */
/** @typedef {{from: string, press: Spot, step: number, isHeld: boolean, hasLeft: boolean}} Drag */

/**
 * A press that stays near its dot is left to the click that follows it.
 * @type {(store: Store, pointAt: (move: string | null) => void) => void}
 */
export function listenForDrags(store, pointAt) {
  /** @type {Drag | null} */
  let drag = null;

  function drop() {
    if (!drag) return;
    if (drag.hasLeft) store.act(dropSelection);
    drag = null;
    pointAt(null);
  }

  /** @param {PointerEvent} event */
  function begin(event) {
    drop(); // as this is a second finger
    if (event.isPrimary && event.button === 0) drag = dragFrom(spotOf(event), store.state);
  }

  /** @param {PointerEvent} event */
  function follow(event) {
    if (!drag) return;
    const move = lineTo(spotOf(event), drag);
    if (move && !drag.hasLeft) {
      drag.hasLeft = true;
      store.act(takeHoldOf, drag.from);
    }
    if (drag.hasLeft) pointAt(move);
  }

  /** @param {PointerEvent} event */
  function finish(event) {
    const move = drag && lineTo(spotOf(event), drag);
    drag = null;
    if (move) store.act(dragLine, move);
  }

  /** @param {TouchEvent} event */
  function keepFromScrolling(event) {
    if (!drag || !event.cancelable) return;
    if (drag.isHeld || !isSwipe(drag.press, spotOf(event.touches[0]))) event.preventDefault();
  }

  addEventListener("pointerdown", begin);
  addEventListener("pointermove", follow);
  addEventListener("pointerup", finish);
  addEventListener("pointercancel", drop); // as when the page starts to scroll
  addEventListener("keydown", ({ key }) => key === "Escape" && drop());
  part("dots").addEventListener("touchmove", keepFromScrolling, { passive: false });
}

/** @type {(pointer: {clientX: number, clientY: number}) => Spot} */
const spotOf = ({ clientX, clientY }) => ({ x: clientX, y: clientY });

/** @type {(from: Spot, to: Spot) => number} */
const distance = (from, to) => Math.hypot(to.x - from.x, to.y - from.y);

/** @param {Spot} spot as a finger's events all go to the dot that it first touched */
const dotAt = ({ x, y }) => document.elementFromPoint(x, y)?.closest("#dots button");

/**
 * A finger is held if it starts on a green dot, and then it draws whichever way it goes.
 * @type {(press: Spot, state: State) => Drag | null}
 */
function dragFrom(press, state) {
  const button = dotAt(press);
  const from = keyOf(button);
  if (!button || !from) return null;
  const { x, y, width: step } = button.getBoundingClientRect();
  const isOnDot = distance(press, { x: x + step / 2, y: y + step / 2 }) <= RADIUS_OF_A_DOT;
  const isGreen = state.selected === from || boardOf(state.play).ends.includes(from);
  return {
    from,
    press,
    step,
    isHeld: isOnDot && isGreen && canStartAt(state, from),
    hasLeft: false,
  };
}

/** @type {(spot: Spot, drag: Drag) => string | null} */
function lineTo(spot, { from, press, step }) {
  const to = keyOf(dotAt(spot));
  const isSlip = distance(press, spot) < LEAST_SHARE_OF_A_STEP * step;
  return to && to !== from && !isSlip ? `${from}-${to}` : null;
}

/**
 * A finger that is not held scrolls if it goes up or down, or if the page is zoomed in.
 * @type {(press: Spot, finger: Spot) => boolean}
 */
function isSwipe(press, finger) {
  const [across, down] = [finger.x - press.x, finger.y - press.y].map(Math.abs);
  const isZoomed = (window.visualViewport?.scale ?? 1) > 1;
  return isZoomed || across < LEAST_WAY_ACROSS || down > STEEPEST_DIAGONAL * across;
}
