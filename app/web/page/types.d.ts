// What the script and the engine say to each other. The other side is in bridge.cpp and replies.cpp.

type Question =
  | { do: "open"; step: number }
  | ({ do: "image" } & Omit<Picture, "levels">)
  | ({ do: "picture" } & Omit<Picture, "levels" | "name">)
  | { do: "go"; step: number; example: number }
  | { do: "another" | "reset" | "reveal" | "turn" | "unchoose" | "results" | "pytorch" }
  | { do: "answer" | "type"; value: string }
  | { do: "enter"; name: string; value: string }
  | { do: "nudge"; name: string; steps: number }
  | { do: "press" | "drag" | "grip"; x: number; y: number }
  | { do: "neighbour"; steps: number }
  | { do: "steer"; across: number; down: number }
  | { do: "view"; width: number; height: number; density: number; dark: boolean };

/** Only the keys that were asked for are there. */
type Reply = View & { refusal?: string; grip: number; program: string; results: number[][] };

interface View {
  lesson: string;
  titles: string[];
  step: number;
  example: number;
  text: Phrase;
  answer: Phrase | null;
  task: Phrase | null;
  mistakes: string[];
  hidden: boolean;
  asks: boolean;
  marking: string;
  right: boolean;
  varies: boolean;
  changed: boolean;
  turning: boolean;
  draggable: boolean;
  spoken: string;
  typing: { value: string; area: Area } | null;
  controls: Control[];
  drawing: Drawing;
}

interface Phrase {
  kind: "plain" | "bold" | "formula" | "variable" | "subscript" | "superscript" | "fraction";
  words: string;
  parts: Phrase[];
}

interface Control {
  kind: "choice" | "field" | "tick" | "file";
  row: number;
  name: string;
  label: string;
  value: string;
  choices: string[];
  letters: number;
  stepped: boolean;
}

type Area = { x: number; y: number; width: number; height: number };

/** An element of SVG. Only a text has words. */
type Mark = { kind: string; words: string; attributes: Record<string, string | number | number[]> };

interface Drawing {
  rasters: { area: Area; width: number; height: number; address: number }[];
  marks: Mark[];
}

/** Sends a request, shows what follows from it, and says whether it was taken. */
type Act = (question: Question) => boolean;

// What the library writes into the page.

interface Course {
  lessons: { name: string; document: { title: string; steps: { title: string }[] } }[];
  pictures: Picture[];
}

interface Picture {
  name: string;
  width: number;
  height: number;
  slices: number;
  channels: number;
  thickness: number;
  /** In base64. */
  levels: string;
}

// What emscripten writes into it.

interface EngineModule {
  HEAPU8: Uint8Array<ArrayBuffer>;
  _page_room(size: number): number;
  _page_send(requestSize: number): number;
}

declare function createEngine(settings: {
  wasmBinary: ArrayBuffer;
  textWidth(address: number, size: number, bold: boolean): number;
}): Promise<EngineModule>;
