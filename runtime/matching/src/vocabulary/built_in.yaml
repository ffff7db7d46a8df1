# The words that matching knows. `bindings.vocabulary` in a project's configuration adds to them, in this same shape.

synonyms:
  - [delete, remove, erase, destroy, trash]
  - [add, new, create, insert]
  - [edit, change, modify, rename]
  - [save, store, apply, update]
  - [search, find, lookup]
  - [refresh, reload]
  - [close, dismiss]
  - [settings, preferences, options, configure, configuration]
  - [notification, alert]
  - [message, mail, email, inbox, chat]
  - [user, account, profile]
  - [info, information, about, details]
  - [menu, navigation]
  - [more, actions, options]
  - [next, forward, continue]
  - [previous, prev, back]
  - [collapse, minimize, minimise]
  - [expand, maximize, maximise, fullscreen]
  - [download, export]
  - [upload, import]
  - [copy, duplicate, clone]
  - [image, picture, photo]
  - [link, hyperlink, url]
  - [attach, attachment]
  - [run, execute, start]
  - [stop, interrupt, halt]
  - [restart, reboot]
  - [undo, revert]
  - [clear, reset]
  - [cart, basket, bag]
  - [favourite, favorite, bookmark, star]
  - [login, signin, logon]
  - [log, sign]
  - [logout, signout, logoff]
  - [register, signup]
  - [show, view, preview, see]
  - [send, submit]
  - [confirm, ok, accept, approve]
  - [reject, decline, deny]
  - [choose, select, pick]
  - [folder, directory]
  - [pay, buy, purchase, order]
  - [confirm, retype, repeat]

opposites:
  - [left, right]
  - [up, down]
  - [plus, minus]
  - [next, previous]
  - [next, prev]
  - [above, below]
  - [before, after]
  - [first, last]
  - [start, end]
  - [from, to]
  - [min, max]
  - [import, export]
  - [upload, download]

decisive: [
  delete, remove, cancel, discard, destroy, erase, reset, clear, reject, decline, deny, pay, buy, purchase, order,
  publish, deploy, refund, transfer, not, "no", dont, all, out, "off", back, previous, prev, stop, disable, deactivate,
  hide, close, logout, up, down, less, undo, old, confirm, retype, repeat, last, decrease, revoke, block,
  löschen, entfernen, abbrechen, nicht, alle, supprimer, annuler, pas, tout, eliminar, borrar, excluir, cancelar, não,
  todo, elimina, annulla, non, удалить, отменить, не, все, 削除, 取消, ない, 删除, 刪除, 全部, 삭제, 취소,
]

denials: [
  not, "no", never, cannot, cant, couldnt, wont, didnt, isnt, wasnt, arent, dont, doesnt, hasnt, unable, failed, fail,
  failure, error, declined, denied, rejected, invalid, cancelled, canceled, nicht, kein, keine, pas, non, não, не, нет,
]

icons:
  close: {looks: [x, cross, times, xmark, "×", "✕", "✖"], does: [close, dismiss, remove, clear, clear all, cancel]}
  trash: {looks: [trash, trash can, bin, dustbin, garbage], does: [delete, remove]}
  pencil: {looks: [pencil, pen, "✎"], does: [edit, rename]}
  gear: {looks: [gear, cog, cogs, gears, cogwheel, "⚙"], does: [settings, preferences, configure]}
  search: {looks: [magnifier, magnifying glass, magnify], does: [search, find]}
  plus: {looks: [plus, "+"], does: [add, new, create, increase, increment]}
  minus: {looks: [minus, dash, "−"], does: [collapse, decrease, decrement]}
  check: {looks: [check, tick, check mark, checkmark, "✓", "✔"], does: [confirm, approve, accept, done]}
  dots:
    looks: [dots, three dots, three dot, ellipsis, kebab, meatball, "⋮", "⋯", "…"]
    does: [more, more actions, more options, actions, overflow, menu]
  menu: {looks: [menu, hamburger, burger, bars, three lines, "☰"], does: [sidebar, navigation]}
  refresh: {looks: [circular arrow, circular arrows, rotate, sync], does: [refresh, reload, retry, restart]}
  copy: {looks: [copy, clipboard, clone], does: [duplicate, copy to clipboard]}
  download: {looks: [download], does: [export]}
  upload: {looks: [upload], does: [import]}
  filter: {looks: [funnel, filter]}
  sort: {looks: [sort]}
  arrow-left: {looks: [left arrow, back arrow, arrow, "←"], does: [back, previous, previous page]}
  arrow-right: {looks: [right arrow, arrow, "→"], does: [next, forward, next page]}
  arrow-up: {looks: [up arrow, arrow, "↑"], does: [up, move up]}
  arrow-down: {looks: [down arrow, arrow, "↓"], does: [down, move down]}
  chevron-left:
    looks: [left chevron, left arrow, left angle, left caret, chevron, arrow, "‹", "<"]
    does: [previous, previous page, back]
  chevron-right:
    looks: [right chevron, right arrow, right angle, right caret, chevron, arrow, "›", ">"]
    does: [next, next page, expand]
  chevron-up: {looks: [up chevron, up arrow, up angle, up caret, chevron, caret, arrow, "▲"], does: [collapse]}
  chevron-down: {looks: [down chevron, down arrow, dropdown arrow, down angle, down caret, chevron, caret, arrow, "▼"], does: [expand]}
  first-page: {looks: [double left arrow, "«"], does: [first page]}
  last-page: {looks: [double right arrow, "»"], does: [last page]}
  sun: {looks: [sun], does: [light mode, dark mode, theme]}
  moon: {looks: [moon], does: [dark mode, theme]}
  help: {looks: [question mark, question, "?"], does: [help]}
  info: {looks: [info], does: [information]}
  warning: {looks: [warning, exclamation mark]}
  bell: {looks: [bell], does: [notifications, alerts]}
  user: {looks: [person, user], does: [account, profile]}
  home: {looks: [house, home]}
  star: {looks: [star, "★", "☆"], does: [favourite, favorite]}
  heart: {looks: [heart, "♥"], does: [like, favourite, favorite]}
  eye: {looks: [eye], does: [view, show, preview, reveal, show password]}
  eye-off: {looks: [crossed out eye, eye off, eye slash, eye], does: [hide, show password]}
  lock: {looks: [padlock, lock, locked, unlocked]}
  calendar: {looks: [calendar], does: [date]}
  clock: {looks: [clock], does: [time, history]}
  mail: {looks: [envelope, mail], does: [email, messages, inbox]}
  link: {looks: [chain, link]}
  external-link: {looks: [external link], does: [open, open in new tab]}
  share: {looks: [share]}
  save: {looks: [floppy, floppy disk, disk], does: [save]}
  print: {looks: [printer], does: [print]}
  play: {looks: [play, "▶"], does: [run, start, resume]}
  pause: {looks: [pause]}
  stop: {looks: [stop], does: [interrupt]}
  folder: {looks: [folder]}
  file: {looks: [file, document]}
  paperclip: {looks: [paperclip, paper clip], does: [attach, attachment, attach file]}
  send: {looks: [paper plane, plane], does: [send]}
  undo: {looks: [undo, undo arrow]}
  redo: {looks: [redo, redo arrow]}
  fullscreen: {looks: [fullscreen, full screen], does: [maximize, maximise, expand]}
  logout: {looks: [logout], does: [log out, sign out, exit]}
  cart: {looks: [cart, shopping cart, trolley], does: [basket]}
  chat: {looks: [speech bubble, chat, comment], does: [messages]}
  bookmark: {looks: [bookmark]}
  flag: {looks: [flag], does: [report]}
  tag: {looks: [tag]}
  grid: {looks: [grid], does: [grid view, apps]}
  list: {looks: [list], does: [list view]}
  columns: {looks: [columns], does: [column picker, column chooser]}
  sliders: {looks: [sliders], does: [filter, settings]}
  microphone: {looks: [microphone, mic]}
  camera: {looks: [camera, webcam]}
  image: {looks: [image, picture, photo]}
  thumb-up: {looks: [thumbs up], does: [like, upvote]}
  thumb-down: {looks: [thumbs down], does: [dislike, downvote]}
  bold: {looks: [bold]}
  italic: {looks: [italic]}
  underline: {looks: [underline]}
  code: {looks: [code]}
  github: {looks: [github]}
  zoom-in: {looks: [zoom in]}
  zoom-out: {looks: [zoom out]}
  reply: {looks: [reply]}
  archive: {looks: [archive]}
  pin: {looks: [pin]}
  drag: {looks: [grip, drag handle], does: [drag]}
