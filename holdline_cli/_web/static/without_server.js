// The page as `holdline page` writes it.

import { startPage } from "./page.js";
import { embeddedSource } from "./sources/embedded.js";
import { part } from "./views/dom.js";

void startPage(embeddedSource(JSON.parse(part("whole-game").textContent)));
