// Which icon names belong to which class. The table is model-labelled, from the names that the sets use.

/** Words that tell an icon's style and not its subject. */
const STYLE = new Set(
  `outline outlined fill filled solid line regular round rounded sharp baseline twotone duotone two tone thin light bold
   o alt sm small md lg large big mini micro simple simplified thick linear ios logo 1 2 3 4 5 01 02 03 04 05 06
   10 12 16 20 24 28 32 48`.split(/\s+/),
);

/** Words for a frame around the subject. */
const FRAME = new Set(["circle", "circled", "square", "squared", "rectangle", "box", "r"]);
/** The classes that stay themselves within a frame. */
const FRAMED = /^(close|plus|minus|check|dots|arrow-.*|chevron-.*|help|info|warning|user|play|pause|stop|github)$/;

/** @param {string} way @param {string} compass */
const arrows = (way, compass) => `arrow-${way} arrow-narrow-${way} arrow-long-${way} arrow-${way}-short ${compass}`;
/** @param {string} way */
const chevrons = (way) =>
  `chevron-${way} angle-${way} caret-${way} keyboard-arrow-${way} nav-arrow-${way} arrow-${way}-s chevron-compact-${way}`;

/** By class, the names with their style words taken out. The order of a name's words does not matter. */
const NAMES = {
  close: "close x times cross dismiss xmark x-mark clear cancel multiply highlight-off",
  trash: "trash trash-can delete delete-bin bin trashcan trash-bin trash-empty delete-forever",
  pencil: `pencil edit pen create mode-edit edit-pencil pencil-square edit-square edit-box square-pen pen-to-square
    write compose`,
  gear: "gear cog settings setting cog-6-tooth cog-8-tooth gear-six",
  search: "search magnify magnifying-glass magnifier",
  plus: "plus add math-plus",
  minus: "minus subtract remove dash horizontal-rule math-minus",
  check: "check checkmark done tick check-mark task-alt checkbox checkbox-checked success checkbox-circle",
  dots: `dots more ellipsis dots-horizontal dots-vertical more-horizontal more-vertical more-horiz more-vert
    three-dots three-dots-vertical ellipsis-h ellipsis-v ellipsis-horizontal ellipsis-vertical kebab-horizontal
    overflow-menu-horizontal overflow-menu-vertical dots-horizontal-rounded kebab-vertical pending`,
  menu: "menu bars hamburger-menu three-bars navicon dehaze reorder-three hamburger-button",
  refresh: `refresh reload sync refresh-cw refresh-ccw arrow-path arrow-clockwise arrows-clockwise arrow-sync
    autorenew renew cached rotate-cw arrow-repeat refresh-double loop-right loop-left arrows-counter-clockwise loop
    rotate restart`,
  copy: "copy content-copy file-copy duplicate document-duplicate clone copy-document document-copy files",
  download: `download file-download arrow-download arrow-down-tray cloud-download cloud-arrow-down get-app
    arrow-down-to-bracket arrow-down-to-line`,
  upload: `upload file-upload arrow-upload arrow-up-tray cloud-upload cloud-arrow-up arrow-up-from-bracket
    arrow-up-from-line backup`,
  filter: "filter funnel filter-list",
  sort: `sort arrow-sort arrows-sort arrow-up-down arrows-up-down swap-vert swap-vertical caret-sort chevron-sort
    chevrons-up-down chevron-up-down caret-up-down unfold-more selector sort-ascending sort-descending sort-asc
    sort-desc sort-amount-down sort-amount-up sort-amount-asc sort-amount-desc sort-vertical chevron-expand
    expand-up-down d-caret switch-vertical chevron-vertical caret-vertical expand-vertical order-descending
    order-ascending`,
  "arrow-left": `${arrows("left", "west")} arrow-back keyboard-backspace move-left`,
  "arrow-right": `${arrows("right", "east")} arrow-forward move-right`,
  "arrow-up": `${arrows("up", "north")} arrow-upward move-up`,
  "arrow-down": `${arrows("down", "south")} arrow-downward move-down`,
  "chevron-left": `${chevrons("left")} left chevron-back navigate-before arrow-back-new caret-back arrow-dropleft`,
  "chevron-right": `${chevrons("right")} right chevron-forward navigate-next caret-forward arrow-dropright`,
  "chevron-up": `${chevrons("up")} up expand-less arrow-drop-up caret-top arrow-dropup triangle-up`,
  "chevron-down": `${chevrons("down")} down expand-more arrow-drop-down triangle-down caret-bottom arrow-dropdown`,
  "first-page": `first-page chevron-first chevrons-left chevron-double-left angle-double-left caret-double-left
    double-left keyboard-double-arrow-left chevron-bar-left caret-line-left chevron-left-pipe d-arrow-left
    double-arrow-left skip-previous skip-back step-backward skip-start arrow-previous player-skip-back play-skip-back
    skip-left fast-arrow-left push-chevron-left`,
  "last-page": `last-page chevron-last chevrons-right chevron-double-right angle-double-right caret-double-right
    double-right keyboard-double-arrow-right chevron-bar-right caret-line-right chevron-right-pipe d-arrow-right
    double-arrow-right skip-next skip-forward step-forward skip-end arrow-next player-skip-forward play-skip-forward
    skip-right fast-arrow-right push-chevron-right`,
  sun: `sun sunny wb-sunny weather-sunny light-mode sun-high sun-medium white-balance-sunny brightness-high
    clear-day`,
  moon: "moon dark-mode weather-moon bedtime asleep half-moon nightlight moon-waning-crescent",
  help: "help question question-mark",
  info: "info information info-standard",
  warning: `warning alert-triangle exclamation-triangle alert exclamation error error-warning attention caution
    warning-amber report-problem warning-standard triangle-danger priority-high danger`,
  bell: "bell notification notifications notifications-none bell-ring notifications-active bell-ringing",
  user: "user person account user-avatar profile perm-identity avatar",
  home: "home house house-door",
  star: "star star-border grade star-rate",
  heart: "heart favorite favorite-border suit-heart heart-straight cards-heart",
  eye: "eye visibility eye-open remove-red-eye show preview-open browse",
  "eye-off": "eye-off eye-slash visibility-off eye-invisible view-off hide eye-hide eye-none browse-off",
  lock: "lock lock-closed locked padlock lock-keyhole lock-key https",
  calendar: `calendar calendar-today calendar-month calendar-days calendar-blank date-range event calendar-ltr date
    calender`,
  clock: "clock time access-time clock-circle time-five",
  mail: "mail email envelope envelope-closed",
  link: "link link-45deg chain insert-link link-variant link-horizontal",
  "external-link": `external-link open-in-new launch box-arrow-up-right arrow-square-out arrow-top-right-on-square
    square-arrow-out-up-right open pop-out open-new-window arrow-up-right-from-square`,
  share: "share share-variant share-android share-network share-social share-nodes",
  save: "save floppy floppy-disk content-save device-floppy",
  print: "print printer local-printshop",
  play: "play play-arrow player-play video-play play-button",
  pause: "pause player-pause video-pause",
  stop: "stop player-stop",
  folder: "folder folder-open file-directory folder-opened",
  file: `file document file-text document-text insert-drive-file description file-earmark document-blank file-blank
    draft`,
  paperclip: "paperclip paper-clip attachment attach attach-file",
  send: "send paper-plane paper-airplane send-plane paper-plane-tilt paper-plane-right send-horizontal",
  undo: "undo arrow-undo arrow-uturn-left arrow-go-back arrow-back-up arrow-u-up-left rollback",
  redo: "redo arrow-redo arrow-uturn-right arrow-go-forward arrow-forward-up arrow-u-up-right rollfront",
  fullscreen: `fullscreen full-screen arrows-fullscreen arrows-pointing-out corners-out arrows-out screen-full
    enter-full-screen full-screen-maximize open-in-full arrows-maximize arrows-expand arrows-angle-expand`,
  logout: "logout log-out sign-out box-arrow-right arrow-right-start-on-rectangle arrow-exit logout-box exit",
  cart: "cart shopping-cart local-grocery-store",
  chat: `chat comment message chat-bubble chatbubble chatbox message-circle message-square chat-circle chat-dots
    chat-left chat-bubble-left chat-bubble-oval-left message-dots comment-dots chat-text message-text comment-text
    chat-square chat-left-text chat-circle-dots chat-circle-text chatbubble-ellipses message-square-text
    mode-comment`,
  bookmark: "bookmark bookmark-border turned-in",
  flag: "flag flag-variant",
  tag: "tag price-tag pricetag local-offer sell purchase-tag label",
  grid: `grid apps grid-view layout-grid squares-2x2 squares-four view-grid appstore dots-nine grid-dots grid-3x3-gap
    applications`,
  list: `list list-ul list-bullet list-bullets format-list-bulleted unordered-list text-bullet-list list-dashes
    bulletpoint`,
  columns: "columns view-column view-columns layout-columns layout-three-columns column-triple view-week view-boards",
  sliders: `sliders tune adjustments sliders-horizontal sliders-vertical adjustments-horizontal adjustments-vertical
    options faders faders-horizontal settings-adjust mixer-horizontal mixer-vertical sliders-h sliders-v tune-vertical
    adjustment`,
  microphone: "microphone mic mic-none keyboard-voice",
  camera: "camera photo-camera",
  image: "image photo picture insert-photo pic photograph image-square",
  "thumb-up": "thumb-up thumbs-up thumbsup hand-thumbs-up hand-thumb-up thumb-like",
  "thumb-down": "thumb-down thumbs-down thumbsdown hand-thumbs-down hand-thumb-down thumb-dislike",
  bold: "bold format-bold text-bold type-bold font-bold text-b letter-bold",
  italic: "italic format-italic text-italic type-italic font-italic letter-italic",
  underline: "underline format-underline format-underlined text-underline type-underline letter-underline",
  code: "code code-slash code-bracket code-tags code-xml code-s-slash",
  github: "github mark-github brand-github",
  "zoom-in": "zoom-in magnify-plus magnifying-glass-plus search-plus",
  "zoom-out": "zoom-out magnify-minus magnifying-glass-minus search-minus",
  reply: "reply arrow-reply arrow-bend-up-left corner-up-left",
  archive: "archive archive-box inventory",
  pin: "pin push-pin pushpin thumbtack thumb-tack pin-angle drawing-pin pinned",
  drag: `drag-indicator grip grip-vertical grip-horizontal dots-six dots-six-vertical draggable drag-handle-dots
    re-order-dots-vertical re-order-dots-horizontal holder`,
};

/**
 * Names that a set uses in a sense of its own, by `set:name`. "?" leaves the icon out, as it could be either.
 * @type {[RegExp, string][]}
 */
const EXCEPTIONS = [
  [/^(ic|material-symbols):(\w+-)?arrow-(back|forward)-ios/, "?"],
  [/^(ic|material-symbols):(\w+-)?arrow-(left|right)(-(outline|rounded|sharp|2))*$/, "?"],
  [/^(ic|material-symbols):(\w+-)?(filter(-\d)?|pin|details)(-(outline|rounded|sharp))*$/, "other"],
  [/^(ep|teenyicons):arrow-(left|right|up|down)(-bold)?$/, "?"],
  [/^ion:ios-arrow-/, "?"],
  [/^fluent:navigation-\d/, "menu"],
  [/^(lucide|tabler|mynaui):maximize(-2)?$/, "fullscreen"],
  [/:(\w+-)?save-alt/, "?"],
  [/^ep:menu$/, "grid"],
  [/^ant-design:audio-(fill|outl|two)/, "microphone"],
  [/^clarity:favorite/, "star"],
  [/^clarity:remove/, "close"],
  [/^(iconoir|tdesign|jam):(erase|clear|delete)\b/, "?"],
  // These are drawn pointing another way than their names say.
  [/^majesticons:arrow-\w+-circle|^flowbite:(arrow-up|undo|redo)-solid$/, "?"],
  [/^eva:(arrow-ios-|arrowhead-|arrow-(left|right|up|down)-|maximize|minimize|pricetags|keypad)/, "?"],
  [/^mingcute:(arrows-|square-arrow-|dots-|choice|documents|settings-6|transfer-[24]|wastebasket|box-2|restore)/, "?"],
  [/^gravity-ui:(delete|arrows-expand)$/, "other"],
  [/^prime:th-large$|^gravity-ui:(rectangles-4|circles-4-square|dots-9)$/, "grid"],
  [/^gravity-ui:(arrows?-rotate-right|arrows-rotate-left)$/, "refresh"],
  [/^gravity-ui:magnifier-plus$/, "zoom-in"],
  [/^gravity-ui:magnifier-minus$/, "zoom-out"],
  [/^gravity-ui:nodes-right$/, "share"],
  [/^gravity-ui:arrow-right-from-square$/, "logout"],
  [/^gravity-ui:arrow-uturn-ccw-left$/, "undo"],
  [/^gravity-ui:arrow-uturn-cw-right$/, "redo"],
  [/^fluent:alert-\d/, "bell"],
  [/^(ph|bi):list(-(bold|light|thin|duotone))?$/, "menu"],
  [/^(ep|carbon):view(-filled)?$/, "eye"],
  [/^ant-design:like-/, "thumb-up"],
  [/^ant-design:dislike-/, "thumb-down"],
  [/^(ant-design|octicon|carbon):(stop|clear|error)-?(outline|filled|two|\d|$)/, "?"],
  [/^(lucide|tabler|mdi|ph|la|uil|bx|jam|gg|mynaui):cross\b/, "?"],
  [/^(lucide|akar-icons):delete$/, "other"],
  [/^(tabler:menu|lucide:settings-2)$/, "?"],
];

/** Classes whose drawings overlap from set to set, so that a name alone cannot tell which was drawn. */
const ALIKE = [
  ["undo", "reply"],
  ["play", "chevron-right"],
];

/** Words that name a class's drawing in some sets and another drawing in others. They make an icon its kin. */
const LOOSE = {
  close: "remove delete error",
  minus: "minimize maximize divider disturb",
  menu: "justify list",
  fullscreen: "maximize expand scan scanner",
  "arrow-left": "back previous",
  "arrow-right": "forward next",
  "arrow-up": "top",
  "arrow-down": "bottom",
  "chevron-left": "back previous",
  "chevron-right": "forward next",
  "first-page": "previous backward rewind",
  "last-page": "next forward",
  play: "triangle right",
  sun: "brightness",
  gear: "config",
  chat: "tooltip tips annotation speech",
  user: "contact people",
  home: "houses",
  file: "paper page doc",
  upload: "export share outbox",
  download: "import",
  logout: "login export bracket",
  sliders: "equalizer controls",
  microphone: "voice",
  "thumb-up": "like",
  "thumb-down": "dislike",
  heart: "like love",
  tag: "discount",
  grid: "app dashboard category",
  columns: "column",
  "eye-off": "eye",
  drag: "drag",
};

/** Words that turn a subject into its opposite, which must not get the subject's name. */
const OPPOSITE = /(^|-)(off|slash|disabled|no|mute|crossed|dismiss|prohibited|unlock|unlocked)(-|$)|lock-open/;

export const CLASSES = Object.keys(NAMES);

/** @param {string[]} words */
const keyOf = (words) => [...words].sort().join("-");

const ENTRIES = Object.entries(NAMES).flatMap(([name, aliases]) =>
  aliases.split(/\s+/).map((alias) => ({ name, words: alias.split("-") })),
);
const BY_KEY = new Map(ENTRIES.map(({ name, words }) => [keyOf(words), name]));

/** The class of the words, as they are or with style words taken off. @param {string[]} words @returns {string | undefined} */
function classOf(words) {
  const known = BY_KEY.get(keyOf(words));
  if (known) return known;
  if (words.length > 1 && STYLE.has(words[words.length - 1])) return classOf(words.slice(0, -1));
  if (words.length > 1 && STYLE.has(words[0])) return classOf(words.slice(1));
  const plain = words.filter((word) => !STYLE.has(word));
  const unframed = BY_KEY.get(keyOf(plain.filter((word) => !FRAME.has(word))));
  return BY_KEY.get(keyOf(plain)) ?? (unframed && FRAMED.test(unframed) ? unframed : undefined);
}

/**
 * An icon's class or "other", and its kin: the classes that would be a fair name too, as "user" is for "user-plus".
 * @param {string} set @param {string} icon @returns {{label: string, kin: string[]}}
 */
export function labelOf(set, icon) {
  const exception = EXCEPTIONS.find(([pattern]) => pattern.test(`${set}:${icon}`));
  if (exception) return { label: exception[1], kin: [] };
  const words = icon.replace(/([a-z]{3})(\d)(?=-|$)/, "$1-$2").split("-");
  // Phosphor's "bold" and "light" are weights, and one at the end of "text-bold" or "sun-light" would mislead.
  if (set === "ph" && STYLE.has(words[words.length - 1])) words.pop();
  const label = classOf(words);
  if (label) return { label, kin: ALIKE.find((pair) => pair.includes(label))?.filter((name) => name !== label) ?? [] };
  const related = ENTRIES.filter((entry) => entry.words.every((word) => words.includes(word)));
  const loose = Object.entries(LOOSE).filter(([, list]) => list.split(" ").some((word) => words.includes(word)));
  const kin = [...new Set([...related.map(({ name }) => name), ...loose.map(([name]) => name)])];
  return { label: "other", kin: OPPOSITE.test(icon) ? kin.filter((name) => /^(eye-off|close|code)$/.test(name)) : kin };
}
