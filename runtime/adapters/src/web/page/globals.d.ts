/** What `main.js` offers to the driver. */
declare var yam: object | undefined;

/** Sends the driver an event. The driver adds it to the isolated world. */
declare var yamReport: ((payload: string) => void) | undefined;

interface HTMLElement {
  /** Set where the page handles text input itself, as Monaco does. */
  editContext?: object | null;
}
