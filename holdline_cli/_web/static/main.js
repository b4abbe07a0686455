// The page as `holdline serve` serves it.

import { startPage } from "./page.js";
import { askServer } from "./sources/server.js";

void startPage(askServer);
