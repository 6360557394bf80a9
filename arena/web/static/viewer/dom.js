// Builds elements. Strings only ever become text nodes, so a name can never turn into markup.

const SVG = "http://www.w3.org/2000/svg";

/** `html("a.button.small", { href, onclick }, "Text")`. A property that starts with `--` is a CSS variable. */
export function html(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElement(tag), classes, properties, children);
}

export function svg(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElementNS(SVG, tag), classes, properties, children);
}

function build(element, classes, properties, children) {
  element.classList.add(...classes);
  set(element, properties);
  return fill(element, children);
}

/** Sets attributes, listeners and CSS variables. `null`, `undefined` and `false` remove an attribute. */
export function set(element, properties) {
  for (const [name, value] of Object.entries(properties)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else if (value == null || value === false) element.removeAttribute(name);
    else element.setAttribute(name, value === true ? "" : value);
  }
  return element;
}

/** Replaces the children, and leaves out those that a condition turned into `null` or `false`. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return element;
}

export function range(length) {
  return Array.from({ length }, (_, index) => index);
}

export function clamp(value, least, most) {
  return Math.max(least, Math.min(most, value));
}
