import { Component, type ComponentType, type FunctionComponent, h } from "preact";

/** A component that is drawn again only when one of its props is a different value. */
export function memo<P extends object>(view: FunctionComponent<P>): ComponentType<P> {
  return class extends Component<P> {
    override shouldComponentUpdate(next: P) {
      return (Object.keys(next) as (keyof P)[]).some((name) => next[name] !== this.props[name]);
    }

    render() {
      return h(view, this.props);
    }
  };
}
