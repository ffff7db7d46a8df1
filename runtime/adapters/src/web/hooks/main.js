// The hooks run in the page's own world and in its workers, because timers, requests and messages can be seen only
// there. They pass every call on as it is, and add no name that a page could meet.

import { advanceClock, setClock } from "./clock.js";
import { isDormantFor, watchWakers } from "./dormancy.js";
import { countListeners, watchElements } from "./elements.js";
import { forgetMasks, watchMasks } from "./masks.js";
import { watchMessages } from "./messages.js";
import { announceWhatOutlives } from "./outliving.js";
import { forgetLastAnswer } from "./pushes.js";
import { answerAboutUnfinishedWork, report, runsScripts } from "./report.js";
import { watchRequests } from "./requests.js";
import { watchServices } from "./services.js";
import { noteChange, progress } from "./tasks.js";
import { watchTimers } from "./timers.js";

const KEY = Symbol.for("yam");

/** @param {boolean} isInput false for an action that only looks elsewhere, which leaves the last input's work its own */
function beginAction(isInput) {
  if (isInput) {
    progress.action++;
    forgetLastAnswer();
  }
  forgetMasks();
  noteChange();
}

function watchAll() {
  watchTimers();
  watchRequests();
  watchMessages();
  watchServices();
  if (globalThis.document) {
    watchMasks();
    watchElements();
    watchWakers();
    announceWhatOutlives();
    answerAboutUnfinishedWork();
  }
}

if (!(KEY in globalThis)) {
  Object.defineProperty(globalThis, KEY, {
    value: { advanceClock, beginAction, countListeners, isDormantFor, report, setClock },
  });
  // A listener that another frame adds through a hook here would count as this frame's script, and never run.
  if (runsScripts) watchAll();
}
