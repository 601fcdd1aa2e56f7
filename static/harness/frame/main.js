// The harness: it runs before a game's own scripts, and takes over every door by which the outside
// world reaches the game. scripts/bundle-harness joins these modules into one classic script, so a
// name at the top level of one must be unique among them all.
import { installAnimations } from "../doors/animations.js";
import { installAudio } from "../doors/audio.js";
import { installCalendar } from "../doors/calendar.js";
import { installChance } from "../doors/chance.js";
import { installClock } from "../doors/clock.js";
import { installConsole } from "../doors/console.js";
import { installDatabase } from "../doors/database.js";
import { installDevice } from "../doors/device.js";
import { installDialogs } from "../doors/dialogs.js";
import { installDrawing } from "../doors/drawing.js";
import { installElements } from "../doors/elements.js";
import { installFocus } from "../doors/focus.js";
import { installGamepad } from "../doors/gamepad.js";
import { installLayout } from "../doors/layout.js";
import { installLoading } from "../doors/loading.js";
import { installMath } from "../doors/math.js";
import { installMedia } from "../doors/media.js";
import { installMessages } from "../doors/messages.js";
import { installNavigation } from "../doors/navigation.js";
import { installNetwork } from "../doors/network.js";
import { installObservers } from "../doors/observers.js";
import { installPointerLock } from "../doors/pointer-lock.js";
import { installPointer } from "../doors/pointer.js";
import { installPopovers } from "../doors/popovers.js";
import { installScrolling } from "../doors/scrolling.js";
import { installShadows } from "../doors/shadows.js";
import { installSort } from "../doors/sort.js";
import { installStorage } from "../doors/storage.js";
import { installStyles } from "../doors/styles.js";
import { installSvg } from "../doors/svg.js";
import { installText } from "../doors/text.js";
import { installTimers } from "../doors/timers.js";
import { installWebgl } from "../doors/webgl.js";
import { installWorkers } from "../doors/workers.js";
import { HARNESS_VERSION, NAME_PREFIX } from "../protocol.js";
import { watchErrors } from "./errors.js";
import { real } from "./patch.js";
import { wake } from "./pump.js";
import { installRecorder } from "./recorder.js";
import { installResult } from "./result.js";
import { prepareRun } from "./run.js";
import { awaitRun, config, tellHost } from "./session.js";

const DOORS = [
  ...[installClock, installTimers, installMath, installSort, installShadows, installConsole],
  ...[installLoading, installElements, installNetwork, installMessages, installWorkers],
  ...[installRecorder, installPointer, installPointerLock, installFocus, installGamepad],
  ...[installDevice, installStorage, installDatabase, installNavigation, installDialogs],
  ...[installStyles, installLayout, installScrolling, installPopovers],
  ...[installAnimations, installSvg, installObservers],
  ...[installAudio, installMedia, installText, installDrawing, installWebgl],
];
/** These depend on the run's seed. */
const SEEDED_DOORS = [installCalendar, installChance, installResult];

if (config) {
  window.name = "";
  try {
    const version = config.game.web.harness ?? 1;
    if (version > HARNESS_VERSION)
      throw new Error(`the game needs harness ${version}, and this is ${HARNESS_VERSION}`);
    watchErrors();
    for (const install of DOORS) install();
    prepareRun();
    if (config.runFrom) awaitRun(config.runFrom);
    for (const install of SEEDED_DOORS) install();
    wake();
  } catch (error) {
    tellHost("failure", { message: String(error) });
    real.stop();
  }
} else if (window.name.startsWith(NAME_PREFIX)) real.stop(); // The game reloaded after its run.
