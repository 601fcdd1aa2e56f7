// A browser keeps every message of the console with its stack, which for a game that logs on each
// frame costs more than the game. On the server nobody reads them.
import { ignore, page } from "../frame/patch.js";
import { config } from "../frame/session.js";

export function installConsole() {
  if (!config.unseen) return;
  for (const name of Object.keys(console))
    if (typeof page.console[name] === "function" && !/^(context|createTask)$/.test(name))
      page.console[name] = ignore;
}
