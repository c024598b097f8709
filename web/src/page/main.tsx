import "../styles/page.css";
import { Session } from "../state/session";
import { mount } from "../ui/mount";
import { speak, stringsAt } from "../words/speak";
import { App } from "./App";
import { base } from "./route";

const session = new Session(base);
void speak(document.documentElement, null, stringsAt(base)).then(() => {
  mount(document.body.firstElementChild as HTMLElement, <App session={session} />);
});
