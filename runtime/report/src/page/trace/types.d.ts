// A trace as `formats/src/run/trace.rs` writes it.

export interface Place {
  frame: number;
  node: number;
}

export interface CopiedNode {
  parent?: number;
  tag?: string;
  text?: string;
  namespace?: string;
  attributes?: [string, string][];
  value?: string;
  checked?: boolean;
  scroll?: [number, number];
  layer?: string;
  file?: string;
}

export interface CopiedDocument {
  url: string;
  base: string;
  size: [number, number];
  isQuirky: boolean;
  nodes: CopiedNode[];
  isCut: boolean;
}

export interface View {
  frames: { document: number; holder?: Place }[];
  element?: Place;
  isBefore: boolean;
}

export interface TracedRequest {
  method: string;
  url: string;
  status?: number;
  failure?: string;
  ms?: number;
  isCall: boolean;
  requestBody?: string;
  responseBody?: string;
}

export interface Step {
  file: string;
  line: number;
  text: string;
  status: string;
  startedAt: string;
  endedAt: string;
  message?: string;
  view?: View;
  values: Record<string, string>;
  requests: TracedRequest[];
  console: { level: string; text: string; stack: string[] }[];
}

export interface Trace {
  flow: string;
  steps: Step[];
  documents: CopiedDocument[];
  files: Record<string, string>;
  notes: string[];
}
