import type { Kind } from "../surfaces/surface";
import type { Features, Me } from "../types";
import type { IconName } from "../ui/Icon";
import { msg } from "../words/words";

export type Place = Kind | "settings";

interface About {
  label: string;
  icon: IconName;
  href: string;
  /** An admin's place has none. */
  feature?: keyof Features;
}

export const PLACES: Record<Place, About> = {
  concierge: {
    label: msg("Concierge"),
    icon: "bell",
    href: "./?conversation=",
    feature: "concierge",
  },
  agent: { label: msg("Agents"), icon: "chat", href: "./?session=", feature: "agentChat" },
  operator: { label: "OpenClaw", icon: "terminal", href: "openclaw", feature: "operatorChat" },
  settings: { label: msg("Settings"), icon: "settings", href: "settings" },
};

// An operator's own sessions and tools are in operator chat.
const FIRST_CHOICES: Kind[] = ["concierge", "operator", "agent"];

export function placesOf({ features, admin }: Me): Place[] {
  return (Object.keys(PLACES) as Place[]).filter((place) => {
    const { feature } = PLACES[place];
    return feature ? features[feature] : admin;
  });
}

/** The place that an address names. The bare root is the user's first chat. */
export function placeAt({ pathname, searchParams }: URL, me: Me): Place {
  if (pathname.endsWith("/openclaw")) return "operator";
  if (pathname.endsWith("/settings")) return "settings";
  if (searchParams.has("conversation")) return "concierge";
  if (searchParams.has("session")) return "agent";
  const own = placesOf(me);
  return FIRST_CHOICES.find((place) => own.includes(place)) ?? "concierge";
}

/** The id in an address: empty for a new chat, and null when it names none. */
export function threadAt({ searchParams }: URL): string | null {
  return searchParams.get("conversation") ?? searchParams.get("session");
}

export function threadHref(kind: Kind, id: string | null): string {
  const start = kind === "operator" ? "openclaw?session=" : PLACES[kind].href;
  return start + encodeURIComponent(id ?? "").replaceAll("%3A", ":");
}
