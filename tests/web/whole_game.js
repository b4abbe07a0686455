// The game in the page that the command line names.

import { readFileSync } from "node:fs";

const page = readFileSync(process.argv[2], "utf8");
export const whole = JSON.parse(page.match(/id="whole-game">(.*?)<\/script>/)[1]);
