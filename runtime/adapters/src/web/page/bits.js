// The bits of a node's `states`. A test holds them to `State` on the Rust side.

export const SHOWN = 1 << 0;
export const BLOCK = 1 << 1;
export const CLICKABLE = 1 << 2;
export const BEHIND = 1 << 3;
export const EDITABLE = 1 << 4;
export const DISABLED = 1 << 5;
export const CHECKED = 1 << 6;
export const UNCHECKED = 1 << 7;
export const SELECTED = 1 << 8;
export const EXPANDED = 1 << 9;
export const COLLAPSED = 1 << 10;
export const FOCUSED = 1 << 11;
export const REQUIRED = 1 << 12;
export const READONLY = 1 << 13;
export const RECASED = 1 << 14;
export const MULTIPLE = 1 << 15;
export const SPACED = 1 << 16;
export const INVALID = 1 << 17;
export const HIDDEN = 1 << 18;
export const TEXT_HIDDEN = 1 << 19;
export const BOXED = 1 << 20;
export const FLOATING = 1 << 21;
export const BOLD = 1 << 22;
export const NOT_MODAL = 1 << 23;
export const TAKES_FILES = 1 << 24;
export const LISTENS = 1 << 26;
