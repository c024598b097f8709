import "../styles/page.css";
import { Client } from "../net/client";
import { mount } from "../ui/mount";
import { App } from "./App";
import { base } from "./route";

mount(document.body.firstElementChild as Element, new Client(base), <App />);
