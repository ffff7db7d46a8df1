// The ways in which a call can end without an answer. They mirror `Fault` on the Rust side.

export class Refusal {
  /** @param {"stale" | {notYet: string} | {failed: [string, string]} | {unsupported: string}} fault */
  constructor(fault) {
    this.fault = fault;
  }
}

export const stale = () => new Refusal("stale");

/** Nothing was done, and the reason may pass. @param {string} reason */
export const notYet = (reason) => new Refusal({ notYet: reason });

/** The step asks for something that this element can never do. @param {string} message */
export const impossible = (message) => new Refusal({ failed: ["data", message] });
