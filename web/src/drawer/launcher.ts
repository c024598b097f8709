import { choose, entriesFor } from "../words/choose";

// The button is drawn before any language is fetched, so it carries its own few words.
const ENGLISH = {
  concierge: "Concierge",
  chat: "Chat",
  failed: "The chat did not load. Try again",
};
const WORDS: Record<string, typeof ENGLISH> = {
  de: {
    concierge: "Concierge",
    chat: "Chat",
    failed: "Der Chat wurde nicht geladen. Erneut versuchen",
  },
  es: { concierge: "Asistente", chat: "Chat", failed: "El chat no se cargó. Reintentar" },
  fr: {
    concierge: "Concierge",
    chat: "Discussion",
    failed: "La discussion n’a pas chargé. Réessayer",
  },
  pt: {
    concierge: "Assistente",
    chat: "Conversa",
    failed: "A conversa não carregou. Tentar novamente",
  },
  ja: {
    concierge: "コンシェルジュ",
    chat: "チャット",
    failed: "チャットを読み込めませんでした。再試行",
  },
  zh: { concierge: "智能助理", chat: "聊天", failed: "聊天加载失败，请重试" },
};
const SVG = "http://www.w3.org/2000/svg";
const BUBBLE = "M6 4h12a3 3 0 0 1 3 3v7a3 3 0 0 1-3 3h-6l-5 4v-4H6a3 3 0 0 1-3-3V7a3 3 0 0 1 3-3z";

export function launcherWords(lang: string | null): typeof ENGLISH {
  const { tag } = choose(lang, navigator.languages, Object.keys(WORDS));
  return entriesFor(tag, WORDS)[0] ?? ENGLISH;
}

export function createLauncher(label: HTMLElement): HTMLButtonElement {
  const button = document.createElement("button");
  const icon = document.createElementNS(SVG, "svg");
  icon.setAttribute("viewBox", "0 0 24 24");
  icon.setAttribute("aria-hidden", "true");
  icon.appendChild(document.createElementNS(SVG, "path")).setAttribute("d", BUBBLE);
  button.className = "launcher";
  button.part.add("launcher");
  button.append(icon, label);
  return button;
}
